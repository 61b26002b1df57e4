//! Times batches of launches, on the GPU's timestamps where there are any and on the wall clock otherwise.

use std::ops::Range;
use std::rc::Rc;

use ndrange_gpu_work::GpuError;
use ndrange_measure::Clock;
use ndrange_text::sort_by;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu};

/// The indices of a batch's two timestamps.
const START_QUERY: u32 = 0;
const END_QUERY: u32 = 1;
const QUERY_COUNT: u32 = 2;
const TIMESTAMPS_BYTES: u64 = QUERY_COUNT as u64 * size_of::<u64>() as u64;
/// So many empty batches are timed to learn about the clocks.
const CLOCK_SAMPLES: usize = 10;
/// A batch is run so many times at most, while its timestamps run backwards.
const MAX_TRIES: usize = 3;

/// Ways to make a native run as coarse as a browser's.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimerOptions {
    pub wall_clock: bool,
    pub round_timestamps_to_ns: Option<u64>,
}

/// One submission's share of a batch.
pub(super) struct Submission<'a> {
    pub encoder: wgpu::CommandEncoder,
    /// The repeats that it holds.
    pub repeats: Range<u32>,
    repeats_in_batch: u32,
    queries: Option<&'a wgpu::QuerySet>,
}

impl Submission<'_> {
    /// A pass for some of its repeats. The first and the last of a batch note the time.
    pub fn pass(&mut self, repeats: Range<u32>) -> wgpu::ComputePass<'_> {
        let is_first = repeats.start == 0;
        let is_last = repeats.end == self.repeats_in_batch;
        let mut descriptor = wgpu::ComputePassDescriptor::default();
        if let Some(query_set) = self.queries
            && (is_first || is_last)
        {
            descriptor.timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: is_first.then_some(START_QUERY),
                end_of_pass_write_index: is_last.then_some(END_QUERY),
            });
        }
        self.encoder.begin_compute_pass(&descriptor)
    }

    /// A pass with no work, which only notes the time.
    pub fn empty_pass(&mut self, repeats: Range<u32>) {
        self.pass(repeats);
    }
}

struct Sample {
    wall_ms: f64,
    /// `None` if the clock ran backwards, which WebGPU allows.
    stamped_ms: Option<f64>,
}

pub(super) struct BatchTimer {
    gpu: Rc<Gpu>,
    resolved: Buffer,
    readable: Buffer,
    queries: Option<wgpu::QuerySet>,
    rounding_ns: u64,
    /// The greatest common divisor of all readings.
    step_ns: u64,
    wall_step_ms: f64,
    /// The usual wait for an empty batch.
    pub round_trip_ms: f64,
}

