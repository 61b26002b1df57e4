//! OpenCL's `printf`: C's, with `%v4f` and the like for vectors.

use ndrange_compiler::arithmetic::{real, wrapped};
use ndrange_compiler::types::Scalar;

use crate::bytecode::{Print, Value};
use crate::memory::Memory;

/// OpenCL's own minimum for the buffer behind `printf`.
const MAX_PRINTED_BYTES: usize = 1 << 20;
const WIDEST_FIELD: usize = 1000;

#[derive(Default)]
struct Field<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    length: &'a str,
    letter: char,
}

fn take<'a>(rest: &mut &'a str, characters: &str) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|next| !characters.contains(next)).unwrap_or(rest.len()));
    taken
}

pub fn print(call: &Print, registers: &[Value], memory: &Memory, output: &mut String) {
    if output.len() >= MAX_PRINTED_BYTES {
        return;
    }
    let format = String::from_utf8_lossy(&call.format);
    let mut rest = &*format;
    let mut arguments = call.arguments.iter();
    while let Some((before, after)) = rest.split_once('%') {
        output.push_str(before);
        rest = after;
        let number = |rest: &mut &str| take(rest, "0123456789").parse().unwrap_or(0).min(WIDEST_FIELD);
        let mut field = Field { flags: take(&mut rest, "-+ #0"), width: number(&mut rest), ..Field::default() };
        field.precision = (!take(&mut rest, ".").is_empty()).then(|| number(&mut rest));
        take(&mut rest, "v0123456789");
        field.length = take(&mut rest, "hlz");
        field.letter = rest.chars().next().unwrap_or('%');
        rest = rest.get(field.letter.len_utf8()..).unwrap_or_default();
        if field.letter == '%' {
            output.push('%');
        } else if let Some((ty, lanes)) = arguments.next() {
            let scalar = ty.number().map_or(Scalar::UInt, |(scalar, _)| scalar);
            let texts: Vec<_> =
                lanes.iter().map(|&lane| field.text(scalar, registers[lane as usize].bits, memory)).collect();
            output.push_str(&texts.join(","));
        }
    }
    output.push_str(rest);
    if output.len() >= MAX_PRINTED_BYTES {
        output.push_str("\n[Output stops here, at NDRange Lab's limit of 1 MiB.]\n");
    }
}

impl Field<'_> {
    fn text(&self, scalar: Scalar, bits: u64, memory: &Memory) -> String {
        let (negative, prefix, digits) = match self.letter.to_ascii_lowercase() {
            'c' => (false, "", char::from(bits as u8).to_string()),
            's' => (
                false,
                "",
                String::from_utf8_lossy(&memory.string(bits))
                    .chars()
                    .take(self.precision.unwrap_or(usize::MAX))
                    .collect(),
            ),
            'p' => (false, "0x", format!("{:x}", memory.address_of(bits))),
            'f' | 'e' | 'g' | 'a' => {
                let value = real(scalar, bits);
                (value.is_sign_negative() && !value.is_nan(), "", self.real(value.abs()))
            }
            letter => {
                let size = match self.length {
                    "hh" => 1,
                    "h" => 2,
                    "l" | "ll" | "z" => 8,
                    _ => 4,
                };
                let signed = "di".contains(letter);
                let value = wrapped(Scalar::integer(size, "di".contains(letter)), bits);
                let (prefix, digits) = match letter {
                    'x' => ("0x", format!("{value:x}")),
                    'o' => ("0", format!("{value:o}")),
                    _ => ("", if signed { (value as i64).unsigned_abs() } else { value }.to_string()),
                };
                let prefix = if self.flags.contains('#') && value != 0 { prefix } else { "" };
                (signed && (value as i64) < 0, prefix, format!("{digits:0>0$}", self.precision.unwrap_or(0)))
            }
        };
        let has = |flag| self.flags.contains(flag) && "difFeEgGaA".contains(self.letter);
        let sign = if negative {
            "-"
        } else if has('+') {
            "+"
        } else if has(' ') {
            " "
        } else {
            ""
        };
        let lead = format!("{sign}{prefix}");
        let width = self.width;
        let text = match (self.flags.contains('-'), self.flags.contains('0')) {
            (true, _) => format!("{:<width$}", lead + &digits),
            (_, true) => format!("{lead}{digits:0>0$}", width.saturating_sub(lead.len())),
            _ => format!("{:>width$}", lead + &digits),
        };
        if self.letter.is_uppercase() { text.to_uppercase() } else { text }
    }

    fn real(&self, value: f64) -> String {
        if !value.is_finite() {
            return value.to_string().to_lowercase();
        }
        let precision = self.precision.unwrap_or(6);
        let scientific = |digits: usize| {
            let text = format!("{value:.digits$e}");
            let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
            (mantissa.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let trimmed = |text: String| match text.contains('.') && !self.flags.contains('#') {
            true => text.trim_end_matches('0').trim_end_matches('.').into(),
            false => text,
        };
        match (self.letter.to_ascii_lowercase(), scientific(precision.max(1) - 1)) {
            ('f', _) => format!("{value:.precision$}"),
            ('g', (_, exponent)) if (-4..precision.max(1) as i32).contains(&exponent) => {
                trimmed(format!("{value:.0$}", (precision.max(1) as i32 - 1 - exponent) as usize))
            }
            ('g', (mantissa, exponent)) => format!("{}e{exponent:+03}", trimmed(mantissa)),
            ('a', _) if value == 0.0 => "0x0p+0".into(),
            ('a', _) => {
                let (fraction, exponent) = libm::frexp(value);
                format!("0x{}p{:+}", trimmed(format!("1.{:013x}", fraction.to_bits() << 12 >> 12)), exponent - 1)
            }
            _ => {
                let (mantissa, exponent) = scientific(precision);
                format!("{mantissa}e{exponent:+03}")
            }
        }
    }
}
