//! Takes the samples of every timing. It warms the GPU up, keeps it busy, and watches its speed.

use ndrange_gpu_work::GpuError;

use crate::bench::{Bench, Clock, Job, Work};
use crate::curve::{Point, Spread};
use crate::speed::{Band, WarmUp};

/// The aim for one submission. It leaves room under 100 ms, beyond which a desktop stutters.
pub(super) const SUBMISSION_MS: f64 = 60.0;
const LONGEST_SAMPLE_MS: f64 = 300.0;
/// Programs that share a GPU take turns of about 2 ms, and a sample must span several to even them out.
const SHORTEST_SAMPLE_OF_A_RETRY_MS: f64 = 16.0;
const WITHIN_A_TURN_MS: f64 = 0.7;
/// So short a batch is not precise, and its time is multiplied by this before it is trusted.
const ROOM_FOR_ERROR: f64 = 1.2;
const MOST_REPEATS: u32 = 4000;
/// A batch has enough repeats once it takes this share of the time that makes it precise.
const LONG_ENOUGH: f64 = 0.7;
/// From one try to the next, repeats and amounts grow at most by these factors, so that none takes far too long.
const FASTEST_GROWTH_OF_REPEATS: u32 = 16;
const FASTEST_GROWTH_OF_AMOUNT: f64 = 8.0;
const MOST_CALIBRATION_TRIES: u32 = 16;
const LARGEST_AMOUNT: u32 = 1 << 24;
/// A study that calibrates to the time of one sample still keeps its launch within this.
const LONGEST_SHORT_LAUNCH_MS: f64 = 6.0;

/// The reference is the experiments' kernel, in so many groups of so many items.
const REFERENCE_SIDE: u32 = 64;
const REFERENCE_LAUNCH_MS: f64 = 1.0;
const LONGEST_WARM_UP_MS: f64 = 3000.0;
/// A processor has no clock to raise that a page could wait for.
const SOFTWARE_WARM_UP_MS: f64 = 150.0;
/// A GPU lowers its clock when it is often idle, so it is kept busy for this many times as long as it waits.
const BUSY_TO_IDLE: f64 = 1.5;
/// To that end a run of the reference may last as long as so many samples.
const SAMPLES_IN_LONGEST_LOAD: f64 = 10.0;
pub(super) const SAMPLES_BETWEEN_CHECKS: usize = 3;
/// Times of the reference that differ by less than this share, and a step of the clock, show the same speed.
const SAME_SPEED: f64 = 0.04;
const MOST_TRIES_OF_A_PROBE: u32 = 4;
/// Once a try at a study has taken this long, neither a probe nor the study is tried again.
const PATIENCE_MS: f64 = 10_000.0;

/// Only a finished report has a progress of 1.
const MOST_UNFINISHED_PROGRESS: f64 = 0.99;
/// Nobody knows how long a warm-up takes or how many probes a study needs, so each step adds a little, up to a limit.
const PROGRESS_OF_A_STEP: f64 = 0.01;
const MOST_PROGRESS_OF_STEPS: f64 = 0.35;

/// What a sampler has so far.
#[derive(Default)]
pub(super) struct Sampled {
    pub points: Vec<Point>,
    pub progress: f64,
    pub is_retry: bool,
}

/// A job, and what its last batch showed, from which the next is sized.
#[derive(Clone)]
pub(super) struct Trial {
    job: Job,
    repeats: u32,
    /// A reading hides up to one step of the clock, so this errs on the long side.
    launch_ms: f64,
}

impl Trial {
    /// A single launch of `job` must be known to be short enough.
    pub fn new(job: Job) -> Self {
        Self { job, repeats: 1, launch_ms: f64::INFINITY }
    }

    fn repeats_to_fill(&self, batch_ms: f64) -> u32 {
        // A launch that nearly fills the batch is not worth running twice.
        let repeats = (batch_ms / self.launch_ms - 0.25).ceil() as u32;
        repeats.min(FASTEST_GROWTH_OF_REPEATS * self.repeats)
    }
}

