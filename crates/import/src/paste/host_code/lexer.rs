//! Host code to tokens. It never fails, and no string or comment is ever taken for code.

use ndrange_compiler::Span;
use ndrange_compiler::lexer::{Kind, Token};
use ndrange_source::Line;
use ndrange_text::comment_length;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostLanguage {
    /// With C++, CUDA, Java and Rust, which count alike.
    C,
    Python,
    JavaScript,
}

/// Longer ones come first.
const PUNCTUATORS: &str =
    "<<< >>> <<= >>= === !== **= //= ... :: -> => ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ** // ##";

impl HostLanguage {
    pub fn of(text: &str) -> Self {
        // Python's rules serve for a first look, since they know the strings in which Python keeps its kernels.
        let all = tokens(text, Self::Python);
        let has = |words: &[&str]| all.iter().any(|token| words.contains(&&*token.text));
        let lines = Vec::from_iter(all.chunk_by(|_, next| !next.starts_line));
        let with_semicolon = lines.iter().filter(|line| line[line.len() - 1].is(";")).count();
        let declares = lines.iter().any(|line| ["const", "let", "var"].contains(&&*line[0].text));
        match () {
            _ if has(&["dispatchWorkgroups"]) => Self::JavaScript,
            _ if has(&["import", "def"]) && 5 * with_semicolon < lines.len() => Self::Python,
            _ if has(&["<<<", "clEnqueueNDRangeKernel", "enqueueNDRangeKernel", "EnqueueArgs", "workgroup_size"]) => {
                Self::C
            }
            _ if has(&["None"]) || (with_semicolon == 0 && !declares) => Self::Python,
            _ => Self::C,
        }
    }
}

/// What a string token holds. The quote before it keeps it from passing for any other token.
pub fn text_of(token: &Token) -> Option<&str> {
    token.text.strip_prefix('"').filter(|_| token.kind == Kind::Text)
}

/// Columns count bytes. `text` has only `\n` as its line break.
pub fn tokens(text: &str, language: HostLanguage) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut line = 1;
    let mut line_start = 0;
    let mut starts_line = true;
    let mut follows_space = false;
    while start < text.len() {
        let rest = &text[start..];
        let (found, length) = scan(rest, language);
        starts_line |= rest.starts_with('\n');
        let was_space = std::mem::replace(&mut follows_space, found.is_none());
        if let Some((kind, spelling)) = found {
            let span = Span { line: Line::in_main(line), column: (start - line_start) as u32 + 1 };
            let starts_line = std::mem::take(&mut starts_line);
            tokens.push(Token { starts_line, follows_space: was_space, ..Token::new(kind, &spelling, span) });
        }
        for (offset, _) in rest[..length].match_indices('\n') {
            line = line + 1;
            line_start = start + offset + 1;
        }
        start += length;
    }
    tokens
}

/// The token at the start of `rest`, if it is one, and the bytes that it takes.
fn scan(rest: &str, language: HostLanguage) -> (Option<(Kind, String)>, usize) {
    let end_of = |from: usize, ends: &dyn Fn(char) -> bool| rest[from..].find(ends).map_or(rest.len(), |at| from + at);
    let token = |kind, length: usize| (Some((kind, rest[..length].into())), length);
    let first = rest.chars().next().unwrap_or_default();
    let in_name = |next: char| next.is_alphanumeric() || next == '_';
    if let Some((contents, length)) = string(rest, language) {
        return (Some((Kind::Text, format!("\"{contents}"))), length);
    }
    match first {
        _ if first.is_whitespace() => (None, first.len_utf8()),
        '\\' if rest[1..].trim_start_matches([' ', '\t']).starts_with('\n') => {
            (None, end_of(0, &|next| next == '\n') + 1)
        }
        '#' if language == HostLanguage::Python => (None, end_of(0, &|next| next == '\n')),
        '/' if language != HostLanguage::Python && comment_length(rest).is_some() => {
            (None, comment_length(rest).unwrap_or_default())
        }
        _ if rest.strip_prefix('.').unwrap_or(rest).starts_with(|next: char| next.is_ascii_digit()) => {
            let mut length = end_of(0, &|next| !in_name(next) && !".'".contains(next));
            if rest[..length].ends_with(['e', 'E']) && !rest.starts_with("0x") && rest[length..].starts_with(['+', '-'])
            {
                length = end_of(length + 1, &|next| !in_name(next));
            }
            token(Kind::Number, length)
        }
        _ if in_name(first) => token(Kind::Name, end_of(0, &|next| !in_name(next))),
        _ => {
            let fits = |mark: &&str| rest.starts_with(mark) && !(language == HostLanguage::C && mark.starts_with("**"));
            token(Kind::Punctuator, PUNCTUATORS.split(' ').find(fits).map_or(first.len_utf8(), str::len))
        }
    }
}

