//! A device's compiled pipelines, and the one place where buffers are made.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mvflow_core::{Backend, Error, Result};
use mvflow_shaders::Shader;
use rayon::prelude::*;
use wgpu::BufferUsages as Usages;

use super::kernel::{Kernel, KernelLog, rows_per_slice};
use super::pipeline::Pipeline;
use super::{catch_errors, lock, lost};

/// Makes pyramids and plans on one device. Clones share their compiled pipelines.
#[derive(Clone, Debug)]
pub struct Recorder {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Arc<Mutex<HashMap<Shader, Arc<Pipeline>>>>,
    /// While it is `Some`, what [`compiling_together`](Self::compiling_together) has yet to compile.
    postponed: Arc<Mutex<Option<Vec<Arc<Pipeline>>>>>,
    log: Option<KernelLog>,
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
            postponed: Arc::default(),
            log: None,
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

    /// `shader` with its parameters fixed, for dispatches whose time grows only with the frame's
    /// pixels. The first use of a shader compiles it.
    pub(crate) fn kernel(&self, shader: Shader, params: &impl bytemuck::Pod) -> Result<Kernel> {
        self.prepare(&shader)?;
        self.uncompiled_kernel(shader, params)
    }

    /// The same for a kernel that may never run. It needs [`Kernel::compile`] before a dispatch.
    pub(super) fn uncompiled_kernel(
        &self,
        shader: Shader,
        params: &impl bytemuck::Pod,
    ) -> Result<Kernel> {
        let uniform = self.uniform(&shader, params)?;
        self.assemble(shader, vec![uniform], u32::MAX)
    }

    /// A kernel whose dispatch of up to `most_groups` may be too long for a slow GPU, and then runs
    /// as several slices of rows. `group_time` is as for [`Kernel::taking`].
    ///
    /// `params` makes a slice's parameters from its first row, which the shader must add to its
    /// `workgroup_id.y`. Work of a usual size is one slice.
    pub(crate) fn sliced_kernel<P: bytemuck::Pod>(
        &self,
        shader: Shader,
        most_groups: [u32; 2],
        group_time: Duration,
        params: impl Fn(u32) -> P,
    ) -> Result<Kernel> {
        let [across, down] = most_groups;
        let rows = rows_per_slice(group_time.saturating_mul(across));
        let uniforms = (0..down.max(1))
            .step_by(rows as usize)
            .map(|first_row| self.uniform(&shader, &params(first_row)))
            .collect::<Result<_>>()?;
        self.prepare(&shader)?;
        Ok(self.assemble(shader, uniforms, rows)?.taking(group_time))
    }

    /// What `make` makes, with the shaders that it needs compiled side by side on the rayon pool. A plan
    /// then waits only for its slowest. OpenGL has one context, and a browser one thread.
    pub(crate) fn compiling_together<T>(&self, make: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        if cfg!(target_family = "wasm") || self.device.adapter_info().backend == wgpu::Backend::Gl {
            return make(self);
        }
        let recorder = Self {
            postponed: Arc::new(Mutex::new(Some(Vec::new()))),
            ..self.clone()
        };
        let made = make(&recorder)?;
        let postponed = lock(&recorder.postponed).take().unwrap_or_default();
        let compile = |pipeline: &Arc<Pipeline>| pipeline.compile(&self.device);
        // Using the pool would start its threads.
        if postponed.len() < 2 {
            postponed.iter().try_for_each(compile)?;
        } else {
            postponed.par_iter().try_for_each(compile)?;
        }
        Ok(made)
    }

    /// A clone whose kernels note their dispatches in `log`.
    pub(crate) fn logging_to(&self, log: KernelLog) -> Self {
        Self {
            log: Some(log),
            ..self.clone()
        }
    }

    fn assemble(
        &self,
        shader: Shader,
        uniforms: Vec<wgpu::Buffer>,
        rows_per_slice: u32,
    ) -> Result<Kernel> {
        let mut kernel = Kernel::new(
            &self.device,
            self.pipeline(&shader)?,
            uniforms,
            rows_per_slice,
        );
        kernel.log = self.log.clone().map(|log| Box::new((log, shader)));
        Ok(kernel)
    }

    fn uniform(&self, shader: &Shader, params: &impl bytemuck::Pod) -> Result<wgpu::Buffer> {
        self.filled(shader.name, bytemuck::bytes_of(params), Usages::UNIFORM)
    }

    fn pipeline(&self, shader: &Shader) -> Result<Arc<Pipeline>> {
        match lock(&self.pipelines).entry(shader.clone()) {
            Entry::Occupied(known) => Ok(Arc::clone(known.get())),
            Entry::Vacant(place) => {
                let new = catch_errors(&self.device, || Pipeline::new(&self.device, shader))?;
                Ok(Arc::clone(place.insert(Arc::new(new))))
            }
        }
    }

    /// Compiles `shader` if it is new: now, or with the others that are being compiled together.
    pub(crate) fn prepare(&self, shader: &Shader) -> Result<()> {
        let pipeline = self.pipeline(shader)?;
        if let Some(postponed) = lock(&self.postponed).as_mut() {
            let is_listed = postponed.iter().any(|other| Arc::ptr_eq(other, &pipeline));
            if !is_listed && pipeline.compiled().is_none() {
                postponed.push(pipeline);
            }
            return Ok(());
        }
        pipeline.compile(&self.device)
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
    pub(crate) fn filled(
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
