//! Arithmetic as people type it into a size or an argument: `1<<20`, `(1000+255)/256*256`, `64k`, `0.5f * 3`.

use std::fmt::{self, Display};

use ndrange_text::quoted;

use crate::size_error::{MAX_CHARACTERS, SizeError};

/// Reads expressions from the front of a text.
pub(super) struct Scanner<'a> {
    rest: &'a str,
    /// False right after an `x` that separates axes, so that `4x0x4` is three of them.
    hex_allowed: bool,
    /// In a size every number is whole, even `1e6`.
    takes_reals: bool,
}

/// As in C, an operator works in whole numbers unless one of its sides is real, so `7 / 2` is 3.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Whole(i128),
    Real(f64),
}

type Value = Result<Amount, SizeError>;
type Whole = Result<i128, SizeError>;

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

/// Longer spellings come before those that they start with.
const SPELLINGS: [(&str, Operator); 10] = [
    ("<<", Operator::ShiftLeft),
    (">>", Operator::ShiftRight),
    ("**", Operator::Power),
    ("^", Operator::Power),
    ("//", Operator::Divide),
    ("*", Operator::Multiply),
    ("/", Operator::Divide),
    ("%", Operator::Remainder),
    ("+", Operator::Add),
    ("-", Operator::Subtract),
];

/// Each suffix, with the power of two that it stands for.
const SUFFIXES: [([char; 2], i128); 3] = [(['k', 'K'], 10), (['m', 'M'], 20), (['g', 'G'], 30)];

/// A later one binds more tightly.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Lowest,
    Shift,
    Sum,
    Product,
    Power,
}

/// One expression, which may be negative or real.
pub fn evaluate(text: &str) -> Value {
    if text.len() > MAX_CHARACTERS {
        return Err(SizeError::TooLong);
    }
    let mut scanner = Scanner { takes_reals: true, ..Scanner::new(text, true) };
    let value = scanner.expression(Precedence::Lowest)?;
    if scanner.rest.trim().is_empty() { Ok(value) } else { Err(scanner.unexpected()) }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, hex_allowed: bool) -> Self {
        Self { rest: text, hex_allowed, takes_reals: false }
    }

    /// Reads axes to the end of the text. Operators bind before the spaces that separate axes.
    pub fn axes(mut self) -> Result<Vec<u64>, SizeError> {
        let mut axes = Vec::new();
        loop {
            let value = self.expression(Precedence::Lowest)?.whole()?;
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
        let Some(after) = self.rest.trim_start().strip_prefix(token) else { return false };
        self.rest = after;
        true
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The error for whatever comes next.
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

    /// It takes only operators that bind more tightly than `outer`.
    fn expression(&mut self, outer: Precedence) -> Value {
        let mut left = self.operand()?;
        while let Some(&(spelling, operator)) =
            SPELLINGS.iter().find(|(spelling, _)| self.rest.trim_start().starts_with(spelling))
            && operator.precedence() > outer
        {
            self.take(spelling);
            // Powers group from the right.
            let inner = if operator == Operator::Power { Precedence::Product } else { operator.precedence() };
            left = operator.apply(left, self.expression(inner)?)?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Value {
        if self.take("-") {
            return Operator::Multiply.apply(Amount::Whole(-1), self.expression(Precedence::Product)?);
        }
        if self.take("+") {
            return self.operand();
        }
        if self.take("(") {
            let value = self.expression(Precedence::Lowest)?;
            return if self.take(")") { Ok(value) } else { Err(self.unexpected()) };
        }
        self.rest = self.rest.trim_start();
        if self.takes_reals
            && let Some(real) = self.real()
        {
            return Ok(Amount::Real(real));
        }
        if !self.rest.starts_with(|next: char| next.is_ascii_digit()) {
            return Err(self.unexpected());
        }
        let value = if self.take_hex_prefix() { self.hexadecimal()? } else { self.decimal()? };
        // C's suffixes change nothing here.
        self.take_while(|next| "uUlL".contains(next));
        Ok(Amount::Whole(value))
    }

    /// Takes a number with a point or an exponent, and C's `f` after it. One such as `1.5k` is left for `decimal`.
    fn real(&mut self) -> Option<f64> {
        let mut ahead = Self { ..*self };
        ahead.take_while(|next| next.is_ascii_digit() || next == '.');
        ahead.exponent().ok()?;
        let written = &self.rest[..self.rest.len() - ahead.rest.len()];
        if !written.contains(['.', 'e', 'E']) || ahead.suffix() > 0 {
            return None;
        }
        let real = written.parse().ok()?;
        self.rest = ahead.rest.strip_prefix(['f', 'F']).unwrap_or(ahead.rest);
        Some(real)
    }

    fn take_hex_prefix(&mut self) -> bool {
        match self.rest.strip_prefix("0x").or_else(|| self.rest.strip_prefix("0X")) {
            Some(digits) if self.hex_allowed && digits.starts_with(|next: char| next.is_ascii_hexdigit()) => {
                self.rest = digits;
                true
            }
            _ => false,
        }
    }

    fn hexadecimal(&mut self) -> Whole {
        let digits = self.take_while(|next| next.is_ascii_hexdigit() || next == '_').replace('_', "");
        i128::from_str_radix(&digits, 16).map_err(|_| SizeError::TooLarge)
    }

    /// A fraction is allowed where an exponent or a suffix makes it whole, as in `1.5k`.
    fn decimal(&mut self) -> Whole {
        let start = self.rest;
        let written = self.take_while(|next| next.is_ascii_digit() || "._'".contains(next)).replace(['_', '\''], "");
        let (whole, fraction) = written.split_once('.').unwrap_or((&written, ""));
        if fraction.contains('.') {
            return Err(SizeError::Fraction(quoted(&written)));
        }
        let digits: i128 = format!("{whole}{fraction}").parse().map_err(|_| SizeError::TooLarge)?;
        let exponent = self.exponent()? - fraction.len() as i128;
        let value = Operator::ShiftLeft.on_wholes(digits, self.suffix())?;
        let scale = Operator::Power.on_wholes(10, exponent.abs());
        if exponent >= 0 {
            return Operator::Multiply.on_wholes(value, scale?);
        }
        match scale {
            Ok(scale) if value % scale == 0 => Ok(value / scale),
            _ => Err(SizeError::Fraction(quoted(&start[..start.len() - self.rest.len()]))),
        }
    }

    /// Takes the `e-3` of `1e-3`. Without one, the exponent is 0.
    fn exponent(&mut self) -> Whole {
        let Some(signed) = self.rest.strip_prefix(['e', 'E']) else { return Ok(0) };
        let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed);
        if !digits.starts_with(|next: char| next.is_ascii_digit()) {
            return Ok(0);
        }
        self.rest = digits;
        let size: u32 = self.take_while(|next| next.is_ascii_digit()).parse().map_err(|_| SizeError::TooLarge)?;
        Ok(if signed.starts_with('-') { -i128::from(size) } else { i128::from(size) })
    }

    /// Takes a suffix such as `k` or `Mi`, and gives its power of two. Without one, that is 0.
    fn suffix(&mut self) -> i128 {
        for (letters, power) in SUFFIXES {
            let Some(after) = self.rest.trim_start().strip_prefix(letters) else { continue };
            let after = after.strip_prefix('i').unwrap_or(after);
            // Any further letter makes it a name, but for the `x` before the next axis.
            if !after.starts_with(|next: char| next.is_alphabetic() && !"xX".contains(next)) {
                self.rest = after;
                return power;
            }
        }
        0
    }
}

impl Amount {
    fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    fn whole(self) -> Whole {
        match self {
            Self::Whole(whole) => Ok(whole),
            Self::Real(real) if real.fract() == 0.0 => Ok(real as i128),
            Self::Real(_) => Err(SizeError::Fraction(self.to_string())),
        }
    }
}

impl Display for Amount {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(formatter),
            Self::Real(real) => real.fmt(formatter),
        }
    }
}

