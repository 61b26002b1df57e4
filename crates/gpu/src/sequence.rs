//! Runs launches in order, over buffers that stay on the GPU.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::future::try_join_all;
use ndrange_gpu_work::{GpuError, GpuSequence};
use ndrange_text::{distinct, inserted};
use ndrange_trace::MAX_GROUPS_PER_AXIS;
use ndrange_values::Bytes;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu, Layout};
use crate::kernel::{CAUTIOUS_ITEMS, growth_since};
use crate::shader::{UNIFORM_BYTES, Uniform};

/// The dispatches in one submission.
const MAX_DISPATCHES: usize = 2048;
/// The work-items in the first submission of kernels that have no long loop.
const FIRST_ITEMS: u32 = 1 << 24;

pub struct LoadedSequence {
    gpu: Rc<Gpu>,
    sequence: GpuSequence,
    buffers: Vec<Buffer>,
    uniforms: Buffer,
    calls: Vec<LoadedCall>,
    next: Position,
    items_per_submission: u32,
    has_given_up: bool,
}

struct LoadedCall {
    /// One for each piece.
    pipelines: Vec<wgpu::ComputePipeline>,
    bind_group: wgpu::BindGroup,
}

/// One group in a sequence.
#[derive(Clone, Copy, Default)]
struct Position {
    launch: usize,
    piece: usize,
    group: u32,
}

struct Dispatch {
    call: usize,
    piece: usize,
    groups: u32,
    /// The number of its first group, and then the values of its round.
    uniform: [u32; 4],
}

impl LoadedSequence {
    pub async fn new(gpu: Rc<Gpu>, sequence: GpuSequence) -> Result<Self, GpuError> {
        let mut layouts = Vec::new();
        let mut buffers = Vec::new();
        let (uniforms, errors) = gpu.checked(|| {
            for call in &sequence.calls {
                layouts.push(gpu.kernel_layout(call.bindings.iter().map(|&(_, writable)| writable)));
            }
            buffers.extend(sequence.buffers.iter().map(|binding| gpu.buffer_for(binding)));
            gpu.buffer(MAX_DISPATCHES as u64 * u64::from(UNIFORM_BYTES), Usage::UNIFORM | Usage::COPY_DST)
        });
        let pipelines = pipelines_by_wgsl(&gpu, &sequence, &layouts).await;
        errors.await?;
        let pipelines = pipelines?;

        let mut calls = Vec::new();
        let ((), errors) = gpu.checked(|| {
            for (call, layout) in sequence.calls.iter().zip(&layouts) {
                let bound = call.bindings.iter().map(|&(buffer, _)| &buffers[buffer]);
                calls.push(LoadedCall {
                    pipelines: call.pieces.iter().map(|piece| pipelines[&piece.wgsl].clone()).collect(),
                    bind_group: gpu.bind_kernel(layout, &uniforms, bound),
                });
            }
        });
        errors.await?;
        let items_per_submission = if sequence.may_be_slow { CAUTIOUS_ITEMS } else { FIRST_ITEMS };
        let next = Position::default();
        Ok(Self { gpu, sequence, buffers, uniforms, calls, next, items_per_submission, has_given_up: false })
    }

    /// Gives the buffers as they are after each of `stops` launches. Those that no launch writes are empty.
    /// `proceed` is told the launches done so far before each submission, and stops the run by returning false.
    pub async fn run(&mut self, stops: &[usize], proceed: &dyn Fn(usize) -> bool) -> Result<Vec<Vec<Bytes>>, GpuError> {
        let mut snapshots = Vec::new();
        for &stop in stops {
            self.advance_to(stop, proceed).await?;
            let outputs = self.buffers.iter().zip(&self.sequence.buffers);
            snapshots.push(try_join_all(outputs.map(|(buffer, binding)| self.gpu.output(buffer, binding))).await?);
        }
        Ok(snapshots)
    }

    pub async fn read(&self, buffer: usize) -> Result<Bytes, GpuError> {
        self.gpu.read(&self.buffers[buffer], self.buffers[buffer].size()).await
    }

