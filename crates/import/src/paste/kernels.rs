//! Finds the kernels within host code: in its strings, or standing beside it.

use std::collections::BTreeSet;

use ndrange_compiler::lexer::{Kind, Token};
use ndrange_experiment::Language;

use super::host_code::{HostLanguage, text_of, tokens};

/// The most tokens that a function has before its body.
const LONGEST_SIGNATURE: usize = 400;

pub const NUMBA_IS_NOT_TAKEN: &str = "This kernel is written in Python, for Numba. NDRange Lab runs OpenCL C, CUDA C++ \
    and WGSL, so write its body as a __global__ function to run it here.";

/// A kernel's text, and the line of the host code on which it starts.
pub(super) struct Embedded {
    pub line: u32,
    pub text: String,
}

/// Whether a line of the text is Numba's mark on a kernel.
pub fn is_numba(text: &str) -> bool {
    text.lines().any(|line| ["@cuda.jit", "@numba.cuda.jit"].iter().any(|mark| line.trim_start().starts_with(mark)))
}

fn starts_opencl_kernel(tokens: &[Token]) -> bool {
    let [first, second, ..] = tokens else { return false };
    (first.is("__kernel") || first.is("kernel")) && (second.is("void") || second.is("__attribute__"))
}

/// The language of the kernels that these tokens declare, if they declare any.
///
/// `Language::of_source` is for a text that is known to be a kernel. It would also count marks within strings.
pub(super) fn declared_language(tokens: &[Token]) -> Option<Language> {
    if tokens.windows(2).any(starts_opencl_kernel) {
        return Some(Language::OpenCl);
    }
    tokens.iter().any(|token| token.is("__global__")).then_some(Language::Cuda)
}

fn defines_kernel(tokens: &[Token]) -> bool {
    declared_language(tokens).is_some() && tokens.iter().any(|token| token.is("{"))
}

pub(super) fn defines_shader(text: &str) -> bool {
    text.contains("@compute") && text.contains('{') && Language::of_source(text) == Language::Wgsl
}

/// Whether the text is a kernel, or some lines of one.
pub(super) fn is_kernel_code(text: &str) -> bool {
    let tokens = tokens(text, HostLanguage::C);
    let asks_for_id = |token: &Token| ["get_global_id", "get_local_id", "threadIdx"].contains(&&*token.text);
    defines_kernel(&tokens) || tokens.iter().any(asks_for_id)
}

/// Whether `source` has a function of this name. The name may have template arguments.
pub(super) fn has_kernel_named(source: &str, name: &str) -> bool {
    let name = name.split_once('<').map_or(name, |(name, _)| name);
    let tokens = tokens(source, HostLanguage::C);
    let is_cuda = declared_language(&tokens) == Some(Language::Cuda);
    // CUDA may have `__global__` or `__launch_bounds__(…)` between `void` and the name.
    let precedes_name = |token: &Token| token.is("void") || (is_cuda && (token.is(")") || token.is("__global__")));
    tokens.windows(2).any(|pair| precedes_name(&pair[0]) && pair[1].is(name))
}

/// Each string that holds a kernel. Its lines are those of the host code, wherever a line may be broken.
pub(super) fn in_strings(tokens: &[Token]) -> Vec<Embedded> {
    let mut sources = Vec::new();
    let mut source = Embedded { line: 0, text: String::new() };
    let mut line = 0;
    for (index, token) in tokens.iter().enumerate() {
        if let Some(text) = text_of(token) {
            if source.text.is_empty() {
                source.line = token.span.line.number;
                line = source.line;
            }
            while line < token.span.line.number && may_break_line(&source.text, text) {
                source.text.push('\n');
                line += 1;
            }
            source.text += text;
            line += text.matches('\n').count() as u32;
        } else if !joins_strings(tokens, index) && !source.text.is_empty() {
            sources.push(Embedded { text: std::mem::take(&mut source.text), ..source });
        }
    }
    sources.push(source);
    sources.retain(|source| holds_kernel(&source.text));
    sources
}

/// Strings that only `+`, `,` or `<<` part are one.
fn joins_strings(tokens: &[Token], index: usize) -> bool {
    let is_string = |index: usize| tokens.get(index).is_some_and(|token| token.kind == Kind::Text);
    ["+", ",", "<<"].contains(&&*tokens[index].text) && index > 0 && is_string(index - 1) && is_string(index + 1)
}

