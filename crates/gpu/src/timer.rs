//! Runs and times the kernel of the experiments, and any of the visitor's that it has been given.

use std::rc::Rc;

use ndrange_gpu_work::GpuError;
use ndrange_measure::{Bench, Clock, Job, Output, TimedLaunch, Work};
use ndrange_trace::MAX_GROUPS_PER_AXIS;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::batches::{BatchTimer, Submission, TimerOptions};
use crate::device::{Buffer, Gpu, Layout, WORD_BYTES};
use crate::resident::{Comparer, ResidentKernel};
use crate::shader::{UNIFORM_BYTES, Uniform, specialised};

const TEMPLATE: &str = include_str!("../../../shaders/work.wgsl");

/// The multiplier of the FNV hash.
const FNV_PRIME: u64 = 0x100_0000_01b3;

/// All that tells one shader of the experiments from another.
#[derive(Clone, Copy, PartialEq)]
struct Variant {
    local_size: u32,
    has_guard: bool,
    /// Whether there are too many groups for one axis, so that they are folded into rows.
    is_folded: bool,
}

impl Variant {
    fn of(launch: &TimedLaunch) -> Self {
        Self {
            local_size: launch.local,
            has_guard: launch.guard.is_some(),
            is_folded: launch.groups > MAX_GROUPS_PER_AXIS,
        }
    }

    fn wgsl(self) -> String {
        let in_use = |feature: &str| if feature == "guard" { self.has_guard } else { self.is_folded };
        specialised(TEMPLATE, [self.local_size, 1, 1], &in_use)
    }
}

pub struct Timer {
    pub(super) gpu: Rc<Gpu>,
    layout: Layout,
    pipelines: Vec<(Variant, wgpu::ComputePipeline)>,
    output: Buffer,
    batches: BatchTimer,
    started: Instant,
    pub(super) kernels: Vec<ResidentKernel>,
    /// It is made when it is first needed.
    pub(super) comparer: Option<Comparer>,
}

impl Timer {
    pub async fn new(gpu: Rc<Gpu>, options: TimerOptions) -> Result<Self, GpuError> {
        let output = wgpu::BufferBindingType::Storage { read_only: false };
        let layout = gpu.layout(&[wgpu::BufferBindingType::Uniform, output]);
        let mut timer = Self {
            layout,
            pipelines: Vec::new(),
            output: output_buffer(&gpu, WORD_BYTES),
            batches: BatchTimer::new(gpu.clone(), options),
            started: Instant::now(),
            kernels: Vec::new(),
            comparer: None,
            gpu,
        };
        let nothing = Work::plain(1, 1, 0);
        timer.compile(&nothing).await?;
        let prepared = timer.prepare(&nothing);
        timer.batches.study_clocks(&|submission| prepared.encode(submission)).await?;
        Ok(timer)
    }

    /// Builds any missing pipelines and runs them once, so that no sample includes their compilation.
    async fn compile(&mut self, work: &Work) -> Result<(), GpuError> {
        let compiled_before = self.pipelines.len();
        let gpu = self.gpu.clone();
        for launch in &work.launches {
            if self.pipeline(launch).is_none() {
                let variant = Variant::of(launch);
                let pipeline = gpu.pipeline(&self.layout, &variant.wgsl()).await?;
                self.pipelines.push((variant, pipeline));
            }
        }
        let ((), errors) = gpu.checked(|| {
            if self.output.size() < work.bytes() {
                self.output = output_buffer(&gpu, work.bytes());
            }
        });
        errors.await?;
        if self.pipelines.len() > compiled_before {
            self.run(&Work { rounds: 0, ..work.clone() }, 1, 1).await?;
        }
        Ok(())
    }

    fn pipeline(&self, launch: &TimedLaunch) -> Option<&wgpu::ComputePipeline> {
        self.pipelines.iter().find(|(variant, _)| *variant == Variant::of(launch)).map(|(_, pipeline)| pipeline)
    }

