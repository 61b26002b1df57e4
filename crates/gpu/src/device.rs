//! The device, and the steps that all work on it shares.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::channel::oneshot;
use ndrange_gpu_work::GpuError;
use ndrange_values::Bytes;

use crate::adapter::Adapter;
use crate::shader::{UNIFORM_BYTES, Uniform};

#[cfg(target_arch = "wasm32")]
use crate::web;

/// `js/webgpu.js` recognises this page's device request by its label, and drops the limits that it does not need.
pub(super) const DEVICE_LABEL: &str = "ndrange-lab";

pub(super) const WORD_BYTES: u64 = 4;

/// The first error that some calls of WebGPU caused, which is known only later.
pub(super) type CaughtErrors = std::pin::Pin<Box<dyn Future<Output = Result<(), GpuError>>>>;

pub struct Gpu {
    pub adapter: Adapter,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) lost: Arc<AtomicBool>,
}

impl Gpu {
    /// Asks for a new adapter and a device with its limits. The receiver fires if the device is lost.
    pub async fn connect() -> Result<(Self, oneshot::Receiver<()>), GpuError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| GpuError::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            label: Some(DEVICE_LABEL),
            required_features: adapter.features() & (wgpu::Features::SUBGROUP | wgpu::Features::TIMESTAMP_QUERY),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| GpuError::NoDevice(error.to_string()))?;

        let lost = Arc::new(AtomicBool::new(false));
        let (notify, notified) = oneshot::channel();
        let flag = lost.clone();
        let notify = std::sync::Mutex::new(Some(notify));
        device.set_device_lost_callback(move |_, _| {
            flag.store(true, Ordering::Relaxed);
            if let Some(notify) = notify.lock().ok().and_then(|mut slot| slot.take()) {
                let _ = notify.send(());
            }
        });
        Ok((Self { adapter: Adapter::of(&device), device, queue, lost }, notified))
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// Runs `work` inside error scopes. The future holds what they caught.
    pub(super) fn checked<T>(&self, work: impl FnOnce() -> T) -> (T, CaughtErrors) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let [outer, middle, inner] = [Internal, OutOfMemory, Validation].map(|kind| self.device.push_error_scope(kind));
        let value = work();
        let scopes = [inner.pop(), middle.pop(), outer.pop()];
        let errors = async {
            for scope in scopes {
                if let Some(error) = scope.await {
                    return Err(GpuError::Refused(error.to_string()));
                }
            }
            Ok(())
        };
        (value, Box::pin(errors))
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(super) fn buffer(&self, size: u64, usage: wgpu::BufferUsages) -> Buffer {
        Buffer(self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    pub(super) fn uniforms(&self, uniforms: &[Uniform]) -> Buffer {
        let buffer =
            self.buffer(size_of_val(uniforms) as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(uniforms));
        buffer
    }

    /// A layout with these buffers at bindings 0, 1, …. A uniform takes a dynamic offset.
    pub(super) fn layout(&self, buffers: &[wgpu::BufferBindingType]) -> Layout {
        let mut entries = Vec::new();
        for (binding, &ty) in (0..).zip(buffers) {
            let has_dynamic_offset = ty == wgpu::BufferBindingType::Uniform;
            entries.push(wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
                count: None,
            });
        }
        let group =
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let descriptor =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(&group)], immediate_size: 0 };
        let pipeline = self.device.create_pipeline_layout(&descriptor);
        Layout {
            group,
            pipeline,
            #[cfg(target_arch = "wasm32")]
            buffers: buffers.into(),
        }
    }

    /// Binds the first so many bytes of each buffer.
    pub(super) fn bind(&self, layout: &Layout, buffers: &[(&Buffer, u64)]) -> wgpu::BindGroup {
        let mut entries = Vec::new();
        for (binding, &(buffer, bytes)) in (0..).zip(buffers) {
            let range = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(bytes) };
            entries.push(wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(range) });
        }
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout.group,
            entries: &entries,
        })
    }

    /// In a browser the shader is compiled in the background, so it holds up neither a frame nor other work.
    pub(super) async fn pipeline(&self, layout: &Layout, wgsl: &str) -> Result<wgpu::ComputePipeline, GpuError> {
        #[cfg(target_arch = "wasm32")]
        let _compiled = {
            let (compiling, _) = self.checked(|| web::compile(&self.device, &layout.buffers, wgsl));
            compiling.await
        };
        let ((module, pipeline), errors) = self.checked(|| {
            let source = wgpu::ShaderSource::Wgsl(wgsl.into());
            // Native wgpu would guard every loop, which keeps a driver from unrolling it.
            // A browser ignores the request.
            let checks =
                wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
            // SAFETY: Each loop in our shaders is counted, has a budget, or has been seen to end on the same data.
            let module = unsafe {
                self.device.create_shader_module_trusted(wgpu::ShaderModuleDescriptor { label: None, source }, checks)
            };
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&layout.pipeline),
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            (module, pipeline)
        });
        let Err(error) = errors.await else { return Ok(pipeline) };
        // A browser's error names the fault in a shader, and native wgpu's does not.
        if cfg!(not(target_arch = "wasm32"))
            && let Some(cause) = module.get_compilation_info().await.messages.pop()
        {
            return Err(GpuError::Refused(cause.message));
        }
        Err(error)
    }

    /// Binds one `Uniform` of `uniforms`, and then the whole of each buffer.
    pub(super) fn bind_kernel<'a>(
        &self,
        layout: &Layout,
        uniforms: &'a Buffer,
        buffers: impl IntoIterator<Item = &'a Buffer>,
    ) -> wgpu::BindGroup {
        let mut entries = vec![(uniforms, UNIFORM_BYTES.into())];
        entries.extend(buffers.into_iter().map(|buffer| (buffer, buffer.size())));
        self.bind(layout, &entries)
    }

    pub(super) fn upload(&self, buffer: &Buffer, bytes: &Bytes) {
        #[cfg(target_arch = "wasm32")]
        web::write_buffer(&self.queue, buffer, bytes);
        #[cfg(not(target_arch = "wasm32"))]
        self.queue.write_buffer(buffer, 0, bytes);
    }

    /// Waits for the submitted work, then copies out the whole of `buffer`.
    pub(super) async fn download(&self, buffer: &Buffer) -> Result<Bytes, GpuError> {
        #[cfg(target_arch = "wasm32")]
        let copy = |view: &wgpu::BufferView| Bytes::from_array(js_sys::Uint8Array::new(view.as_uint8array()));
        #[cfg(not(target_arch = "wasm32"))]
        let copy = |view: &wgpu::BufferView| Bytes::from(view.to_vec());
        self.mapped(buffer, buffer.size(), copy).await
    }

    /// Waits for the submitted work, then lends the first `bytes` of `buffer` to `read`.
    pub(super) async fn read_back<T>(
        &self,
        buffer: &Buffer,
        bytes: u64,
        read: impl FnOnce(&[u32]) -> T,
    ) -> Result<T, GpuError> {
        // A view that is not aligned to words must be copied.
        let as_words = |view: &wgpu::BufferView| match bytemuck::try_cast_slice(view) {
            Ok(words) => read(words),
            Err(_) => read(&view.chunks_exact(size_of::<u32>()).map(bytemuck::pod_read_unaligned).collect::<Vec<_>>()),
        };
        self.mapped(buffer, bytes, as_words).await
    }

    async fn mapped<T>(
        &self,
        buffer: &Buffer,
        bytes: u64,
        read: impl FnOnce(&wgpu::BufferView) -> T,
    ) -> Result<T, GpuError> {
        let (sender, receiver) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, ..bytes, |result| {
            // The receiver is gone if the run was cancelled.
            let _ = sender.send(result);
        });
        #[cfg(not(target_arch = "wasm32"))]
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(|_| GpuError::Lost)?;
        // Error scopes go quiet on a lost device, so a failed map may be the only sign of it.
        if !matches!(receiver.await, Ok(Ok(()))) || self.is_lost() {
            return Err(GpuError::Lost);
        }
        let view = buffer.get_mapped_range(..bytes).map_err(|_| GpuError::Lost)?;
        let value = read(&view);
        drop(view);
        buffer.unmap();
        Ok(value)
    }
}

/// The buffers that a shader takes.
pub(super) struct Layout {
    group: wgpu::BindGroupLayout,
    pipeline: wgpu::PipelineLayout,
    #[cfg(target_arch = "wasm32")]
    buffers: Vec<wgpu::BufferBindingType>,
}

/// Frees its memory when dropped; in a browser a bare `wgpu::Buffer` waits for the garbage collector.
pub(super) struct Buffer(wgpu::Buffer);

impl std::ops::Deref for Buffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.0
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.0.destroy();
    }
}