pub(super) struct Sampler<'a, B> {
    pub bench: &'a mut B,
    pub sampled: Sampled,
    /// Sees each step, and cancels by returning false.
    observer: &'a dyn Fn(&Sampled) -> bool,
    is_software: bool,
    started_at: f64,
    reference: Trial,
    /// The reference's time at the last check, and its best.
    reference_ms: f64,
    best_reference_ms: f64,
    /// The most that it would take with the GPU to itself.
    unshared_ms: f64,
    /// When the reference last ran, and for how long the GPU has worked since.
    loaded_at: f64,
    busy_ms: f64,
}

impl<'a, B: Bench> Sampler<'a, B> {
    /// Keeps the GPU fully busy with the reference until that has stopped getting faster.
    pub async fn warmed_up(
        bench: &'a mut B,
        is_software: bool,
        observer: &'a dyn Fn(&Sampled) -> bool,
    ) -> Result<Self, GpuError> {
        let reference = |rounds| Work::plain(REFERENCE_SIDE, REFERENCE_SIDE, rounds);
        let now_ms = bench.now_ms();
        let mut sampler = Self {
            bench,
            sampled: Sampled::default(),
            observer,
            is_software,
            started_at: now_ms,
            reference: Trial::new(Job::Work(reference(1))),
            reference_ms: f64::INFINITY,
            best_reference_ms: f64::INFINITY,
            unshared_ms: f64::INFINITY,
            loaded_at: now_ms,
            busy_ms: 0.0,
        };
        let rounds = sampler.calibrate(REFERENCE_LAUNCH_MS, &reference).await?;
        sampler.reference.job = Job::Work(reference(rounds));
        let mut warm_up = sampler.new_warm_up();
        loop {
            // Only a load with hardly a pause takes an H100 straight to its highest clock.
            sampler.reference_ms = sampler.run_reference(sampler.longest_load_ms()).await?;
            sampler.advance_a_step()?;
            if warm_up.is_over_after(sampler.reference_ms, sampler.bench.now_ms()) {
                sampler.unshared_ms = sampler.time_unshared().await?;
                sampler.best_reference_ms = warm_up.best_ms;
                return Ok(sampler);
            }
        }
    }

    /// Times the reference in batches that fit into one turn on a shared GPU. Only timestamps can time so little.
    async fn time_unshared(&mut self) -> Result<f64, GpuError> {
        let Clock::Timestamps { step_ms } = self.bench.clock() else { return Ok(f64::INFINITY) };
        let reference = self.reference.clone();
        let repeats = reference.repeats_to_fill(WITHIN_A_TURN_MS).clamp(1, MOST_REPEATS);
        let mut times = Vec::new();
        for _ in 0..3 {
            times.push((self.time(&reference.job, repeats, repeats).await? + step_ms) / f64::from(repeats));
        }
        Ok(Spread::of(times).map_or(f64::INFINITY, |spread| ROOM_FOR_ERROR * spread.median))
    }

    fn new_warm_up(&self) -> WarmUp {
        WarmUp::new(self.bench.now_ms(), if self.is_software { SOFTWARE_WARM_UP_MS } else { LONGEST_WARM_UP_MS })
    }

    /// Runs `job` until it has stopped getting faster. The reference leaves memory idle, which has a clock of its own.
    pub async fn warm_up_with(&mut self, job: Job) -> Result<(), GpuError> {
        let mut trial = Trial::new(job);
        let mut warm_up = self.new_warm_up();
        loop {
            let launch_ms = self.batch(&mut trial, self.longest_load_ms()).await?;
            self.keep_busy().await?;
            if warm_up.is_over_after(launch_ms, self.bench.now_ms()) {
                return Ok(());
            }
        }
    }

    /// So many steps of the clock that one more or less does not matter.
    fn precise_ms(&self) -> f64 {
        let ms = match self.bench.clock() {
            Clock::Timestamps { step_ms } => (40.0 * step_ms).clamp(3.0, SUBMISSION_MS),
            Clock::Wall { step_ms, .. } => (20.0 * step_ms).clamp(8.0, LONGEST_SAMPLE_MS),
        };
        if self.sampled.is_retry { ms.max(SHORTEST_SAMPLE_OF_A_RETRY_MS) } else { ms }
    }