    /// Submits launches until so many are done. It need not wait for the last of them.
    pub async fn advance_to(&mut self, launches: usize, proceed: &dyn Fn(usize) -> bool) -> Result<(), GpuError> {
        let end = launches.min(self.sequence.launches.len());
        while self.next.launch < end && !self.has_given_up {
            if !proceed(self.next.launch) {
                return Err(GpuError::Stopped);
            }
            let start = Instant::now();
            let dispatches = self.next_dispatches(end);
            let ((), errors) = self.gpu.checked(|| self.submit(&dispatches));
            if self.next.launch < end {
                self.has_given_up = self.any_gave_up(&dispatches).await?;
                self.items_per_submission = self.items_per_submission.saturating_mul(growth_since(start));
            }
            errors.await?;
        }
        Ok(())
    }

    /// Waits for these dispatches.
    async fn any_gave_up(&self, dispatches: &[Dispatch]) -> Result<bool, GpuError> {
        let mut reports = Vec::new();
        for dispatch in dispatches {
            let (report, _) = self.sequence.calls[dispatch.call].bindings[0];
            reports.push(report);
        }
        let reports = distinct(reports);
        let gave_up = try_join_all(reports.iter().map(|&report| self.gpu.has_given_up(&self.buffers[report]))).await?;
        Ok(gave_up.contains(&true))
    }

    /// As many as fit into one submission, up to the launch `end`.
    fn next_dispatches(&mut self, end: usize) -> Vec<Dispatch> {
        let mut dispatches = Vec::new();
        let mut items_left = self.items_per_submission;
        while self.next.launch < end && items_left > 0 && dispatches.len() < MAX_DISPATCHES {
            let next = self.next;
            let (call, [first, second, third]) = self.sequence.launches[next.launch];
            let Some(piece) = self.sequence.calls[call].pieces.get(next.piece) else {
                self.next = Position { launch: next.launch + 1, piece: 0, group: 0 };
                continue;
            };
            let groups_left = piece.groups - next.group;
            let groups = (items_left / piece.group_items).clamp(1, groups_left.min(MAX_GROUPS_PER_AXIS));
            dispatches.push(Dispatch { call, piece: next.piece, groups, uniform: [next.group, first, second, third] });
            items_left = items_left.saturating_sub(groups * piece.group_items);
            self.next = if groups < groups_left {
                Position { group: next.group + groups, ..next }
            } else {
                Position { piece: next.piece + 1, group: 0, ..next }
            };
        }
        dispatches
    }

    fn submit(&self, dispatches: &[Dispatch]) {
        // Dispatches with equal uniforms share a slot of the buffer.
        let mut slots = BTreeMap::new();
        let mut uniforms = Vec::new();
        let mut encoder = self.gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let mut current_pipeline = None;
        for dispatch in dispatches {
            let slot = *slots.entry(dispatch.uniform).or_insert_with(|| {
                uniforms.push(Uniform::new(dispatch.uniform));
                uniforms.len() as u32 - 1
            });
            let call = &self.calls[dispatch.call];
            let pipeline = &call.pipelines[dispatch.piece];
            if current_pipeline != Some(pipeline) {
                pass.set_pipeline(pipeline);
                current_pipeline = Some(pipeline);
            }
            pass.set_bind_group(0, &call.bind_group, &[slot * UNIFORM_BYTES]);
            pass.dispatch_workgroups(dispatch.groups, 1, 1);
        }
        drop(pass);
        self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&uniforms));
        self.gpu.queue.submit([encoder.finish()]);
    }
}

/// Calls that differ only in their buffers, as after a swap, share their shaders. `layouts` has one for each call.
async fn pipelines_by_wgsl<'a>(
    gpu: &Gpu,
    sequence: &'a GpuSequence,
    layouts: &[Layout],
) -> Result<BTreeMap<&'a String, wgpu::ComputePipeline>, GpuError> {
    let mut shaders = BTreeMap::new();
    for (call, layout) in sequence.calls.iter().zip(layouts) {
        for piece in &call.pieces {
            shaders.insert(&piece.wgsl, layout);
        }
    }
    let pipelines = try_join_all(shaders.iter().map(|(wgsl, layout)| gpu.pipeline(layout, wgsl))).await?;
    Ok(inserted(shaders.into_keys().zip(pipelines)))
}
