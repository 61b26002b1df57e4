//! Runs the kernel of the timed experiments.

use std::rc::Rc;

use ndrange_gpu_work::GpuError;
use ndrange_measure::{Bench, Clock, Output, TimedLaunch, Work};
use ndrange_trace::MAX_GROUPS_PER_AXIS;
use wgpu::BufferUsages as Usage;

use crate::batches::{BatchTimer, Submission, TimerOptions};
use crate::device::{Buffer, Gpu, Layout};
use crate::shader::{UNIFORM_BYTES, Uniform, specialised};

const TEMPLATE: &str = include_str!("../../../shaders/work.wgsl");

/// Local size, whether it has a guard, and whether its groups are folded into rows.
type Variant = (u32, bool, bool);

pub struct Timer {
    gpu: Rc<Gpu>,
    layout: Layout,
    pipelines: Vec<(Variant, wgpu::ComputePipeline)>,
    output: Buffer,
    batches: BatchTimer,
}

impl Timer {
    pub async fn new(gpu: Rc<Gpu>, options: TimerOptions) -> Result<Self, GpuError> {
        let mut timer = Self {
            layout: gpu
                .layout(&[wgpu::BufferBindingType::Uniform, wgpu::BufferBindingType::Storage { read_only: false }]),
            pipelines: Vec::new(),
            output: output_buffer(&gpu, 4),
            batches: BatchTimer::new(gpu.clone(), options),
            gpu,
        };
        let nothing = Work::plain(1, 1, 0);
        timer.compile(&nothing).await?;
        let encode = timer.encoding(&nothing);
        timer.batches.study_clocks(&encode).await?;
        Ok(timer)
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

    /// What puts the work into a submission. It keeps what that needs alive.
    fn encoding(&self, work: &Work) -> impl Fn(&mut Submission) + use<> {
        let uniform =
            |launch: &TimedLaunch| Uniform::new([launch.offset, launch.groups, launch.guard.unwrap_or(0), work.rounds]);
        let uniform = self.gpu.uniforms(&work.launches.iter().map(uniform).collect::<Vec<_>>());
        let bindings = self.gpu.bind(&self.layout, &[(&uniform, UNIFORM_BYTES.into()), (&self.output, work.bytes())]);
        let launches = Vec::from_iter(
            work.launches.iter().filter_map(|launch| Some((self.pipeline(launch)?.clone(), launch.groups))),
        );
        move |submission| {
            let repeats = submission.repeats.clone();
            let _alive = &uniform;
            let mut pass = submission.pass(repeats.clone());
            for (number, (pipeline, groups)) in repeats.flat_map(|_| (0..).zip(&launches)) {
                let rows = groups.div_ceil(MAX_GROUPS_PER_AXIS);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &bindings, &[number * UNIFORM_BYTES]);
                pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
            }
        }
    }

    async fn run(&mut self, work: &Work, repeats: u32, per_submission: u32) -> Result<f64, GpuError> {
        let encode = self.encoding(work);
        self.batches.time(repeats, per_submission, &encode).await
    }
}

impl Bench for Timer {
    fn clock(&self) -> Clock {
        self.batches.clock()
    }

    async fn time(&mut self, work: &Work, repeats: u32, per_submission: u32) -> Result<f64, GpuError> {
        self.compile(work).await?;
        self.run(work, repeats, per_submission).await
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
