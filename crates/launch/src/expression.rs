//! Whole-number arithmetic as people type it into a size: `1<<20`, `(1000+255)/256*256`, `64k`.

use ndrange_text::quoted;

use crate::size_error::{MAX_CHARACTERS, SizeError};

/// Reads expressions from the front of a text.
pub(super) struct Scanner<'a> {
    rest: &'a str,
    /// False right after an `x` that separates axes, so that `4x0x4` is three of them.
    hex_allowed: bool,
}

type Value = Result<i128, SizeError>;

/// Spelling and binding power. Longer spellings come first.
const OPERATORS: [(&str, u8); 10] =
    [("<<", 1), (">>", 1), ("**", 4), ("^", 4), ("//", 3), ("*", 3), ("/", 3), ("%", 3), ("+", 2), ("-", 2)];

/// One expression, which may be negative.
pub fn evaluate(text: &str) -> Value {
    if text.len() > MAX_CHARACTERS {
        return Err(SizeError::TooLarge);
    }
    let mut scanner = Scanner::new(text, true);
    let value = scanner.expression(0)?;
    if scanner.rest.trim().is_empty() { Ok(value) } else { Err(scanner.unexpected()) }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, hex_allowed: bool) -> Self {
        Self { rest: text, hex_allowed }
    }

    /// Reads axes to the end of the text. Operators bind before the spaces that separate axes.
    pub fn axes(mut self) -> Result<Vec<u64>, SizeError> {
        let mut axes = Vec::new();
        loop {
            let value = self.expression(0)?;
            if value < 0 {
                return Err(SizeError::Negative(value));
            }
            axes.push(u64::try_from(value).map_err(|_| SizeError::TooLarge)?);
            let spaced = self.rest.starts_with(' ');
            let comma = self.take(",");
            if self.rest.trim().is_empty() {
                return Ok(axes);
            }
            let cross = !comma && (self.take("x") || self.take("X"));
            if !(comma || cross || spaced) {
                return Err(self.unexpected());
            }
            self.hex_allowed = !cross || self.rest.starts_with(' ');
        }
    }

    fn take(&mut self, token: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn unexpected(&mut self) -> SizeError {
        self.rest = self.rest.trim_start();
        match self.rest.chars().next() {
            None => SizeError::Unfinished,
            Some(next) if next.is_alphabetic() => {
                SizeError::Name(quoted(self.take_while(|next| next.is_alphanumeric() || next == '_')))
            }
            Some(next) => SizeError::Character(next),
        }
    }

    fn expression(&mut self, weaker_than: u8) -> Value {
        let mut left = self.operand()?;
        while let Some(&(operator, power)) =
            OPERATORS.iter().find(|(operator, _)| self.rest.trim_start().starts_with(operator))
            && power > weaker_than
        {
            self.take(operator);
            // Powers group from the right.
            let right = self.expression(if power == 4 { 3 } else { power })?;
            left = apply(operator, left, right)?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Value {
        if self.take("-") {
            return apply("-", 0, self.expression(3)?);
        }
        if self.take("+") {
            return self.operand();
        }
        if self.take("(") {
            let value = self.expression(0)?;
            return if self.take(")") { Ok(value) } else { Err(self.unexpected()) };
        }
        self.rest = self.rest.trim_start();
        if !self.rest.starts_with(|next: char| next.is_ascii_digit()) {
            return Err(self.unexpected());
        }
        let value = self.hexadecimal().unwrap_or_else(|| self.decimal())?;
        self.take_while(|next| "uUlL".contains(next));
        Ok(value)
    }

    fn hexadecimal(&mut self) -> Option<Value> {
        let digits = self.rest.strip_prefix("0x").or_else(|| self.rest.strip_prefix("0X"))?;
        if !self.hex_allowed || !digits.starts_with(|next: char| next.is_ascii_hexdigit()) {
            return None;
        }
        self.rest = digits;
        let digits = self.take_while(|next| next.is_ascii_hexdigit() || next == '_').replace('_', "");
        Some(i128::from_str_radix(&digits, 16).map_err(|_| SizeError::TooLarge))
    }

    /// A fraction is allowed where an exponent or a suffix makes it whole, as in `1.5k`.
    fn decimal(&mut self) -> Value {
        let start = self.rest;
        let written = self.take_while(|next| next.is_ascii_digit() || "._'".contains(next)).replace(['_', '\''], "");
        let (whole, fraction) = written.split_once('.').unwrap_or((&written, ""));
        if fraction.contains('.') {
            return Err(SizeError::Fraction(quoted(&written)));
        }
        let mut value: i128 = format!("{whole}{fraction}").parse().map_err(|_| SizeError::TooLarge)?;
        let mut exponent = -(fraction.len() as i128);
        if let Some(after) = self.rest.strip_prefix(['e', 'E'])
            && let digits = after.strip_prefix(['+', '-']).unwrap_or(after)
            && digits.starts_with(|next: char| next.is_ascii_digit())
        {
            self.rest = digits;
            let size: u32 = self.take_while(|next| next.is_ascii_digit()).parse().map_err(|_| SizeError::TooLarge)?;
            exponent += i128::from(size) * if after.starts_with('-') { -1 } else { 1 };
        }
        for (letters, shift) in [(['k', 'K'], 10), (['m', 'M'], 20), (['g', 'G'], 30)] {
            if let Some(after) = self.rest.trim_start().strip_prefix(letters)
                && let after = after.strip_prefix('i').unwrap_or(after)
                && !after.starts_with(|next: char| next.is_alphabetic() && !"xX".contains(next))
            {
                self.rest = after;
                value = apply("<<", value, shift)?;
                break;
            }
        }
        if exponent >= 0 {
            return apply("*", value, apply("^", 10, exponent)?);
        }
        match apply("^", 10, -exponent) {
            Ok(scale) if value % scale == 0 => Ok(value / scale),
            _ => Err(SizeError::Fraction(quoted(&start[..start.len() - self.rest.len()]))),
        }
    }
}

fn apply(operator: &str, left: i128, right: i128) -> Value {
    let count = || match right {
        ..0 => Err(SizeError::NegativeCount),
        _ => u32::try_from(right).map_err(|_| SizeError::TooLarge),
    };
    let value = match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" | "//" | "%" if right == 0 => return Err(SizeError::DivisionByZero),
        "/" | "//" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "<<" => 2_i128.checked_pow(count()?).and_then(|factor| left.checked_mul(factor)),
        ">>" => Some(left >> count()?.min(127)),
        _ => left.checked_pow(count()?),
    };
    value.ok_or(SizeError::TooLarge)
}
