//! The values and lengths that follow from the shapes of a kernel's files.

use ndrange_experiment::{DataShape, KernelData, ParameterKind, Usage};

use super::names::{CHANNEL_NAMES, axis_of_buffer, is_named};
use super::uses::Uses;

#[derive(Clone, Copy)]
pub struct FileSizes<'a> {
    data: KernelData<'a>,
    uses: &'a Uses,
    /// That of the whole problem.
    shape: Option<DataShape>,
    /// The turns of the loop in which an item goes along a row or down a column, as in a product.
    inner: Option<u64>,
}

impl<'a> FileSizes<'a> {
    pub fn new(data: KernelData<'a>, uses: &'a Uses, shape: Option<DataShape>) -> Self {
        let left = data.product().map(|[left, _]| left).or(data.matrix(Usage::is_read_by_rows));
        let right = data.matrix(Usage::is_read_by_columns);
        let inner = left.map(|left| left.shape.size[0]).or(right.map(|right| right.shape.size[1]));
        Self { data, uses, shape, inner: inner.map(u64::from) }
    }

    /// For the parameter at this index, if it is an integer that a file decides.
    pub fn value_of(self, index: usize) -> Option<u64> {
        let parameter = &self.data.parameters[index];
        if parameter.kind != ParameterKind::Value || parameter.is_struct || parameter.scalar.is_float() {
            return None;
        }
        let product = self.data.product();
        for file in product.into_iter().flatten().chain(self.data.files()) {
            if (file.shape.has_rows() || product.is_some()) && file.parameter.usage.row_length == Some(index) {
                return Some(file.shape.size[0].into());
            }
        }
        // The left factor of a product may still be a guess, while the right one is a file.
        let has_these_rows =
            |usage: Usage| usage.row_length == Some(index) && usage.is_read_by_rows() && !usage.is_only_written;
        if self.inner.is_some() && self.data.parameters.iter().any(|buffer| has_these_rows(buffer.usage)) {
            return self.inner;
        }
        // A guard tells more than one letter does, unless the row and the column come from the same ID.
        let splits_one_id = product.is_some_and(|[left, _]| left.parameter.usage.row_axis.is_none());
        let goes_by_letter = self.uses.parameters[index].guarded_axes == 0 || splits_one_id;
        self.by_name(&parameter.name).or(self.by_letter(&parameter.name).filter(|_| goes_by_letter))
    }

    /// For a name such as `channels`, or one that names a file's buffer, as `widthA` does.
    pub fn by_name(self, name: &str) -> Option<u64> {
        if is_named(name, &CHANNEL_NAMES) {
            return Some(self.shape?.channels().into());
        }
        let mut files = self.data.files().into_iter().filter(|file| file.shape.has_rows());
        files.find_map(|file| Some(file.shape.size[axis_of_buffer(name, &file.parameter.name)?].into()))
    }

    /// BLAS multiplies an M × K matrix by a K × N one.
    pub fn by_letter(self, name: &str) -> Option<u64> {
        let inner = self.inner?;
        let [width, height] = self.shape?.size;
        match name {
            "m" | "M" => Some(height.into()),
            "n" | "N" => Some(width.into()),
            "k" | "K" => Some(inner),
            _ => None,
        }
    }

    /// The elements of a guessed buffer that is part of a product, and so has more or fewer than one for each item.
    /// `row_length` is the guess for its rows, and `sizes` are those of the launch.
    pub fn length_of(self, usage: Usage, row_length: Option<u64>, sizes: [u64; 3]) -> Option<u64> {
        let inner = self.inner?;
        match (usage.row_axis, usage.column_axis) {
            (Some(axis), _) => Some(row_length?.saturating_mul(sizes[axis])),
            (None, Some(_)) => Some(row_length?.saturating_mul(inner)),
            (None, None) if usage.follows_ids || usage.is_only_written => None,
            (None, None) => Some(row_length.unwrap_or(1).saturating_mul(inner)),
        }
    }
}
