//! Calls of `printf`, with a warning where the values do not fit the format.

use ndrange_text::counted;

use super::state::Lowering;
use crate::builders::constant;
use crate::diagnostic::Result;
use crate::ir::{Action, Expression};
use crate::syntax::tree::{self, Form};
use crate::types::{Identity, Scalar, Type};

/// The part of a format that takes each value, such as `%5.2f`. A star in it takes one too, as `%d` would.
fn conversions(format: &str) -> Vec<&str> {
    let mut conversions = Vec::new();
    let mut rest = format;
    while let Some(start) = rest.find('%') {
        let after_flags = rest[start + 1..].trim_start_matches(|next| "-+ #0123456789.*vhlzjtL".contains(next));
        let Some(letter) = after_flags.chars().next() else { break };
        let end = rest.len() - after_flags.len() + letter.len_utf8();
        if letter != '%' {
            conversions.extend(rest[start..end].matches('*'));
            conversions.push(&rest[start..end]);
        }
        rest = &rest[end..];
    }
    conversions
}

fn fits(conversion: &str, value: &Expression) -> bool {
    let Type::Number(scalar, _) = value.ty else { return conversion.ends_with(['s', 'p']) };
    if conversion.ends_with(['f', 'F', 'e', 'E', 'g', 'G', 'a', 'A']) {
        return scalar.is_float();
    }
    // The width of a lane is named in another way, and that of OpenCL's `size_t` depends on the device.
    let has_any_width = conversion.contains(['v', 'z']) || value.identity == Identity::SizeT;
    let width_fits = has_any_width || conversion.contains(['l', 'j', 't']) == (scalar.size() == 8);
    !scalar.is_float() && !conversion.ends_with('s') && width_fits
}

impl Lowering {
    pub(super) fn printf(&mut self, written: &[tree::Expression]) -> Result<Expression> {
        let Some(Form::Text(format)) = written.first().map(|first| &*first.form) else {
            return self.span.invalid("printf's first argument must be a string in double quotes.");
        };
        let span = self.span;
        let arguments = self.values(&written[1..])?;
        self.span = span;
        for argument in arguments.iter().filter(|argument| argument.ty.target().is_none()) {
            self.number(argument)?;
        }
        if let Some(warning) = self.format_warning(&String::from_utf8_lossy(format), &arguments) {
            self.warn(span, warning);
        }
        let result = if self.semantics().printf_counts_values { arguments.len() } else { 0 };
        self.emit(Action::Print { format: format[..].into(), arguments });
        Ok(constant(Scalar::Int, result as u64))
    }

    fn format_warning(&self, format: &str, values: &[Expression]) -> Option<String> {
        let conversions = conversions(format);
        if self.semantics().printf_lacks_size_t && conversions.iter().any(|conversion| conversion.contains('z')) {
            return Some("CUDA's printf has no %z, so a real card prints the later values wrongly. Write %lu.".into());
        }
        if conversions.len() != values.len() {
            let wanted = counted(conversions.len() as u32, "value");
            return Some(format!("This format takes {wanted}, not {}.", values.len()));
        }
        let (conversion, value) =
            conversions.iter().zip(values).find(|(conversion, value)| !fits(conversion, value))?;
        Some(format!(
            "{conversion} gets {}, and printf does not convert it, so a real device may print nonsense. \
            Change the format, or add a cast.",
            value.ty.with_article()
        ))
    }
}
