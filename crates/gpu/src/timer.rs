//! Runs the timed kernel, on the GPU's timestamps where there are any and on the wall clock otherwise.

use std::rc::Rc;

use ndrange_measure::{Bench, Clock, Output, TimedLaunch, Work};
use ndrange_trace::{GpuError, MAX_GROUPS_PER_AXIS};
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu, Layout};
use crate::shader::{UNIFORM_BYTES, Uniform, specialised};

const TEMPLATE: &str = include_str!("../../../shaders/work.wgsl");

/// Ways to make a native run as coarse as a browser's.
#[derive(Clone, Copy, Debug, Default)]
pub struct TimerOptions {
    pub wall_clock: bool,
    pub round_timestamps_to_ns: Option<u64>,
}

/// Local size, whether it has a guard, and whether its groups are folded into rows.
type Variant = (u32, bool, bool);

pub struct Timer {
    gpu: Rc<Gpu>,
    layout: Layout,
    pipelines: Vec<(Variant, wgpu::ComputePipeline)>,
    output: Buffer,
    resolved: Buffer,
    readable: Buffer,
    queries: Option<wgpu::QuerySet>,
    rounding_ns: u64,
    /// The greatest common divisor of all readings.
    step_ns: u64,
    wall_clock: Clock,
}

impl Timer {
    pub async fn new(gpu: Rc<Gpu>, options: TimerOptions) -> Result<Self, GpuError> {
        let offered = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) && !options.wall_clock;
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let mut timer = Self {
            layout: gpu
                .layout(&[wgpu::BufferBindingType::Uniform, wgpu::BufferBindingType::Storage { read_only: false }]),
            pipelines: Vec::new(),
            output: output_buffer(&gpu, 4),
            resolved: gpu.buffer(16, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readable: gpu.buffer(16, Usage::MAP_READ | Usage::COPY_DST),
            queries: offered.then(|| gpu.device.create_query_set(&descriptor)),
            rounding_ns: options.round_timestamps_to_ns.unwrap_or(1).max(1),
            step_ns: 0,
            wall_clock: Clock::Wall { step_ms: 0.0, fixed_ms: 0.0 },
            gpu,
        };
        timer.study_clocks().await?;
        Ok(timer)
    }

    async fn study_clocks(&mut self) -> Result<(), GpuError> {
        let nothing = Work::plain(1, 1, 0);
        self.compile(&nothing).await?;
        let mut waits = Vec::new();
        for _ in 0..9 {
            waits.push(self.run(&nothing, 1, 1).await?.wall_ms);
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

    /// Builds any missing pipelines and runs them once, so that no sample includes their compilation.
    async fn compile(&mut self, work: &Work) -> Result<(), GpuError> {
        let known = self.pipelines.len();
        let gpu = self.gpu.clone();
        for launch in &work.launches {
            if self.pipeline(launch).is_none() {
                let (local, guard, folded) = variant(launch);
                let in_use = |feature: &str| if feature == "guard" { guard } else { folded };
                let wgsl = specialised(TEMPLATE, [local, 1, 1], &in_use);
                self.pipelines.push((variant(launch), gpu.pipeline(&self.layout, &wgsl).await?));
            }
        }
        let ((), verdict) = gpu.checked(|| {
            if self.output.size() < work.bytes() {
                self.output = output_buffer(&gpu, work.bytes());
            }
        });
        verdict.await?;
        if self.pipelines.len() > known {
            self.run(&Work { rounds: 0, ..work.clone() }, 1, 1).await?;
        }
        Ok(())
    }

    fn pipeline(&self, launch: &TimedLaunch) -> Option<&wgpu::ComputePipeline> {
        self.pipelines.iter().find(|(known, _)| *known == variant(launch)).map(|(_, pipeline)| pipeline)
    }

    async fn run(&mut self, work: &Work, repeats: u32, per_submission: u32) -> Result<Sample, GpuError> {
        let gpu = self.gpu.clone();
        let (start, verdict) = gpu.checked(|| {
            let uniform = |launch: &TimedLaunch| {
                Uniform::new([launch.offset, launch.groups, launch.guard.unwrap_or(0), work.rounds])
            };
            let uniform = gpu.uniforms(&work.launches.iter().map(uniform).collect::<Vec<_>>());
            let bindings = gpu.bind(&self.layout, &[(&uniform, UNIFORM_BYTES.into()), (&self.output, work.bytes())]);
            let parts =
                (0..repeats).step_by(per_submission as usize).map(|done| done..repeats.min(done + per_submission));
            let commands: Vec<_> = parts.map(|part| self.encode(work, &bindings, part, repeats)).collect();
            let start = Instant::now();
            for commands in commands {
                gpu.queue.submit([commands]);
            }
            start
        });
        let read = gpu.read_back(&self.readable, 16, |words| {
            [0, 2].map(|low| u64::from(words[low]) | u64::from(words[low + 1]) << 32)
        });
        let ticks = read.await;
        let wall_ms = start.elapsed().as_secs_f64() * 1e3;
        let period_ns = f64::from(gpu.queue.get_timestamp_period());
        let [begin, end] = verdict.await.and(ticks)?.map(|ticks| {
            let ns = if period_ns == 1.0 { ticks } else { (ticks as f64 * period_ns) as u64 };
            ns - ns % self.rounding_ns
        });
        self.step_ns = gcd(gcd(self.step_ns, begin), end);
        Ok(Sample { wall_ms, stamped_ms: end.checked_sub(begin).map(|ns| ns as f64 / 1e6) })
    }

    fn encode(
        &self,
        work: &Work,
        bindings: &wgpu::BindGroup,
        part: std::ops::Range<u32>,
        repeats: u32,
    ) -> wgpu::CommandBuffer {
        let (first, last) = (part.start == 0, part.end == repeats);
        let timestamp_writes =
            self.queries.as_ref().filter(|_| first || last).map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: first.then_some(0),
                end_of_pass_write_index: last.then_some(1),
            });
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        for (number, launch) in part.flat_map(|_| (0..).zip(&work.launches)) {
            if let Some(pipeline) = self.pipeline(launch) {
                let rows = launch.groups.div_ceil(MAX_GROUPS_PER_AXIS);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, bindings, &[number * UNIFORM_BYTES]);
                pass.dispatch_workgroups(launch.groups.div_ceil(rows), rows, 1);
            }
        }
        drop(pass);
        match &self.queries {
            _ if !last => {}
            Some(queries) => {
                encoder.resolve_query_set(queries, 0..2, &self.resolved, 0);
                encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, 16);
            }
            // Reading part of the output makes the map wait for the work.
            None => encoder.copy_buffer_to_buffer(&self.output, 0, &self.readable, 0, 4),
        }
        encoder.finish()
    }
}

