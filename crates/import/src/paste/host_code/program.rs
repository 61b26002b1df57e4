//! Runs a whole text from its start and its `main`, and then whatever those did not reach.

use std::collections::BTreeMap;

use ndrange_compiler::lexer::{Kind, Token};
use ndrange_protocol::Pasted;

use super::interpreter::Interpreter;
use super::launches::Listening;
use super::lexer::{HostLanguage, with_braces};
use super::macros::expanded;
use super::parser::Parser;
use super::scopes::{Answers, Scopes};
use crate::paste::common::MAX_PASTED;

const LAUNCH_NAMES: [&str; 6] = [
    "clEnqueueNDRangeKernel",
    "enqueueNDRangeKernel",
    "EnqueueArgs",
    "enqueue_nd_range_kernel",
    "dispatchWorkgroups",
    "dispatch_workgroups",
];

/// `texts` are the values that the visitor has filled in.
pub fn launches(tokens: &[Token], language: HostLanguage, texts: &BTreeMap<String, String>) -> Vec<Pasted> {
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
    let enter_all = |interpreter: &mut Interpreter, only_main: bool| {
        for function in functions.iter().filter(|function| !only_main || &*function.name == "main") {
            interpreter.enter(function, Vec::new(), interpreter.scopes.all.len());
        }
    };
    interpreter.run(&statements);
    let globals = interpreter.scopes.clone();
    enter_all(&mut interpreter, true);
    // Any other function may be called at any time, so it cannot count on a global that some function changes.
    interpreter.scopes = globals;
    interpreter.launches.listening = Listening::Not;
    interpreter.sum_up(|interpreter| enter_all(interpreter, false));
    interpreter.launches.listening = Listening::ToNewCalls;
    enter_all(&mut interpreter, false);

    // A launch in code that was not followed is still reported, with all of its names unknown.
    let mut stranger = Interpreter::new(&tokens, &[], answers);
    stranger.launches = interpreter.launches;
    let starts =
        (0..tokens.len()).filter(|&place| LAUNCH_NAMES.contains(&&*tokens[place].text) || tokens[place].is("<<<"));
    for place in Vec::from_iter(starts.filter(|&place| !stranger.launches.has_read(place)).take(MAX_PASTED)) {
        parser.at = place;
        stranger.scopes = Scopes::new();
        if let Some(call) = parser.lone_call() {
            stranger.value(&call);
        }
    }
    stranger.launches.into_pasted()
}

/// Formatters split `<<<` into `<< <`, and `>>>` into `>> >`.
fn with_whole_chevrons(tokens: Vec<Token>) -> Vec<Token> {
    let mut whole = Vec::<Token>::new();
    let mut is_open = false;
    for token in tokens {
        match whole
            .last_mut()
            .map(|last| (&*last.text.clone() == "<<" && token.is("<"), is_open && last.is(">>") && token.is(">"), last))
        {
            Some((opens, closes, last)) if opens || closes => {
                *last = Token::new(Kind::Punctuator, if opens { "<<<" } else { ">>>" }, last.span);
                is_open = opens;
            }
            _ => whole.push(token),
        }
    }
    whole
}
