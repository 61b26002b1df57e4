//! Finds the period of a staircase, and nothing in a curve that is not one.
//!
//! A *tread* is a level stretch of `period` values of x. Treads count from 1, so tread k ends at x = k × period.

use crate::curve::{Point, Spread};

/// Fewer equally spaced steps could be chance, or something else.
const STEPS_NEEDED: u32 = 3;
/// A step must be this many times the unevenness of the treads beside it, and of the noise.
const LEAST_STEP_TO_NOISE: f64 = 2.5;
/// And at least this share of the time before it.
const SMALLEST_STEP: f64 = 0.04;

/// The p ≥ 2 for which time jumps from k·p to k·p + 1, and is level in between, for three k in a row.
///
/// Steps need not be equal or double the time: a unit that is not yet full takes on a second group cheaply.
pub fn period(points: &[Point]) -> Option<u32> {
    let curve = Curve::of(points)?;
    let candidates = 2..=curve.last_x / STEPS_NEEDED;
    let mut periods = candidates.filter(|&period| curve.most_steps_in_a_row(period) >= STEPS_NEEDED);
    // A curve that fits two periods shows neither clearly.
    match (periods.next(), periods.next()) {
        (Some(period), None) => Some(period),
        _ => None,
    }
}

struct Curve {
    /// Each x that has samples, with their median.
    medians: Vec<(u32, f64)>,
    last_x: u32,
    /// The usual spread of a point's samples, as a share of their median.
    relative_noise: f64,
}

impl Curve {
    fn of(points: &[Point]) -> Option<Self> {
        let mut medians = Vec::new();
        let mut noises = Vec::new();
        for point in points {
            if let Some(time) = point.spread() {
                medians.push((point.x, time.median));
                noises.push(time.width() / time.median.max(1e-9));
            }
        }
        let last_x = medians.iter().map(|&(x, _)| x).max()?;
        Some(Self { medians, last_x, relative_noise: Spread::of(noises)?.median })
    }

    fn median_at(&self, wanted: u32) -> Option<f64> {
        self.medians.iter().find(|&&(x, _)| x == wanted).map(|&(_, median)| median)
    }

    fn most_steps_in_a_row(&self, period: u32) -> u32 {
        let mut in_a_row = 0;
        let mut most = 0;
        for tread in 1..=self.last_x / period {
            in_a_row = if self.ends_in_a_step(tread, period) { in_a_row + 1 } else { 0 };
            most = most.max(in_a_row);
        }
        most
    }

    fn ends_in_a_step(&self, tread: u32, period: u32) -> bool {
        let end = tread * period;
        // A tread with one point is level by default, which would make a straight line a staircase.
        if self.median_at(end - period + 1).is_none() {
            return false;
        }
        let Some(before) = self.median_at(end) else { return false };
        let Some(after) = self.median_at(end + 1) else { return false };
        let unevenness = self.unevenness(tread, period).max(self.unevenness(tread + 1, period));
        let scatter = unevenness.max(self.relative_noise * after);
        after - before > (LEAST_STEP_TO_NOISE * scatter).max(SMALLEST_STEP * before)
    }

    /// The difference between the longest and the shortest time on a tread.
    fn unevenness(&self, tread: u32, period: u32) -> f64 {
        let times = self.medians.iter().filter(|(x, _)| x.div_ceil(period) == tread).map(|&(_, median)| median);
        let longest = times.clone().fold(0.0, f64::max);
        let shortest = times.fold(f64::INFINITY, f64::min);
        longest - shortest
    }
}
