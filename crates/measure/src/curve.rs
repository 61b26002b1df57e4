//! Repeated timings and their spread.

use ndrange_text::sort_by;
use serde::{Deserialize, Serialize};

/// Every timing at one x, in milliseconds per launch.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Point {
    pub x: u32,
    pub samples: Vec<f64>,
}

/// The median, and the quartiles around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub low: f64,
    pub median: f64,
    pub high: f64,
}

impl Point {
    pub fn spread(&self) -> Option<Spread> {
        Spread::of(self.samples.clone())
    }
}

impl std::ops::Add for Spread {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, median: self.median + other.median, high: self.high + other.high }
    }
}

impl Spread {
    pub fn of(mut values: Vec<f64>) -> Option<Self> {
        sort_by(&mut values, f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        // A quantile that falls between two values is their weighted mean.
        let quantile = |share: f64| {
            let rank = share * last as f64;
            values[rank as usize] * (1.0 - rank.fract()) + values[rank.ceil() as usize] * rank.fract()
        };
        Some(Self { low: quantile(0.25), median: quantile(0.5), high: quantile(0.75) })
    }

    pub fn width(&self) -> f64 {
        self.high - self.low
    }
}
