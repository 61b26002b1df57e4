//! A buffer before and after a run.

use ndrange_experiment::{DataShape, PixelLayout};
use ndrange_text::{counted, grouped};
use ndrange_trace::Truth;
use ndrange_values::{Bytes, Scalar, Values};

use crate::report::{Contents, Report};

#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: String,
    /// The parameter of the shown launch that takes it. It is empty if none does.
    pub passed_as: String,
    pub before: Values,
    pub after: Values,
    /// What a script gets it in. A struct is counted in bytes.
    pub counted_in: Scalar,
    pub is_const: bool,
    pub has_changed: bool,
    /// How it holds a picture, if it seems to.
    pub layout: Option<PixelLayout>,
    /// Whether a sequence's last launch wrote it.
    is_latest: bool,
    /// That of its data, or else of a launch that has more than one dimension.
    width: Option<u32>,
}

/// Those of the launch that is shown.
pub fn buffers_of(report: &Report) -> Vec<Buffer> {
    report.launch_contents().into_iter().map(|own| Buffer::new(report, own)).collect()
}

/// Those that the launches of a sequence share. `None` if it is no sequence.
pub fn shared_buffers_of(report: &Report) -> Option<Vec<Buffer>> {
    let sequence = report.sequence.as_ref()?;
    let each = |(place, own): (usize, Contents)| Buffer {
        passed_as: sequence.buffers[place].passed_as.clone().unwrap_or_default(),
        is_latest: place == sequence.leading,
        ..Buffer::new(report, own)
    };
    Some(report.contents().into_iter().enumerate().map(each).collect())
}

/// Those of the whole sequence, or of the only launch.
pub fn results_of(report: &Report) -> Vec<Buffer> {
    shared_buffers_of(report).unwrap_or_else(|| buffers_of(report))
}

/// What the run left at `index` of the buffer with this name, and how that is known.
pub fn element_of(report: &Report, buffer: &str, index: u32) -> Option<(String, Truth)> {
    let value = results_of(report).iter().find(|own| own.name == buffer)?.after.element_text(index);
    let truth = if report.not_on_gpu.is_none() { Truth::Recorded } else { Truth::Modelled };
    (!value.is_empty()).then_some((value, truth))
}

/// A buffer that has so many numbers for each pixel of the launch's picture is taken for a picture too.
fn layout_beside(picture: DataShape, values: &Values) -> Option<PixelLayout> {
    let numbers = u64::from(values.element_count() * values.lanes);
    let is_packed = |layout| layout == PixelLayout::Packed && (values.scalar.is_float() || values.scalar.size() != 4);
    [picture.layout?, PixelLayout::Grey, PixelLayout::Rgb, PixelLayout::Rgba]
        .into_iter()
        .find(|&layout| numbers == picture.elements() * u64::from(layout.numbers()) && !is_packed(layout))
}

/// The buffer that is most likely the kernel's result.
pub fn leading(buffers: &[Buffer]) -> Option<&Buffer> {
    buffers.iter().max_by_key(|buffer| (buffer.is_latest, buffer.has_changed, !buffer.is_const))
}

impl Buffer {
    fn new(report: &Report, Contents { name, parameter, spec, before, after }: Contents) -> Self {
        let image = before.image();
        let parameter = &image.map_or(parameter.clone(), |shape| parameter.holding_image(shape.format));
        let scalar = parameter.shown_as();
        let stride = parameter.element_bytes.div_ceil(scalar.size());
        let lanes = if stride == 4 && parameter.lanes == 3 { 3 } else { stride };
        let values = |bytes: &Bytes| Values { bytes: bytes.clone(), scalar, lanes, stride };
        let before = values(before.buffer().unwrap_or(after));
        let after = values(after);
        let has_changed = after.differences(&before).next().is_some();
        let beside = report.data_shape.and_then(|picture| layout_beside(picture, &after));
        let of_data = report.data_shape.filter(|data| {
            data.size[1] > 1 && (beside.is_some() || data.elements() == u64::from(after.element_count()))
        });
        let of_launch = report
            .range
            .as_ref()
            .filter(|range| range.dim() > 1 && report.data_shape.is_none_or(|data| data.layout.is_none()));
        Self {
            name: name.into(),
            passed_as: name.into(),
            counted_in: parameter.scalar,
            is_const: parameter.is_const,
            has_changed,
            layout: image.map_or(spec.file().and_then(|file| file.layout).or(beside), |shape| {
                (shape.format.channels != 2).then(|| PixelLayout::suiting(shape.format.channels.into()))
            }),
            is_latest: false,
            width: image
                .map(|shape| shape.size[0])
                .or(of_data.map(|data| data.size[0]))
                .or(of_launch.map(|range| range.wanted[0].saturating_add(range.offset[0]))),
            before,
            after,
        }
    }

    /// With other contents at its end.
    pub fn ending_as(&self, bytes: Bytes) -> Self {
        Self { after: Values { bytes, ..self.after.clone() }, ..self.clone() }
    }

    /// How many elements to draw in a row, if `wanted` does not say.
    pub fn columns(&self, wanted: Option<u32>) -> u32 {
        let length = self.after.element_count();
        let wrapped = (2 * length).isqrt().next_power_of_two().max(8);
        wanted.or(self.width).unwrap_or(wrapped).min(length).max(1)
    }

    /// As NumPy would have it, for a file.
    pub fn shape(&self, columns: u32, layout: Option<PixelLayout>) -> Vec<u32> {
        let count = self.after.element_count() * self.after.lanes;
        let is_planar = layout.is_some_and(PixelLayout::has_planes);
        let depth = layout.map_or(self.after.lanes, PixelLayout::numbers).max(self.after.lanes);
        let sides = match (count / depth / columns, self.width.is_some() || layout.is_some()) {
            (rows, true) if rows * columns * depth == count => vec![rows, columns],
            _ if count % depth == 0 => vec![count / depth],
            _ => return vec![count],
        };
        match depth {
            1 => sides,
            _ if is_planar => [vec![depth], sides].concat(),
            _ => [sides, vec![depth]].concat(),
        }
    }

    /// `576 × 384 ints`, or `256 floats` if the rows are only there to wrap it.
    pub fn size_text(&self, columns: u32) -> String {
        let Values { scalar, lanes, .. } = self.after;
        let name = if lanes > 1 { format!("{lanes}-{} element", scalar.name()) } else { scalar.name().into() };
        match self.after.element_count() {
            length if lanes == 1 && self.layout.is_some_and(|layout| layout.numbers() > 1) => counted(length, &name),
            length if self.width.is_some() && length > columns && length % columns == 0 => {
                format!("{} × {}", grouped(columns), counted(length / columns, &name))
            }
            length => counted(length, &name),
        }
    }
}
