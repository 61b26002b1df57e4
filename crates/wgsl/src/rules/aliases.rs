//! WGSL's rule that a function may not reach one variable in two ways, if it writes in one of them.

use naga::{Expression, Function, Module, Statement};
use rustc_hash::FxHashMap;

use super::pointers::{Root, root_of, simple_statements};
use crate::lines::Lines;
use crate::types::Result;

/// The variables that a function reaches, with its callees. Each has whether it is written.
type Accesses = FxHashMap<Root, bool>;

pub fn check_aliases(module: &Module, lines: &Lines) -> Result<()> {
    // A function comes after those that it calls.
    let mut of_functions = Vec::new();
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    for function in module.functions.iter().map(|(_, function)| function).chain(entry_points) {
        of_functions.push(accesses(function, &of_functions, lines)?);
    }
    Ok(())
}

fn accesses(function: &Function, of_functions: &[Accesses], lines: &Lines) -> Result<Accesses> {
    let mut accesses = Accesses::default();
    let mut note = |root: Option<Root>, writes: bool| {
        if let Some(root @ (Root::Global(_) | Root::Parameter(_))) = root {
            *accesses.entry(root).or_default() |= writes;
        }
    };
    for (_, expression) in function.expressions.iter() {
        if let Expression::Load { pointer } = *expression {
            note(root_of(function, pointer), false);
        }
    }
    let mut statements = Vec::new();
    simple_statements(&function.body, &mut statements);
    for (statement, span) in statements {
        if let Statement::Store { pointer, .. } = *statement {
            note(root_of(function, pointer), true);
        }
        let Statement::Call { function: callee, arguments, .. } = statement else { continue };
        let mut of_call = Accesses::default();
        for (&inner, &writes) in &of_functions[callee.index()] {
            let root =
                if let Root::Parameter(index) = inner { root_of(function, arguments[index]) } else { Some(inner) };
            note(root, writes);
            if root.and_then(|root| of_call.insert(root, writes)).is_some_and(|other_writes| writes || other_writes) {
                let message = "This call lets the function reach one variable in two ways, and it writes to the \
                    variable. WGSL forbids that, even for different parts of an array. Pass a copy.";
                return lines.start_of(span).unwrap_or_default().invalid(message);
            }
        }
    }
    Ok(accesses)
}
