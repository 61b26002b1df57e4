//! What the shapes of a kernel's files say about the size of its problem, given how the kernel indexes them.

use crate::data_file::DataShape;
use crate::parameter::{Parameter, Usage};

/// A parameter that holds a file or an image.
#[derive(Clone, Copy)]
pub struct HeldFile<'a> {
    pub parameter: &'a Parameter,
    pub shape: DataShape,
}

#[derive(Clone, Copy)]
pub struct KernelData<'a> {
    pub parameters: &'a [Parameter],
    /// For each parameter, the shape of its file or image. It may be shorter.
    pub shapes: &'a [Option<DataShape>],
}

impl<'a> KernelData<'a> {
    pub fn files(self) -> Vec<HeldFile<'a>> {
        let mut files = Vec::new();
        for (parameter, shape) in self.parameters.iter().zip(self.shapes) {
            files.extend(shape.map(|shape| HeldFile { parameter, shape }));
        }
        files
    }

    /// The first file with several rows that is used in this way.
    pub fn matrix(self, is_wanted: fn(Usage) -> bool) -> Option<HeldFile<'a>> {
        self.files().into_iter().find(|file| file.shape.has_rows() && is_wanted(file.parameter.usage))
    }

    /// The left and the right factor, if the kernel multiplies two files as matrices.
    pub fn product(self) -> Option<[HeldFile<'a>; 2]> {
        let files = self.files();
        let left = files.iter().find(|file| file.parameter.usage.is_read_by_rows());
        let right = files.iter().find(|file| file.parameter.usage.is_read_by_columns());
        // A factor may be a single row, but two files of one row each are plain lists of numbers.
        if let (Some(&left), Some(&(mut right))) = (left, right) {
            // A table of one column is read as a plain list.
            if right.shape.size == [left.shape.size[0], 1] {
                right.shape.size.reverse();
            }
            return (left.shape.has_rows() || right.shape.has_rows()).then_some([left, right]);
        }
        // A kernel that divides one ID into a row and a column shows no axes. Its files' shapes must then chain.
        let [left, right] = files[..] else { return None };
        let row_length = |file: HeldFile| {
            let usage = file.parameter.usage;
            usage.row_length.filter(|_| usage.follows_ids && usage.row_axis.is_none() && file.shape.layout.is_none())
        };
        (row_length(left)? != row_length(right)? && left.shape.size[0] == right.shape.size[1]).then_some([left, right])
    }

    /// That of a product, or else of the file that the items divide among them.
    pub fn shape(self) -> Option<DataShape> {
        match self.product() {
            Some([left, right]) => Some(DataShape::flat([right.shape.size[0], left.shape.size[1]])),
            None => Some(self.leading()?.shape),
        }
    }

    fn leading(self) -> Option<HeldFile<'a>> {
        let files = self.files();
        files.iter().find(|file| file.parameter.usage.follows_ids).or(files.first()).copied()
    }

    /// The items along each axis that a launch with `dim` axes needs for data of this shape.
    /// `None` if the data lacks the rows for it.
    pub fn extent(self, shape: DataShape, dim: usize) -> Option<[u64; 3]> {
        let product = self.product();
        let [width, height] = shape.size.map(u64::from);
        let mut extent = match dim {
            1 => [self.items_in_a_line(shape), 1, 1],
            _ if !shape.has_rows() && product.is_none() => return None,
            2 => [width, height, 1],
            _ => [width, height, shape.channels().into()],
        };
        let files = match product {
            Some(factors) => factors.to_vec(),
            None => Vec::from_iter(self.leading().filter(|file| file.shape == shape && shape.has_rows())),
        };
        for HeldFile { parameter: Parameter { usage, .. }, shape } in files {
            let [width, height] = shape.size;
            for (axis, size) in
                [(usage.column_axis, width), (usage.row_axis, height), (usage.channel_axis, shape.channels())]
            {
                if let Some(axis) = axis.filter(|&axis| axis < dim) {
                    extent[axis] = size.into();
                }
            }
        }
        Some(extent)
    }

    /// An item takes a pixel or a number, or a whole row of a table such as one of points.
    fn items_in_a_line(self, shape: DataShape) -> u64 {
        let numbers = shape.elements() * u64::from(shape.depth);
        let last_side = if shape.depth > 1 { shape.depth } else { shape.size[0] };
        let numbers_per_item = self.leading().and_then(|file| file.parameter.usage.numbers_per_item);
        if shape.layout.is_none() && numbers_per_item == Some(last_side) {
            numbers / u64::from(last_side)
        } else {
            numbers
        }
    }
}
