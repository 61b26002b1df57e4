//! Gives Python's statements the semicolons and braces that C would have, so that one parser reads both.

use ndrange_compiler::lexer::{Kind, Token};

pub fn with_braces(tokens: Vec<Token>) -> Vec<Token> {
    let mut braced = Vec::<Token>::new();
    // The column of each open block.
    let mut indents = Vec::new();
    let mut open_brackets = 0_u32;
    for token in tokens {
        if token.starts_line && open_brackets == 0 {
            let column = token.span.column;
            let punctuator = |text| Token::new(Kind::Punctuator, text, token.span);
            if braced.is_empty() {
                indents.push(column);
            } else if braced[braced.len() - 1].is(":") && indents.last() < Some(&column) {
                indents.push(column);
                braced.push(punctuator("{"));
            } else {
                braced.push(punctuator(";"));
                while indents.len() > 1 && indents.last() > Some(&column) {
                    indents.pop();
                    braced.push(punctuator("}"));
                }
            }
        }
        match &*token.text {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        braced.push(token);
    }
    braced
}
