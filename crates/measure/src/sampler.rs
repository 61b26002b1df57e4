//! What every study does to time honestly: calibrate, warm up, repeat and interleave.

use ndrange_gpu_work::GpuError;
use web_time::{Duration, Instant};

use crate::bench::{Clock, Stopwatch};
use crate::curve::{Point, Spread};
use crate::measurement::Measurement;

/// The aim for one submission. It leaves room under 100 ms, beyond which a desktop stutters.
pub(super) const SUBMISSION_MS: f64 = 60.0;
/// A GPU raises its clocks only under load.
const WARM_UP_MS: f64 = 150.0;
/// An H100 raises them in steps, which can lie a quarter of a second apart.
const SETTLING: Duration = Duration::from_millis(400);
const LONGEST_WARM_UP: Duration = Duration::from_secs(2);
/// A warm-up goes on while a launch gets faster than this share of its best time.
const STILL_GAINING: f64 = 0.95;
const MOST_REPEATS: u32 = 4000;
/// A batch has enough repeats once it takes this share of the time that a sample should take.
const LONG_ENOUGH: f64 = 0.7;
/// From one try to the next, repeats and amounts grow at most by these factors, so that none takes far too long.
const FASTEST_GROWTH_OF_REPEATS: f64 = 16.0;
const FASTEST_GROWTH_OF_AMOUNT: f64 = 8.0;
const MOST_CALIBRATION_TRIES: u32 = 100;
const LARGEST_AMOUNT: u32 = 1 << 24;
/// A study that calibrates to the time of one sample still keeps its launch within this.
const LONGEST_SHORT_LAUNCH_MS: f64 = 6.0;
const FEWEST_ROUNDS: u32 = 3;
/// After this long, a study makes do with the rounds that it has.
const PATIENCE: Duration = Duration::from_secs(6);
/// Only a finished report has a progress of 1.
const MOST_UNFINISHED_PROGRESS: f64 = 0.99;
/// Nobody knows how many probes a study needs, so each adds a little progress, up to a limit.
const PROGRESS_OF_A_PROBE: f64 = 0.015;
const MOST_PROGRESS_OF_PROBES: f64 = 0.35;

/// Sees the report after each sample, and cancels by returning false.
pub type Observer<'a> = &'a dyn Fn(&Measurement) -> bool;

/// What a sampler writes into.
pub(super) trait Log {
    fn clock(&self) -> Clock;
    fn points(&mut self) -> &mut Vec<Point>;
    fn progress(&mut self) -> &mut f64;
}

impl Log for Measurement {
    fn clock(&self) -> Clock {
        self.clock
    }

    fn points(&mut self) -> &mut Vec<Point> {
        &mut self.points
    }

    fn progress(&mut self) -> &mut f64 {
        &mut self.progress
    }
}

/// Work, and how often to repeat it so that a sample lies far above the clock's step.
pub(super) struct Trial<W> {
    work: W,
    repeats: u32,
    pub launch_ms: f64,
}

impl<W> Trial<W> {
    fn launches_per_submission(&self) -> u32 {
        ((SUBMISSION_MS / self.launch_ms) as u32).clamp(1, MOST_REPEATS)
    }
}

pub(super) struct Sampler<'a, B, L = Measurement> {
    pub bench: &'a mut B,
    pub report: L,
    observer: &'a dyn Fn(&L) -> bool,
    started: Instant,
    random: fastrand::Rng,
}

impl<'a, B: Stopwatch, L: Log> Sampler<'a, B, L> {
    pub fn new(bench: &'a mut B, report: L, observer: &'a dyn Fn(&L) -> bool) -> Self {
        Self { bench, report, observer, started: Instant::now(), random: fastrand::Rng::with_seed(1) }
    }

    /// How long a sample should take: so many steps of the clock that one more or less does not matter.
    pub fn sample_ms(&self) -> f64 {
        match self.report.clock() {
            Clock::Timestamps { step_ms } => (40.0 * step_ms).clamp(3.0, SUBMISSION_MS),
            Clock::Wall { step_ms, .. } => (20.0 * step_ms).clamp(8.0, 300.0),
        }
    }

    /// The time to calibrate a launch to, where one launch can be a whole sample.
    pub fn short_launch_ms(&self) -> f64 {
        self.sample_ms().min(LONGEST_SHORT_LAUNCH_MS)
    }

    fn is_out_of_patience(&self) -> bool {
        self.started.elapsed() > PATIENCE
    }

    /// Raises the progress, and lets the observer see the report and cancel.
    pub fn advance(&mut self, progress: f64) -> Result<(), GpuError> {
        *self.report.progress() = progress.clamp(*self.report.progress(), MOST_UNFINISHED_PROGRESS);
        if (self.observer)(&self.report) { Ok(()) } else { Err(GpuError::Stopped) }
    }