/// A string on a line of its own reads best as a line of its own, unless the break would part a macro or a word.
fn may_break_line(source: &str, next: &str) -> bool {
    let last_line = source.rsplit('\n').next().unwrap_or_default();
    let parts_nothing = source.ends_with([' ', '\n', ';', '{', '}', '(', ')', ',']) || next.starts_with([' ', '{']);
    parts_nothing && !last_line.contains('#') && !last_line.contains("//")
}

fn holds_kernel(string: &str) -> bool {
    let may_hold_one = string.contains("kernel") || string.contains("__global__");
    defines_shader(string) || (may_hold_one && defines_kernel(&tokens(string, HostLanguage::C)))
}

/// A macro or a function.
struct Definition<'a> {
    name: &'a str,
    tokens: &'a [Token],
}

/// The kernels that stand in the text as code, after the macros and the functions that they use.
pub(super) fn beside_host_code(text: &str, tokens: &[Token]) -> Vec<Embedded> {
    let mut line_starts = vec![0];
    line_starts.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
    // A name is defined before it is used, so one pass from the end finds all that the kernels need.
    let mut used_names = BTreeSet::new();
    let mut kept = Vec::new();
    for Definition { name, tokens } in definitions(tokens).into_iter().rev() {
        if starts_opencl_kernel(tokens) || used_names.contains(name) {
            used_names.extend(tokens.iter().map(|token| &*token.text));
            kept.push(Embedded {
                line: tokens[0].span.line.number,
                text: as_written(tokens, text, &line_starts).into(),
            });
        }
    }
    kept.reverse();
    kept
}

/// A definition's text: up to its closing brace, or else to the end of its last line.
fn as_written<'a>(definition: &[Token], text: &'a str, line_starts: &[usize]) -> &'a str {
    let offset = |token: &Token| line_starts[token.span.line.number as usize - 1] + token.span.column as usize - 1;
    let last = &definition[definition.len() - 1];
    let line_end = line_starts.get(last.span.line.number as usize).map_or(text.len(), |next_start| next_start - 1);
    let end = if last.is("}") { offset(last) + 1 } else { line_end };
    &text[offset(&definition[0])..end]
}

fn definitions(tokens: &[Token]) -> Vec<Definition<'_>> {
    let mut definitions = Vec::new();
    let mut rest = tokens;
    while let [first, after_first @ ..] = rest {
        let mut length = 1;
        if first.is("#") && first.starts_line {
            length += after_first.iter().take_while(|next| !next.starts_line).count();
            if let [_, directive, name, ..] = &rest[..length]
                && directive.is("define")
            {
                definitions.push(Definition { name: &name.text, tokens: &rest[..length] });
            }
        } else if let Some(function) = function_starting(rest) {
            length = function.len();
            if let Some([name, _]) = function.windows(2).find(|pair| pair[1].is("(")) {
                definitions.push(Definition { name: &name.text, tokens: function });
            }
        }
        rest = &rest[length..];
    }
    definitions
}

/// The tokens of the function that starts here, if it is a kernel or starts in the first column.
fn function_starting(tokens: &[Token]) -> Option<&[Token]> {
    let is_kernel = starts_opencl_kernel(tokens);
    let is_in_first_column = tokens[0].starts_line && tokens[0].span.column == 1;
    if !is_kernel && !is_in_first_column {
        return None;
    }
    let mut signature = tokens.iter().take(LONGEST_SIGNATURE).take_while(|token| !token.is(";") && !token.is("#"));
    let body = signature.position(|token| token.is("{"))?;
    if body == 0 || !tokens[body - 1].is(")") {
        return None;
    }
    let function = &tokens[..body + block_length(&tokens[body..])];
    // A host function may have a kernel within it, which is then found by itself.
    (is_kernel || !defines_kernel(function)).then_some(function)
}

/// The tokens up to the brace that closes the first one, or else all of them.
fn block_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match &*token.text {
            "{" => depth += 1,
            "}" if depth == 1 => return index + 1,
            "}" => depth -= 1,
            _ => {}
        }
    }
    tokens.len()
}
