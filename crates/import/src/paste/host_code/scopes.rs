//! The variables at one point of a run, and how two ways of getting there are joined.

use std::collections::BTreeMap;
use std::rc::Rc;

use ndrange_launch::read_sizes;
use ndrange_values::Scalar;

use super::lexer::HostLanguage;
use super::operators::literal;
use super::syntax::{Name, Type};
use super::value::{Content, Names, Value};

#[derive(Clone, PartialEq)]
pub struct Variable {
    pub ty: Type,
    pub is_const: bool,
    pub value: Value,
}

/// The global scope comes first. A copy shares each scope until one of the two changes it.
#[derive(Clone, PartialEq)]
pub struct Scopes {
    pub all: Vec<Rc<BTreeMap<Name, Variable>>>,
    /// The first scope of the running function.
    pub frame: usize,
}

/// The values that the visitor has filled in, by name.
#[derive(Clone, Copy)]
pub struct Answers<'a> {
    pub texts: &'a BTreeMap<String, String>,
    pub language: HostLanguage,
}

impl Answers<'_> {
    fn get(self, name: &str) -> Option<Value> {
        let sizes = read_sizes(self.texts.get(name)?, None).ok()?.axes;
        let mut numbers = Vec::from_iter(sizes.iter().map(|size| literal(&size.to_string(), self.language)));
        if numbers.len() > 1 || name.ends_with("shape") { Some(Value::list(numbers)) } else { numbers.pop() }
            .filter(|_| !sizes.is_empty())
    }

    pub fn unknown(self, name: &str) -> Value {
        self.get(name).unwrap_or_else(|| Content::Unknown([name.into()].into()).into())
    }

    pub fn assumed(self, name: &str, value: Value) -> Value {
        self.get(name).unwrap_or_else(|| value.assuming(&[name.into()].into()))
    }

    /// Gives `name` to whatever in the value has none yet.
    pub fn named(self, name: &str, mut value: Value) -> Value {
        if let Content::List(parts) = &mut value.content {
            for (place, part) in parts.iter_mut().enumerate() {
                *part = self.named(&format!("{name}[{place}]"), part.clone());
            }
        } else if value.is_unknown() && value.wanted().contains("") {
            return self.unknown(name);
        }
        if value.assumed.remove("") { self.assumed(name, value) } else { value }
    }
}

impl Variable {
    pub fn set(&mut self, value: Value) {
        self.value = match (self.ty, value.number()) {
            (Type::Number(scalar), _) => value.converted(scalar),
            (Type::Dim3, _) => value.converted(Scalar::UInt),
            _ => value,
        };
    }
}

impl Scopes {
    pub fn new() -> Self {
        Self { all: vec![Rc::default()], frame: 0 }
    }

    pub fn size(&self) -> usize {
        self.all.iter().map(|scope| scope.len() + 1).sum()
    }

    fn home_of(&self, name: &str) -> Option<usize> {
        (self.frame..self.all.len()).rev().chain([0]).find(|&place| self.all[place].contains_key(name))
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.all[self.home_of(name)?].get(name)
    }

    pub fn declare(&mut self, name: &Name, variable: Variable) {
        let innermost = self.all.len() - 1;
        Rc::make_mut(&mut self.all[innermost]).insert(name.clone(), variable);
    }

    /// A name that was never declared belongs to the running function. With `hides_global`, so does a global's.
    pub fn assign(&mut self, name: &Name, value: Value, hides_global: bool) {
        let home = self.home_of(name).filter(|&home| home >= self.frame || !hides_global).unwrap_or(self.frame);
        let fresh = || Variable { ty: Type::Inferred, is_const: false, value: Value::nameless() };
        Rc::make_mut(&mut self.all[home]).entry(name.clone()).or_insert_with(fresh).set(value);
    }

    /// Calls `settle` for each value that `other` has otherwise, with its name.
    fn reconcile(&mut self, other: &Self, settle: &dyn Fn(&str, &Value, &Value) -> Value) {
        for (own, other) in self.all.iter_mut().zip(&other.all).filter(|(own, other)| !Rc::ptr_eq(own, other)) {
            for (name, theirs) in other.iter() {
                match own.get(name) {
                    Some(ours) if ours == theirs => {}
                    _ => {
                        let ours = Rc::make_mut(own).entry(name.clone()).or_insert_with(|| theirs.clone());
                        ours.set(reconciled(name, &ours.value, &theirs.value, settle));
                    }
                }
            }
        }
    }

    /// Joins a way that may have been taken instead. Where the two differ, a known value stands, as an assumption:
    /// that of `causes`, or else one of its own.
    pub fn join(&mut self, other: &Self, causes: &Names, answers: Answers) {
        self.reconcile(other, &|name, ours, theirs| match (ours.is_unknown(), theirs.is_unknown()) {
            _ if !causes.is_empty() => ours.clone().assuming(causes),
            (true, true) => answers.unknown(name),
            (false, _) => answers.assumed(name, ours.clone()),
            (true, false) => answers.assumed(name, theirs.clone()),
        });
    }

    /// Makes unknown whatever has changed since `earlier`.
    pub fn forget_changes(&mut self, earlier: &Self, answers: Answers) {
        self.reconcile(earlier, &|name, _, _| answers.unknown(name));
    }
}

fn reconciled(name: &str, ours: &Value, theirs: &Value, settle: &dyn Fn(&str, &Value, &Value) -> Value) -> Value {
    match (&ours.content, &theirs.content) {
        (own, other) if own == other => ours.clone().assuming(&theirs.assumed),
        (Content::List(own), Content::List(other)) if own.len() == other.len() => {
            let part = |(place, (own, other))| reconciled(&format!("{name}[{place}]"), own, other, settle);
            Value::list(own.iter().zip(other).enumerate().map(part).collect()).assuming(&ours.assumed)
        }
        _ => settle(name, ours, theirs),
    }
}
