//! A buffer's numbers as a line or a histogram of bounded size.

use ndrange_values::{Number, Summary, Values};

const MOST_POINTS: u32 = 512;
const BINS_OF_FLOATS: f64 = 64.0;
const MOST_BINS_OF_INTEGERS: f64 = 256.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    /// From left to right, the least and the greatest height. `None` where no number is finite.
    pub columns: Vec<Option<[f64; 2]>>,
    /// The values at the two ends of each axis.
    pub across: [f64; 2],
    pub up: [f64; 2],
}

impl Plot {
    /// A long buffer has many numbers in each column, so no spike is lost.
    pub fn line(values: &Values, summary: Summary) -> Self {
        let count = u64::from(values.element_count() * values.lanes).max(1);
        let mut columns = vec![None::<[f64; 2]>; count.min(MOST_POINTS.into()) as usize];
        let mut index = 0;
        let width = columns.len() as u64;
        values.visit(|number| {
            let value = number.to_f64();
            if value.is_finite()
                && let Some(column) = columns.get_mut((index * width / count) as usize)
            {
                let [least, most] = column.unwrap_or([value; 2]);
                *column = Some([least.min(value), most.max(value)]);
            }
            index += 1;
        });
        Self { columns, across: [0.0, count as f64 - 1.0], up: [summary.least, summary.most].map(Number::to_f64) }
    }

    /// It shares its axis with the buffer that stands beside it, so that the two can be compared.
    pub fn histogram(values: &Values, summary: Summary, beside: Option<Summary>) -> Self {
        let beside = beside.unwrap_or(summary);
        let least = summary.least.to_f64().min(beside.least.to_f64());
        let most = summary.most.to_f64().max(beside.most.to_f64());
        let (width, bins) = if values.scalar.is_float() {
            ((most - least) / BINS_OF_FLOATS, BINS_OF_FLOATS)
        } else {
            // Each bin holds as many integers as the others, or it would look fuller.
            let integers = most - least + 1.0;
            let width = (integers / MOST_BINS_OF_INTEGERS).ceil();
            (width, (integers / width).ceil())
        };
        let mut counts = vec![0.0; if least < most { bins as usize } else { 1 }];
        values.visit(|number| {
            let value = number.to_f64();
            if value.is_finite() {
                let bin = (((value - least) / width) as usize).min(counts.len() - 1);
                counts[bin] += 1.0;
            }
        });
        Self {
            up: [0.0, counts.iter().copied().fold(0.0, f64::max)],
            columns: counts.into_iter().map(|count| Some([0.0, count])).collect(),
            across: [least, most],
        }
    }
}
