//! Expands a host file's macros, though its headers and its build options are unknown.

use ndrange_compiler::expand_macros;
use ndrange_compiler::lexer::{Kind, Token};

/// A macro that a build option or a header could change is expanded to its value plus this name, which ends in its own.
pub const ASSUMED: &str = "assumed ";

const FOLLOWED: [&str; 8] = ["define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif"];

pub fn expanded(tokens: &[Token]) -> Vec<Token> {
    let lines = Vec::from_iter(tokens.chunk_by(|_, next| !next.starts_line));
    let mut kept = Vec::new();
    let mut defined = Vec::new();
    // For each open conditional, whether it turns on a macro that this text does not define.
    let mut doubts = Vec::new();
    for (place, &line) in lines.iter().enumerate() {
        let [hash, directive, rest @ ..] = line else {
            kept.extend_from_slice(line);
            continue;
        };
        let is_foreign =
            |token: &Token| token.kind == Kind::Name && !token.is("defined") && !defined.contains(&token.text);
        match (&*directive.text, rest) {
            _ if !hash.is("#") => {}
            (other, _) if !FOLLOWED.contains(&other) => continue,
            ("ifndef", [guard])
                if lines.get(place + 1).is_some_and(|next| next.len() == 3 && next[2].is(&guard.text)) =>
            {
                doubts.push(false);
            }
            ("if" | "ifdef" | "ifndef", _) => doubts.push(rest.iter().any(is_foreign)),
            ("elif", _) => doubts.iter_mut().rev().take(1).for_each(|doubt| *doubt |= rest.iter().any(is_foreign)),
            ("endif", _) => drop(doubts.pop()),
            ("define", [name, value @ ..]) if doubts.contains(&true) && is_numeric(value) => {
                let mark = |kind, text: &str| Token::new(kind, text, name.span);
                kept.extend_from_slice(&line[..3]);
                kept.push(mark(Kind::Punctuator, "("));
                kept.extend_from_slice(value);
                kept.extend(
                    [
                        (Kind::Punctuator, "+"),
                        (Kind::Name, &format!("{ASSUMED}{}", name.text)),
                        (Kind::Punctuator, ")"),
                    ]
                    .map(|(kind, text)| mark(kind, text)),
                );
                continue;
            }
            ("define", [name, ..]) if !doubts.contains(&true) && defined.len() < 1000 => {
                defined.push(name.text.clone())
            }
            _ => {}
        }
        kept.extend_from_slice(line);
    }
    // A snippet may stop within a conditional.
    for _ in doubts {
        let mark = |kind, text| Token::new(kind, text, Default::default());
        kept.extend([Token { starts_line: true, ..mark(Kind::Punctuator, "#") }, mark(Kind::Name, "endif")]);
    }
    // If they cannot be expanded, the macros stay as names, whose values are then asked for.
    expand_macros(kept)
        .unwrap_or_else(|_| lines.into_iter().filter(|line| !line[0].is("#")).flatten().cloned().collect())
}

/// Whether brackets around it change nothing.
fn is_numeric(value: &[Token]) -> bool {
    match value {
        [only] => only.kind == Kind::Number,
        [first, .., last] => first.is("(") && first.follows_space && last.is(")"),
        [] => false,
    }
}
