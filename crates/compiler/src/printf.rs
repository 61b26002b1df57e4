//! What `printf` writes: C's formats, with OpenCL's `%v4f` and the like for vectors. Both engines print through it.

use crate::arithmetic::{real, wrapped};
use crate::types::Scalar;

/// OpenCL's own minimum for the buffer behind `printf`.
const MAX_PRINTED_BYTES: usize = 1 << 20;
/// The limit for a width or a precision.
const WIDEST_FIELD: usize = 1000;
const DEFAULT_PRECISION: usize = 6;
/// `%g` writes a smaller number with an exponent.
const LEAST_PLAIN_EXPONENT: i32 = -4;
const DOUBLE_FRACTION_MASK: u64 = (1 << 52) - 1;

/// A conversion specification, such as `%-8.3lf`.
struct Specification<'a> {
    flags: &'a str,
    is_left_aligned: bool,
    width: usize,
    precision: Option<usize>,
    length: &'a str,
    letter: char,
}

/// A value as text, before it gets its sign and its padding.
#[derive(Default)]
struct Unpadded {
    is_negative: bool,
    /// Such as `0x`. Zeros that pad the value come after it.
    prefix: &'static str,
    text: String,
}

/// An argument's value.
pub enum Printed {
    /// A vector has several.
    Numbers(Scalar, Vec<u64>),
    /// `string` is what it points to, if that is known.
    Pointer { address: u64, string: Option<Vec<u8>> },
}

/// Whether so much has been printed that no more is shown.
pub fn is_full(printed_bytes: usize) -> bool {
    printed_bytes > MAX_PRINTED_BYTES
}

/// Adds to what a launch has printed, and says whether there is room for more.
pub fn append(printed: &mut String, text: &str) -> bool {
    if is_full(printed.len()) {
        return false;
    }
    printed.push_str(text);
    if is_full(printed.len()) {
        let end = (0..=MAX_PRINTED_BYTES).rfind(|&end| printed.is_char_boundary(end)).unwrap_or(0);
        printed.truncate(end);
        printed.push_str("\n[Output stops here, at NDRange Lab's limit of 1 MiB.]\n");
    }
    !is_full(printed.len())
}

/// `None` if it needs a string that is not known.
pub fn formatted(format: &[u8], arguments: &[Printed]) -> Option<String> {
    let format = String::from_utf8_lossy(format);
    let mut rest = &*format;
    let mut arguments = arguments.iter();
    let mut output = String::new();
    while let Some((before, after)) = rest.split_once('%') {
        output.push_str(before);
        rest = after;
        let specification = Specification::take(&mut rest, &mut arguments);
        if specification.letter == '%' {
            output.push('%');
            continue;
        }
        let texts = match arguments.next() {
            None => continue,
            Some(Printed::Numbers(scalar, lanes)) => {
                lanes.iter().map(|&bits| specification.format(*scalar, bits, &[])).collect()
            }
            Some(Printed::Pointer { string: None, .. }) if specification.letter == 's' => return None,
            Some(Printed::Pointer { address, string }) => {
                vec![specification.format(Scalar::UInt, *address, string.as_deref().unwrap_or_default())]
            }
        };
        output.push_str(&texts.join(","));
    }
    Some(output + rest)
}

/// Takes any of these characters from the start of `rest`.
fn take_any<'a>(rest: &mut &'a str, characters: &str) -> &'a str {
    let length = rest.find(|next| !characters.contains(next)).unwrap_or(rest.len());
    let (taken, after) = rest.split_at(length);
    *rest = after;
    taken
}

/// A width or a precision. For a `*`, it is the next argument.
fn take_number(rest: &mut &str, arguments: &mut std::slice::Iter<Printed>) -> i32 {
    let Some(after) = rest.strip_prefix('*') else { return take_any(rest, "0123456789").parse().unwrap_or(0) };
    *rest = after;
    match arguments.next() {
        Some(Printed::Numbers(_, lanes)) => lanes[0] as i32,
        _ => 0,
    }
}

impl<'a> Specification<'a> {
    /// `rest` starts just after the `%`.
    fn take(rest: &mut &'a str, arguments: &mut std::slice::Iter<Printed>) -> Self {
        let flags = take_any(rest, "-+ #0");
        let width = take_number(rest, arguments);
        let is_left_aligned = width < 0 || flags.contains('-');
        let width = WIDEST_FIELD.min(width.unsigned_abs() as usize);
        let precision = if take_any(rest, ".").is_empty() { -1 } else { take_number(rest, arguments) };
        let precision = usize::try_from(precision).ok().map(|digits| digits.min(WIDEST_FIELD));
        // The argument's type already says how many lanes it has.
        take_any(rest, "v0123456789");
        let length = take_any(rest, "hlz");
        let letter = rest.chars().next().unwrap_or('%');
        *rest = rest.get(letter.len_utf8()..).unwrap_or_default();
        Self { flags, is_left_aligned, width, precision, length, letter }
    }

