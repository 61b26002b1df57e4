//! Writes conversions between types of numbers, and reinterpretations of their bits.

use ndrange_text::joined;

use super::code::Code;
use super::syntax::{LANES, WORD_BYTES, narrowed, number_type, recast, scalar_type};
use super::writer::{ScalarFunction, Writer};
use crate::arithmetic::{Conversion, Rounding, saturated};
use crate::ir::Expression;
use crate::types::Scalar;

impl Writer<'_> {
    pub fn conversion(&mut self, value: &Expression, to: Scalar, how: Conversion) -> Code {
        let (from, lanes) = self.number(&value.ty);
        let code = self.value(value);
        if from.is_float() {
            return if to.is_float() { code } else { self.float_to_integer(code, to, lanes, how) };
        }
        if to.is_float() {
            // A smaller integer is exact as a float, so its rounding does not matter.
            if from.size() == WORD_BYTES && !matches!(how.rounding, Rounding::Usual | Rounding::Nearest) {
                return self.refuse("WGSL cannot choose how an integer is rounded to a float");
            }
            return Code::call(number_type(to, lanes), code);
        }
        if how.saturate {
            let least = self.splat(from, lanes, saturated(from, saturated(to, i128::MIN)) as u64);
            let most = self.splat(from, lanes, saturated(from, saturated(to, i128::MAX)) as u64);
            return recast(Code::call("clamp", format!("{code}, {least}, {most}")), from, to, lanes);
        }
        self.narrowed(recast(code, from, to, lanes), to, lanes)
    }

    fn float_to_integer(&mut self, code: Code, to: Scalar, lanes: u8, how: Conversion) -> Code {
        let rounded = match how.rounding {
            Rounding::Usual | Rounding::Zero => code,
            Rounding::Nearest => Code::call("round", code),
            Rounding::Up => Code::call("ceil", code),
            Rounding::Down => Code::call("floor", code),
        };
        // WGSL's own conversion stops at the last float that fits, and not at the end of the range as a card's does.
        if !how.saturate
            && to.size() == WORD_BYTES
            && (!self.analysis.is_guarded || self.analysis.program.semantics().runs_untranslated)
        {
            return Code::call(number_type(to, lanes), rounded);
        }
        if !how.saturate && to.size() < WORD_BYTES {
            let word = self.float_to_integer(
                rounded,
                Scalar::integer(WORD_BYTES, to.is_signed()),
                lanes,
                Conversion::default(),
            );
            return self.narrowed(word, to, lanes);
        }
        let name = self.helper(format!("cl_convert_{}_sat", to.name()), |writer| {
            let ty = scalar_type(to);
            let is_nan = writer.library("cl_isnan");
            let least = saturated(to, i128::MIN);
            let most = saturated(to, i128::MAX);
            format!(
                "(a_: f32) -> {ty} {{\n    \
                 if {is_nan}(a_) {{ return 0; }}\n    \
                 return select({ty}(max(a_, {least}.0f)), {most}, a_ >= {most}.0f);\n}}"
            )
        });
        let function = ScalarFunction { name, input: Scalar::Float, input_count: 1, result: to, takes_site: false };
        Code::call(self.lane_by_lane(function, lanes), rounded)
    }

    pub fn reinterpretation(&mut self, value: &Expression, to: Scalar, lanes: u8) -> Code {
        let (from, from_lanes) = self.number(&value.ty);
        let code = self.value(value);
        if from.size() == to.size() && from_lanes == lanes {
            return self.narrowed(recast(code, from, to, lanes), to, lanes);
        }
        let name = format!("cl_{}{from_lanes}_as_{}{lanes}", from.name(), to.name());
        let function = self.helper(name, |writer| {
            let mut results = Vec::new();
            for lane in 0..lanes {
                let bits = gathered_bits(from, from_lanes, u32::from(lane) * to.size(), to.size());
                results.push(narrowed(&writer.analysis.library, recast(bits, Scalar::UInt, to, 1), to));
            }
            let input = number_type(from, from_lanes);
            let ty = number_type(to, lanes);
            format!("(a_: {input}) -> {ty} {{\n    return {ty}({});\n}}", joined(results, ",\n        "))
        });
        Code::call(function, code)
    }
}

/// Some bytes of the parameter `a_`, which may come from several of its lanes, as one `u32`.
fn gathered_bits(scalar: Scalar, lanes: u8, first_byte: u32, bytes: u32) -> Code {
    let piece_bytes = scalar.size().min(bytes);
    let mut pieces = Vec::new();
    for offset in (0..bytes).step_by(piece_bytes as usize) {
        let byte = first_byte + offset;
        let lane = (byte / scalar.size()).min(u32::from(lanes) - 1);
        let source = if lanes == 1 { "a_".into() } else { format!("a_.{}", LANES[lane as usize]) };
        let source = recast(Code::Primary(source), scalar, Scalar::UInt, 1);
        let first_bit = byte % scalar.size() * 8;
        let piece = Code::call("extractBits", format!("{source}, {first_bit}u, {}u", 8 * piece_bytes));
        pieces.push(piece.binary("<<", &Code::Primary(format!("{}u", 8 * offset))));
    }
    pieces.into_iter().reduce(|low, high| low.binary("|", &high)).unwrap_or(Code::Integer(0))
}
