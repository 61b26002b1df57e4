//! Runs launches in order, over buffers that stay on the GPU.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::future::try_join_all;
use ndrange_gpu_work::{Binding, GpuCall, GpuError, GpuSequence};
use ndrange_trace::MAX_GROUPS_PER_AXIS;
use ndrange_values::Bytes;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu};
use crate::kernel::{CAUTIOUS_ITEMS, growth_since};
use crate::shader::{UNIFORM_BYTES, Uniform};

/// In one submission.
const MOST_DISPATCHES: usize = 2048;
/// In the first submission of kernels that have no long loop.
const FIRST_ITEMS: u32 = 1 << 24;

pub struct LoadedSequence {
    gpu: Rc<Gpu>,
    sequence: GpuSequence,
    buffers: Vec<Buffer>,
    uniforms: Buffer,
    /// For each call, the pipeline of each piece, and its bindings.
    calls: Vec<(Vec<wgpu::ComputePipeline>, wgpu::BindGroup)>,
    /// The launch, the piece and the group that come next.
    next: (usize, usize, u32),
    /// The work-items that one submission may hold.
    items: u32,
    has_given_up: bool,
}

/// One dispatch: its call, its piece, its groups and its uniform.
type Dispatch = (usize, usize, u32, [u32; 4]);

impl LoadedSequence {
    pub async fn new(gpu: Rc<Gpu>, sequence: GpuSequence) -> Result<Self, GpuError> {
        let ((layouts, buffers, uniforms), verdict) = gpu.checked(|| {
            let layout = |call: &GpuCall| gpu.layout_with(call.bindings.iter().map(|binding| binding.1));
            let uniforms =
                gpu.buffer(MOST_DISPATCHES as u64 * u64::from(UNIFORM_BYTES), Usage::UNIFORM | Usage::COPY_DST);
            (
                Vec::from_iter(sequence.calls.iter().map(layout)),
                Vec::from_iter(sequence.buffers.iter().map(|own| gpu.filled(own))),
                uniforms,
            )
        });
        // Calls that differ only in their buffers, as after a swap, share their shaders.
        let of_calls = sequence.calls.iter().zip(&layouts);
        let shaders = BTreeMap::from_iter(
            of_calls.clone().flat_map(|(call, layout)| call.pieces.iter().map(move |piece| (&piece.wgsl, layout))),
        );
        let pipelines = try_join_all(shaders.iter().map(|(wgsl, layout)| gpu.pipeline(layout, wgsl))).await;
        let pipelines = BTreeMap::from_iter(shaders.into_keys().zip(verdict.await.and(pipelines)?));
        let (calls, verdict) = gpu.checked(|| {
            Vec::from_iter(of_calls.map(|(call, layout)| {
                let bound = call.bindings.iter().map(|&(buffer, _)| (&buffers[buffer], buffers[buffer].size()));
                let bindings =
                    gpu.bind(layout, &Vec::from_iter([(&uniforms, UNIFORM_BYTES.into())].into_iter().chain(bound)));
                (call.pieces.iter().map(|piece| pipelines[&piece.wgsl].clone()).collect(), bindings)
            }))
        });
        verdict.await?;
        let items = if sequence.may_be_slow { CAUTIOUS_ITEMS } else { FIRST_ITEMS };
        Ok(Self { gpu, sequence, buffers, uniforms, calls, next: (0, 0, 0), items, has_given_up: false })
    }

    /// Gives the buffers as they are after each of `stops` launches. Those that no launch writes are empty.
    /// `proceed` is told the launches done so far before each submission, and stops the run by returning false.
    pub async fn run(&mut self, stops: &[usize], proceed: &dyn Fn(usize) -> bool) -> Result<Vec<Vec<Bytes>>, GpuError> {
        let mut all = Vec::new();
        for &stop in stops {
            self.advance_to(stop, proceed).await?;
            let read = async |(place, own): (usize, &Binding)| {
                if own.writable { self.read(place).await } else { Ok(Bytes::zeros(0)) }
            };
            all.push(try_join_all(self.sequence.buffers.iter().enumerate().map(read)).await?);
        }
        Ok(all)
    }

    pub async fn read(&self, buffer: usize) -> Result<Bytes, GpuError> {
        self.gpu.read(&self.buffers[buffer], self.buffers[buffer].size()).await
    }

    /// Submits launches until so many are done. It need not wait for the last of them.
    pub async fn advance_to(&mut self, launches: usize, proceed: &dyn Fn(usize) -> bool) -> Result<(), GpuError> {
        let end = launches.min(self.sequence.launches.len());
        while self.next.0 < end && !self.has_given_up {
            if !proceed(self.next.0) {
                return Err(GpuError::Stopped);
            }
            let start = Instant::now();
            let dispatches = self.next_dispatches(end);
            let verdict = self.gpu.checked(|| self.submit(&dispatches)).1;
            if self.next.0 < end {
                let mut reports =
                    Vec::from_iter(dispatches.iter().map(|dispatch| self.sequence.calls[dispatch.0].bindings[0].0));
                reports.sort_unstable();
                reports.dedup();
                let first_words =
                    try_join_all(reports.iter().map(|&report| self.gpu.read(&self.buffers[report], 4))).await?;
                self.has_given_up = first_words.iter().any(|word| word.to_vec() != [0; 4]);
                self.items = self.items.saturating_mul(growth_since(start));
            }
            verdict.await?;
        }
        Ok(())
    }

    fn next_dispatches(&mut self, end: usize) -> Vec<Dispatch> {
        let mut dispatches = Vec::new();
        let mut items = self.items;
        while self.next.0 < end && items > 0 && dispatches.len() < MOST_DISPATCHES {
            let (launch, number, first) = self.next;
            let (call, [x, y, z]) = self.sequence.launches[self.next.0];
            let Some(piece) = self.sequence.calls[call].pieces.get(number) else {
                self.next = (launch + 1, 0, 0);
                continue;
            };
            let groups = (items / piece.group_items).clamp(1, (piece.groups - first).min(MAX_GROUPS_PER_AXIS));
            dispatches.push((call, number, groups, [first, x, y, z]));
            items = items.saturating_sub(groups * piece.group_items);
            self.next =
                if first + groups < piece.groups { (launch, number, first + groups) } else { (launch, number + 1, 0) };
        }
        dispatches
    }

    fn submit(&self, dispatches: &[Dispatch]) {
        let mut slots = BTreeMap::new();
        let mut uniforms = Vec::new();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let mut last_pipeline = None;
        for &(call, piece, groups, fields) in dispatches {
            let slot = *slots.entry(fields).or_insert_with(|| {
                uniforms.push(Uniform::new(fields));
                uniforms.len() as u32 - 1
            });
            let (pipelines, bindings) = &self.calls[call];
            if last_pipeline.replace(&pipelines[piece]) != Some(&pipelines[piece]) {
                pass.set_pipeline(&pipelines[piece]);
            }
            pass.set_bind_group(0, bindings, &[slot * UNIFORM_BYTES]);
            pass.dispatch_workgroups(groups, 1, 1);
        }
        drop(pass);
        self.gpu.queue.write_buffer(&self.uniforms, 0, bytemuck::cast_slice(&uniforms));
        self.gpu.queue.submit([encoder.finish()]);
    }
}
