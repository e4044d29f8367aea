//! A compiled shader with its parameters, and the bind groups that it has been used with.

use std::sync::Mutex;

use mvflow_core::Result;
use mvflow_shaders::{Binding, Shader};

use super::catch_errors;
use crate::engine::lock;

/// Bind groups that a kernel remembers: enough for four pyramids paired both ways. Each keeps its
/// buffers alive, so more would hold on to pyramids that the caller has dropped.
const REMEMBERED_GROUPS: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

impl Pipeline {
    pub(super) fn compile(device: &wgpu::Device, shader: &Shader) -> Self {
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
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(
                &device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&layout)],
                    immediate_size: 0,
                }),
            ),
            module: &create_module(device, shader),
            entry_point: Some("main"),
            // Every shader writes its workgroup memory before reading it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        Self { pipeline, layout }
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

#[derive(Debug)]
struct Remembered {
    texture: Option<wgpu::TextureView>,
    buffers: Vec<wgpu::Buffer>,
    group: wgpu::BindGroup,
}

/// A pipeline with fixed parameters, so that recording it needs no write through the queue.
#[derive(Debug)]
pub(crate) struct Kernel {
    device: wgpu::Device,
    pipeline: Pipeline,
    params: wgpu::Buffer,
    /// Oldest first.
    remembered: Mutex<Vec<Remembered>>,
}

impl Kernel {
    pub(super) fn new(device: &wgpu::Device, pipeline: Pipeline, params: wgpu::Buffer) -> Self {
        Self {
            device: device.clone(),
            pipeline,
            params,
            remembered: Mutex::default(),
        }
    }

    pub(super) fn pipeline(&self) -> &wgpu::ComputePipeline {
        &self.pipeline.pipeline
    }

    /// The group of the parameters, then the texture if any, then the buffers.
    pub(super) fn bind(
        &self,
        texture: Option<&wgpu::TextureView>,
        buffers: &[&wgpu::Buffer],
    ) -> Result<wgpu::BindGroup> {
        let mut remembered = lock(&self.remembered);
        let same = |old: &&Remembered| {
            old.texture.as_ref() == texture && old.buffers.iter().eq(buffers.iter().copied())
        };
        if let Some(old) = remembered.iter().find(same) {
            return Ok(old.group.clone());
        }
        let resources = [self.params.as_entire_binding()]
            .into_iter()
            .chain(texture.map(wgpu::BindingResource::TextureView))
            .chain(buffers.iter().map(|buffer| buffer.as_entire_binding()));
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some("mvflow"),
            layout: &self.pipeline.layout,
            entries: &entries,
        };
        let group = catch_errors(&self.device, || self.device.create_bind_group(&descriptor))?;
        if remembered.len() == REMEMBERED_GROUPS {
            remembered.remove(0);
        }
        let buffers = buffers.iter().map(|&buffer| buffer.clone()).collect();
        remembered.push(Remembered {
            texture: texture.cloned(),
            buffers,
            group: group.clone(),
        });
        Ok(group)
    }
}
