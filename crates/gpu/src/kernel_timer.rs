//! Times the visitor's kernels on a real device.

use std::rc::Rc;

use futures::future::try_join_all;
use ndrange_gpu_work::{GpuError, TimedKernel};
use ndrange_measure::{Bench, KernelBench, KernelTimes, Speed, VariantLaunch, time_kernels_on};
use wgpu::BufferUsages as Usage;

use crate::batches::TimerOptions;
use crate::device::{Gpu, WORD_BYTES};
use crate::resident::{Comparer, ResidentKernel};
use crate::timer::Timer;

/// `observer` is told the progress, from 0 to 1, after each sample, and cancels by returning false.
pub async fn time_kernels(
    gpu: Rc<Gpu>,
    kernels: &[TimedKernel],
    options: TimerOptions,
    observer: &dyn Fn(f64) -> bool,
) -> Result<KernelTimes, GpuError> {
    let kernels = try_join_all(kernels.iter().map(|kernel| ResidentKernel::new(&gpu, kernel))).await?;
    let mut timer = Timer::new(gpu.clone(), options).await?;
    timer.kernels = kernels;
    let report = KernelTimes {
        adapter: gpu.adapter.name_for_reports(),
        software: gpu.adapter.software,
        clock: timer.clock(),
        points: Vec::new(),
        left_out: Vec::new(),
        speed: Speed::Steady,
    };
    time_kernels_on(&mut timer, report, observer).await
}

impl KernelBench for Timer {
    fn kernels(&self) -> Vec<(usize, bool)> {
        self.kernels.iter().map(|kernel| (kernel.variant_count(), kernel.is_restored_after_each_launch())).collect()
    }

    fn reset(&mut self, kernel: usize) {
        let mut encoder = self.gpu.encoder();
        self.kernels[kernel].restore_all(&mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
    }

    async fn agrees(&mut self, kernel: usize, variant: usize) -> Result<bool, GpuError> {
        let gpu = &self.gpu;
        let resident = &mut self.kernels[kernel];
        let comparer = match &mut self.comparer {
            Some(comparer) => comparer,
            empty => empty.insert(Comparer::new(gpu).await?),
        };
        let ((readable, _differs), errors) = gpu.checked(|| {
            let differs = gpu.buffer(WORD_BYTES, Usage::STORAGE | Usage::COPY_SRC);
            let readable = gpu.buffer(WORD_BYTES, Usage::MAP_READ | Usage::COPY_DST);
            let mut encoder = gpu.encoder();
            resident.restore_all(&mut encoder);
            let whole_launch = VariantLaunch { kernel, variant: Some(variant), one_in: 1 };
            resident.launch(&mut encoder.begin_compute_pass(&Default::default()), whole_launch);
            if variant == 0 {
                resident.keep_as_expected(gpu, &mut encoder);
            } else {
                comparer.compare(gpu, &mut encoder, resident, &differs);
            }
            encoder.copy_buffer_to_buffer(&differs, 0, &readable, 0, WORD_BYTES);
            gpu.queue.submit([encoder.finish()]);
            (readable, differs)
        });
        let agrees = gpu.read_back(&readable, WORD_BYTES, |words| words[0] == 0).await;
        errors.await?;
        agrees
    }
}
