//! Finds the period of a staircase, and nothing in a curve that is not one.

use crate::curve::{Point, Spread};

/// Fewer equally spaced steps could be chance, or something else.
const STEPS_NEEDED: u32 = 3;
/// A step must be this many times the unevenness of the treads beside it, and of the noise.
const CLEARANCE: f64 = 2.5;
/// And at least this share of the time before it.
const SMALLEST_STEP: f64 = 0.04;

/// The p ≥ 2 for which time jumps from k·p to k·p + 1, and is level in between, for three k in a row.
///
/// Steps need not be equal or double the time: a unit that is not yet full takes on a second group cheaply.
pub fn period(points: &[Point]) -> Option<u32> {
    let curve: Vec<_> = points.iter().filter_map(|point| Some((point.x, point.spread()?))).collect();
    let relative_noise =
        Spread::of(curve.iter().map(|(_, time)| time.width() / time.median.max(1e-9)).collect())?.median;
    let at = |x: u32| curve.iter().find(|(measured, _)| *measured == x).map(|(_, time)| time.median);
    let last = curve.iter().map(|(x, _)| *x).max()?;

    let longest_flight = |period: u32| {
        let unevenness = |tread: u32| {
            let times = curve.iter().filter(|(x, _)| x.div_ceil(period) == tread).map(|(_, time)| time.median);
            times.clone().fold(0.0, f64::max) - times.fold(f64::INFINITY, f64::min)
        };
        let is_step = |tread: u32| {
            let (Some(before), Some(after)) = (at(tread * period), at(tread * period + 1)) else { return false };
            let bar = unevenness(tread).max(unevenness(tread + 1)).max(relative_noise * after);
            after - before > (CLEARANCE * bar).max(SMALLEST_STEP * before)
        };
        // A tread with one point is level by default, which would make a straight line a staircase.
        let is_tread = |tread: u32| at((tread - 1) * period + 1).is_some() && at(tread * period).is_some();
        let flights = (1..=last / period).scan(0, |flight, tread| {
            *flight = if is_tread(tread) && is_step(tread) { *flight + 1 } else { 0 };
            Some(*flight)
        });
        flights.max().unwrap_or(0)
    };
    let mut found = (2..=last / STEPS_NEEDED).filter(|&period| longest_flight(period) >= STEPS_NEEDED);
    found.next().filter(|_| found.next().is_none())
}
