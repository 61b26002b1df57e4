//! The ways in which control can leave a statement, which WGSL calls its behaviours.

use naga::{Block, Module, Statement};

use crate::lines::Lines;
use crate::types::Result;

type Behaviours = u8;

const NEXT: Behaviours = 1;
const BREAK: Behaviours = 2;
const CONTINUE: Behaviours = 4;
const RETURN: Behaviours = 8;

/// Refuses a loop that nothing leaves. It also drops the `return` that naga puts after a loop that only returns, and
/// for whose lack of a value naga would refuse the function.
pub fn check_behaviours(module: &mut Module, lines: &Lines) -> Result<()> {
    for (_, function) in module.functions.iter_mut() {
        behaviours(&mut function.body, lines)?;
    }
    for entry in &mut module.entry_points {
        behaviours(&mut entry.function.body, lines)?;
    }
    Ok(())
}

fn behaviours(block: &mut Block, lines: &Lines) -> Result<Behaviours> {
    let mut all = NEXT;
    for (statement, span) in block.span_iter_mut() {
        let span = span.and_then(|span| lines.start_of(*span));
        let is_reached = all & NEXT != 0;
        let added = match statement {
            Statement::Return { value: None } if !is_reached && span.is_none() => {
                *statement = Statement::Block(Block::new());
                NEXT
            }
            Statement::Return { .. } => RETURN,
            Statement::Break => BREAK,
            Statement::Continue => CONTINUE,
            Statement::Block(inner) => behaviours(inner, lines)?,
            Statement::If { accept, reject, .. } => behaviours(accept, lines)? | behaviours(reject, lines)?,
            Statement::Switch { cases, .. } => {
                let mut of_cases = 0;
                for case in cases.iter_mut().filter(|case| !case.fall_through) {
                    of_cases |= behaviours(&mut case.body, lines)?;
                }
                if of_cases & BREAK == 0 { of_cases } else { (of_cases & !BREAK) | NEXT }
            }
            Statement::Loop { body, continuing, break_if } => {
                let inside = behaviours(body, lines)? | behaviours(continuing, lines)?;
                let breaks = inside & BREAK != 0 || break_if.is_some();
                if !breaks && inside & RETURN == 0 {
                    let message = "This loop never ends. WGSL needs a test, a break or a return in every loop.";
                    return span.unwrap_or_default().invalid(message);
                }
                (inside & RETURN) | if breaks { NEXT } else { 0 }
            }
            _ => NEXT,
        };
        if is_reached {
            all = (all & !NEXT) | added;
        }
    }
    Ok(all)
}
