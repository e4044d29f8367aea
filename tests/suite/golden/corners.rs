//! Corners, with and without a mask and a grid.

use mvflow::{Corner, CornerSettings, PlaneBuf, Size};

use super::{Digest, Hashed, assert_golden, footage};

impl Hashed for Corner {
    fn feed(&self, digest: &mut Digest) {
        digest.add(&self.position).add(&self.score);
    }
}

#[test]
fn results_are_as_listed() {
    let size = Size::new(203, 131);
    let frames = footage::clip(size, 0, 3);
    let mask = PlaneBuf::from_fn(size, |x, y| ((x / 23 + y / 17) % 3) as u8).unwrap();

    let mut dense = CornerSettings::default();
    (dense.max_corners, dense.min_distance) = (5000, 0.0);
    dense.quality = 1.0 / 4096.0;
    let mut grid = dense;
    (grid.max_corners, grid.min_distance) = (60, 4.5);
    grid.grid = Some(Size::new(4, 3));
    let presets = [
        ("default", CornerSettings::default()),
        ("dense", dense),
        ("grid", grid),
    ];
    assert_golden(include_str!("corners.txt"), |context, cases| {
        for (name, settings) in &presets {
            let corners = context.detect_corners(&frames[0], settings).unwrap();
            assert!(corners.len() > 10, "{name}");
            cases.add(name, &corners);
            let masked = context.detect_corners_masked(&frames[0], &mask, settings);
            cases.add(&format!("{name}, masked"), &masked.unwrap());
        }
        let mut fine = grid;
        (fine.margin, fine.cell_quota, fine.subpixel) = (6, Some(7), Some(Default::default()));
        cases.add(
            "sub-pixel",
            &context.detect_corners(&frames[0], &fine).unwrap(),
        );
        let stream = context.corner_stream(size, &grid).unwrap();
        cases.add("grid, stream", &mvflow_tests::play(stream, &frames));
    });
}
