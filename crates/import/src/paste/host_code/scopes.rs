//! The variables at one point of a run, and how two paths that lead there are joined.

use std::collections::BTreeMap;
use std::rc::Rc;

use ndrange_values::Scalar;

use super::answers::Answers;
use super::syntax::{Name, Type};
use super::value::{Content, Names, Value};

#[derive(Clone, PartialEq)]
pub struct Variable {
    pub ty: Type,
    pub is_const: bool,
    pub is_pointer: bool,
    pub value: Value,
}

/// The global scope comes first. A copy shares each scope until one of the two changes it.
#[derive(Clone, PartialEq)]
pub struct Scopes {
    stack: Vec<Rc<BTreeMap<Name, Variable>>>,
    /// The first scope of the running function.
    pub frame: usize,
}

impl Variable {
    /// Converts the value to the variable's type.
    pub fn set(&mut self, value: Value) {
        self.value = match (self.ty, value.number()) {
            (Type::Number(scalar) | Type::Vector(Some(scalar)), _) => value.converted(scalar),
            (Type::Dim3, _) => value.converted(Scalar::UInt),
            _ => value,
        };
    }
}

impl Scopes {
    pub fn new() -> Self {
        Self { stack: vec![Rc::default()], frame: 0 }
    }

    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    /// Opens a scope, and gives the depth before it.
    pub fn open(&mut self) -> usize {
        self.stack.push(Rc::default());
        self.stack.len() - 1
    }

    pub fn close_to(&mut self, depth: usize) {
        self.stack.truncate(depth);
    }

    /// The variables and scopes that it has, as a measure of what a copy may cost.
    pub fn size(&self) -> usize {
        self.stack.iter().map(|scope| scope.len() + 1).sum()
    }

    /// A function sees its own scopes and the global one.
    fn scope_of(&self, name: &str) -> Option<usize> {
        (self.frame..self.stack.len()).rev().chain([0]).find(|&index| self.stack[index].contains_key(name))
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.stack[self.scope_of(name)?].get(name)
    }

    pub fn declare(&mut self, name: &Name, variable: Variable) {
        let innermost = self.stack.len() - 1;
        Rc::make_mut(&mut self.stack[innermost]).insert(name.clone(), variable);
    }

    /// A name that was never declared belongs to the running function. With `hides_global`, so does a global's.
    pub fn assign(&mut self, name: &Name, value: Value, hides_global: bool) {
        let scope = match self.scope_of(name) {
            Some(scope) if scope >= self.frame || !hides_global => scope,
            _ => self.frame,
        };
        self.assign_in(scope, name, value);
    }

    pub fn assign_global(&mut self, name: &Name, value: Value) {
        self.assign_in(0, name, value);
    }

    /// The globals whose names start with `prefix`, each with the rest of its name.
    pub fn globals_under(&self, prefix: &str) -> Vec<(String, Value)> {
        let from_prefix = self.stack[0].range(Name::from(prefix)..);
        from_prefix
            .map_while(|(name, variable)| Some((name.strip_prefix(prefix)?.into(), variable.value.clone())))
            .collect()
    }

    fn assign_in(&mut self, scope: usize, name: &Name, value: Value) {
        let fresh = || Variable { ty: Type::Inferred, is_const: false, is_pointer: false, value: Value::nameless() };
        Rc::make_mut(&mut self.stack[scope]).entry(name.clone()).or_insert_with(fresh).set(value);
    }

    /// Lets `settle` decide each value that differs in `other`.
    fn reconcile(&mut self, other: &Self, settle: MergeValues) {
        for (our_scope, their_scope) in self.stack.iter_mut().zip(&other.stack) {
            if Rc::ptr_eq(our_scope, their_scope) {
                continue;
            }
            for (name, theirs) in their_scope.iter() {
                if our_scope.get(name) != Some(theirs) {
                    let ours = Rc::make_mut(our_scope).entry(name.clone()).or_insert_with(|| theirs.clone());
                    ours.set(reconciled(name, &ours.value, &theirs.value, settle));
                }
            }
        }
    }

    /// Joins a path that may have been taken instead. Where the two differ, a known value stands as an assumption:
    /// about `causes` if there are any, or else about its own variable.
    pub fn join(&mut self, other: &Self, causes: &Names, answers: Answers) {
        self.reconcile(other, &|name, ours, theirs| {
            if !causes.is_empty() {
                ours.clone().assuming(causes)
            } else if !ours.is_unknown() {
                answers.assumed(name, ours.clone())
            } else if !theirs.is_unknown() {
                answers.assumed(name, theirs.clone())
            } else {
                answers.unknown(name)
            }
        });
    }

    /// Makes unknown whatever has changed since `earlier`.
    pub fn forget_changes(&mut self, earlier: &Self, answers: Answers) {
        self.reconcile(earlier, &|name, _, _| answers.unknown(name));
    }
}

/// Gives the value for a name that has one value on our path and another on theirs.
type MergeValues<'a> = &'a dyn Fn(&str, &Value, &Value) -> Value;

/// Lists of one length are settled part by part.
fn reconciled(name: &str, ours: &Value, theirs: &Value, settle: MergeValues) -> Value {
    if ours.content == theirs.content {
        return ours.clone().assuming(&theirs.assumed);
    }
    match (&ours.content, &theirs.content) {
        (Content::List(our_parts), Content::List(their_parts)) if our_parts.len() == their_parts.len() => {
            let mut parts = Vec::new();
            for (index, (our_part, their_part)) in our_parts.iter().zip(their_parts).enumerate() {
                parts.push(reconciled(&format!("{name}[{index}]"), our_part, their_part, settle));
            }
            Value::list(parts).assuming(&ours.assumed)
        }
        (Content::Array(ours), Content::Array(theirs)) if ours.changed() == theirs.changed() => ours.changed().into(),
        _ => settle(name, ours, theirs),
    }
}
