//! A whole translation unit, and the checks that need all of it.

use std::rc::Rc;

use ndrange_text::quoted;
use rustc_hash::FxHashMap;

use super::images;
use super::images::NO_IMAGES;
use super::state::{Body, Parser};
use crate::diagnostic::{Diagnostic, DiagnosticKind, Result, Severity, Span};
use crate::ir::Program;
use crate::lexer::Kind;
use crate::preprocessor::Preprocessed;

pub fn parse(Preprocessed { mut tokens, double_literals }: Preprocessed) -> Result<Program> {
    let image_kernels = images::leave_out(&mut tokens);
    let note = |(name, span): &(Rc<str>, Span)| Diagnostic {
        severity: Severity::Note,
        span: *span,
        kind: DiagnosticKind::Other,
        message: format!("{} cannot run here. {NO_IMAGES}", quoted(name)),
    };
    let notes = image_kernels.iter().map(note).collect();
    let scopes = vec![FxHashMap::default()];
    let mut parser = Parser {
        tokens,
        at: 0,
        depth: 0,
        takes_address: false,
        scopes,
        program: Program { double_literals, notes, image_kernels, ..Program::default() },
        block: Vec::new(),
        body: Body::default(),
    };
    while parser.peek().kind != Kind::End {
        if !parser.take(";") {
            parser.declaration()?;
        }
    }
    parser.program.constants.append(&mut parser.block);
    check_calls(&parser.program)?;
    Ok(parser.program)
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
