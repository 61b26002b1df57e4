//! A buffer's numbers as the pixels of a picture.

use ndrange_experiment::PixelLayout;
use ndrange_values::{Number, Scalar, Summary, Values};

pub struct Pixels {
    /// RGBA, row by row.
    pub colours: Vec<[u8; 4]>,
    /// One element for each pixel. Of planes, it has the first.
    pub values: Values,
    /// The buffer's own elements for each pixel.
    pub elements: u32,
    /// What black and white stand for.
    pub ends: [f64; 2],
}

/// Rounding may take a float a little past white.
const SLACK: f64 = 1.001;

/// A picture's usual range, which is 0 to 1 or 0 to 255, if the numbers keep to it. Otherwise it is their own.
fn ends(scalar: Scalar, summary: Option<Summary>) -> [f64; 2] {
    let [least, most] = summary.map_or([0.0; 2], |summary| [summary.least, summary.most].map(Number::to_f64));
    let is_small = most < 2.0;
    let white = if scalar.is_float() && is_small { 1.0 } else { 255.0 };
    // Integers that are only 0 and 1 would all look black on the usual range.
    let is_usual = least >= 0.0 && most <= white * SLACK && (scalar.is_float() || !is_small);
    if is_usual || least == most { [0.0, white] } else { [least, most] }
}

impl Pixels {
    pub fn new(values: &Values, layout: PixelLayout, summary: Option<Summary>) -> Self {
        if layout == PixelLayout::Packed {
            let bytes = Values { scalar: Scalar::UChar, lanes: 4, stride: 4, bytes: values.bytes.clone() };
            return Self {
                elements: (4 / (values.stride * values.scalar.size())).max(1),
                ..Self::new(&bytes, PixelLayout::Rgba, None)
            };
        }
        let channels = layout.numbers();
        let [black, white] = ends(values.scalar, summary);
        // With planes, all of one channel comes before the next. Otherwise a pixel's channels lie side by side.
        let has_planes = layout.has_planes();
        let stride = if has_planes { 1 } else { channels.next_multiple_of(values.stride) };
        let count = values.scalar_count() / if has_planes { channels } else { stride };
        let channel_stride = if has_planes { count } else { 1 };
        let levels = values.levels(black, white);
        let colour = |pixel: u32| {
            // A grey pixel has one channel, which then stands for all three.
            let level = |channel: u32| levels[(pixel * stride + channel.min(channels - 1) * channel_stride) as usize];
            [level(0), level(1), level(2), if channels == 4 { level(3) } else { 255 }]
        };
        let mut colours = Vec::from_iter((0..count).map(colour));
        // A kernel that leaves alpha alone has not made its picture invisible.
        if colours.iter().all(|colour| colour[3] == 0) {
            for colour in &mut colours {
                colour[3] = 255;
            }
        }
        let bytes = values.bytes.slice(0..(count * stride * values.scalar.size()) as usize);
        Self {
            colours,
            values: Values { bytes, scalar: values.scalar, lanes: channels.min(stride), stride },
            elements: (stride / values.stride).max(1),
            ends: [black, white],
        }
    }
}
