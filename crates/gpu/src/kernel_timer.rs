//! Holds the visitor's kernels on the GPU, and times them.

use std::rc::Rc;

use futures::future::try_join_all;
use ndrange_gpu_work::{GpuError, Piece, TimedKernel};
use ndrange_measure::{Heat, KernelBench, KernelTimes, Stopwatch, time_kernels_on};
use ndrange_trace::MAX_GROUPS_PER_AXIS;
use wgpu::BufferUsages as Usage;

use crate::batches::{BatchTimer, Submission, TimerOptions};
use crate::device::{Buffer, Gpu, Layout};
use crate::shader::{UNIFORM_BYTES, Uniform};

const COMPARE: &str = include_str!("../../../shaders/compare.wgsl");
/// With no more groups than this, each work-item's loop in that shader stays short.
const COMPARING_GROUPS: u64 = 16_384;

/// `observer` sees the times after each sample, and cancels by returning false.
pub async fn time_kernels(
    gpu: Rc<Gpu>,
    kernels: &[TimedKernel],
    options: TimerOptions,
    observer: &dyn Fn(&KernelTimes) -> bool,
) -> Result<KernelTimes, GpuError> {
    let held = try_join_all(kernels.iter().map(|kernel| HeldKernel::new(&gpu, kernel))).await?;
    let mut timer = KernelTimer { batches: BatchTimer::new(gpu.clone(), options), held, comparer: None, gpu };
    timer.batches.study_clocks(&|submission| drop(submission.pass(0..1))).await?;
    let adapter = &timer.gpu.adapter;
    let clock = timer.batches.clock();
    let report = KernelTimes {
        adapter: adapter.name_for_reports(),
        software: adapter.software,
        clock,
        points: Vec::new(),
        left_out: Vec::new(),
        progress: 0.0,
    };
    time_kernels_on(&mut timer, report, observer).await
}

struct HeldKernel {
    /// For each piece of each variant, its pipeline and its groups.
    variants: Vec<Vec<(wgpu::ComputePipeline, u32)>>,
    bindings: wgpu::BindGroup,
    buffers: Vec<Buffer>,
    /// The first contents of some buffers, each with its place and whether every launch needs it back.
    originals: Vec<(usize, Buffer, bool)>,
    /// What the first variant left in those.
    expected: Vec<Buffer>,
    _starts: Buffer,
}

impl HeldKernel {
    async fn new(gpu: &Gpu, TimedKernel { bindings, restored, variants }: &TimedKernel) -> Result<Self, GpuError> {
        let most_groups = variants.iter().flatten().map(|piece| piece.groups).max().unwrap_or(0);
        let ((layout, mut held), verdict) = gpu.checked(|| {
            let starts =
                (0..=most_groups).step_by(MAX_GROUPS_PER_AXIS as usize).map(|start| Uniform::new([start, 0, 0, 0]));
            let layout = gpu.layout_for(bindings);
            let starts = gpu.uniforms(&Vec::from_iter(starts));
            let buffers = Vec::from_iter(bindings.iter().map(|binding| gpu.filled(binding)));
            let bound = [(&starts, UNIFORM_BYTES.into())]
                .into_iter()
                .chain(buffers.iter().map(|buffer| (buffer, buffer.size())));
            let is_kept = |place: &usize| restored.contains(place) || (variants.len() > 1 && bindings[*place].writable);
            let originals = (0..bindings.len())
                .filter(is_kept)
                .map(|place| (place, gpu.filled(&bindings[place]), restored.contains(&place)))
                .collect();
            let bindings = gpu.bind(&layout, &Vec::from_iter(bound));
            (layout, Self { variants: Vec::new(), bindings, buffers, originals, expected: Vec::new(), _starts: starts })
        });
        let compiled =
            async |piece: &Piece| Ok::<_, GpuError>((gpu.pipeline(&layout, &piece.wgsl).await?, piece.groups));
        let variants = try_join_all(variants.iter().map(|pieces| try_join_all(pieces.iter().map(compiled)))).await;
        held.variants = verdict.await.and(variants)?;
        Ok(held)
    }

    fn is_restored(&self) -> bool {
        self.originals.iter().any(|&(.., is_needed)| is_needed)
    }

    fn restore(&self, encoder: &mut wgpu::CommandEncoder, takes_all: bool) {
        for (place, original, _) in self.originals.iter().filter(|&&(.., is_needed)| is_needed || takes_all) {
            encoder.copy_buffer_to_buffer(original, 0, &self.buffers[*place], 0, original.size());
        }
    }