    /// How long a sample should take: long enough to be precise, and no less than the GPU then waits for the next.
    pub fn sample_ms(&self) -> f64 {
        self.precise_ms().max(self.bench.round_trip_ms().min(SUBMISSION_MS))
    }

    /// The time to calibrate a launch to, where one launch can be a whole sample.
    pub fn short_launch_ms(&self) -> f64 {
        self.sample_ms().min(LONGEST_SHORT_LAUNCH_MS)
    }

    fn longest_load_ms(&self) -> f64 {
        if self.is_software {
            return self.sample_ms();
        }
        (SAMPLES_IN_LONGEST_LOAD * self.sample_ms()).min(LONGEST_SAMPLE_MS)
    }

    /// The share by which two times of the reference may differ, and still show the same speed.
    pub fn tolerance(&self) -> f64 {
        SAME_SPEED + self.bench.clock().step_ms() / self.sample_ms()
    }

    /// The speeds that are the same as that of the last check.
    pub fn present_band(&self) -> Band {
        let factor = 1.0 + self.tolerance();
        Band::between(self.reference_ms / factor, self.reference_ms * factor)
    }

    /// Whether the GPU has been clearly faster in this run than it is in `band`.
    pub fn is_below_best(&self, band: Band) -> bool {
        // The best of many times on the wall clock is partly luck.
        let tolerances = if matches!(self.bench.clock(), Clock::Wall { .. }) { 2.0 } else { 1.0 };
        band.shortest_ms > self.best_reference_ms.min(self.unshared_ms) * (1.0 + tolerances * self.tolerance())
    }

    /// A software adapter's speed follows all else that the computer does, so it is not waited for.
    pub fn can_be_steady(&self) -> bool {
        !self.is_software
    }

    pub fn may_try_again(&self) -> bool {
        self.can_be_steady() && self.bench.now_ms() - self.started_at < PATIENCE_MS
    }

    pub fn start_again(&mut self) {
        self.sampled = Sampled { is_retry: true, ..Sampled::default() };
        self.started_at = self.bench.now_ms();
        // A short check can slip between other work, so longer ones are not held against it.
        self.best_reference_ms = f64::INFINITY;
    }

    /// Raises the progress, and lets the observer see it and cancel.
    pub fn advance(&mut self, progress: f64) -> Result<(), GpuError> {
        self.sampled.progress = progress.clamp(self.sampled.progress, MOST_UNFINISHED_PROGRESS);
        if (self.observer)(&self.sampled) { Ok(()) } else { Err(GpuError::Stopped) }
    }

    pub fn advance_a_step(&mut self) -> Result<(), GpuError> {
        self.advance((self.sampled.progress + PROGRESS_OF_A_STEP).min(MOST_PROGRESS_OF_STEPS))
    }

    /// Milliseconds for `job` to run `repeats` times. All timing goes through here, so a cancel waits for one at most.
    pub async fn time(&mut self, job: &Job, repeats: u32, per_submission: u32) -> Result<f64, GpuError> {
        self.advance(0.0)?;
        let batch_ms = self.bench.time(job, repeats, per_submission).await?;
        self.busy_ms += batch_ms;
        Ok(batch_ms)
    }

    /// Milliseconds per launch, from a batch that aims at `aim_ms`. One that is too short for a sample is run again
    /// with more repeats.
    async fn batch(&mut self, trial: &mut Trial, aim_ms: f64) -> Result<f64, GpuError> {
        let mut fewest_repeats = 1;
        loop {
            trial.repeats = trial.repeats_to_fill(aim_ms).clamp(fewest_repeats, MOST_REPEATS);
            let per_submission = ((SUBMISSION_MS / trial.launch_ms) as u32).clamp(1, MOST_REPEATS);
            let batch_ms = self.time(&trial.job, trial.repeats, per_submission).await?;
            let repeats = f64::from(trial.repeats);
            trial.launch_ms = (batch_ms + self.bench.clock().step_ms()) / repeats;
            if batch_ms >= LONG_ENOUGH * self.precise_ms() || trial.repeats == MOST_REPEATS {
                return Ok(batch_ms / repeats);
            }
            fewest_repeats = trial.repeats + 1;
        }
    }

