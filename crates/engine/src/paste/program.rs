//! Works out the sizes in a piece of C, C++, CUDA, Python or JavaScript, from the assignments above them.
//!
//! It follows no control flow: a name has the value that the text gave it last.

use std::collections::HashMap;
use std::ops::Range;

use ndrange_compiler::arithmetic::Binary;
use ndrange_text::quoted;

const SYMBOLS: [&str; 17] =
    ["<<<", ">>>", "<<=", "<<", ">>", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "++", "--", "//", "**"];
const NULLS: [&str; 5] = ["NULL", "nullptr", "None", "null", "NullRange"];
const WHOLE_TYPES: [&str; 12] =
    ["int", "unsigned", "long", "size_t", "uint", "cl_uint", "cl_int", "uint32_t", "int32", "uint32", "u32", "const"];
const REAL_TYPES: [&str; 2] = ["float", "double"];
const TUPLES: [&str; 6] = ["dim3", "NDRange", "tuple", "make_uint3", "array", "vector"];
const MAX_DEPTH: u32 = 64;

#[derive(Clone, Copy)]
struct Number {
    value: f64,
    is_whole: bool,
}

/// No numbers stand for NULL. The error says what is missing.
type Value = Result<Vec<Number>, String>;

pub(super) struct Program<'a> {
    text: &'a str,
    /// Each with its start in the text.
    pub tokens: Vec<(&'a str, usize)>,
    /// For each opening bracket, the place of the one that closes it.
    closers: HashMap<usize, usize>,
    /// Each name's values, with the token from which they hold.
    values: HashMap<&'a str, Vec<(usize, Value)>>,
    /// In Python and JavaScript, `/` gives a fraction.
    divides_exactly: bool,
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn whole(value: f64) -> Number {
    Number { value, is_whole: true }
}

impl<'a> Program<'a> {
    pub fn new(text: &'a str) -> Self {
        let is_python = !text.contains(";\n")
            && !text.trim_end().ends_with(';')
            && !text.contains("dispatch")
            && !text.contains("<<<");
        let is_python =
            (is_python && !text.contains("clEnqueue")) || text.contains("pyopencl") || text.contains("\"\"\"");
        let (mut tokens, mut start) = (Vec::new(), 0);
        while let Some(first) = text[start..].chars().next() {
            let rest = &text[start..];
            let until = |end: &str| rest[1..].find(end).map_or(rest.len(), |at| at + 1 + end.len());
            let run = |goes_on: fn(char) -> bool| rest.find(|next| !goes_on(next)).unwrap_or(rest.len());
            let (length, counts) = match first {
                '/' if rest.starts_with("/*") => (until("*/"), false),
                '/' if rest.starts_with("//") && !is_python => (run(|next| next != '\n'), false),
                '#' if is_python && !rest.starts_with("#define") => (run(|next| next != '\n'), false),
                '0'..='9' => (run(|next| next.is_alphanumeric() || "._".contains(next)), true),
                _ if is_name(rest) => (run(|next| next.is_alphanumeric() || next == '_'), true),
                _ => {
                    let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
                    (symbol.map_or(first.len_utf8(), |symbol| symbol.len()), !first.is_whitespace() && first != '$')
                }
            };
            tokens.extend(counts.then(|| (&rest[..length], start)));
            start += length;
        }
        let (mut closers, mut open) = (HashMap::new(), Vec::new());
        for (place, (token, _)) in tokens.iter().enumerate() {
            match *token {
                "(" | "[" | "{" | "<<<" => open.push(place),
                ")" | "]" | "}" | ">>>" => closers.extend(open.pop().map(|opener| (opener, place))),
                _ => {}
            }
        }
        let divides_exactly = is_python || text.contains("dispatchWorkgroups");
        let mut program = Self { text, tokens, closers, values: HashMap::new(), divides_exactly };
        (0..program.tokens.len()).for_each(|place| program.learn(place));
        program
    }

    pub fn token(&self, place: usize) -> &'a str {
        self.tokens.get(place).map_or("", |(token, _)| token)
    }

    pub fn written(&self, span: &Range<usize>) -> &'a str {
        if span.is_empty() {
            ""
        } else {
            &self.text[self.tokens[span.start].1..self.tokens[span.end - 1].1 + self.token(span.end - 1).len()]
        }
    }

    pub fn line(&self, place: usize) -> usize {
        1 + self.text[..self.tokens[place].1].matches('\n').count()
    }

    /// What stands between the commas of the bracket at `opener`. One that is never closed ends with its statement.
    pub fn arguments(&self, opener: usize) -> Vec<Range<usize>> {
        let (mut arguments, mut start) = (Vec::new(), opener + 1);
        while arguments.len() < 16 {
            let end = self.end_of(start, false);
            arguments.extend((start < end).then_some(start..end));
            if self.token(end) != "," {
                break;
            }
            start = end + 1;
        }
        arguments
    }

    /// Of the expression that starts here.
    fn end_of(&self, start: usize, at_line_end: bool) -> usize {
        let mut end = start;
        while end < self.tokens.len().min(start + 256) && ![",", ";", ")", "]", "}", ">>>"].contains(&self.token(end)) {
            let goes_on = |place: usize| Binary::spelled(self.token(place)).is_some();
            if at_line_end
                && end > start
                && self.written(&(end - 1..end + 1)).contains('\n')
                && !goes_on(end - 1)
                && !goes_on(end)
            {
                break;
            }
            end = self.closers.get(&end).unwrap_or(&end) + 1;
        }
        end
    }

    /// Notes the value that the name at `place` is given, if it is given one.
    fn learn(&mut self, place: usize) {
        let (name, before) = (self.token(place), self.token(place.wrapping_sub(1)));
        if !is_name(name) || before == "." {
            return;
        }
        let mut after = place + 1;
        let mut axis = None;
        match self.token(after) {
            "[" => {
                let closer = self.closers.get(&after).copied().unwrap_or(after);
                let declares = self.token(closer + 1) == "{" || self.token(closer + 2) == "{";
                axis = self
                    .sizes(&(after + 1..closer))
                    .ok()
                    .and_then(|index| index.first().map(|&axis| axis as usize))
                    .filter(|_| !declares);
                after = closer + 1;
            }
            "." => {
                (axis, after) =
                    (["x", "y", "z"].iter().position(|&letter| letter == self.token(after + 1)).or(Some(9)), after + 2)
            }
            ":" if self.token(after + 2) == "=" => after += 2,
            _ => {}
        }
        let start = match self.token(after) {
            _ if before == "define" && after == place + 1 => after,
            "=" => after + 1,
            "(" | "{"
                if TUPLES.contains(&before)
                    || (self.token(after) == "{" && (after > place + 1 || WHOLE_TYPES.contains(&before))) =>
            {
                after
            }
            "+=" | "-=" | "*=" | "/=" | "<<=" | "++" | "--" => {
                let cause = format!("{} is changed as the program runs", quoted(name));
                return self.values.entry(name).or_default().push((place, Err(cause)));
            }
            _ => return,
        };
        let end = self.end_of(start, true);
        let mut value = self.evaluate(start..end, 0);
        if WHOLE_TYPES.contains(&before) && before != "const" {
            value.iter_mut().flatten().for_each(|number| *number = whole(number.value.trunc()));
        }
        match (axis, &value) {
            (Some(3..), _) => return,
            (Some(axis), Ok(number)) => {
                let mut all = self.value_of(name, place).unwrap_or_default();
                all.resize(all.len().max(axis + 1), whole(1.0));
                all[axis] = number.first().copied().unwrap_or(whole(0.0));
                value = Ok(all);
            }
            _ => {}
        }
        self.values.entry(name).or_default().push((end, value));
    }

    fn value_of(&self, name: &str, place: usize) -> Value {
        let known = self.values.get(name).and_then(|values| values.iter().rfind(|(from, _)| *from <= place));
        known.map_or_else(|| Err(format!("{} has no value in this text", quoted(name))), |(_, value)| value.clone())
    }

    pub fn sizes(&self, span: &Range<usize>) -> Result<Vec<u64>, String> {
        let size = |number: Number| match number.value {
            value @ 0.0..9e15 if value.fract() == 0.0 => Ok(value as u64),
            value => Err(format!("it comes to {value}, which is no size")),
        };
        self.evaluate(span.clone(), 0)?.into_iter().map(size).collect()
    }

    fn evaluate(&self, span: Range<usize>, depth: u32) -> Value {
        let puzzled = || Err(format!("the page cannot work out {}", quoted(self.written(&span))));
        if span.is_empty() || depth > MAX_DEPTH {
            return puzzled();
        }
        let (first, inner) = (self.token(span.start), |span| self.evaluate(span, depth + 1));
        if first == "static_cast"
            && self.token(span.start + 3) == ">"
            && self.closers.get(&(span.start + 4)) == Some(&(span.end - 1))
        {
            return converted(self.token(span.start + 2), inner(span.start + 4..span.end)?).map_or_else(puzzled, Ok);
        }
        if let Some(place) = self.weakest_operator(&span) {
            return match (&inner(span.start..place)?[..], &inner(place + 1..span.end)?[..]) {
                (&[left], &[right]) => {
                    self.apply(self.token(place), left, right).map_or_else(puzzled, |number| Ok(vec![number]))
                }
                _ => puzzled(),
            };
        }
        let list = |opener: usize| -> Value {
            Ok(self.arguments(opener).into_iter().map(inner).collect::<Result<Vec<_>, _>>()?.concat())
        };
        let (last, closer) = (span.end - 1, self.closers.get(&span.start).copied());
        let opener = span.clone().find(|opener| self.closers.get(opener) == Some(&last));
        match (first, opener) {
            ("&", _) => inner(span.start + 1..span.end),
            (_, Some(opener)) if opener == span.start => list(opener),
            ("(", _) if closer.is_some_and(|closer| closer < last) => {
                let closer = closer.unwrap_or(last);
                let name = if self.token(closer - 1) == "]" { "array" } else { self.token(closer - 1) };
                converted(name, inner(closer + 1..span.end)?).map_or_else(puzzled, Ok)
            }
            (_, Some(opener)) if self.token(opener) == "[" => match self.sizes(&(opener + 1..last))?[..] {
                [index] => {
                    inner(span.start..opener)?.get(index as usize).map_or_else(puzzled, |&number| Ok(vec![number]))
                }
                _ => puzzled(),
            },
            (_, Some(opener)) => converted(self.token(opener - 1), list(opener)?).map_or_else(puzzled, Ok),
            _ if NULLS.contains(&self.token(last)) => Ok(Vec::new()),
            _ if span.len() == 1 && is_name(first) => self.value_of(first, span.start),
            _ if span.len() == 1 => literal(first).map_or_else(puzzled, |number| Ok(vec![number])),
            _ => match ["x", "y", "z"].iter().position(|&letter| letter == self.token(last)) {
                Some(axis) if span.len() == 3 => {
                    Ok(vec![self.value_of(first, span.start)?.get(axis).copied().unwrap_or(whole(1.0))])
                }
                _ => Err(format!("{} has no value in this text", quoted(self.written(&span)))),
            },
        }
    }

    /// The last of those that bind least, outside any bracket.
    fn weakest_operator(&self, span: &Range<usize>) -> Option<usize> {
        let (mut place, mut weakest) = (span.start, None);
        while place < span.end {
            let power = match self.token(place) {
                "**" => Some(11),
                "//" => Some(10),
                "<" | ">" | "&" => None,
                token => Binary::spelled(token).map(|(_, power)| power),
            };
            if let Some(power) =
                power.filter(|&power| place > span.start && weakest.is_none_or(|(least, _)| power <= least))
            {
                weakest = Some((power, place));
            }
            place = self.closers.get(&place).unwrap_or(&place) + 1;
        }
        weakest.map(|(_, place)| place)
    }

    fn apply(&self, operator: &str, left: Number, right: Number) -> Option<Number> {
        let (a, b, is_whole) = (left.value, right.value, left.is_whole && right.is_whole);
        let value = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" if is_whole && !self.divides_exactly => (a / b).trunc(),
            "/" => a / b,
            "//" => (a / b).floor(),
            "%" => a % b,
            "**" => libm::pow(a, b),
            "<<" => a * libm::exp2(b),
            ">>" => (a / libm::exp2(b)).floor(),
            _ => return None,
        };
        Some(Number { value, is_whole })
    }
}