/// The contents of the string at the start of `rest`, and the bytes that it takes. An open one ends with its line.
fn string(rest: &str, language: HostLanguage) -> Option<(String, usize)> {
    let prefix = rest.bytes().take(3).take_while(|byte| b"rRbBfFuUL8#".contains(byte)).count();
    let (letters, quoted) = rest.split_at(prefix);
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| quoted.starts_with(quote))?;
    let raw = |body: usize, closing: &str| {
        let end = rest[body..].find(closing).map_or(rest.len(), |at| body + at);
        Some((rest[body..end].into(), (end + closing.len()).min(rest.len())))
    };
    if letters.starts_with('#') {
        return None;
    } else if letters == "r#" {
        return raw(prefix + 1, "\"#");
    } else if language == HostLanguage::C && letters.ends_with('R') {
        let bracket = quoted.bytes().take(18).position(|byte| byte == b'(')?;
        return raw(prefix + bracket + 1, &format!("){}\"", &quoted[1..bracket]));
    }
    let quote = if language == HostLanguage::Python { quote } else { &quote[..1] };
    let body = prefix + quote.len();
    let spans_lines = quote.len() == 3 || quote == "`";
    let mut contents = String::new();
    let mut characters = rest[body..].char_indices();
    while let Some((at, next)) = characters.next() {
        match next {
            _ if rest[body + at..].starts_with(quote) => return Some((contents, body + at + quote.len())),
            '\n' if !spans_lines => return Some((contents, body + at)),
            '\\' if letters.contains(['r', 'R']) => {
                contents.extend(['\\'].into_iter().chain(characters.next().map(|(_, own)| own)))
            }
            '\\' => match characters.next().map(|(_, escaped)| escaped) {
                Some('n') => contents.push('\n'),
                Some('t') => contents.push('\t'),
                Some('\n' | 'r' | '0') | None => {}
                Some(escaped) => contents.push(escaped),
            },
            _ => contents.push(next),
        }
    }
    Some((contents, rest.len()))
}

/// Gives Python's statements the semicolons and braces that C would have, so that one parser reads both.
pub fn with_braces(tokens: Vec<Token>) -> Vec<Token> {
    let mut marked = Vec::<Token>::new();
    let mut indents = Vec::new();
    let mut depth = 0_u32;
    for token in tokens {
        if token.starts_line && depth == 0 {
            let mark = |text| Token::new(Kind::Punctuator, text, token.span);
            if marked.last().is_some_and(|last| last.is(":")) && indents.last() < Some(&token.span.column) {
                indents.push(token.span.column);
                marked.push(mark("{"));
            } else if marked.is_empty() {
                indents.push(token.span.column);
            } else {
                marked.push(mark(";"));
                while indents.len() > 1 && indents.last() > Some(&token.span.column) {
                    indents.pop();
                    marked.push(mark("}"));
                }
            }
        }
        match &*token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        marked.push(token);
    }
    marked
}
