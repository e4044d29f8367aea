//! An app that owns its wgpu device: it renders two frames, has mvflow find the motion between them,
//! and draws the vectors on top, in one encoder and with no readback of any vector.
//!
//! ```sh
//! cargo run --release --example own_device -- vectors.png
//! ```
//!
//! Having no window, it saves the finished picture.

use anyhow::{Context as _, Result};
use mvflow::gpu::wgpu::{self, BufferUsages, PrimitiveTopology, TextureUsages};
use mvflow::gpu::{Pyramid, Recorder, SearchPlan};
use mvflow::{BlockSize, SearchSettings, Size};

const SIZE: Size = Size::new(640, 400);
const BLOCK: BlockSize = BlockSize::B16;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

fn main() -> Result<()> {
    let output = std::env::args_os()
        .nth(1)
        .context("usage: own_device OUTPUT.png")?;
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let screen = create_screen(&device);
    let scene = create_pipeline(&device, "scene", PrimitiveTopology::TriangleList);
    let lines = create_pipeline(&device, "line", PrimitiveTopology::LineList);

    // Once: a plan, a pyramid for each of two frames, and a bind group that reads the plan's results.
    let recorder = Recorder::new(&device, &queue)?;
    let mut settings = SearchSettings::motion();
    settings.block = BLOCK;
    let search = SearchPlan::new(&recorder, SIZE, &settings)?;
    let pyramid = || Pyramid::new(&recorder, SIZE, search.reductions());
    let pyramids = [pyramid()?, pyramid()?];
    let vectors = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &lines.get_bind_group_layout(0),
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: search.results().as_entire_binding(),
        }],
    });

    // Each frame: render, load, search, draw.
    let mut encoder = device.create_command_encoder(&Default::default());
    for time in 0..2 {
        begin_pass(&mut encoder, &screen, &scene).draw(0..3, time..time + 1);
        let [current, previous] = [time, time + 1].map(|frame| &pyramids[frame as usize % 2]);
        current.record_texture(&mut encoder, &screen)?;
        if time > 0 {
            search.record(&mut encoder, current, previous)?;
            let mut pass = begin_pass(&mut encoder, &screen, &lines);
            pass.set_bind_group(0, &vectors, &[]);
            pass.draw(0..2, 0..search.grid().area() as u32);
        }
    }

    let screenshot = copy_to_host(&device, &mut encoder, screen.texture());
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let pixels = screenshot.get_mapped_range(..)?;
    Ok(image::save_buffer(
        output,
        &pixels,
        SIZE.width,
        SIZE.height,
        image::ColorType::Rgba8,
    )?)
}

fn create_screen(device: &wgpu::Device) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: SIZE.width,
            height: SIZE.height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: TextureUsages::RENDER_ATTACHMENT
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    device
        .create_texture(&descriptor)
        .create_view(&Default::default())
}

fn create_pipeline(
    device: &wgpu::Device,
    name: &str,
    topology: PrimitiveTopology,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("own_device.wgsl"));
    let constants = [
        ("WIDTH", SIZE.width),
        ("HEIGHT", SIZE.height),
        ("BLOCK", BLOCK.side()),
    ];
    let constants = &constants.map(|(name, value)| (name, value.into()));
    let options = wgpu::PipelineCompilationOptions {
        constants,
        ..Default::default()
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(name),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(&format!("{name}_vertex")),
            compilation_options: options.clone(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(&format!("{name}_fragment")),
            compilation_options: options,
            targets: &[Some(FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    pipeline: &wgpu::RenderPipeline,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Load,
        store: wgpu::StoreOp::Store,
    };
    let target = wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops,
    };
    let descriptor = wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target)],
        ..Default::default()
    };
    let mut pass = encoder.begin_render_pass(&descriptor);
    pass.set_pipeline(pipeline);
    pass
}

/// A buffer that holds the texture's pixels, mapped, once `encoder` has run.
fn copy_to_host(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    texture: &wgpu::Texture,
) -> wgpu::Buffer {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * SIZE.area() as u64,
        usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(4 * SIZE.width),
        ..Default::default()
    };
    let target = wgpu::TexelCopyBufferInfo {
        buffer: &buffer,
        layout,
    };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
    encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
    buffer
}
