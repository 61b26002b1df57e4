//! A whole translation unit, and the checks that need all of it.

use ndrange_source::Headers;
use ndrange_text::quoted;
use rustc_hash::FxHashMap;

use super::state::Lowering;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Program;
use crate::syntax::tree::Unit;

/// The program is whole only if there are no errors, of the unit's or of its own.
pub fn lower(
    Unit { items, errors, left_out }: Unit,
    headers: &Headers,
    double_literals: bool,
) -> (Program, Vec<Diagnostic>) {
    let program = Program { double_literals, ..Program::default() };
    let mut lowering =
        Lowering { scopes: vec![FxHashMap::default()], program, headers: headers.clone(), ..Lowering::default() };
    for (name, error) in &left_out {
        lowering.warn(error.span, format!("{} cannot run here. {}", quoted(name), error.message));
    }
    items.iter().for_each(|item| lowering.statement(item));
    let Lowering { mut program, mut block, errors: mut all, .. } = lowering;
    all.extend(errors);
    if all.is_empty() {
        all.extend(check_calls(&program).err());
    }
    program.constants.append(&mut block);
    (Program { left_out, ..program }, all)
}

/// Every function that is called must have a body, and none may call itself.
fn check_calls(program: &Program) -> Result<()> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        New,
        Open,
        Done,
    }
    let mut states = vec![State::New; program.functions.len()];
    for (root, _) in program.functions.iter() {
        let mut path = vec![(root, 0)];
        while let Some((caller, next)) = path.pop() {
            let Some(&(callee, span)) = program.functions[caller].calls.get(next) else {
                states[caller.index()] = State::Done;
                continue;
            };
            states[caller.index()] = State::Open;
            path.push((caller, next + 1));
            let function = &program.functions[callee];
            match states[callee.index()] {
                _ if function.body.is_none() => {
                    return span.invalid(format!("{} is declared, but has no body.", quoted(&function.name)));
                }
                State::Open => {
                    return span.invalid(format!(
                        "OpenCL has no recursion, and this calls {} again. Use a loop.",
                        quoted(&function.name)
                    ));
                }
                State::New => path.push((callee, 0)),
                State::Done => {}
            }
        }
    }
    Ok(())
}
