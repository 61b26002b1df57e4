//! Large pictures and tables. Each is stored once, apart from the kernels that use it, and read when one is opened.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, LazyLock};

use futures::lock::Mutex;
use leptos::prelude::*;

use crate::ui::browser::storage::Database;

static WRITING: LazyLock<Mutex<()>> = LazyLock::new(Mutex::default);

/// The text of an experiment's key `data`, while it is in memory.
struct Held {
    text: Arc<str>,
    is_stored: bool,
}

/// A text's name follows from its contents, so kernels with the same data share it.
#[derive(Clone, Copy, Default)]
pub struct StoredData(StoredValue<BTreeMap<String, Held>>);

impl StoredData {
    /// Gives the text's name. It stays in memory until it has been stored and no experiment has it.
    pub fn hold(self, text: Arc<str>) -> String {
        // Each key press asks again, and must not read the whole text.
        if let Some((name, _)) = self.0.read_value().iter().find(|(_, held)| Arc::ptr_eq(&held.text, &text)) {
            return name.clone();
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(text.as_bytes());
        let name = format!("{:016x}-{}", hasher.finish(), text.len());
        let is_stored = self.0.read_value().get(&name).is_some_and(|held| held.is_stored);
        self.insert(&name, Held { text, is_stored });
        name
    }

    fn insert(self, name: &str, new: Held) {
        let mut all = self.0.write_value();
        all.retain(|_, held| !held.is_stored || Arc::strong_count(&held.text) > 1);
        all.insert(name.into(), new);
    }

    pub fn in_memory(self, name: &str) -> Option<Arc<str>> {
        Some(self.0.read_value().get(name)?.text.clone())
    }

    /// Whether only this tab has it.
    pub fn is_waiting(self, name: &str) -> bool {
        self.0.read_value().get(name).is_some_and(|held| !held.is_stored)
    }

    /// `None` if the browser does not have it.
    pub async fn load(self, name: &str) -> Option<Arc<str>> {
        if let Some(text) = self.in_memory(name) {
            return Some(text);
        }
        let text = Arc::<str>::from(Database::DATA.get(name).await?);
        self.insert(name, Held { text: text.clone(), is_stored: true });
        Some(text)
    }

    /// Whether the browser now has it. Another tab may have removed it, so the browser is asked each time.
    pub async fn store(self, name: &str) -> bool {
        let Some(text) = self.in_memory(name) else { return true };
        // Keys that are pressed while it is being written must not write it again.
        let _turn = WRITING.lock().await;
        let is_there = Database::DATA.keys().await.is_ok_and(|names| names.iter().any(|stored| stored == name));
        let is_stored = is_there || Database::DATA.set(name, Some(&text)).await.is_ok();
        if let Some(held) = self.0.write_value().get_mut(name) {
            held.is_stored = is_stored;
        }
        is_stored
    }
}
