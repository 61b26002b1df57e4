//! Runs the recording shader over a launch, batch by batch.

use std::rc::Rc;

use ndrange_gpu_work::GpuError;
use ndrange_launch::Range;
use ndrange_trace::{Dispatch, Packing, Recording, Subgroups, Trace, batches, dispatches};
use wgpu::BufferUsages as Usage;

use crate::device::{Buffer, Gpu, Layout, WORD_BYTES};
use crate::shader::{RecorderShader, UNIFORM_BYTES, Uniform};

const MAX_CACHED_PIPELINES: usize = 32;

struct RecordBuffers {
    /// What the shader writes.
    records: Buffer,
    /// A copy of that, which can be mapped.
    readable: Buffer,
}

impl RecordBuffers {
    /// They get room to spare, so that a slightly larger run can use them too.
    fn new(gpu: &Gpu, bytes: u64) -> Self {
        let size = bytes.next_power_of_two();
        Self {
            records: gpu.buffer(size, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST),
            readable: gpu.buffer(size, Usage::MAP_READ | Usage::COPY_DST),
        }
    }
}

pub struct Recorder {
    gpu: Rc<Gpu>,
    layout: Layout,
    pipelines: Vec<(RecorderShader, wgpu::ComputePipeline)>,
    /// They are kept between runs.
    buffers: Option<RecordBuffers>,
}

impl Recorder {
    pub fn new(gpu: Rc<Gpu>) -> Self {
        let storage = wgpu::BufferBindingType::Storage { read_only: false };
        let layout = gpu.layout(&[wgpu::BufferBindingType::Uniform, storage, storage]);
        Self { gpu, layout, pipelines: Vec::new(), buffers: None }
    }

    /// `proceed` is told the items done so far before each batch, and stops the run by returning false.
    pub async fn record(
        &mut self,
        range: &Range,
        arrival: bool,
        proceed: &dyn Fn(u32) -> bool,
    ) -> Result<Trace, GpuError> {
        // Native wgpu has no subgroup built-ins in groups of more than one axis.
        let has_subgroups = cfg!(target_arch = "wasm32") || range.group[1..] == [1, 1];
        let subgroups = if has_subgroups { self.gpu.adapter.subgroups } else { Subgroups::Absent };
        let mut recording = Recording::new(range, Packing::new(&range.parts, arrival), subgroups);
        let arrivals = self.gpu.buffer(WORD_BYTES, Usage::STORAGE);
        let mut done = 0;
        for batch in batches(&dispatches(range)) {
            if !proceed(done) {
                return Err(GpuError::Stopped);
            }
            if let Err(error) = self.record_batch(range, batch, &arrivals, &mut recording).await {
                // Whatever failed must not be reused.
                self.pipelines.clear();
                self.buffers = None;
                return Err(error);
            }
            done += batch.iter().map(Dispatch::item_count).sum::<u32>();
        }
        Ok(Trace { range: range.clone(), recording: Some(recording) })
    }

    async fn record_batch(
        &mut self,
        range: &Range,
        batch: &[Dispatch],
        arrivals: &Buffer,
        recording: &mut Recording,
    ) -> Result<(), GpuError> {
        let gpu = self.gpu.clone();
        let bytes = recording.packing.bytes_for(batch.iter().map(Dispatch::item_count).sum());
        let mut pipelines = Vec::new();
        for dispatch in batch {
            pipelines.push(self.pipeline(dispatch, recording).await?);
        }
        let (buffers, errors) = gpu.checked(|| {
            let reusable = self.buffers.take().filter(|buffers| buffers.records.size() >= bytes);
            let buffers = reusable.unwrap_or_else(|| RecordBuffers::new(&gpu, bytes));
            self.submit(batch, &pipelines, &buffers, arrivals, &recording.packing);
            buffers
        });
        let read = gpu.read_back(&buffers.readable, bytes, |mut words| {
            for dispatch in batch {
                let (records, later) = words.split_at(dispatch.item_count() as usize * recording.packing.words());
                recording.add(range, *dispatch, records);
                words = later;
            }
        });
        let read = read.await;
        errors.await?;
        read?;
        self.buffers = Some(buffers);
        Ok(())
    }

    /// `pipelines` has one for each dispatch.
    fn submit(
        &self,
        batch: &[Dispatch],
        pipelines: &[wgpu::ComputePipeline],
        buffers: &RecordBuffers,
        arrivals: &Buffer,
        packing: &Packing,
    ) {
        let gpu = &self.gpu;
        let RecordBuffers { records, readable } = buffers;
        let mut first_slot = 0;
        let mut uniforms = Vec::new();
        for dispatch in batch {
            let [global, _, group] = packing.fields[dispatch.enqueue];
            uniforms.push(Uniform::new([
                global.write(dispatch.first_item),
                group.write(dispatch.first_group),
                first_slot,
                0,
            ]));
            first_slot += dispatch.item_count();
        }
        let uniform = gpu.uniforms(&uniforms);
        let bytes = packing.bytes_for(first_slot);
        let bind_group =
            gpu.bind(&self.layout, &[(&uniform, UNIFORM_BYTES.into()), (records, bytes), (arrivals, WORD_BYTES)]);

        let mut encoder = gpu.encoder();
        // An earlier run's record must never pass for one that this run failed to write.
        encoder.clear_buffer(records, 0, Some(bytes));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (number, (dispatch, pipeline)) in (0..).zip(batch.iter().zip(pipelines)) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bind_group, &[number * UNIFORM_BYTES]);
            let [x, y, z] = dispatch.groups;
            pass.dispatch_workgroups(x, y, z);
        }
        drop(pass);
        encoder.copy_buffer_to_buffer(records, 0, readable, 0, bytes);
        gpu.queue.submit([encoder.finish()]);
    }

    /// Also notes its WGSL in the recording.
    async fn pipeline(
        &mut self,
        dispatch: &Dispatch,
        recording: &mut Recording,
    ) -> Result<wgpu::ComputePipeline, GpuError> {
        let shader = RecorderShader {
            group_shape: dispatch.group_shape,
            places: recording.packing.fields[dispatch.enqueue].map(|field| field.places()),
            subgroups: recording.subgroups,
            arrival: recording.packing.arrival,
        };
        let wgsl = shader.wgsl();
        if !recording.shaders.contains(&wgsl) {
            recording.shaders.push(wgsl.clone());
        }
        if let Some((_, pipeline)) = self.pipelines.iter().find(|(cached, _)| *cached == shader) {
            return Ok(pipeline.clone());
        }
        let pipeline = self.gpu.pipeline(&self.layout, &wgsl).await?;
        if self.pipelines.len() == MAX_CACHED_PIPELINES {
            self.pipelines.remove(0);
        }
        self.pipelines.push((shader, pipeline.clone()));
        Ok(pipeline)
    }
}
