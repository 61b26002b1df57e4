//! Leaves out the declarations that use images of other kinds than `image2d_t`, so that a file's other kernels can run.

use std::rc::Rc;

use super::keywords::{is_other_image, plain};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Token};

pub const ONLY_2D_IMAGES: &str = "Of the images, NDRange Lab has only image2d_t. Use that, or a __global buffer.";

fn image_in(tokens: &[Token]) -> Option<&Token> {
    tokens.iter().find(|token| token.kind == Kind::Name && is_other_image(plain(&token.text)))
}

/// Each ends in a semicolon or with a function's body.
fn declarations(tokens: &[Token]) -> Vec<&[Token]> {
    let mut depth = 0;
    let mut is_function = false;
    let mut follows_bracket = false;
    let ends = |token: &Token| {
        is_function = if depth == 0 { follows_bracket } else { is_function };
        depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        follows_bracket = token.is(")");
        depth == 0 && (token.is(";") || (token.is("}") && is_function))
    };
    tokens.split_inclusive(ends).collect()
}

fn kernel_name(declaration: &[Token]) -> Option<&Rc<str>> {
    let head = declaration.split(|token| token.is("{")).next().filter(|head| head.len() < declaration.len())?;
    let is_kernel = head.iter().any(|token| plain(&token.text) == "kernel");
    let is_name = |token: &Token| token.kind == Kind::Name && !token.is("__attribute__");
    let mut depth = 0;
    let named = head.windows(2).find(|pair| {
        depth += i32::from(pair[0].is("(")) - i32::from(pair[0].is(")"));
        depth == 0 && is_name(&pair[0]) && pair[1].is("(")
    });
    Some(&named.filter(|_| is_kernel)?[0].text)
}

/// Gives each kernel that was taken out, with an error at its first image. If no kernel would remain, nothing is taken out.
pub(super) fn leave_out(tokens: &mut Vec<Token>) -> Vec<(Rc<str>, Diagnostic)> {
    if image_in(tokens).is_none() {
        return Vec::new();
    }
    let (kept, dropped): (Vec<_>, Vec<_>) =
        declarations(tokens).into_iter().partition(|own| image_in(own).is_none() || own[0].is("typedef"));
    let is_whole = kept.last().and_then(|own| own.last()).is_some_and(|last| last.kind == Kind::End);
    if !is_whole || !kept.iter().any(|own| kernel_name(own).is_some()) {
        return Vec::new();
    }
    let kernels = dropped
        .iter()
        .filter_map(|own| {
            Some((kernel_name(own)?.clone(), image_in(own)?.span.unsupported::<()>(ONLY_2D_IMAGES).err()?))
        })
        .collect();
    *tokens = kept.concat();
    kernels
}
