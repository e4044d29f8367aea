//! Values, on whichever device has VME and through each interface that it offers.
//!
//! `scripts/check-vme.sh` runs these on the software model. To run them on real hardware:
//! `cargo test -p mvflow-opencl hardware -- --ignored --nocapture`.

mod open_points;
mod search_path;
mod values;

use mvflow_core::Error;

use super::*;

/// Our kernel on the first device. On one that has only the built-in kernel, checks instead that
/// `settings` are refused.
fn device_side(settings: &SearchSettings) -> Option<Vme> {
    let vme = Vme::open().unwrap();
    if vme.interface == Interface::DeviceSide {
        return Some(vme);
    }
    let frame = noise(Size::new(16, 16), 1);
    let request = SearchRequest::new(frame.as_plane(), frame.as_plane(), settings).unwrap();
    assert!(matches!(
        vme.search(&request),
        Err(Error::Unsupported { .. })
    ));
    None
}

/// A pixel, with the edges repeated beyond the frame.
fn pixel(frame: &PlaneBuf, x: i32, y: i32) -> u8 {
    let row = frame
        .as_plane()
        .row(y.clamp(0, frame.size().height as i32 - 1) as u32);
    row[x.clamp(0, row.len() as i32 - 1) as usize]
}

/// The source whose every pixel is exactly at `motion(x, y)` in `reference`, sampled bilinearly.
fn moved(reference: &PlaneBuf, motion: impl Fn(u32, u32) -> MotionVector) -> PlaneBuf {
    let sample = |x: u32, y: u32| {
        let [dx, dy] = motion(x, y).to_pixels();
        let (x, y) = (x as f32 + dx, y as f32 + dy);
        let weighted = |[u, v]: [f32; 2]| {
            let weight = (1.0 - (x - u).abs()) * (1.0 - (y - v).abs());
            weight * f32::from(pixel(reference, u as i32, v as i32))
        };
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
        let around = corners.map(|[i, j]| weighted([x.floor() + i, y.floor() + j]));
        around.iter().sum::<f32>().round() as u8
    };
    PlaneBuf::from_fn(reference.size(), sample).unwrap()
}

/// A vector of whole pixels.
fn pixels(x: i32, y: i32) -> MotionVector {
    MotionVector::new(4 * x as i16, 4 * y as i16)
}
