//! Runs a visitor's kernel, in submissions short enough for the GPU's watchdog.

use ndrange_trace::{GpuError, GpuProgram, MAX_GROUPS_PER_AXIS};
use web_time::Instant;
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu};
use crate::shader::{UNIFORM_BYTES, Uniform};

/// In the first submission of a kernel that may be slow.
const CAUTIOUS_ITEMS: u32 = 4096;

pub struct LoadedKernel<'a> {
    gpu: &'a Gpu,
    layout: wgpu::BindGroupLayout,
    pipelines: Vec<wgpu::ComputePipeline>,
    buffers: Vec<Buffer>,
}

impl Gpu {
    /// Gives each binding's bytes afterwards, or none if it is read-only.
    /// `proceed` is told the items done so far before each submission, and stops the run by returning false.
    pub async fn run(&self, program: &GpuProgram, proceed: &dyn Fn(u32) -> bool) -> Result<Vec<Vec<u8>>, GpuError> {
        let loaded = self.load(program).await?;
        let (mut done, mut items) = (0, if program.may_be_slow { CAUTIOUS_ITEMS } else { u32::MAX });
        'pieces: for (number, piece) in program.pieces.iter().enumerate() {
            let mut next = 0;
            while next < piece.groups {
                if !proceed(done) {
                    return Err(GpuError::Stopped);
                }
                let (groups, start) = ((items / piece.group_items).clamp(1, piece.groups - next), Instant::now());
                if loaded.dispatch(number, next..next + groups, 1).await? {
                    break 'pieces;
                }
                (next, done) = (next + groups, done + groups * piece.group_items);
                // Some browsers take 100 ms for any read-back, so even that must count as quick.
                items = items.saturating_mul(match start.elapsed().as_millis() {
                    0..20 => 8,
                    20..150 => 2,
                    _ => 1,
                });
            }
        }
        let mut results = Vec::new();
        for (buffer, binding) in loaded.buffers.iter().zip(&program.bindings) {
            results.push(if binding.writable { loaded.read(buffer, buffer.size()).await? } else { Vec::new() });
        }
        Ok(results)
    }

    pub async fn load(&self, program: &GpuProgram) -> Result<LoadedKernel<'_>, GpuError> {
        let (loaded, verdict) = self.checked(|| {
            let (mut kinds, mut buffers) = (vec![wgpu::BufferBindingType::Uniform], Vec::new());
            for binding in &program.bindings {
                kinds.push(wgpu::BufferBindingType::Storage { read_only: !binding.writable });
                let buffer =
                    self.buffer(binding.bytes.len() as u64, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
                self.queue.write_buffer(&buffer, 0, &binding.bytes);
                buffers.push(buffer);
            }
            let (layout, pipeline_layout) = self.layouts(&kinds);
            let pipelines = program.pieces.iter().map(|piece| self.pipeline(&pipeline_layout, &piece.wgsl)).collect();
            LoadedKernel { gpu: self, layout, pipelines, buffers }
        });
        match verdict.await {
            #[cfg(not(target_arch = "wasm32"))]
            Err(error) => Err(self.shader_error(program).await.unwrap_or(error)),
            verdict => verdict.map(|()| loaded),
        }
    }

    /// A browser's error names the fault in a shader, and native wgpu's does not.
    #[cfg(not(target_arch = "wasm32"))]
    async fn shader_error(&self, program: &GpuProgram) -> Option<GpuError> {
        let source = wgpu::ShaderSource::Wgsl(program.pieces.first()?.wgsl.as_str().into());
        let (module, _) =
            self.checked(|| self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
        Some(GpuError::Refused(module.get_compilation_info().await.messages.pop()?.message))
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
        let first_word = self.read(&self.buffers[0], 4).await;
        verdict.await.and(first_word).map(|word| word != [0; 4])
    }

    async fn read(&self, buffer: &Buffer, bytes: u64) -> Result<Vec<u8>, GpuError> {
        let gpu = self.gpu;
        let (readable, verdict) = gpu.checked(|| {
            let readable = gpu.buffer(bytes, Usage::MAP_READ | Usage::COPY_DST);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(buffer, 0, &readable, 0, bytes);
            gpu.queue.submit([encoder.finish()]);
            readable
        });
        verdict.await?;
        gpu.read_back(&readable, bytes, |words| bytemuck::cast_slice(words).to_vec()).await
    }
}
