//! The limit on how far a block may leave the frame.

use mvflow::{BlockField, BlockSize, Partitions, SearchMethod, SearchWindow, Size};
use mvflow_tests::scene;

use super::{agreed, settings};

/// How many pixels the furthest block lies beyond the frame.
fn overhang(field: &BlockField) -> f32 {
    let frame = field.frame_size();
    let beyond = field.blocks().flat_map(|block| {
        let [dx, dy] = block.vector.to_pixels();
        let (left, top) = (block.x as f32 + dx, block.y as f32 + dy);
        let right = left + block.size.width as f32 - frame.width as f32;
        let bottom = top + block.size.height as f32 - frame.height as f32;
        [-left, -top, right, bottom]
    });
    beyond.fold(0.0, f32::max)
}

#[test]
fn no_block_passes_the_limit_and_those_within_it_keep_their_motion() {
    let size = Size::new(203, 165);
    let a = scene(size, |x, y| (x, y));
    let window = SearchMethod::Exhaustive(SearchWindow::INTEL_16X12);
    let modes = [
        settings(|_| {}),
        settings(|settings| settings.block = BlockSize::B32),
        settings(|settings| (settings.block, settings.half_size) = (BlockSize::B16, true)),
        settings(|settings| settings.partitions = Some(Partitions::default())),
        settings(|settings| (settings.method, settings.block) = (window, BlockSize::B16)),
    ];
    for motion @ [dx, dy] in [[8.0, -6.0], [-8.0, 6.0]] {
        let b = scene(size, |x, y| (x - f64::from(dx), y - f64::from(dy)));
        for mut settings in modes.clone() {
            assert!(overhang(&agreed([&a, &b], None, &settings)) > 5.0);
            for limit in [0, 3] {
                settings.max_overhang = Some(limit);
                let field = agreed([&a, &b], None, &settings);
                assert!(overhang(&field) <= limit as f32, "{settings:?}");
                let middle = field.vector_at(100, 80).unwrap();
                assert_eq!(middle.to_pixels(), motion, "{settings:?}");
            }
        }
    }
}

#[test]
fn a_limit_beyond_every_vector_changes_nothing() {
    let [a, b] = [0.0, 7.5].map(|dx| scene(Size::new(40, 30), |x, y| (x - dx, y)));
    let limited = settings(|settings| settings.max_overhang = Some(u32::MAX));
    assert_eq!(
        agreed([&a, &b], None, &limited),
        agreed([&a, &b], None, &settings(|_| {}))
    );
}
