//! Corner detection: known answers, the definition, and the GPU against its twin.

mod definition;
mod known;
mod subpixel;
mod twins;

use mvflow::{Corner, CornerSettings, Size};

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
