//! Holds a kernel of the visitor's on the GPU, ready to be timed and to have its output compared.

use futures::future::try_join_all;
use ndrange_gpu_work::{GpuError, Piece, TimedKernel};
use ndrange_measure::VariantLaunch;
use wgpu::BufferUsages as Usage;

use crate::batches::Submission;
use crate::device::{Buffer, Gpu, Layout, WORD_BYTES};
use crate::kernel::{dispatch_groups, dispatch_uniforms};

const COMPARE: &str = include_str!("../../../shaders/compare.wgsl");
/// With no more groups than this, each work-item's loop in that shader stays short.
const MAX_COMPARING_GROUPS: u64 = 16_384;
/// What one group of that shader compares in a turn of its loop.
const BYTES_PER_COMPARING_GROUP: u64 = 256;

/// A kernel whose shaders are compiled and whose buffers are on the GPU.
pub(super) struct ResidentKernel {
    variants: Vec<Vec<CompiledPiece>>,
    bind_group: wgpu::BindGroup,
    buffers: Vec<Buffer>,
    backups: Vec<Backup>,
    /// For each backup, what the first variant left in its buffer.
    expected: Vec<Buffer>,
    /// The bind group uses it.
    _uniforms: Buffer,
}

struct CompiledPiece {
    pipeline: wgpu::ComputePipeline,
    groups: u32,
}

/// The first contents of a buffer that the kernel changes.
struct Backup {
    binding: usize,
    contents: Buffer,
    /// Otherwise it is needed only to compare variants.
    is_needed_by_each_launch: bool,
}

impl CompiledPiece {
    async fn new(gpu: &Gpu, layout: &Layout, piece: &Piece) -> Result<Self, GpuError> {
        Ok(Self { pipeline: gpu.pipeline(layout, &piece.wgsl).await?, groups: piece.groups })
    }
}

impl ResidentKernel {
    pub async fn new(gpu: &Gpu, kernel: &TimedKernel) -> Result<Self, GpuError> {
        let ((layout, mut resident), errors) = gpu.checked(|| {
            let layout = gpu.kernel_layout(kernel.bindings.iter().map(|binding| binding.writable));
            let resident = Self::without_variants(gpu, &layout, kernel);
            (layout, resident)
        });
        let compiling = kernel
            .variants
            .iter()
            .map(|pieces| try_join_all(pieces.iter().map(|piece| CompiledPiece::new(gpu, &layout, piece))));
        let variants = try_join_all(compiling).await;
        errors.await?;
        resident.variants = variants?;
        Ok(resident)
    }

    fn without_variants(gpu: &Gpu, layout: &Layout, kernel: &TimedKernel) -> Self {
        let most_groups = kernel.variants.iter().flatten().map(|piece| piece.groups).max().unwrap_or(0);
        // A buffer cannot be empty, so there is one uniform at least.
        let uniforms = gpu.uniforms(&dispatch_uniforms(0..most_groups.max(1)));
        let buffers = Vec::from_iter(kernel.bindings.iter().map(|binding| gpu.buffer_for(binding)));
        let mut backups = Vec::new();
        for (index, binding) in kernel.bindings.iter().enumerate() {
            let is_needed_by_each_launch = kernel.restored.contains(&index);
            if is_needed_by_each_launch || (kernel.variants.len() > 1 && binding.writable) {
                backups.push(Backup { binding: index, contents: gpu.buffer_for(binding), is_needed_by_each_launch });
            }
        }
        let bind_group = gpu.bind_kernel(layout, &uniforms, &buffers);
        Self { variants: Vec::new(), bind_group, buffers, backups, expected: Vec::new(), _uniforms: uniforms }
    }

    pub fn variant_count(&self) -> usize {
        self.variants.len()
    }

    pub fn is_restored_after_each_launch(&self) -> bool {
        self.backups.iter().any(|backup| backup.is_needed_by_each_launch)
    }

    fn restore(&self, encoder: &mut wgpu::CommandEncoder, backup: &Backup) {
        encoder.copy_buffer_to_buffer(&backup.contents, 0, &self.buffers[backup.binding], 0, backup.contents.size());
    }

    pub fn restore_all(&self, encoder: &mut wgpu::CommandEncoder) {
        for backup in &self.backups {
            self.restore(encoder, backup);
        }
    }

    pub fn launch(&self, pass: &mut wgpu::ComputePass, launch: VariantLaunch) {
        let Some(variant) = launch.variant else { return };
        for piece in &self.variants[variant] {
            pass.set_pipeline(&piece.pipeline);
            dispatch_groups(pass, &self.bind_group, piece.groups.div_ceil(launch.one_in));
        }
    }

    pub fn encode(&self, submission: &mut Submission, launch: VariantLaunch) {
        let repeats = submission.repeats.clone();
        if !self.is_restored_after_each_launch() {
            let mut pass = submission.pass(repeats.clone());
            for _ in repeats {
                self.launch(&mut pass, launch);
            }
            return;
        }
        // Each launch leaves the buffers ready for the next, and an empty pass after the last copy notes the time.
        for repeat in repeats.clone() {
            self.launch(&mut submission.pass(repeat..repeat), launch);
            for backup in self.backups.iter().filter(|backup| backup.is_needed_by_each_launch) {
                self.restore(&mut submission.encoder, backup);
            }
        }
        submission.empty_pass(repeats.end..repeats.end);
    }

    /// Keeps what the buffers now hold, for other variants to be compared with.
    pub fn keep_as_expected(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) {
        for (index, backup) in self.backups.iter().enumerate() {
            let output = &self.buffers[backup.binding];
            self.expected.push(gpu.buffer(output.size(), Usage::STORAGE | Usage::COPY_DST));
            encoder.copy_buffer_to_buffer(output, 0, &self.expected[index], 0, output.size());
        }
    }
}

/// The shader that compares two buffers on the GPU.
pub(super) struct Comparer {
    layout: Layout,
    pipeline: wgpu::ComputePipeline,
}

impl Comparer {
    pub async fn new(gpu: &Gpu) -> Result<Self, GpuError> {
        let input = wgpu::BufferBindingType::Storage { read_only: true };
        let output = wgpu::BufferBindingType::Storage { read_only: false };
        let layout = gpu.layout(&[input, input, output]);
        let pipeline = gpu.pipeline(&layout, COMPARE).await?;
        Ok(Self { layout, pipeline })
    }

    /// The word in `differs` is set if the kernel's buffers are not as expected.
    pub fn compare(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, kernel: &ResidentKernel, differs: &Buffer) {
        for (backup, expected) in kernel.backups.iter().zip(&kernel.expected) {
            let output = &kernel.buffers[backup.binding];
            let bytes = output.size();
            let bind_group = gpu.bind(&self.layout, &[(output, bytes), (expected, bytes), (differs, WORD_BYTES)]);
            let groups = bytes.div_ceil(BYTES_PER_COMPARING_GROUP).min(MAX_COMPARING_GROUPS);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &bind_group, &[]);
            pass.dispatch_workgroups(groups as u32, 1, 1);
        }
    }
}
