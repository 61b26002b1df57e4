//! Runs a whole text from its start and its `main`, and then whatever those did not reach.

use std::collections::BTreeMap;
use std::rc::Rc;

use ndrange_compiler::lexer::{Kind, Token};

use super::answers::Answers;
use super::call::CHEVRONS;
use super::indentation::with_braces;
use super::interpreter::Interpreter;
use super::language::HostLanguage;
use super::launches::{HostLaunches, Recording};
use super::macros::expanded;
use super::parser::Parser;
use super::scopes::Scopes;
use super::syntax::Function;
use crate::paste::common::MAX_PASTED;

const LAUNCH_NAMES: [&str; 7] = [
    CHEVRONS,
    "clEnqueueNDRangeKernel",
    "enqueueNDRangeKernel",
    "EnqueueArgs",
    "enqueue_nd_range_kernel",
    "dispatchWorkgroups",
    "dispatch_workgroups",
];

/// `texts` are the values that the visitor has filled in.
pub fn launches(tokens: &[Token], language: HostLanguage, texts: &BTreeMap<String, String>) -> HostLaunches {
    let tokens = match language {
        HostLanguage::C => with_whole_chevrons(expanded(tokens)),
        HostLanguage::Python => with_braces(tokens.into()),
        HostLanguage::JavaScript => tokens.into(),
    };
    let mut parser = Parser::new(&tokens, language);
    let statements = parser.statements_up_to(tokens.len());
    let functions = std::mem::take(&mut parser.functions);
    let answers = Answers { texts, language };
    let mut interpreter = Interpreter::new(&tokens, &functions, answers);
    interpreter.sequence(&statements);
    let globals = interpreter.scopes.clone();
    for main in functions.iter().filter(|function| &*function.name == "main") {
        interpreter.enter(main, Vec::new(), interpreter.scopes.depth());
    }
    // Any other function may be called at any time, so it cannot count on a global that some function changes.
    interpreter.scopes = globals;
    interpreter.launches.recording = Recording::Nothing;
    interpreter.any_number_of_times(|interpreter| enter_each(interpreter, &functions));
    interpreter.launches.recording = Recording::NewCalls;
    enter_each(&mut interpreter, &functions);

    let mut without_context = Interpreter::new(&tokens, &[], answers);
    without_context.launches = interpreter.launches;
    run_missed_launches(&mut without_context, &mut parser);
    without_context.launches.finish()
}

fn enter_each(interpreter: &mut Interpreter, functions: &[Rc<Function>]) {
    for function in functions {
        interpreter.enter(function, Vec::new(), interpreter.scopes.depth());
    }
}

/// A launch in code that was not followed is still reported, with all of its names unknown.
fn run_missed_launches(interpreter: &mut Interpreter, parser: &mut Parser) {
    let is_missed = |&site: &usize| LAUNCH_NAMES.contains(&parser.word(site)) && !interpreter.launches.has_site(site);
    let sites: Vec<usize> = (0..parser.tokens.len()).filter(is_missed).take(MAX_PASTED).collect();
    for site in sites {
        parser.position = site;
        interpreter.scopes = Scopes::new();
        if let Some(call) = parser.lone_call() {
            interpreter.value(&call);
        }
    }
}

/// Formatters split `<<<` into `<< <`, and `>>>` into `>> >`.
fn with_whole_chevrons(tokens: Vec<Token>) -> Vec<Token> {
    let mut mended = Vec::<Token>::new();
    let mut is_open = false;
    for token in tokens {
        match mended.last_mut() {
            Some(last) if last.is("<<") && token.is("<") => {
                *last = Token::new(Kind::Punctuator, "<<<", last.span);
                is_open = true;
            }
            Some(last) if is_open && last.is(">>") && token.is(">") => {
                *last = Token::new(Kind::Punctuator, ">>>", last.span);
                is_open = false;
            }
            _ => mended.push(token),
        }
    }
    mended
}