impl Operator {
    fn precedence(self) -> Precedence {
        match self {
            Self::ShiftLeft | Self::ShiftRight => Precedence::Shift,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide | Self::Remainder => Precedence::Product,
            Self::Power => Precedence::Power,
        }
    }

    fn apply(self, left: Amount, right: Amount) -> Value {
        if let (Amount::Whole(left), Amount::Whole(right)) = (left, right) {
            return self.on_wholes(left, right).map(Amount::Whole);
        }
        let real = match self {
            Self::ShiftLeft | Self::ShiftRight => {
                return self.on_wholes(left.whole()?, right.whole()?).map(Amount::Whole);
            }
            Self::Divide | Self::Remainder if right.real() == 0.0 => return Err(SizeError::DivisionByZero),
            Self::Add => left.real() + right.real(),
            Self::Subtract => left.real() - right.real(),
            Self::Multiply => left.real() * right.real(),
            Self::Divide => left.real() / right.real(),
            Self::Remainder => left.real() % right.real(),
            Self::Power => left.real().powf(right.real()),
        };
        Ok(Amount::Real(real))
    }

    fn on_wholes(self, left: i128, right: i128) -> Whole {
        let value = match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide | Self::Remainder if right == 0 => return Err(SizeError::DivisionByZero),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
            Self::ShiftLeft => 2_i128.checked_pow(as_count(right)?).and_then(|factor| left.checked_mul(factor)),
            Self::ShiftRight => Some(left >> as_count(right)?.min(i128::BITS - 1)),
            Self::Power => left.checked_pow(as_count(right)?),
        };
        value.ok_or(SizeError::TooLarge)
    }
}

/// The right side of a shift or a power.
fn as_count(value: i128) -> Result<u32, SizeError> {
    if value < 0 {
        return Err(SizeError::NegativeCount);
    }
    u32::try_from(value).map_err(|_| SizeError::TooLarge)
}
