//! Motion compensation.

use mvflow::{BlockField, Metric, PlaneBuf, Size};
use mvflow_tests::{AWKWARD_SIZES, assert_twins, gpu, noise, scene};

use super::{BLOCKS, LARGE_BLOCKS, agreed, random_settings, random_vectors};

fn bilinear(frame: &PlaneBuf, x: f32, y: f32) -> u8 {
    let Size { width, height } = frame.size();
    let pixel = |x: f32, y: f32| {
        f32::from(
            frame.as_plane().row((y as u32).min(height - 1))[(x as u32).min(width - 1) as usize],
        )
    };
    let (left, top) = (x.floor(), y.floor());
    let across = |y| pixel(left, y) + (x - left) * (pixel(left + 1.0, y) - pixel(left, y));
    (across(top) + (y - top) * (across(top + 1.0) - across(top))).round() as u8
}

#[test]
fn any_vector_samples_bilinearly_with_repeated_edges() {
    let mut random = fastrand::Rng::with_seed(3);
    for size in AWKWARD_SIZES {
        let reference = noise(size, 1);
        for (cell, most) in BLOCKS
            .into_iter()
            .chain(LARGE_BLOCKS)
            .flat_map(|cell| [(cell, 90), (cell, i16::MAX)])
        {
            let grid = size.cells(cell.side());
            let vectors = random_vectors(&mut random, grid, most);
            let field = BlockField::new(size, cell, vectors, vec![0; grid.area()]).unwrap();
            let expected = PlaneBuf::from_fn(size, |x, y| {
                let [dx, dy] = field.vector_at(x, y).unwrap().to_pixels();
                bilinear(&reference, x as f32 + dx, y as f32 + dy)
            });
            let case = format!("{size}, {cell:?}");
            assert_eq!(
                assert_twins(&case, |context| context.compensate(&reference, &field)),
                expected,
                "{case}"
            );
        }
    }
}

#[test]
fn the_residual_of_each_block_is_its_distortion() {
    let mut random = fastrand::Rng::with_seed(4);
    let size = Size::new(128, 64);
    let (a, b) = (
        scene(size, |x, y| (x, y)),
        scene(size, |x, y| (1.07 * x - 3.0, y + 0.04 * x)),
    );
    for _ in 0..20 {
        let mut settings = random_settings(&mut random);
        (settings.metric, settings.half_size) = (Metric::Sad, false);
        let field = agreed([&a, &b], None, &settings);
        let prediction = gpu().compensate(&b, &field).unwrap();
        for block in field.blocks() {
            let rows = (block.y..block.y + block.size.height).map(|y| y * size.width + block.x);
            let residuals = (rows.flat_map(|start| start..start + block.size.width)).map(|at| {
                u32::from(a.pixels()[at as usize].abs_diff(prediction.pixels()[at as usize]))
            });
            assert_eq!(
                residuals.sum::<u32>(),
                block.distortion,
                "{block:?}, {settings:?}"
            );
        }
    }
}