    fn launch(&self, pass: &mut wgpu::ComputePass, Heat { variant, one_in, .. }: Heat) {
        for (pipeline, groups) in variant.iter().flat_map(|&variant| &self.variants[variant]) {
            let groups = groups.div_ceil(one_in);
            pass.set_pipeline(pipeline);
            for (number, start) in (0..).zip((0..groups).step_by(MAX_GROUPS_PER_AXIS as usize)) {
                pass.set_bind_group(0, &self.bindings, &[number * UNIFORM_BYTES]);
                pass.dispatch_workgroups((groups - start).min(MAX_GROUPS_PER_AXIS), 1, 1);
            }
        }
    }

    fn encode(&self, submission: &mut Submission, heat: Heat) {
        let repeats = submission.repeats.clone();
        if !self.is_restored() {
            let mut pass = submission.pass(repeats.clone());
            return repeats.for_each(|_| self.launch(&mut pass, heat));
        }
        // Each launch leaves the buffers ready for the next, and an empty pass after the last copy notes the time.
        for repeat in repeats {
            self.launch(&mut submission.pass(repeat..repeat), heat);
            self.restore(&mut submission.encoder, false);
        }
        drop(submission.pass(submission.repeats.end..submission.repeats.end));
    }
}

struct KernelTimer {
    gpu: Rc<Gpu>,
    batches: BatchTimer,
    held: Vec<HeldKernel>,
    comparer: Option<(Layout, wgpu::ComputePipeline)>,
}

impl Stopwatch for KernelTimer {
    type Work = Heat;

    async fn time_batch(&mut self, heat: &Heat, repeats: u32, per_submission: u32) -> Result<f64, GpuError> {
        let kernel = &self.held[heat.kernel];
        self.batches.time(repeats, per_submission, &|submission| kernel.encode(submission, *heat)).await
    }
}

impl KernelBench for KernelTimer {
    fn kernels(&self) -> Vec<(usize, bool)> {
        self.held.iter().map(|kernel| (kernel.variants.len(), kernel.is_restored())).collect()
    }

    fn reset(&mut self, kernel: usize) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.held[kernel].restore(&mut encoder, true);
        self.gpu.queue.submit([encoder.finish()]);
    }

    async fn agrees(&mut self, kernel: usize, variant: usize) -> Result<bool, GpuError> {
        let gpu = &self.gpu;
        let held = &mut self.held[kernel];
        let (layout, pipeline) = match &mut self.comparer {
            Some(comparer) => comparer,
            missing => {
                let layout =
                    gpu.layout(&[true, true, false].map(|read_only| wgpu::BufferBindingType::Storage { read_only }));
                let pipeline = gpu.pipeline(&layout, COMPARE).await?;
                missing.insert((layout, pipeline))
            }
        };
        let ((readable, _differs), verdict) = gpu.checked(|| {
            let differs = gpu.buffer(4, Usage::STORAGE | Usage::COPY_SRC);
            let readable = gpu.buffer(4, Usage::MAP_READ | Usage::COPY_DST);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            held.restore(&mut encoder, true);
            held.launch(
                &mut encoder.begin_compute_pass(&Default::default()),
                Heat { kernel, variant: Some(variant), one_in: 1 },
            );
            for (number, buffer) in held.originals.iter().map(|&(place, ..)| &held.buffers[place]).enumerate() {
                if variant == 0 {
                    held.expected.push(gpu.buffer(buffer.size(), Usage::STORAGE | Usage::COPY_DST));
                    encoder.copy_buffer_to_buffer(buffer, 0, &held.expected[number], 0, buffer.size());
                } else if let Some(expected) = held.expected.get(number) {
                    let mut pass = encoder.begin_compute_pass(&Default::default());
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(
                        0,
                        &gpu.bind(layout, &[(buffer, buffer.size()), (expected, buffer.size()), (&differs, 4)]),
                        &[],
                    );
                    pass.dispatch_workgroups(buffer.size().div_ceil(256).min(COMPARING_GROUPS) as u32, 1, 1);
                }
            }
            encoder.copy_buffer_to_buffer(&differs, 0, &readable, 0, 4);
            gpu.queue.submit([encoder.finish()]);
            (readable, differs)
        });
        let agrees = gpu.read_back(&readable, 4, |words| words[0] == 0).await;
        verdict.await.and(agrees)
    }
}