    /// Milliseconds per launch.
    pub async fn sample(&mut self, trial: &mut Trial) -> Result<f64, GpuError> {
        self.batch(trial, self.sample_ms()).await
    }

    async fn run_reference(&mut self, aim_ms: f64) -> Result<f64, GpuError> {
        let mut reference = self.reference.clone();
        let launch_ms = self.batch(&mut reference, aim_ms).await?;
        self.reference = reference;
        self.loaded_at = self.bench.now_ms();
        self.busy_ms = 0.0;
        Ok(launch_ms)
    }

    /// Runs the reference if the GPU has stood idle too much, for long enough to make up for that.
    pub async fn keep_busy(&mut self) -> Result<(), GpuError> {
        let idle_ms = self.bench.now_ms() - self.loaded_at - self.busy_ms;
        let lacking_ms = BUSY_TO_IDLE * idle_ms - self.busy_ms;
        if lacking_ms > self.sample_ms() && self.can_be_steady() {
            self.run_reference(lacking_ms.min(self.longest_load_ms())).await?;
        }
        Ok(())
    }

    /// Times the reference. Gives the speeds at the last check and at this one.
    pub async fn check(&mut self) -> Result<Band, GpuError> {
        self.keep_busy().await?;
        let before_ms = self.reference_ms;
        let mut latest_ms = self.run_reference(self.sample_ms()).await?;
        // A moment of other work, such as drawing the screen, is no change of speed.
        if latest_ms > self.present_band().longest_ms {
            latest_ms = latest_ms.min(self.run_reference(self.sample_ms()).await?);
        }
        self.reference_ms = latest_ms;
        let band = Band::between(before_ms, self.reference_ms);
        // One short time could be the clock's error, so it takes two in a row.
        self.best_reference_ms = self.best_reference_ms.min(band.longest_ms);
        Ok(band)
    }

    /// The amount at which one launch of `work` takes about `goal_ms`. Grows from 1.
    pub async fn calibrate(&mut self, goal_ms: f64, work: &dyn Fn(u32) -> Work) -> Result<u32, GpuError> {
        let mut amount = 1_u32;
        let mut trial = Trial::new(Job::Work(work(amount)));
        for _ in 0..MOST_CALIBRATION_TRIES {
            self.sample(&mut trial).await?;
            // This is the factor by which the launch should grow. Within 30% of the goal is close enough.
            let factor = goal_ms / trial.launch_ms.max(1e-6);
            if factor < 1.3 && (factor > 0.7 || amount == 1) {
                break;
            }
            let wanted = f64::from(amount) * factor.min(FASTEST_GROWTH_OF_AMOUNT);
            let next = (wanted.round() as u32).clamp(1, LARGEST_AMOUNT);
            if next == amount {
                break;
            }
            // At worst the time grows in step with the amount.
            trial.launch_ms *= (f64::from(next) / f64::from(amount)).max(1.0);
            trial.job = Job::Work(work(next));
            amount = next;
        }
        Ok(amount)
    }

    /// A quick median, which joins the chart. It is given as a multiple of the reference's time, so that probes of
    /// the reference's kernel can be compared though the speed has changed between them.
    pub async fn probe(&mut self, x: u32, work: Work) -> Result<f64, GpuError> {
        let mut trial = Trial::new(Job::Work(work));
        let mut tries = 0;
        loop {
            let mut samples = Vec::new();
            for _ in 0..SAMPLES_BETWEEN_CHECKS {
                samples.push(self.sample(&mut trial).await?);
            }
            let band = self.check().await?;
            tries += 1;
            if band.is_within(self.tolerance()) || tries == MOST_TRIES_OF_A_PROBE || !self.may_try_again() {
                let median = Spread::of(samples.clone()).map_or(0.0, |spread| spread.median);
                self.sampled.points.push(Point { x, samples });
                self.advance_a_step()?;
                return Ok(median / band.shortest_ms.midpoint(band.longest_ms));
            }
        }
    }
}
