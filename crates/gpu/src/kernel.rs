//! Runs a visitor's kernel, in submissions short enough for the GPU's watchdog.

use futures::future::try_join_all;
use ndrange_gpu_work::{Binding, GpuError, GpuProgram};
use ndrange_trace::MAX_GROUPS_PER_AXIS;
use ndrange_values::Bytes;
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu, Layout};
use crate::shader::{UNIFORM_BYTES, Uniform};

/// In the first submission of a kernel that may be slow.
pub(super) const CAUTIOUS_ITEMS: u32 = 4096;

/// How many times as much the next submission may hold.
pub(super) fn growth_since(start: Instant) -> u32 {
    // Some browsers take 100 ms for any read-back, so even that must count as quick.
    match start.elapsed().as_millis() {
        0..20 => 8,
        20..150 => 2,
        _ => 1,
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
        let mut done = 0;
        let mut items = if program.may_be_slow { CAUTIOUS_ITEMS } else { u32::MAX };
        'pieces: for (number, piece) in program.pieces.iter().enumerate() {
            let mut next = 0;
            while next < piece.groups {
                if !proceed(done) {
                    return Err(GpuError::Stopped);
                }
                let groups = (items / piece.group_items).clamp(1, piece.groups - next);
                let start = Instant::now();
                if loaded.dispatch(number, next..next + groups, 1).await? {
                    break 'pieces;
                }
                next = next + groups;
                done = done + groups * piece.group_items;
                items = items.saturating_mul(growth_since(start));
            }
        }
        let output = async |(buffer, binding): (&Buffer, &Binding)| match binding.writable {
            true => self.read(buffer, buffer.size()).await,
            false => Ok(Bytes::zeros(0)),
        };
        try_join_all(loaded.buffers.iter().zip(&program.bindings).map(output)).await
    }

    pub(super) fn layout_for(&self, bindings: &[Binding]) -> Layout {
        self.layout_with(bindings.iter().map(|binding| binding.writable))
    }

    pub(super) fn layout_with(&self, are_writable: impl Iterator<Item = bool>) -> Layout {
        let storage = are_writable.map(|writable| wgpu::BufferBindingType::Storage { read_only: !writable });
        self.layout(&Vec::from_iter([wgpu::BufferBindingType::Uniform].into_iter().chain(storage)))
    }

    pub(super) fn filled(&self, Binding { bytes, .. }: &Binding) -> Buffer {
        let buffer = self.buffer(bytes.len() as u64, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        if !bytes.was_made_as_zeros() {
            self.upload(&buffer, bytes);
        }
        buffer
    }

    pub(super) async fn read(&self, buffer: &Buffer, bytes: u64) -> Result<Bytes, GpuError> {
        let (readable, verdict) = self.checked(|| {
            let readable = self.buffer(bytes, Usage::MAP_READ | Usage::COPY_DST);
            let mut encoder = self.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, 0, &readable, 0, bytes);
            self.queue.submit([encoder.finish()]);
            readable
        });
        let bytes = self.download(&readable).await;
        verdict.await.and(bytes)
    }

    pub async fn load(&self, program: &GpuProgram) -> Result<LoadedKernel<'_>, GpuError> {
        let ((layout, buffers), verdict) = self.checked(|| {
            (self.layout_for(&program.bindings), program.bindings.iter().map(|binding| self.filled(binding)).collect())
        });
        let pipelines = try_join_all(program.pieces.iter().map(|piece| self.pipeline(&layout, &piece.wgsl))).await;
        verdict.await?;
        Ok(LoadedKernel { gpu: self, layout, pipelines: pipelines?, buffers })
    }
}

impl LoadedKernel<'_> {
    /// Runs these groups of a piece so many times, waits, and says whether the kernel gave up.
    pub async fn dispatch(&self, piece: usize, groups: std::ops::Range<u32>, times: u32) -> Result<bool, GpuError> {
        let gpu = self.gpu;
        let starts: Vec<_> = groups.clone().step_by(MAX_GROUPS_PER_AXIS as usize).collect();
        let (_uniform, verdict) = gpu.checked(|| {
            let uniform = gpu.uniforms(&Vec::from_iter(starts.iter().map(|&start| Uniform::new([start, 0, 0, 0]))));
            let mut buffers = vec![(&uniform, UNIFORM_BYTES.into())];
            buffers.extend(self.buffers.iter().map(|buffer| (buffer, buffer.size())));
            let bindings = gpu.bind(&self.layout, &buffers);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipelines[piece]);
            for _ in 0..times {
                for (number, start) in (0..).zip(&starts) {
                    pass.set_bind_group(0, &bindings, &[number * UNIFORM_BYTES]);
                    pass.dispatch_workgroups((groups.end - start).min(MAX_GROUPS_PER_AXIS), 1, 1);
                }
            }
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
            uniform
        });
        let first_word = gpu.read(&self.buffers[0], 4).await;
        verdict.await.and(first_word).map(|word| word.to_vec() != [0; 4])
    }
}
