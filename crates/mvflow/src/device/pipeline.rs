//! Compiling a shader.

use std::sync::{Mutex, OnceLock};

use mvflow_core::Result;
use mvflow_shaders::{Binding, Shader};

use super::{catch_errors, lock};

/// A shader and its layout, which can be bound before the shader has compiled.
#[derive(Debug)]
pub(super) struct Pipeline {
    shader: Shader,
    pub(super) layout: wgpu::BindGroupLayout,
    compiled: OnceLock<wgpu::ComputePipeline>,
    /// Held while it compiles, so that only threads that need the same shader wait for each other.
    compiling: Mutex<()>,
}

impl Pipeline {
    pub(super) fn new(device: &wgpu::Device, shader: &Shader) -> Self {
        debug_assert!(
            mvflow_shaders::variants().contains(shader),
            "{shader} is not in variants()"
        );
        let label = Some(shader.name);
        let buffer = |ty| wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let types = shader.bindings.iter().map(|binding| match binding {
            Binding::Read => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            Binding::Write => buffer(wgpu::BufferBindingType::Storage { read_only: false }),
            Binding::Texture => wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: false },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
        });
        let entries: Vec<_> = (0..)
            .zip(
                [buffer(wgpu::BufferBindingType::Uniform)]
                    .into_iter()
                    .chain(types),
            )
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            })
            .collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        Self {
            shader: shader.clone(),
            layout,
            compiled: OnceLock::new(),
            compiling: Mutex::default(),
        }
    }

    /// `None` until [`compile`](Self::compile) has succeeded.
    pub(super) fn compiled(&self) -> Option<&wgpu::ComputePipeline> {
        self.compiled.get()
    }

    /// Compiles it, unless that has been done.
    pub(super) fn compile(&self, device: &wgpu::Device) -> Result<()> {
        let _alone = lock(&self.compiling);
        if self.compiled().is_none() {
            let pipeline = catch_errors(device, || self.create(device))?;
            self.compiled.get_or_init(|| pipeline);
        }
        Ok(())
    }

    fn create(&self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        let label = Some(self.shader.name);
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(
                &device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&self.layout)],
                    immediate_size: 0,
                }),
            ),
            module: &create_module(device, &self.shader),
            entry_point: Some("main"),
            // Every shader writes its workgroup memory before reading it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }
}

#[allow(
    unsafe_code,
    reason = "loop counters stop unrolling; docs/performance.md has the gain"
)]
fn create_module(device: &wgpu::Device, shader: &Shader) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(shader.name),
        source: wgpu::ShaderSource::Wgsl(shader.source().into()),
    };
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: the one check dropped guards against endless loops. Only our own shaders come here,
    // and each of their loops runs to a constant, a validated setting or a buffer's capacity.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}
