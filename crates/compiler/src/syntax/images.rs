//! Leaves out the declarations that use images of other kinds than `image2d_t`, so that a file's other kernels can run.

use std::rc::Rc;

use super::keywords::{is_other_image, without_underscores};
use crate::diagnostic::{Diagnostic, unsupported};
use crate::lexer::{Kind, Token};

pub const ONLY_2D_IMAGES: &str = "Of the images, NDRange Lab has only image2d_t. Use that, or a __global buffer.";

fn first_other_image(tokens: &[Token]) -> Option<&Token> {
    tokens.iter().find(|token| token.kind == Kind::Name && is_other_image(without_underscores(&token.text)))
}

/// Splits a source into its declarations. Each ends in a semicolon or with a function's body.
fn declarations(tokens: &[Token]) -> Vec<&[Token]> {
    let mut declarations = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut is_function = false;
    for (position, token) in tokens.iter().enumerate() {
        if depth == 0 {
            is_function = position > 0 && tokens[position - 1].is(")");
        }
        depth += token.depth_change("{", "}");
        let is_last = position + 1 == tokens.len();
        if is_last || (depth == 0 && (token.is(";") || (token.is("}") && is_function))) {
            declarations.push(&tokens[start..=position]);
            start = position + 1;
        }
    }
    declarations
}

/// `None` unless the declaration defines a kernel.
fn kernel_name(declaration: &[Token]) -> Option<&Rc<str>> {
    let head = &declaration[..declaration.iter().position(|token| token.is("{"))?];
    if !head.iter().any(|token| without_underscores(&token.text) == "kernel") {
        return None;
    }
    let mut depth = 0;
    for (token, next) in head.iter().zip(&head[1..]) {
        depth += token.depth_change("(", ")");
        if depth == 0 && token.kind == Kind::Name && !token.is("__attribute__") && next.is("(") {
            return Some(&token.text);
        }
    }
    None
}

/// Gives each kernel that was taken out, with an error at its first image.
///
/// If no kernel would remain, nothing is taken out.
pub(super) fn leave_out(tokens: &mut Vec<Token>) -> Vec<(Rc<str>, Diagnostic)> {
    if first_other_image(tokens).is_none() {
        return Vec::new();
    }
    let mut kept = Vec::new();
    let mut keeps_a_kernel = false;
    let mut left_out = Vec::new();
    for declaration in declarations(tokens) {
        match first_other_image(declaration) {
            Some(image) if !declaration[0].is("typedef") => {
                if let Some(name) = kernel_name(declaration) {
                    left_out.push((name.clone(), unsupported(image.span, ONLY_2D_IMAGES)));
                }
            }
            _ => {
                keeps_a_kernel |= kernel_name(declaration).is_some();
                kept.extend_from_slice(declaration);
            }
        }
    }
    // A declaration that never ends takes the end of the source with it.
    let keeps_the_end = kept.last().is_some_and(|last| last.kind == Kind::End);
    if !keeps_a_kernel || !keeps_the_end {
        return Vec::new();
    }
    *tokens = kept;
    left_out
}