/// A cast, or a function that sizes are commonly put through.
fn converted(name: &str, numbers: Vec<Number>) -> Option<Vec<Number>> {
    let each = |change: fn(f64) -> f64, is_whole| {
        numbers.iter().map(|number| Number { value: change(number.value), is_whole }).collect()
    };
    Some(match (name, &numbers[..]) {
        ("ceil" | "ceilf", _) => each(f64::ceil, false),
        ("floor" | "floorf", _) => each(f64::floor, false),
        ("min", [a, b]) => vec![if a.value < b.value { *a } else { *b }],
        ("max", [a, b]) => vec![if a.value > b.value { *a } else { *b }],
        _ if WHOLE_TYPES.contains(&name) => each(f64::trunc, true),
        _ if REAL_TYPES.contains(&name) => each(|value| value, false),
        _ if TUPLES.contains(&name) || name == "*" => numbers,
        _ => return None,
    })
}

fn literal(token: &str) -> Option<Number> {
    let digits = token.replace('_', "").to_lowercase();
    let digits = digits.trim_end_matches(['u', 'l']);
    match digits.strip_prefix("0x") {
        Some(hexadecimal) => u64::from_str_radix(hexadecimal, 16).ok().map(|value| whole(value as f64)),
        None => {
            Some(Number { value: digits.trim_end_matches('f').parse().ok()?, is_whole: !digits.contains(['.', 'e']) })
        }
    }
}
