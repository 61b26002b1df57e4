//! Runs a visitor's kernel, in submissions short enough for the GPU's watchdog.

use std::ops::Range;

use futures::future::try_join_all;
use ndrange_gpu_work::{Binding, GpuError, GpuProgram};
use ndrange_trace::MAX_GROUPS_PER_AXIS;
use ndrange_values::Bytes;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu, Layout, WORD_BYTES};
use crate::shader::{UNIFORM_BYTES, Uniform};

/// The work-items in the first submission of a kernel that may be slow.
pub(super) const CAUTIOUS_ITEMS: u32 = 4096;

/// How many times as much the next submission may hold, given when the last one started.
pub(super) fn growth_since(start: Instant) -> u32 {
    // Some browsers take 100 ms for any read-back, so even that must count as quick.
    match start.elapsed().as_millis() {
        0..20 => 8,
        20..150 => 2,
        _ => 1,
    }
}

/// A uniform for each dispatch that `dispatch_groups` makes of these groups, with the number of its first.
pub(super) fn dispatch_uniforms(groups: Range<u32>) -> Vec<Uniform> {
    groups.step_by(MAX_GROUPS_PER_AXIS as usize).map(|first| Uniform::new([first, 0, 0, 0])).collect()
}

/// Runs so many groups, in as many dispatches as WebGPU's limit calls for.
pub(super) fn dispatch_groups(pass: &mut wgpu::ComputePass, bind_group: &wgpu::BindGroup, groups: u32) {
    for (dispatch, done) in (0..).zip((0..groups).step_by(MAX_GROUPS_PER_AXIS as usize)) {
        pass.set_bind_group(0, bind_group, &[dispatch * UNIFORM_BYTES]);
        pass.dispatch_workgroups((groups - done).min(MAX_GROUPS_PER_AXIS), 1, 1);
    }
}

pub struct LoadedKernel<'a> {
    gpu: &'a Gpu,
    layout: Layout,
    pipelines: Vec<wgpu::ComputePipeline>,
    buffers: Vec<Buffer>,
}

impl Gpu {
    /// Gives each binding's bytes afterwards, or none if it is read-only.
    /// `proceed` is told the items done so far before each submission, and stops the run by returning false.
    pub async fn run(&self, program: &GpuProgram, proceed: &dyn Fn(u32) -> bool) -> Result<Vec<Bytes>, GpuError> {
        let loaded = self.load(program).await?;
        loaded.run_pieces(program, proceed).await?;
        let outputs = loaded.buffers.iter().zip(&program.bindings);
        try_join_all(outputs.map(|(buffer, binding)| self.output(buffer, binding))).await
    }

    /// The bytes of a binding's buffer, or none if it is read-only.
    pub(super) async fn output(&self, buffer: &Buffer, binding: &Binding) -> Result<Bytes, GpuError> {
        if binding.writable { self.read(buffer, buffer.size()).await } else { Ok(Bytes::zeros(0)) }
    }

    /// Waits for the submitted work. A kernel that gives up sets the first word of its report.
    pub(super) async fn has_given_up(&self, report: &Buffer) -> Result<bool, GpuError> {
        let first_word = self.read(report, WORD_BYTES).await?;
        Ok(first_word.to_vec().iter().any(|&byte| byte != 0))
    }

    /// A uniform, and then a storage buffer for each flag.
    pub(super) fn kernel_layout(&self, are_writable: impl Iterator<Item = bool>) -> Layout {
        let mut buffers = vec![wgpu::BufferBindingType::Uniform];
        buffers.extend(are_writable.map(|writable| wgpu::BufferBindingType::Storage { read_only: !writable }));
        self.layout(&buffers)
    }

    pub(super) fn buffer_for(&self, Binding { bytes, .. }: &Binding) -> Buffer {
        let buffer = self.buffer(bytes.len() as u64, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        if !bytes.was_made_as_zeros() {
            self.upload(&buffer, bytes);
        }
        buffer
    }

    pub(super) async fn read(&self, buffer: &Buffer, bytes: u64) -> Result<Bytes, GpuError> {
        let (readable, errors) = self.checked(|| {
            let readable = self.buffer(bytes, Usage::MAP_READ | Usage::COPY_DST);
            let mut encoder = self.encoder();
            encoder.copy_buffer_to_buffer(buffer, 0, &readable, 0, bytes);
            self.queue.submit([encoder.finish()]);
            readable
        });
        let bytes = self.download(&readable).await;
        errors.await?;
        bytes
    }

    pub async fn load(&self, program: &GpuProgram) -> Result<LoadedKernel<'_>, GpuError> {
        let ((layout, buffers), errors) = self.checked(|| {
            let layout = self.kernel_layout(program.bindings.iter().map(|binding| binding.writable));
            let buffers = program.bindings.iter().map(|binding| self.buffer_for(binding)).collect();
            (layout, buffers)
        });
        let pipelines = try_join_all(program.pieces.iter().map(|piece| self.pipeline(&layout, &piece.wgsl))).await;
        errors.await?;
        Ok(LoadedKernel { gpu: self, layout, pipelines: pipelines?, buffers })
    }
}

impl LoadedKernel<'_> {
    /// Runs these groups of a piece so many times, waits, and says whether the kernel gave up.
    pub async fn dispatch(&self, piece: usize, groups: Range<u32>, times: u32) -> Result<bool, GpuError> {
        let gpu = self.gpu;
        let (_uniforms, errors) = gpu.checked(|| {
            let uniforms = gpu.uniforms(&dispatch_uniforms(groups.clone()));
            let bind_group = gpu.bind_kernel(&self.layout, &uniforms, &self.buffers);
            let mut encoder = gpu.encoder();
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipelines[piece]);
            for _ in 0..times {
                dispatch_groups(&mut pass, &bind_group, groups.len() as u32);
            }
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
            // The buffer must live until the work is done.
            uniforms
        });
        let has_given_up = gpu.has_given_up(&self.buffers[0]).await;
        errors.await?;
        has_given_up
    }

    /// Runs every group, unless the kernel gives up first.
    async fn run_pieces(&self, program: &GpuProgram, proceed: &dyn Fn(u32) -> bool) -> Result<(), GpuError> {
        let mut items_done = 0;
        let mut items_per_submission = if program.may_be_slow { CAUTIOUS_ITEMS } else { u32::MAX };
        for (index, piece) in program.pieces.iter().enumerate() {
            let mut groups_done = 0;
            while groups_done < piece.groups {
                if !proceed(items_done) {
                    return Err(GpuError::Stopped);
                }
                let groups = (items_per_submission / piece.group_items).clamp(1, piece.groups - groups_done);
                let start = Instant::now();
                let has_given_up = self.dispatch(index, groups_done..groups_done + groups, 1).await?;
                if has_given_up {
                    return Ok(());
                }
                groups_done += groups;
                items_done += groups * piece.group_items;
                items_per_submission = items_per_submission.saturating_mul(growth_since(start));
            }
        }
        Ok(())
    }
}