    fn has_flag(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn format(&self, scalar: Scalar, bits: u64, string: &[u8]) -> String {
        let value = match self.letter.to_ascii_lowercase() {
            'c' => Unpadded { text: char::from(bits as u8).to_string(), ..Unpadded::default() },
            's' => {
                let most = self.precision.unwrap_or(usize::MAX);
                Unpadded { text: String::from_utf8_lossy(string).chars().take(most).collect(), ..Unpadded::default() }
            }
            'p' => Unpadded { is_negative: false, prefix: "0x", text: format!("{bits:x}") },
            'f' | 'e' | 'g' | 'a' => {
                let value = real(scalar, bits);
                let is_negative = value.is_sign_negative() && !value.is_nan();
                Unpadded { is_negative, prefix: "", text: self.float(value.abs()) }
            }
            letter => self.integer(letter, bits),
        };
        let text = self.padded(&value);
        if self.letter.is_uppercase() { text.to_uppercase() } else { text }
    }

    fn padded(&self, value: &Unpadded) -> String {
        let can_be_negative = "difFeEgGaA".contains(self.letter);
        let sign = if value.is_negative {
            "-"
        } else if can_be_negative && self.has_flag('+') {
            "+"
        } else if can_be_negative && self.has_flag(' ') {
            " "
        } else {
            ""
        };
        let lead = format!("{sign}{}", value.prefix);
        let text = &value.text;
        let width = self.width;
        if self.is_left_aligned {
            format!("{:<width$}", lead + text)
        } else if self.has_flag('0') {
            let digits = width.saturating_sub(lead.len());
            format!("{lead}{text:0>digits$}")
        } else {
            format!("{:>width$}", lead + text)
        }
    }

    fn integer(&self, letter: char, bits: u64) -> Unpadded {
        let bytes = match self.length {
            "hh" => 1,
            "h" => 2,
            "l" | "ll" | "z" => 8,
            _ => 4,
        };
        let is_signed = matches!(letter, 'd' | 'i');
        let value = wrapped(Scalar::integer(bytes, is_signed), bits);
        let (prefix, digits) = match letter {
            'x' => ("0x", format!("{value:x}")),
            'o' => ("0", format!("{value:o}")),
            'd' | 'i' => ("", (value as i64).unsigned_abs().to_string()),
            _ => ("", value.to_string()),
        };
        let least_digits = self.precision.unwrap_or(0);
        Unpadded {
            is_negative: is_signed && (value as i64) < 0,
            prefix: if self.has_flag('#') && value != 0 { prefix } else { "" },
            text: format!("{digits:0>least_digits$}"),
        }
    }

    /// `value` is not negative.
    fn float(&self, value: f64) -> String {
        if !value.is_finite() {
            return value.to_string().to_lowercase();
        }
        let precision = self.precision.unwrap_or(DEFAULT_PRECISION);
        match self.letter.to_ascii_lowercase() {
            'f' => format!("{value:.precision$}"),
            'g' => self.general(value, precision.max(1)),
            'a' => self.hexadecimal(value),
            _ => {
                let (mantissa, exponent) = scientific(value, precision);
                format!("{mantissa}e{exponent:+03}")
            }
        }
    }

    /// `%g` has an exponent only where the number is very small or very large.
    fn general(&self, value: f64, significant_digits: usize) -> String {
        let (mantissa, exponent) = scientific(value, significant_digits - 1);
        if (LEAST_PLAIN_EXPONENT..significant_digits as i32).contains(&exponent) {
            let decimals = (significant_digits as i32 - 1 - exponent) as usize;
            self.without_trailing_zeros(&format!("{value:.decimals$}")).into()
        } else {
            format!("{}e{exponent:+03}", self.without_trailing_zeros(&mantissa))
        }
    }

    fn hexadecimal(&self, value: f64) -> String {
        if value == 0.0 {
            return "0x0p+0".into();
        }
        // `frexp` gives a fraction from 0.5 up to 1, and `%a` has one from 1 up to 2.
        let (fraction, exponent) = libm::frexp(value);
        let mantissa = format!("1.{:013x}", fraction.to_bits() & DOUBLE_FRACTION_MASK);
        format!("0x{}p{:+}", self.without_trailing_zeros(&mantissa), exponent - 1)
    }

    /// The flag `#` keeps them.
    fn without_trailing_zeros<'t>(&self, text: &'t str) -> &'t str {
        if text.contains('.') && !self.has_flag('#') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
    }
}

/// The mantissa with so many decimals, and the exponent of 10.
fn scientific(value: f64, decimals: usize) -> (String, i32) {
    let text = format!("{value:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}
