//! Times batches of launches, on the GPU's timestamps where there are any and on the wall clock otherwise.

use std::ops::Range;
use std::rc::Rc;

use ndrange_gpu_work::GpuError;
use ndrange_measure::Clock;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu};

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
    of_batch: u32,
    queries: Option<&'a wgpu::QuerySet>,
}

impl Submission<'_> {
    /// A pass for some of its repeats. The first and the last of a batch note the time.
    pub fn pass(&mut self, repeats: Range<u32>) -> wgpu::ComputePass<'_> {
        let first = repeats.start == 0;
        let last = repeats.end == self.of_batch;
        let timestamp_writes =
            self.queries.filter(|_| first || last).map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: first.then_some(0),
                end_of_pass_write_index: last.then_some(1),
            });
        self.encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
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
    wall_clock: Clock,
}

impl BatchTimer {
    /// Its clock is not known until `study_clocks` has run.
    pub fn new(gpu: Rc<Gpu>, options: TimerOptions) -> Self {
        let offered = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) && !options.wall_clock;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        Self {
            resolved: gpu.buffer(16, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readable: gpu.buffer(16, Usage::MAP_READ | Usage::COPY_DST),
            queries: offered.then(|| gpu.device.create_query_set(&descriptor)),
            rounding_ns: options.round_timestamps_to_ns.unwrap_or(1).max(1),
            step_ns: 0,
            wall_clock: Clock::Wall { step_ms: 0.0, fixed_ms: 0.0 },
            gpu,
        }
    }

    /// `encode` must give the GPU next to nothing to do.
    pub async fn study_clocks(&mut self, encode: &dyn Fn(&mut Submission)) -> Result<(), GpuError> {
        let mut waits = Vec::new();
        for _ in 0..10 {
            waits.push(self.run(1, 1, encode).await?.wall_ms);
        }
        waits.sort_unstable_by(f64::total_cmp);
        // A browser that polls for finished work has a step as long as the wait itself.
        self.wall_clock = Clock::Wall { step_ms: (waits[7] - waits[1]).max(waits[4] / 2.0), fixed_ms: waits[4] };
        // Some adapters offer timestamps that never move.
        if self.step_ns == 0 {
            self.queries = None;
        }
        Ok(())
    }

    pub fn clock(&self) -> Clock {
        if self.queries.is_some() { Clock::Timestamps { step_ms: self.step_ns as f64 / 1e6 } } else { self.wall_clock }
    }

    /// In milliseconds, for all repeats together.
    pub async fn time(
        &mut self,
        repeats: u32,
        per_submission: u32,
        encode: &dyn Fn(&mut Submission),
    ) -> Result<f64, GpuError> {
        for _ in 0..3 {
            let sample = self.run(repeats, per_submission, encode).await?;
            match (self.clock(), sample.stamped_ms) {
                (Clock::Wall { fixed_ms, .. }, _) => return Ok((sample.wall_ms - fixed_ms).max(0.0)),
                (_, Some(stamped_ms)) => return Ok(stamped_ms),
                (_, None) => {}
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
        let (start, verdict) = gpu.checked(|| {
            let shares =
                (0..repeats).step_by(per_submission as usize).map(|done| done..repeats.min(done + per_submission));
            let commands: Vec<_> = shares.map(|share| self.commands(share, repeats, encode)).collect();
            let start = Instant::now();
            for commands in commands {
                gpu.queue.submit([commands]);
            }
            start
        });
        let ticks = gpu
            .read_back(&self.readable, 16, |words| {
                [0, 2].map(|low| u64::from(words[low]) | u64::from(words[low + 1]) << 32)
            })
            .await;
        let wall_ms = start.elapsed().as_secs_f64() * 1e3;
        let period_ns = f64::from(gpu.queue.get_timestamp_period());
        let [begin, end] = verdict.await.and(ticks)?.map(|ticks| {
            let ns = if period_ns == 1.0 { ticks } else { (ticks as f64 * period_ns) as u64 };
            ns - ns % self.rounding_ns
        });
        self.step_ns = gcd(gcd(self.step_ns, begin), end);
        Ok(Sample { wall_ms, stamped_ms: end.checked_sub(begin).map(|ns| ns as f64 / 1e6) })
    }

    fn commands(&self, repeats: Range<u32>, of_batch: u32, encode: &dyn Fn(&mut Submission)) -> wgpu::CommandBuffer {
        let encoder = self.gpu.device.create_command_encoder(&Default::default());
        let is_last = repeats.end == of_batch;
        let mut submission = Submission { encoder, repeats, of_batch, queries: self.queries.as_ref() };
        encode(&mut submission);
        let mut encoder = submission.encoder;
        if let Some(queries) = self.queries.as_ref().filter(|_| is_last) {
            encoder.resolve_query_set(queries, 0..2, &self.resolved, 0);
        }
        // Even without timestamps, the copy makes the map wait for this submission.
        if is_last {
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 16);
        }
        encoder.finish()
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
