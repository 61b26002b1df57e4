//! The rules that show only in a shader's text.

use ndrange_text::quoted;
use rustc_hash::FxHashSet;

use super::tokens::{Kind, Token};
use crate::lines::Lines;
use crate::types::Result;

/// What some browser takes after `enable` or `requires`, and naga or the lowering does not.
const EXTENSIONS_NOT_TAKEN: [&str; 14] = [
    "atomic_vec2u_min_max",
    "buffer_view",
    "f16",
    "fragment_depth",
    "immediate_address_space",
    "linear_indexing",
    "subgroup_id",
    "subgroup_uniformity",
    "subgroups",
    "swizzle_assignment",
    "texture_and_sampler_let",
    "texture_formats_tier1",
    "uniform_buffer_standard_layout",
    "unrestricted_pointer_parameters",
];

const KEYWORDS_BEFORE_EXPRESSIONS: [&str; 6] = ["case", "const_assert", "if", "return", "switch", "while"];

/// Looks at the directives, which stand before all else.
pub fn check_extensions(tokens: &[Token], lines: &Lines) -> Result<()> {
    for directive in tokens.split_inclusive(|token| token.text == ";") {
        match directive[0].text {
            "diagnostic" => continue,
            "enable" | "requires" => {}
            _ => break,
        }
        for name in directive {
            let span = lines.at(name.offset);
            if EXTENSIONS_NOT_TAKEN.contains(&name.text) {
                return span.unsupported(format!("NDRange Lab does not take the extension {}.", quoted(name.text)));
            }
            if name.text.starts_with("wgpu_") {
                return span.invalid(format!("No browser has the extension {}.", quoted(name.text)));
            }
        }
    }
    Ok(())
}

/// naga has parsed the text already.
pub fn check_grammar(tokens: &[Token], lines: &Lines) -> Result<()> {
    check_operators(tokens, lines)?;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "loop" => check_continuing(&tokens[index + 1..], lines)?,
            "@" => check_workgroup_size(&tokens[..index], &tokens[index..], lines)?,
            _ => {}
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Arithmetic,
    Shift,
    Comparison,
    Logical,
    Bitwise,
}

fn family(operator: &str) -> Option<Family> {
    Some(match operator {
        "+" | "-" | "*" | "/" | "%" => Family::Arithmetic,
        "<<" | ">>" => Family::Shift,
        "<" | ">" | "<=" | ">=" | "==" | "!=" => Family::Comparison,
        "&&" | "||" => Family::Logical,
        "&" | "|" | "^" => Family::Bitwise,
        _ => return None,
    })
}

/// The binary operators of an expression so far, outside its brackets.
#[derive(Clone, Copy, Default)]
struct Operators<'a> {
    last: Option<(&'a str, Family)>,
    /// Since the last logical operator.
    comparison: Option<&'a str>,
    logical: Option<&'a str>,
}

impl<'a> Operators<'a> {
    /// Gives the earlier operator that this one may not stand beside, if there is one.
    fn add(&mut self, operator: &'a str, family: Family) -> Option<&'a str> {
        use Family::*;
        let (last, last_family) = self.last.replace((operator, family)).unzip();
        match (last_family, family) {
            (Some(Bitwise), _) | (Some(_), Bitwise) => last.filter(|last| *last != operator),
            (Some(Shift), Shift | Arithmetic) | (Some(Arithmetic), Shift) => last,
            (_, Comparison) => self.comparison.replace(operator),
            (_, Logical) => {
                self.comparison = None;
                self.logical.replace(operator).filter(|earlier| *earlier != operator)
            }
            _ => None,
        }
    }
}

/// naga gives all operators C's precedence, where WGSL gives many pairs none.
fn check_operators(tokens: &[Token], lines: &Lines) -> Result<()> {
    let mut outer = Vec::new();
    let mut operators = Operators::default();
    let mut follows_operand = false;
    for token in tokens {
        match (token.kind, family(token.text)) {
            (Kind::Word, _) => {}
            (Kind::Opening, _) => outer.push(std::mem::take(&mut operators)),
            (Kind::Closing, _) => operators = outer.pop().unwrap_or_default(),
            (Kind::Symbol, Some(family)) => {
                if follows_operand && let Some(earlier) = operators.add(token.text, family) {
                    let pair = format!("{} and {}", quoted(earlier), quoted(token.text));
                    let message = format!("WGSL needs brackets to say which of {pair} comes first.");
                    return lines.at(token.offset).invalid(message);
                }
            }
            (Kind::Symbol, None) if [".", "!", "~"].contains(&token.text) => {}
            (Kind::Symbol, None) => operators = Operators::default(),
        }
        follows_operand = token.kind == Kind::Closing
            || (token.kind == Kind::Word && !KEYWORDS_BEFORE_EXPRESSIONS.contains(&token.text));
    }
    Ok(())
}

/// A `continuing` block may not use what a `continue` jumps over. `tokens` start after the keyword `loop`.
fn check_continuing(tokens: &[Token], lines: &Lines) -> Result<()> {
    let mut depth = 0;
    // The depth at which an inner loop stands, while the tokens are within one.
    let mut inner_loop = None;
    let mut has_continued = false;
    let mut is_in_continuing = false;
    let mut skipped = FxHashSet::default();
    for (previous, token) in tokens.iter().zip(&tokens[1..]) {
        let is_declared = ["const", "let", "var"].contains(&previous.text);
        match token.text {
            "{" => depth += 1,
            "}" if depth == 0 => break,
            "}" => {
                depth -= 1;
                inner_loop = inner_loop.filter(|&start| start < depth);
            }
            "for" | "loop" | "while" => inner_loop = inner_loop.or(Some(depth)),
            "continue" => has_continued |= inner_loop.is_none(),
            "continuing" => is_in_continuing |= depth == 0,
            name if is_declared && is_in_continuing => _ = skipped.remove(name),
            name if is_declared && has_continued && depth == 0 && inner_loop.is_none() => _ = skipped.insert(name),
            name if is_in_continuing && token.kind == Kind::Word && previous.text != "." && skipped.contains(name) => {
                let message =
                    format!("A “continue” jumps over the declaration of {}. Declare it earlier.", quoted(name));
                return lines.at(token.offset).invalid(message);
            }
            _ => {}
        }
    }
    Ok(())
}

/// `attribute` starts with an `@`, and goes on to the end of the text.
fn check_workgroup_size(before: &[Token], attribute: &[Token], lines: &Lines) -> Result<()> {
    if attribute.get(1).is_none_or(|name| name.text != "workgroup_size") {
        return Ok(());
    }
    let span = lines.at(attribute[0].offset);
    let before = before.iter().rev().take_while(|token| ![";", "}"].contains(&token.text));
    let after = attribute.iter().take_while(|token| token.text != "fn");
    if !before.chain(after).any(|token| token.text == "compute") {
        return span.invalid("A function with @workgroup_size needs @compute too.");
    }
    let sizes = attribute.iter().skip(3).take_while(|token| token.kind == Kind::Word || token.text == ",");
    let has_size_of_type = |suffix| {
        let is_literal =
            |token: &Token| token.text.strip_suffix(suffix).is_some_and(|size| size.parse::<u32>().is_ok());
        sizes.clone().any(is_literal)
    };
    if has_size_of_type('i') && has_size_of_type('u') {
        return span.invalid("The sizes in @workgroup_size must all be i32, or all be u32.");
    }
    Ok(())
}
