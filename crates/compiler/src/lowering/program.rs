//! A whole translation unit, and the checks that need all of it.

use ndrange_source::Headers;
use ndrange_text::quoted;

use super::state::Lowering;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Program;
use crate::syntax::tree::Unit;

/// The program is complete only if there are no errors, from parsing or from lowering.
pub fn lower(unit: Unit, headers: &Headers, double_literals: bool) -> (Program, Vec<Diagnostic>) {
    let mut lowering = Lowering::new(Program { double_literals, ..Program::default() }, headers);
    for (name, error) in &unit.left_out {
        lowering.warn_of_left_out(name, error);
    }
    for item in &unit.items {
        lowering.statement(item);
    }
    let Lowering { mut program, mut block, mut errors, .. } = lowering;
    errors.extend(unit.errors);
    if errors.is_empty()
        && let Err(error) = check_calls(&program)
    {
        errors.push(error);
    }
    program.constants.append(&mut block);
    program.left_out = unit.left_out;
    (program, errors)
}

/// Every function that is called must have a body, and none may call itself.
fn check_calls(program: &Program) -> Result<()> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unvisited,
        OnPath,
        Done,
    }
    let mut states = vec![State::Unvisited; program.functions.len()];
    for (root, _) in program.functions.iter() {
        let mut path = vec![(root, 0)];
        while let Some((caller, next_call)) = path.pop() {
            let Some(&(callee, span)) = program.functions[caller].calls.get(next_call) else {
                states[caller.index()] = State::Done;
                continue;
            };
            states[caller.index()] = State::OnPath;
            path.push((caller, next_call + 1));
            let function = &program.functions[callee];
            if function.body.is_none() {
                return span.invalid(format!("{} is declared, but has no body.", quoted(&function.name)));
            }
            match states[callee.index()] {
                State::OnPath => {
                    return span.invalid(format!(
                        "OpenCL has no recursion, and this calls {} again. Use a loop.",
                        quoted(&function.name)
                    ));
                }
                State::Unvisited => path.push((callee, 0)),
                State::Done => {}
            }
        }
    }
    Ok(())
}
