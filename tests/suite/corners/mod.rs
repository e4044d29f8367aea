//! Corner detection: known answers, the definition, and the GPU against its twin.

mod definition;
mod known;
mod twins;

use mvflow::gpu::wgpu::util::{BufferInitDescriptor, DeviceExt};
use mvflow::gpu::{Pyramid, wgpu};
use mvflow::{Corner, CornerSettings, PlaneBuf, Size};
use mvflow_tests::{recorder, submit};

pub(crate) fn storage_buffer(contents: &[u8]) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE;
    recorder()
        .device()
        .create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
}

pub(crate) fn load_pyramid(frame: &PlaneBuf, reductions: u32) -> Pyramid {
    let pyramid = Pyramid::new(recorder(), frame.size(), reductions).unwrap();
    let pixels = storage_buffer(frame.pixels());
    submit(|encoder| {
        pyramid
            .record_buffer(encoder, &pixels, 0, frame.size().width)
            .unwrap()
    });
    pyramid
}

fn settings(max_corners: usize, quality: f32, min_distance: f32) -> CornerSettings {
    let mut settings = CornerSettings::default();
    (
        settings.max_corners,
        settings.quality,
        settings.min_distance,
    ) = (max_corners, quality, min_distance);
    settings
}

fn with_grid(mut settings: CornerSettings, columns: u32, rows: u32) -> CornerSettings {
    settings.grid = Some(Size::new(columns, rows));
    settings
}

fn pixels(corners: &[Corner]) -> Vec<(u32, u32)> {
    corners
        .iter()
        .map(|corner| (corner.position.x as u32, corner.position.y as u32))
        .collect()
}
