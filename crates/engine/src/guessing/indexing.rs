//! How an index is put together from rows, columns and channels, as in `(y * width + x) * channels + c`.

use ndrange_experiment::{PixelLayout, Usage};

/// What has gone into a value, or into the indices of a buffer. Axes and parameters are sets, as bits.
#[derive(Clone, Copy, Default)]
pub struct Indexing {
    /// Whether a part of it is a row's number times a length.
    pub has_rows: bool,
    /// The parameters that are such a length.
    pub row_lengths: u64,
    /// The axes of the IDs in the row's number.
    pub row_axes: u8,
    /// The axes of the IDs outside it.
    pub other_axes: u8,
    /// The axes of the IDs that are multiplied by a number of channels.
    pub pixel_axes: u8,
    /// That number, if it is a constant.
    pub channels: Option<u32>,
    pub has_channel_parameter: bool,
    /// Whether an ID was divided by a length, after which it may stand for a row as well as for a column.
    pub is_divided: bool,
}

/// `None` unless exactly one bit is set.
fn only_bit(bits: impl Into<u64>) -> Option<usize> {
    let bits = bits.into();
    bits.is_power_of_two().then(|| bits.trailing_zeros() as usize)
}

impl Indexing {
    pub fn of_id(axes: u8) -> Self {
        Self { other_axes: axes, ..Self::default() }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            has_rows: self.has_rows || other.has_rows,
            row_lengths: self.row_lengths | other.row_lengths,
            row_axes: self.row_axes | other.row_axes,
            other_axes: self.other_axes | other.other_axes,
            pixel_axes: self.pixel_axes | other.pixel_axes,
            channels: self.channels.or(other.channels),
            has_channel_parameter: self.has_channel_parameter || other.has_channel_parameter,
            is_divided: self.is_divided || other.is_divided,
        }
    }

    /// `lengths` are the parameters that the other factor stems from.
    pub fn times_length(self, lengths: u64) -> Self {
        Self { has_rows: true, row_lengths: self.row_lengths | lengths, row_axes: self.axes(), other_axes: 0, ..self }
    }

    /// `channels` is `None` for a parameter.
    pub fn times_channels(self, channels: Option<u32>) -> Self {
        Self { pixel_axes: self.axes(), channels, has_channel_parameter: channels.is_none(), ..self }
    }

    pub fn divided(self) -> Self {
        Self { is_divided: self.is_divided || self.axes() != 0, ..self }
    }

    fn axes(self) -> u8 {
        self.row_axes | self.other_axes
    }

    /// What it plainly says, in a kernel with `dim` axes.
    pub fn usage(self, dim: usize) -> Usage {
        let mut usage = Usage { numbers_per_item: self.channels, ..Usage::default() };
        let has_channel_axis = dim == 3 && self.axes().count_ones() == 3;
        if has_channel_axis && self.pixel_axes != 0 {
            usage.channel_axis = only_bit(self.other_axes & !self.pixel_axes);
        }
        if has_channel_axis && self.pixel_axes == 0 && self.other_axes & 0b100 == 0 {
            usage.layout = Some(PixelLayout::RgbPlanes);
        } else if has_channel_axis || self.has_channel_parameter {
            usage.layout = Some(if self.channels == Some(4) { PixelLayout::Rgba } else { PixelLayout::Rgb });
        }
        if !self.has_rows || self.row_lengths.count_ones() > 1 {
            return usage;
        }
        usage.row_length = only_bit(self.row_lengths);
        let column_axes = self.other_axes & !usage.channel_axis.map_or(0, |axis| 1 << axis);
        let is_plain = !self.is_divided && self.row_axes & column_axes == 0;
        if is_plain && self.row_axes.count_ones() < 2 && column_axes.count_ones() < 2 {
            usage.row_axis = only_bit(self.row_axes);
            usage.column_axis = only_bit(column_axes);
        }
        usage
    }
}