    /// Milliseconds per launch.
    async fn sample(&mut self, trial: &Trial<B::Work>) -> Result<f64, GpuError> {
        self.advance(0.0)?;
        let batch_ms = self.bench.time_batch(&trial.work, trial.repeats, trial.launches_per_submission()).await?;
        Ok(batch_ms / f64::from(trial.repeats))
    }

    /// Finds the repeats for `work`, whose single launch is known to be short enough.
    pub async fn trial(&mut self, work: B::Work) -> Result<Trial<B::Work>, GpuError> {
        let mut trial = Trial { work, repeats: 1, launch_ms: SUBMISSION_MS };
        let goal_ms = self.sample_ms();
        let step_ms = self.report.clock().step_ms();
        loop {
            let repeats = f64::from(trial.repeats);
            // A reading hides up to one step of the clock, so the estimate errs on the long side.
            let measured_ms = self.sample(&trial).await? * repeats;
            trial.launch_ms = (measured_ms + step_ms) / repeats;
            if measured_ms >= LONG_ENOUGH * goal_ms || trial.repeats == MOST_REPEATS {
                return Ok(trial);
            }
            let wanted = (goal_ms / trial.launch_ms).ceil().min(FASTEST_GROWTH_OF_REPEATS * repeats);
            trial.repeats = (wanted as u32).clamp(trial.repeats + 1, MOST_REPEATS);
        }
    }

    /// The amount at which one launch of `work` takes about `goal_ms`. Grows from 1, and warms the GPU up.
    pub async fn calibrate(&mut self, goal_ms: f64, work: &dyn Fn(u32) -> B::Work) -> Result<u32, GpuError> {
        let mut amount = 1_u32;
        let mut warm_ms = 0.0;
        for _ in 0..MOST_CALIBRATION_TRIES {
            let trial = self.trial(work(amount)).await?;
            warm_ms += trial.launch_ms * f64::from(trial.repeats);
            // This is the factor by which the launch should grow. Within 30% of the goal is close enough.
            let factor = goal_ms / trial.launch_ms.max(1e-6);
            let is_close = factor < 1.3 && (factor > 0.7 || amount == 1);
            if is_close && warm_ms >= WARM_UP_MS {
                break;
            }
            let wanted = f64::from(amount) * factor.min(FASTEST_GROWTH_OF_AMOUNT);
            amount = (wanted.round() as u32).clamp(1, LARGEST_AMOUNT);
            // When time is short, half of the goal will do.
            if self.is_out_of_patience() && factor < 2.0 {
                break;
            }
        }
        Ok(amount)
    }

    /// Keeps the GPU fully busy until `work` has stopped getting faster.
    pub async fn warm_up(&mut self, work: B::Work) -> Result<(), GpuError> {
        let mut trial = self.trial(work).await?;
        let started = Instant::now();
        let mut last_gain = Instant::now();
        while last_gain.elapsed() < SETTLING && started.elapsed() < LONGEST_WARM_UP {
            trial.repeats = trial.launches_per_submission();
            let launch_ms = self.sample(&trial).await?;
            if launch_ms > 0.0 && launch_ms < STILL_GAINING * trial.launch_ms {
                trial.launch_ms = launch_ms;
                last_gain = Instant::now();
            }
        }
        Ok(())
    }

    /// A quick median of three, which joins the chart.
    pub async fn probe(&mut self, x: u32, work: B::Work) -> Result<f64, GpuError> {
        let trial = self.trial(work).await?;
        let mut samples = Vec::new();
        for _ in 0..3 {
            samples.push(self.sample(&trial).await?);
        }
        let median = Spread::of(samples.clone()).map_or(0.0, |spread| spread.median);
        self.report.points().push(Point { x, samples });
        let progress = *self.report.progress();
        self.advance((progress + PROGRESS_OF_A_PROBE).min(MOST_PROGRESS_OF_PROBES))?;
        Ok(median)
    }

    /// Replaces the points with one for each x in `works`. Each round samples them all, in a new order, so that drift
    /// hits all alike.
    pub async fn interleave(&mut self, works: Vec<(u32, B::Work)>, rounds: u32) -> Result<(), GpuError> {
        let mut trials = Vec::new();
        let mut points = Vec::new();
        let start = *self.report.progress();
        // Finding the repeats counts as one more round.
        let share = 1.0 / f64::from((rounds + 1) * works.len() as u32);
        let mut done = 0.0;
        let mut next_progress = || {
            done += share;
            start + (1.0 - start) * done
        };
        for (x, work) in works {
            trials.push((points.len(), self.trial(work).await?));
            points.push(Point { x, samples: Vec::new() });
            self.advance(next_progress())?;
        }
        *self.report.points() = points;
        for round in 0..rounds {
            if round >= FEWEST_ROUNDS && self.is_out_of_patience() {
                break;
            }
            self.random.shuffle(&mut trials);
            for (index, trial) in &trials {
                let sample = self.sample(trial).await?;
                self.report.points()[*index].samples.push(sample);
                self.advance(next_progress())?;
            }
        }
        Ok(())
    }
}