    fn prepare(&self, work: &Work) -> PreparedWork {
        let mut uniforms = Vec::new();
        let mut launches = Vec::new();
        for launch in &work.launches {
            uniforms.push(Uniform::new([launch.offset, launch.groups, launch.guard.unwrap_or(0), work.rounds]));
            if let Some(pipeline) = self.pipeline(launch) {
                launches.push((pipeline.clone(), launch.groups));
            }
        }
        let uniforms = self.gpu.uniforms(&uniforms);
        let bind_group =
            self.gpu.bind(&self.layout, &[(&uniforms, UNIFORM_BYTES.into()), (&self.output, work.bytes())]);
        PreparedWork { launches, bind_group, _uniforms: uniforms }
    }

    async fn run(&mut self, work: &Work, repeats: u32, per_submission: u32) -> Result<f64, GpuError> {
        let prepared = self.prepare(work);
        self.batches.time(repeats, per_submission, &|submission| prepared.encode(submission)).await
    }
}

/// Work that is ready to be put into submissions.
struct PreparedWork {
    /// The pipeline and the groups of each.
    launches: Vec<(wgpu::ComputePipeline, u32)>,
    bind_group: wgpu::BindGroup,
    /// The bind group uses it.
    _uniforms: Buffer,
}

impl PreparedWork {
    fn encode(&self, submission: &mut Submission) {
        let repeats = submission.repeats.clone();
        let mut pass = submission.pass(repeats.clone());
        for _ in repeats {
            for (index, (pipeline, groups)) in (0..).zip(&self.launches) {
                let rows = groups.div_ceil(MAX_GROUPS_PER_AXIS);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &self.bind_group, &[index * UNIFORM_BYTES]);
                pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
            }
        }
    }
}

impl Bench for Timer {
    fn clock(&self) -> Clock {
        self.batches.clock()
    }

    fn now_ms(&self) -> f64 {
        self.started.elapsed().as_secs_f64() * 1e3
    }

    fn round_trip_ms(&self) -> f64 {
        self.batches.round_trip_ms
    }

    async fn time(&mut self, job: &Job, repeats: u32, per_submission: u32) -> Result<f64, GpuError> {
        match job {
            Job::Work(work) => {
                self.compile(work).await?;
                self.run(work, repeats, per_submission).await
            }
            Job::Variant(launch) => {
                let kernel = &self.kernels[launch.kernel];
                self.batches.time(repeats, per_submission, &|submission| kernel.encode(submission, *launch)).await
            }
        }
    }

    async fn output(&mut self, work: &Work, wanted: u32) -> Result<Output, GpuError> {
        self.compile(work).await?;
        // A new buffer starts as zeros.
        self.output = output_buffer(&self.gpu, work.bytes());
        self.run(work, 1, 1).await?;
        let readable = self.gpu.buffer(work.bytes(), Usage::MAP_READ | Usage::COPY_DST);
        let mut encoder = self.gpu.encoder();
        encoder.copy_buffer_to_buffer(&self.output, 0, &readable, 0, work.bytes());
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.read_back(&readable, work.bytes(), |words| summary(words, wanted)).await
    }
}

/// Only the first `wanted` words should have been written.
fn summary(words: &[u32], wanted: u32) -> Output {
    let (inside, beyond) = words.split_at(words.len().min(wanted as usize));
    let mut hash = 0u64;
    for &word in inside {
        hash = (hash ^ u64::from(word)).wrapping_mul(FNV_PRIME);
    }
    let written = |words: &[u32]| words.iter().filter(|&&word| word != 0).count() as u32;
    Output { hash, written: written(inside), written_beyond: written(beyond) }
}

fn output_buffer(gpu: &Gpu, bytes: u64) -> Buffer {
    gpu.buffer(bytes.next_power_of_two(), Usage::STORAGE | Usage::COPY_SRC)
}
