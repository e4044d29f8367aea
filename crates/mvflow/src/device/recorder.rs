//! A device's compiled pipelines, and the one place where buffers are made.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{self, Poll, Waker};

use mvflow_core::{Backend, Error, Result};
use mvflow_shaders::Shader;
use wgpu::BufferUsages as Usages;

use super::kernel::{Kernel, Pipeline};
use crate::engine::lock;

/// Makes pyramids and plans on one device. Clones share their compiled pipelines.
#[derive(Clone, Debug)]
pub struct Recorder {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Arc<Mutex<HashMap<Shader, Pipeline>>>,
}

impl Recorder {
    /// Works on `device`, which needs the compute limits of [`wgpu::Limits::downlevel_defaults`]
    /// and no optional feature.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        check_limits(&device.limits())?;
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Arc::default(),
        })
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue, which only a [`context`](Self::context) submits to.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// `shader` with its parameters fixed. The first use of a shader compiles it.
    pub(crate) fn kernel(&self, shader: Shader, params: &impl bytemuck::Pod) -> Result<Kernel> {
        let uniform = self.filled(shader.name, bytemuck::bytes_of(params), Usages::UNIFORM)?;
        let mut pipelines = lock(&self.pipelines);
        let pipeline = match pipelines.get(&shader) {
            Some(pipeline) => pipeline.clone(),
            None => {
                let pipeline =
                    catch_errors(&self.device, || Pipeline::compile(&self.device, &shader))?;
                pipelines.entry(shader).or_insert(pipeline).clone()
            }
        };
        Ok(Kernel::new(&self.device, pipeline, uniform))
    }

    /// A zeroed storage buffer of at least `bytes`, which can be copied from and to.
    pub(crate) fn buffer(&self, label: &'static str, bytes: u64) -> Result<wgpu::Buffer> {
        let most = self.device.limits().max_storage_buffer_binding_size;
        check_fits(label, bytes, most)?;
        self.allocate(
            label,
            bytes,
            Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST,
            false,
        )
    }

    /// A buffer that starts out with `contents`.
    pub(super) fn filled(
        &self,
        label: &'static str,
        contents: &[u8],
        usage: Usages,
    ) -> Result<wgpu::Buffer> {
        let buffer = self.allocate(label, contents.len() as u64, usage, true)?;
        let mut view = buffer.get_mapped_range_mut(..).map_err(lost)?;
        view.slice(..contents.len()).copy_from_slice(contents);
        drop(view);
        buffer.unmap();
        Ok(buffer)
    }

    /// Sizes round up to 16 bytes, which suits copies, uniforms and arrays of vectors alike.
    pub(crate) fn allocate(
        &self,
        label: &'static str,
        bytes: u64,
        usage: Usages,
        mapped_at_creation: bool,
    ) -> Result<wgpu::Buffer> {
        let size = bytes.max(1).next_multiple_of(16);
        check_fits(label, size, self.device.limits().max_buffer_size)?;
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation,
        };
        catch_errors(&self.device, || self.device.create_buffer(&descriptor))
    }
}

fn check_fits(label: &str, bytes: u64, most: u64) -> Result<()> {
    if bytes <= most {
        return Ok(());
    }
    Err(Error::OutOfMemory(format!(
        "the {label} buffer needs {bytes} bytes, but this device allows at most {most}"
    )))
}

fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    let least = wgpu::Limits::downlevel_defaults();
    macro_rules! require {
        ($($name:ident),*) => {$(
            if limits.$name < least.$name {
                let (name, has, needs) = (stringify!($name), limits.$name, least.$name);
                let reason = format!("the device's {name} is {has}, but must be at least {needs}");
                return Err(Error::Unavailable { backend: Backend::Wgpu, reason });
            }
        )*};
    }
    require!(
        max_storage_buffers_per_shader_stage,
        max_compute_workgroup_storage_size,
        max_compute_invocations_per_workgroup,
        max_compute_workgroup_size_x,
        max_compute_workgroups_per_dimension
    );
    Ok(())
}

/// A lost device reports nothing to an error scope; the first sign is a buffer that will not map.
pub(crate) fn lost(error: impl ToString) -> Error {
    Error::DeviceLost(error.to_string())
}

/// Runs `work`, and returns what wgpu would otherwise panic with.
///
/// A browser reports too late for this, and logs to its console instead.
pub(crate) fn catch_errors<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

    // Scopes must close in reverse order, which on unwinding only separate variables do.
    let validation = device.push_error_scope(Validation);
    let internal = device.push_error_scope(Internal);
    let memory = device.push_error_scope(OutOfMemory);
    let value = work();
    let errors = [memory, internal, validation].map(|scope| {
        match pin!(scope.pop()).poll(&mut task::Context::from_waker(Waker::noop())) {
            Poll::Ready(error) => error,
            Poll::Pending => None,
        }
    });
    match errors.into_iter().flatten().next() {
        None => Ok(value),
        Some(wgpu::Error::OutOfMemory { source }) => Err(Error::OutOfMemory(source.to_string())),
        Some(error) => Err(Error::Device(error.to_string())),
    }
}
