//! Finds the kernels within host code: in its strings, or standing beside it.

use ndrange_compiler::lexer::{Kind, Token};
use ndrange_experiment::Language;

use super::host_code::{HostLanguage, text_of, tokens};

fn starts_kernel(tokens: &[Token]) -> bool {
    let is_marked = tokens.first().is_some_and(|first| first.is("__kernel") || first.is("kernel"));
    is_marked && tokens.get(1).is_some_and(|next| next.is("void") || next.is("__attribute__"))
}

/// A `.cu` file needs no taking apart, since the compiler passes over its host code.
pub(super) fn is_cuda(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.is("__global__")) && !(0..tokens.len()).any(|place| starts_kernel(&tokens[place..]))
}

fn defines_kernel(tokens: &[Token]) -> bool {
    (is_cuda(tokens) || (0..tokens.len()).any(|place| starts_kernel(&tokens[place..])))
        && tokens.iter().any(|token| token.is("{"))
}

pub(super) fn is_shader(text: &str) -> bool {
    text.contains("@compute") && text.contains('{') && Language::of_source(text) == Language::Wgsl
}

/// Whether the text is a kernel, or some lines of one.
pub(super) fn is_kernel_code(text: &str) -> bool {
    let all = tokens(text, HostLanguage::C);
    defines_kernel(&all)
        || all.iter().any(|token| ["get_global_id", "get_local_id", "threadIdx"].contains(&&*token.text))
}

/// The text of each string that holds a kernel. Strings that only `+`, `,` or `<<` part are one.
pub(super) fn in_strings(all: &[Token]) -> Vec<String> {
    let is_joined = |place: usize| {
        let is_text = |place: usize| all.get(place).is_some_and(|token| token.kind == Kind::Text);
        is_text(place)
            || (["+", ",", "<<"].contains(&&*all[place].text) && is_text(place.wrapping_sub(1)) && is_text(place + 1))
    };
    let places = Vec::from_iter(0..all.len());
    let source = |run: &[usize]| {
        let mut source = String::new();
        for (token, text) in run.iter().filter_map(|&place| Some((&all[place], text_of(&all[place])?))) {
            // A string on a line of its own reads best as a line of its own, unless it would part a macro or a word.
            let last_line = source.rsplit('\n').next().unwrap_or_default();
            let may_break = last_line.trim_end().ends_with([';', '{', '}'])
                && !last_line.contains('#')
                && !last_line.contains("//");
            source += if token.starts_line && may_break { "\n" } else { "" };
            source += text;
        }
        Some(source).filter(|source| {
            is_shader(source)
                || ((source.contains("kernel") || source.contains("__global__"))
                    && defines_kernel(&tokens(source, HostLanguage::C)))
        })
    };
    places.chunk_by(|&last, &next| is_joined(last) && is_joined(next)).filter_map(source).collect()
}

/// The kernels that stand in the text as code, after the macros and the functions that they use.
pub(super) fn beside_host_code(text: &str, all: &[Token]) -> Option<String> {
    let starts = Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)));
    let offset = |token: &Token| starts[token.span.line.number as usize - 1] + token.span.column as usize - 1;
    // Each macro and function, with its name and whether it is a kernel.
    let mut parts = Vec::<(&str, bool, &[Token])>::new();
    let mut place = 0;
    while let Some(token) = all.get(place) {
        let rest = &all[place..];
        let is_directive = token.is("#") && token.starts_line;
        let length = match is_directive {
            true => Some(1 + rest[1..].iter().take_while(|next| !next.starts_line).count()),
            false if starts_kernel(rest) || (token.starts_line && token.span.column == 1) => function_length(rest),
            false => None,
        };
        if let Some(own) = length.map(|length| &rest[..length]) {
            let name = if is_directive {
                own.get(2).filter(|_| own[1].is("define"))
            } else {
                own.windows(2).find(|pair| pair[1].is("(")).map(|pair| &pair[0])
            };
            let holds_kernel = !is_directive && !starts_kernel(own) && defines_kernel(own);
            if !holds_kernel {
                parts.extend(name.map(|name| (&*name.text, starts_kernel(own), own)));
                place += own.len() - 1;
            }
        }
        place += 1;
    }
    let mut used = std::collections::BTreeSet::new();
    let mut kept = Vec::new();
    for (name, is_kernel, own) in parts.into_iter().rev() {
        if is_kernel || used.contains(name) {
            used.extend(own.iter().map(|token| &*token.text));
            let last = &own[own.len() - 1];
            let end = if last.is("}") {
                offset(last) + 1
            } else {
                starts.get(last.span.line.number as usize).map_or(text.len(), |next| next - 1)
            };
            kept.push(&text[offset(&own[0])..end]);
        }
    }
    kept.reverse();
    (!kept.is_empty()).then(|| kept.join("\n") + "\n")
}

/// In tokens, if a function's definition starts here.
fn function_length(tokens: &[Token]) -> Option<usize> {
    let body =
        tokens.iter().take(400).take_while(|token| !token.is(";") && !token.is("#")).position(|token| token.is("{"))?;
    tokens.get(body.checked_sub(1)?).filter(|last| last.is(")"))?;
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(token.is("{")) - i32::from(token.is("}"));
        depth == 0
    };
    Some(tokens[body..].iter().position(closes).map_or(tokens.len(), |last| body + last + 1))
}