struct Sample {
    wall_ms: f64,
    /// `None` if the clock ran backwards, which WebGPU allows.
    stamped_ms: Option<f64>,
}

impl Bench for Timer {
    fn clock(&self) -> Clock {
        if self.queries.is_some() { Clock::Timestamps { step_ms: self.step_ns as f64 / 1e6 } } else { self.wall_clock }
    }

    async fn time(&mut self, work: &Work, repeats: u32, per_submission: u32) -> Result<f64, GpuError> {
        self.compile(work).await?;
        for _ in 0..3 {
            let sample = self.run(work, repeats, per_submission).await?;
            match (self.clock(), sample.stamped_ms) {
                (Clock::Wall { fixed_ms, .. }, _) => return Ok((sample.wall_ms - fixed_ms).max(0.0)),
                (_, Some(stamped_ms)) => return Ok(stamped_ms),
                (_, None) => {}
            }
        }
        Err(GpuError::Refused("its timestamps keep running backwards.".into()))
    }

    async fn output(&mut self, work: &Work, wanted: u32) -> Result<Output, GpuError> {
        self.compile(work).await?;
        // A new buffer starts as zeros.
        self.output = output_buffer(&self.gpu, work.bytes());
        self.run(work, 1, 1).await?;
        let readable = self.gpu.buffer(work.bytes(), Usage::MAP_READ | Usage::COPY_DST);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.output, 0, &readable, 0, work.bytes());
        self.gpu.queue.submit([encoder.finish()]);
        let summarise = |words: &[u32]| {
            let (inside, beyond) = words.split_at(words.len().min(wanted as usize));
            let written = |words: &[u32]| words.iter().filter(|&&word| word != 0).count() as u32;
            let hash = inside.iter().fold(0, |hash: u64, &word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3));
            Output { hash, written: written(inside), written_beyond: written(beyond) }
        };
        self.gpu.read_back(&readable, work.bytes(), summarise).await
    }
}

fn output_buffer(gpu: &Gpu, bytes: u64) -> Buffer {
    gpu.buffer(bytes.next_power_of_two(), Usage::STORAGE | Usage::COPY_SRC)
}

fn variant(launch: &TimedLaunch) -> Variant {
    (launch.local, launch.guard.is_some(), launch.groups > MAX_GROUPS_PER_AXIS)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
