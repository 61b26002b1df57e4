//! A buffer before and after a run.

use ndrange_experiment::{DataShape, PixelLayout};
use ndrange_text::{counted, grouped};
use ndrange_trace::Provenance;
use ndrange_values::{Bytes, ImageShape, Scalar, Values};

use crate::report::{Contents, Report};

const FEWEST_COLUMNS: u32 = 8;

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
    /// The elements in a row, where its image, its data or a launch of more than one dimension tells.
    width: Option<u32>,
}

/// The buffers of the launch that is shown.
pub fn buffers_of(report: &Report) -> Vec<Buffer> {
    report.launch_contents().into_iter().map(|contents| Buffer::new(report, contents)).collect()
}

/// The buffers that the launches of a sequence share. `None` if it is no sequence.
pub fn shared_buffers_of(report: &Report) -> Option<Vec<Buffer>> {
    let sequence = report.sequence.as_ref()?;
    let mut buffers = Vec::new();
    for (index, contents) in report.contents().into_iter().enumerate() {
        buffers.push(Buffer {
            passed_as: sequence.buffers[index].passed_as.clone().unwrap_or_default(),
            is_latest: index == sequence.leading,
            ..Buffer::new(report, contents)
        });
    }
    Some(buffers)
}

/// The buffers of the whole sequence, or of the only launch.
pub fn results_of(report: &Report) -> Vec<Buffer> {
    shared_buffers_of(report).unwrap_or_else(|| buffers_of(report))
}

/// What the run left at `index` of the buffer with this name, and how that is known.
pub fn element_of(report: &Report, name: &str, index: u32) -> Option<(String, Provenance)> {
    let value = results_of(report).iter().find(|buffer| buffer.name == name)?.after.element_text(index);
    if value.is_empty() {
        return None;
    }
    let provenance = if report.not_on_gpu.is_none() { Provenance::Recorded } else { Provenance::Modelled };
    Some((value, provenance))
}

/// A buffer that has so many numbers for each pixel of the launch's picture is taken for a picture too.
fn layout_beside(picture: DataShape, values: &Values) -> Option<PixelLayout> {
    let numbers = u64::from(values.element_count() * values.lanes);
    // A packed pixel is one 32-bit integer.
    let can_be_packed = !values.scalar.is_float() && values.scalar.size() == 4;
    for layout in [picture.layout?, PixelLayout::Grey, PixelLayout::Rgb, PixelLayout::Rgba] {
        let suits_the_type = layout != PixelLayout::Packed || can_be_packed;
        if suits_the_type && numbers == picture.elements() * u64::from(layout.numbers()) {
            return Some(layout);
        }
    }
    None
}

/// An image of two channels is no picture.
fn layout_of_image(shape: ImageShape) -> Option<PixelLayout> {
    match shape.format.channels {
        2 => None,
        channels => Some(PixelLayout::for_channels(channels.into())),
    }
}

/// The width of the launch's data if the buffer matches that, and otherwise the width of the launch itself.
fn likely_width(report: &Report, values: &Values, is_like_the_picture: bool) -> Option<u32> {
    if let Some(data) = report.data_shape {
        let [width, height] = data.size;
        if height > 1 && (is_like_the_picture || data.elements() == u64::from(values.element_count())) {
            return Some(width);
        }
        // Beside a picture, a buffer of another size is something else, such as a histogram.
        if data.layout.is_some() {
            return None;
        }
    }
    let range = report.range.as_ref()?;
    if range.dim() > 1 { Some(range.wanted[0].saturating_add(range.offset[0])) } else { None }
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
        // A vector of three lanes takes the room of four.
        let lanes = if stride == 4 && parameter.lanes == 3 { 3 } else { stride };
        let values = |bytes: &Bytes| Values { bytes: bytes.clone(), scalar, lanes, stride };
        let before = values(before.buffer().unwrap_or(after));
        let after = values(after);
        let has_changed = after.differences(&before).next().is_some();
        let beside_picture = report.data_shape.and_then(|picture| layout_beside(picture, &after));
        let layout = match image {
            Some(shape) => layout_of_image(shape),
            None => spec.file().and_then(|file| file.layout).or(beside_picture),
        };
        let own_file =
            report.data().files().into_iter().find(|file| file.parameter.name == name && file.shape.has_rows());
        let width = match (image, own_file) {
            (Some(shape), _) => Some(shape.size[0]),
            (None, Some(file)) => Some(file.shape.size[0]),
            (None, None) => likely_width(report, &after, beside_picture.is_some()),
        };
        Self {
            name: name.into(),
            passed_as: name.into(),
            before,
            after,
            counted_in: parameter.scalar,
            is_const: parameter.is_const,
            has_changed,
            layout,
            is_latest: false,
            width,
        }
    }

    /// With other contents at its end.
    pub fn ending_as(&self, bytes: Bytes) -> Self {
        Self { after: Values { bytes, ..self.after.clone() }, ..self.clone() }
    }

    /// How many elements to draw in a row, if `wanted` does not say.
    pub fn columns(&self, wanted: Option<u32>) -> u32 {
        let length = self.after.element_count();
        // A buffer with no width of its own is drawn about twice as wide as it is high.
        let wrapped = (2 * length).isqrt().next_power_of_two().max(FEWEST_COLUMNS);
        wanted.or(self.width).unwrap_or(wrapped).min(length).max(1)
    }

    /// As NumPy would have it, for a file.
    pub fn shape(&self, columns: u32, layout: Option<PixelLayout>) -> Vec<u32> {
        let count = self.after.element_count() * self.after.lanes;
        let depth = layout.map_or(self.after.lanes, PixelLayout::numbers).max(self.after.lanes);
        if !count.is_multiple_of(depth) {
            return vec![count];
        }
        let elements = count / depth;
        let has_rows = (self.width.is_some() || layout.is_some()) && elements.is_multiple_of(columns);
        let mut sides = if has_rows { vec![elements / columns, columns] } else { vec![elements] };
        if depth > 1 && layout.is_some_and(PixelLayout::has_planes) {
            sides.insert(0, depth);
        } else if depth > 1 {
            sides.push(depth);
        }
        sides
    }

    /// `576 × 384 ints`, or `256 floats` if the rows are only there to wrap it.
    pub fn size_text(&self, columns: u32) -> String {
        let Values { scalar, lanes, .. } = self.after;
        let name = if lanes > 1 { format!("{lanes}-{} element", scalar.name()) } else { scalar.name().into() };
        let length = self.after.element_count();
        // Where a pixel is several elements, the columns count pixels.
        let has_wide_pixels = lanes == 1 && self.layout.is_some_and(|layout| layout.numbers() > 1);
        if self.width.is_some() && !has_wide_pixels && length > columns && length.is_multiple_of(columns) {
            return format!("{} × {}", grouped(columns), counted(length / columns, &name));
        }
        counted(length, &name)
    }
}
