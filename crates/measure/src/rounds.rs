//! Samples all points in rounds, and keeps the samples that were taken at one speed.

use ndrange_gpu_work::GpuError;

use crate::bench::{Bench, Job};
use crate::curve::Point;
use crate::sampler::{SAMPLES_BETWEEN_CHECKS, Sampler, Trial};
use crate::speed::{Sample, Speed, counts_in, fastest_band, reaches};

const FEWEST_ROUNDS: u32 = 3;
/// For so long the rounds go on in the hope that a GPU which has slowed down will recover.
const WAIT_FOR_BEST_SPEED_MS: f64 = 2500.0;
/// After so long they make do with the samples that they have.
const LONGEST_ROUNDS_MS: f64 = 5000.0;
/// The widths of band to try, in tolerances, and the widest that can be called one speed.
const WIDTHS: [f64; 4] = [1.0, 2.0, 4.0, 8.0];
const WIDEST_STEADY: f64 = 2.0;

/// A job, and the x of its point.
pub(super) struct Subject {
    pub x: u32,
    pub job: Job,
    /// A slow job gets a single sample, unless the speed changes.
    pub is_slow: bool,
}

impl Subject {
    pub fn new(x: u32, job: Job) -> Self {
        Self { x, job, is_slow: false }
    }
}

/// Replaces the sampler's points with one for each subject.
///
/// Each round takes them in a new order, so that what the checks miss hits all alike. Beyond `planned` rounds it goes
/// on until most of each point's planned samples are of one speed, and drops the others.
pub(super) async fn sample_in_rounds<B: Bench>(
    sampler: &mut Sampler<'_, B>,
    subjects: &[Subject],
    planned: u32,
) -> Result<Speed, GpuError> {
    sampler.sampled.points = Vec::from_iter(subjects.iter().map(|subject| Point { x: subject.x, samples: Vec::new() }));
    if subjects.is_empty() {
        return Ok(Speed::Steady);
    }
    let quotas = |count: u32| Vec::from_iter(subjects.iter().map(|subject| if subject.is_slow { 1 } else { count }));
    let wanted = quotas(planned);
    let most = quotas(planned / 2 + 1);
    let fewest = quotas(FEWEST_ROUNDS);
    let wanted_in_all: u32 = wanted.iter().sum();
    let progress_of_a_sample = (1.0 - sampler.sampled.progress) / f64::from(wanted_in_all);

    let mut trials = Vec::from_iter(subjects.iter().map(|subject| Trial::new(subject.job.clone())));
    let mut random = fastrand::Rng::with_seed(1);
    let mut samples = Vec::new();
    let mut taken = vec![0; subjects.len()];
    let started_at = sampler.bench.now_ms();
    sampler.check().await?;
    loop {
        let elapsed_ms = sampler.bench.now_ms() - started_at;
        let is_late = elapsed_ms > LONGEST_ROUNDS_MS;
        if is_late && reaches(&taken, &fewest) {
            return Ok(keep_one_speed(sampler, &samples, &fewest));
        }
        if samples.len() >= wanted_in_all as usize {
            let is_good = |band| !sampler.is_below_best(band) || elapsed_ms > WAIT_FOR_BEST_SPEED_MS;
            if !sampler.can_be_steady() || fastest_band(&samples, &most, sampler.tolerance()).is_some_and(is_good) {
                return Ok(keep_one_speed(sampler, &samples, &most));
            }
        }

        // Samples of another speed do not count towards a round, so each speed gets rounds of its own.
        let counts_all = is_late || !sampler.can_be_steady();
        let mut counted =
            if counts_all { taken.clone() } else { counts_in(sampler.present_band(), &samples, taken.len()) };
        let mut times = Vec::new();
        for _ in 0..SAMPLES_BETWEEN_CHECKS {
            let rank = |point: &usize| (counted[*point] * planned / wanted[*point], taken[*point], random.u32(..));
            let point = (0..subjects.len()).min_by_key(rank).unwrap_or(0);
            let ms = sampler.sample(&mut trials[point]).await?;
            times.push((point, ms));
            counted[point] += 1;
            taken[point] += 1;
            sampler.sampled.points[point].samples.push(ms);
            sampler.advance(sampler.sampled.progress + progress_of_a_sample)?;
            if samples.len() + times.len() == wanted_in_all as usize {
                break;
            }
        }
        let band = sampler.check().await?;
        samples.extend(times.into_iter().map(|(point, ms)| Sample { point, ms, band }));
    }
}

/// Leaves in the points only the samples of the narrowest band that has enough. If none has, all stay.
fn keep_one_speed<B: Bench>(sampler: &mut Sampler<'_, B>, samples: &[Sample], needed: &[u32]) -> Speed {
    // If the speed changed between most checks, those that agree do so by chance.
    let steady = samples.iter().filter(|sample| sample.band.is_within(WIDEST_STEADY * sampler.tolerance()));
    let is_erratic = 2 * steady.count() < samples.len();
    for tolerances in WIDTHS {
        let Some(band) = fastest_band(samples, needed, tolerances * sampler.tolerance()) else { continue };
        for point in &mut sampler.sampled.points {
            point.samples.clear();
        }
        for sample in samples.iter().filter(|sample| band.holds(sample.band)) {
            sampler.sampled.points[sample.point].samples.push(sample.ms);
        }
        if is_erratic || tolerances > WIDEST_STEADY {
            return Speed::Unsteady;
        }
        return if sampler.is_below_best(band) { Speed::Slowed } else { Speed::Steady };
    }
    Speed::Unsteady
}