impl BatchTimer {
    /// Its clock is not known until `study_clocks` has run.
    pub fn new(gpu: Rc<Gpu>, options: TimerOptions) -> Self {
        let uses_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) && !options.wall_clock;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: QUERY_COUNT };
        Self {
            resolved: gpu.buffer(TIMESTAMPS_BYTES, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readable: gpu.buffer(TIMESTAMPS_BYTES, Usage::MAP_READ | Usage::COPY_DST),
            queries: uses_timestamps.then(|| gpu.device.create_query_set(&descriptor)),
            rounding_ns: options.round_timestamps_to_ns.unwrap_or(1).max(1),
            step_ns: 0,
            wall_step_ms: 0.0,
            round_trip_ms: 0.0,
            gpu,
        }
    }

    /// `encode` must give the GPU next to nothing to do.
    pub async fn study_clocks(&mut self, encode: &dyn Fn(&mut Submission)) -> Result<(), GpuError> {
        let mut waits = Vec::new();
        for _ in 0..CLOCK_SAMPLES {
            waits.push(self.run(1, 1, encode).await?.wall_ms);
        }
        sort_by(&mut waits, f64::total_cmp);
        let median = waits[(CLOCK_SAMPLES - 1) / 2];
        // The shortest wait and the two longest may be outliers.
        let spread = waits[CLOCK_SAMPLES - 3] - waits[1];
        // A browser that polls for finished work has a step as long as the wait itself.
        self.wall_step_ms = spread.max(median / 2.0);
        self.round_trip_ms = median;
        // Some adapters offer timestamps that never move.
        if self.step_ns == 0 {
            self.queries = None;
        }
        Ok(())
    }

    pub fn clock(&self) -> Clock {
        if self.queries.is_some() {
            Clock::Timestamps { step_ms: self.step_ns as f64 / 1e6 }
        } else {
            Clock::Wall { step_ms: self.wall_step_ms, fixed_ms: self.round_trip_ms }
        }
    }

    /// In milliseconds, for all repeats together.
    pub async fn time(
        &mut self,
        repeats: u32,
        per_submission: u32,
        encode: &dyn Fn(&mut Submission),
    ) -> Result<f64, GpuError> {
        for _ in 0..MAX_TRIES {
            let sample = self.run(repeats, per_submission, encode).await?;
            if let Clock::Wall { fixed_ms, .. } = self.clock() {
                return Ok((sample.wall_ms - fixed_ms).max(0.0));
            }
            if let Some(stamped_ms) = sample.stamped_ms {
                return Ok(stamped_ms);
            }
        }
        Err(GpuError::Refused("its timestamps keep running backwards.".into()))
    }

    async fn run(
        &mut self,
        repeats: u32,
        per_submission: u32,
        encode: &dyn Fn(&mut Submission),
    ) -> Result<Sample, GpuError> {
        let gpu = self.gpu.clone();
        let (start, errors) = gpu.checked(|| {
            // All is encoded before the wall clock starts.
            let mut submissions = Vec::new();
            for first in (0..repeats).step_by(per_submission as usize) {
                submissions.push(self.commands(first..repeats.min(first + per_submission), repeats, encode));
            }
            let start = Instant::now();
            for commands in submissions {
                gpu.queue.submit([commands]);
            }
            start
        });
        let ticks = gpu.read_back(&self.readable, TIMESTAMPS_BYTES, timestamps_in).await;
        let wall_ms = start.elapsed().as_secs_f64() * 1e3;
        errors.await?;
        let [start_ns, end_ns] = ticks?.map(|ticks| self.nanoseconds(ticks));
        self.step_ns = gcd(gcd(self.step_ns, start_ns), end_ns);
        Ok(Sample { wall_ms, stamped_ms: end_ns.checked_sub(start_ns).map(|ns| ns as f64 / 1e6) })
    }

    fn nanoseconds(&self, ticks: u64) -> u64 {
        let period_ns = f64::from(self.gpu.queue.get_timestamp_period());
        // A double cannot hold every count of ticks, so it is used only where it must be.
        let ns = if period_ns == 1.0 { ticks } else { (ticks as f64 * period_ns) as u64 };
        ns - ns % self.rounding_ns
    }

    fn commands(
        &self,
        repeats: Range<u32>,
        repeats_in_batch: u32,
        encode: &dyn Fn(&mut Submission),
    ) -> wgpu::CommandBuffer {
        let encoder = self.gpu.encoder();
        let is_last = repeats.end == repeats_in_batch;
        let mut submission = Submission { encoder, repeats, repeats_in_batch, queries: self.queries.as_ref() };
        encode(&mut submission);
        let mut encoder = submission.encoder;
        if is_last {
            if let Some(queries) = &self.queries {
                encoder.resolve_query_set(queries, 0..QUERY_COUNT, &self.resolved, 0);
            }
            // Even without timestamps, the copy makes the map wait for this submission.
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, TIMESTAMPS_BYTES);
        }
        encoder.finish()
    }
}

fn timestamps_in(words: &[u32]) -> [u64; 2] {
    let from_halves = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    [from_halves(words[0], words[1]), from_halves(words[2], words[3])]
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
