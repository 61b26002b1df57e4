//! Lists whose entries are known by typed handles, so that a variable cannot be taken for a function.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// An entry of an `Arena<T>`. Handles are ordered as their entries were added.
#[derive(Deserialize, Serialize)]
#[serde(bound = "")]
pub struct Handle<T> {
    index: u32,
    entry: PhantomData<fn() -> T>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Arena<T>(Vec<T>);

impl<T> Handle<T> {
    fn new(index: usize) -> Self {
        Self { index: index as u32, entry: PhantomData }
    }

    /// Counts from 0, for a table that goes beside the arena.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl<T> Arena<T> {
    pub fn add(&mut self, entry: T) -> Handle<T> {
        self.0.push(entry);
        Handle::new(self.0.len() - 1)
    }

    pub fn get(&self, handle: Handle<T>) -> Option<&T> {
        self.0.get(handle.index())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Handle<T>, &T)> + Clone {
        self.0.iter().enumerate().map(|(index, entry)| (Handle::new(index), entry))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Index<Handle<T>> for Arena<T> {
    type Output = T;

    fn index(&self, handle: Handle<T>) -> &T {
        &self.0[handle.index()]
    }
}

impl<T> IndexMut<Handle<T>> for Arena<T> {
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        &mut self.0[handle.index()]
    }
}

// Deriving these traits would ask for them of `T` too.

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.index.cmp(&other.index)
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}", self.index)
    }
}
