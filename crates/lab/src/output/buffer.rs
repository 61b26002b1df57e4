//! A buffer before and after a run.

use ndrange_text::{counted, grouped};
use ndrange_trace::{Bytes, Scalar, Values};

use crate::protocol::Report;

#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: String,
    pub before: Values,
    pub after: Values,
    /// What a script gets it in. A struct is counted in bytes.
    pub counted_in: Scalar,
    pub is_const: bool,
    pub has_changed: bool,
    /// The launch's width, if it has more than one dimension.
    launch_width: Option<u32>,
}

pub fn buffers_of(report: &Report) -> Vec<Buffer> {
    let range = report.range.as_ref().filter(|range| range.dim() > 1);
    let launch_width = range.map(|range| range.wanted[0].saturating_add(range.offset[0]));
    let all = report.parameters.iter().zip(&report.arguments).zip(&report.run.buffers);
    all.filter_map(|((parameter, before), after)| {
        let scalar = parameter.shown_as();
        let stride = parameter.element_bytes.div_ceil(scalar.size());
        let lanes = if stride == 4 && parameter.lanes == 3 { 3 } else { stride };
        let values = |bytes: &Bytes| Values { bytes: bytes.clone(), scalar, lanes, stride };
        let (before, after) = (values(before.buffer()?), values(after.as_ref()?));
        let has_changed = after.differences(&before).next().is_some();
        Some(Buffer {
            name: parameter.name.clone(),
            before,
            after,
            counted_in: parameter.scalar,
            is_const: parameter.is_const,
            has_changed,
            launch_width,
        })
    })
    .collect()
}

/// The buffer that is most likely the kernel's result.
pub fn leading(buffers: &[Buffer]) -> Option<&Buffer> {
    buffers.iter().max_by_key(|buffer| (buffer.has_changed, !buffer.is_const))
}

impl Buffer {
    /// How many elements to draw in a row, if `wanted` does not say.
    pub fn columns(&self, wanted: Option<u32>) -> u32 {
        let length = self.after.element_count();
        let wrapped = (2 * length).isqrt().next_power_of_two().max(8);
        wanted.or(self.launch_width).unwrap_or(wrapped).min(length).max(1)
    }

    /// `576 × 384 ints`, or `256 floats` if the rows are only there to wrap it.
    pub fn size_text(&self, columns: u32) -> String {
        let Values { scalar, lanes, .. } = self.after;
        let name = if lanes > 1 { format!("{lanes}-{} element", scalar.name()) } else { scalar.name().into() };
        match self.after.element_count() {
            length if self.launch_width.is_some() && length > columns && length % columns == 0 => {
                format!("{} × {}", grouped(columns), counted(length / columns, &name))
            }
            length => counted(length, &name),
        }
    }
}
