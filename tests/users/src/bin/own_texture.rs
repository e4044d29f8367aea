//! An app with its own device and textures, which chains corners into the tracker on the GPU.

use mvflow::gpu::wgpu::{self, util::DeviceExt};
use mvflow::gpu::{CornerPlan, Pyramid, Recorder, TrackPlan};
use mvflow::{CornerSettings, Size, TrackSettings, TrackStatus};
use mvflow_users::{Outcome, wall};

const SIZE: Size = Size::new(200, 120);

fn main() -> Outcome {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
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
        format: wgpu::TextureFormat::R8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };

    let recorder = Recorder::new(&device, &queue)?;
    let corners = CornerPlan::new(&recorder, SIZE, &CornerSettings::default())?;
    let tracker = TrackPlan::new(
        &recorder,
        SIZE,
        corners.capacity(),
        &TrackSettings::classic(),
    )?;
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut load = |left| -> mvflow::Result<Pyramid> {
        let pixels = wall(left, 0, SIZE.width, SIZE.height);
        let texture =
            device.create_texture_with_data(&queue, &descriptor, Default::default(), &pixels);
        let pyramid = Pyramid::new(&recorder, SIZE, tracker.reductions())?;
        pyramid.record_texture(&mut encoder, &texture.create_view(&Default::default()))?;
        Ok(pyramid)
    };
    let (first, second) = (load(3)?, load(0)?);
    corners.record(&mut encoder, &first, None)?;
    tracker.record(
        &mut encoder,
        &first,
        &second,
        corners.results(),
        corners.capacity(),
    )?;

    let copy = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: tracker.results().size(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    encoder.copy_buffer_to_buffer(tracker.results(), 0, &copy, 0, None);
    queue.submit([encoder.finish()]);
    copy.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = copy.get_mapped_range(..)?;
    let tracks: &[[u32; 4]] = bytemuck::cast_slice(&bytes);
    let statuses = tracks
        .iter()
        .map(|&[.., status]| TrackStatus::from_code(status));
    let tracked = statuses
        .filter(|&status| status == Some(TrackStatus::Tracked))
        .count();
    println!("{tracked} corners tracked");
    assert!(tracked > 100);
    Ok(())
}
