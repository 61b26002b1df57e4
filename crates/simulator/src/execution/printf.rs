//! OpenCL's `printf`: C's, with `%v4f` and the like for vectors.

use ndrange_compiler::arithmetic::{real, wrapped};
use ndrange_compiler::types::Scalar;
use ndrange_findings::Sink;

use super::batch::Batch;
use super::machine::Machine;
use crate::bytecode::{PrintCall, Site};
use crate::lanes::{LANES, Mask};
use crate::memory::Memory;
use crate::value::Value;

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

impl Machine<'_> {
    /// The text is kept by lane until `flush_printed`, so that its order is the same in lockstep as one by one.
    #[inline(never)]
    pub fn print(&mut self, batch: &Batch, call: &PrintCall, site: Site, lanes: Mask) {
        for lane in lanes {
            let mut all = Value::default();
            for &register in call.arguments.iter().flat_map(|(_, components)| components) {
                all = all.depending_on(batch.registers.get(register, lane));
            }
            self.require_value_set(all, Sink::Result, site, batch.first_item + lane as u32);
            let slot = self.slot_of(batch, lane);
            self.running.printed.resize(LANES, String::new());
            let output = &mut self.running.printed[lane];
            if self.result.printed.len() + output.len() <= MAX_PRINTED_BYTES {
                print(call, &|register| batch.registers.bits(register, lane), &self.memory, slot, output);
            }
        }
    }

    pub fn flush_printed(&mut self) {
        for text in self.running.printed.drain(..) {
            let printed = &mut self.result.printed;
            if printed.len() > MAX_PRINTED_BYTES {
                return;
            }
            printed.push_str(&text);
            if printed.len() > MAX_PRINTED_BYTES {
                let end = (0..=MAX_PRINTED_BYTES).rfind(|&end| printed.is_char_boundary(end)).unwrap_or(0);
                printed.truncate(end);
                printed.push_str("\n[Output stops here, at NDRange Lab's limit of 1 MiB.]\n");
            }
        }
    }
}

fn print(call: &PrintCall, bits_in: &dyn Fn(u32) -> u64, memory: &Memory, slot: usize, output: &mut String) {
    let format = String::from_utf8_lossy(&call.format);
    let mut rest = &*format;
    let mut arguments = call.arguments.iter();
    while let Some((before, after)) = rest.split_once('%') {
        output.push_str(before);
        rest = after;
        let specification = Specification::take(&mut rest);
        if specification.letter == '%' {
            output.push('%');
        } else if let Some((ty, lanes)) = arguments.next() {
            let scalar = ty.number().map_or(Scalar::UInt, |(scalar, _)| scalar);
            let texts = lanes.iter().map(|&lane| specification.format(scalar, bits_in(lane), memory, slot));
            output.push_str(&Vec::from_iter(texts).join(","));
        }
    }
    output.push_str(rest);
}

/// Takes any of these characters from the start of `rest`.
fn take_any<'a>(rest: &mut &'a str, characters: &str) -> &'a str {
    let length = rest.find(|next| !characters.contains(next)).unwrap_or(rest.len());
    let (taken, after) = rest.split_at(length);
    *rest = after;
    taken
}

fn take_number(rest: &mut &str) -> usize {
    take_any(rest, "0123456789").parse().unwrap_or(0).min(WIDEST_FIELD)
}

impl<'a> Specification<'a> {
    /// `rest` starts just after the `%`.
    fn take(rest: &mut &'a str) -> Self {
        let flags = take_any(rest, "-+ #0");
        let width = take_number(rest);
        let precision = if take_any(rest, ".").is_empty() { None } else { Some(take_number(rest)) };
        // The argument's type already says how many lanes it has.
        take_any(rest, "v0123456789");
        let length = take_any(rest, "hlz");
        let letter = rest.chars().next().unwrap_or('%');
        *rest = rest.get(letter.len_utf8()..).unwrap_or_default();
        Self { flags, width, precision, length, letter }
    }

    fn has_flag(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn format(&self, scalar: Scalar, bits: u64, memory: &Memory, slot: usize) -> String {
        let value = match self.letter.to_ascii_lowercase() {
            'c' => Unpadded { text: char::from(bits as u8).to_string(), ..Unpadded::default() },
            's' => {
                let string = memory.string(bits, slot);
                let most = self.precision.unwrap_or(usize::MAX);
                Unpadded { text: String::from_utf8_lossy(&string).chars().take(most).collect(), ..Unpadded::default() }
            }
            'p' => Unpadded { is_negative: false, prefix: "0x", text: format!("{:x}", memory.address_of(bits)) },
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
        if self.has_flag('-') {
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
