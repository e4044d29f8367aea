//! Pictures whose motion is known, since twins can share a mistake.

use mvflow::{
    BlockField, BlockSize, CostTable, MotionVector, Partitions, PlaneBuf, SearchMethod,
    SearchSettings, SearchWindow, Shape, Size, Subpel, VectorCost,
};
use mvflow_tests::conformance::{blocks_in_view, shifted};
use mvflow_tests::{cpu, data, flat, noise, scene};

use super::{BLOCKS, LARGE_BLOCKS, METRICS, agreed, settings};

const METHODS: [SearchMethod; 2] = [
    SearchMethod::Diamond,
    SearchMethod::Exhaustive(SearchWindow::INTEL_6),
];

/// The share of the blocks in view whose vector is within `tolerance` pixels on both axes.
fn share_near(field: &BlockField, [dx, dy]: [f32; 2], tolerance: f32) -> f32 {
    let blocks = blocks_in_view(field, dx.round() as i32, dy.round() as i32);
    let near = blocks.iter().map(|block| block.vector.to_pixels());
    let near = near.filter(|[x, y]| (x - dx).abs().max((y - dy).abs()) <= tolerance);
    near.count() as f32 / blocks.len() as f32
}

fn moved_scene(size: Size, [dx, dy]: [f32; 2]) -> [PlaneBuf; 2] {
    [
        scene(size, |x, y| (x, y)),
        scene(size, |x, y| (x - f64::from(dx), y - f64::from(dy))),
    ]
}

#[test]
fn diamond_search_finds_large_motion_with_every_block_size() {
    let [a, b] = moved_scene(Size::new(530, 300), [-53.0, 38.0]);
    for block in BLOCKS.into_iter().chain(LARGE_BLOCKS) {
        let field = agreed([&a, &b], None, &settings(|settings| settings.block = block));
        let share = share_near(&field, [-53.0, 38.0], 0.0);
        assert!(share > 0.93, "{block:?}: {share}");
    }
}

#[test]
fn each_precision_finds_its_fraction() {
    for (subpel, half_size, motion) in [
        (Subpel::Integer, false, [7.0, -3.0]),
        (Subpel::Half, false, [6.5, -2.5]),
        (Subpel::Quarter, false, [6.25, -2.75]),
        (Subpel::Integer, true, [6.0, -4.0]),
        (Subpel::Quarter, true, [6.5, -2.5]),
    ] {
        let [a, b] = moved_scene(Size::new(200, 120), motion);
        for metric in METRICS {
            let settings = settings(|settings| {
                (settings.block, settings.cost) = (BlockSize::B16, VectorCost::NONE);
                (settings.subpel, settings.half_size, settings.metric) =
                    (subpel, half_size, metric);
            });
            let share = share_near(&agreed([&a, &b], None, &settings), motion, 0.0);
            assert!(share > 0.9, "{settings:?}: {share}");
        }
    }
}

#[test]
fn flat_areas_stay_still_or_on_their_predictor() {
    let grey = flat(Size::new(50, 40), 128);
    for method in METHODS {
        for partitions in [None, Some(Partitions::only(Shape::ALL))] {
            let settings = settings(|settings| {
                (settings.method, settings.partitions, settings.cost) =
                    (method, partitions, VectorCost::NONE);
            });
            let predictor = MotionVector::new(-12, 8);
            let predictors = vec![predictor; settings.predictor_grid(grey.size()).area()];
            for (predictors, expected) in [
                (None, MotionVector::ZERO),
                (Some(&predictors[..]), predictor),
            ] {
                let field = agreed([&grey, &grey], predictors, &settings);
                assert!(
                    field.vectors().iter().all(|&vector| vector == expected),
                    "{settings:?}"
                );
                assert!(
                    field
                        .shapes()
                        .unwrap_or(&[])
                        .iter()
                        .all(|&shape| shape == Shape::S16x16)
                );
            }
        }
    }
}

#[test]
fn a_table_draws_flat_areas_to_its_centre_and_stays_out_of_the_distortion() {
    let [dark, light] = [10, 12].map(|grey| flat(Size::new(40, 40), grey));
    let mut table = CostTable::new([1, 4, 5, 9, 10, 12, 14, 15]);
    table.centre = MotionVector::new(9, -14);
    for method in METHODS {
        let settings = settings(|settings| {
            (settings.method, settings.cost) = (method, VectorCost::Table(table))
        });
        for block in agreed([&dark, &light], None, &settings).blocks() {
            assert_eq!(
                (block.vector, block.distortion),
                (table.centre, 128),
                "{method:?}"
            );
        }
    }
}

#[test]
fn a_predictor_leads_the_diamond_beyond_its_reach() {
    let a = noise(Size::new(250, 40), 1);
    let b = shifted(&a, 150, 0);
    let settings = SearchSettings::default();
    let predictors =
        vec![MotionVector::from_pixels(150.0, 0.0); settings.predictor_grid(a.size()).area()];
    assert_eq!(
        share_near(&agreed([&a, &b], None, &settings), [150.0, 0.0], 1.0),
        0.0
    );
    assert_eq!(
        share_near(
            &agreed([&a, &b], Some(&predictors), &settings),
            [150.0, 0.0],
            0.0
        ),
        1.0
    );
}

#[test]
fn partitions_follow_the_boundary_between_halves_that_move_apart() {
    let size = Size::new(96, 96);
    let b = scene(size, |x, y| (2.0 * x, 2.0 * y));
    // The boundary crosses the third column or row of macroblocks, at its middle or its quarter.
    for (axis, boundary, on_boundary) in [
        (0, 40, Shape::S8x16),
        (1, 40, Shape::S16x8),
        (0, 36, Shape::S4x8),
        (1, 36, Shape::S8x4),
    ] {
        let motion = |at: [u32; 2]| {
            let mut motion = [0, 0];
            motion[axis] = if at[axis] < boundary { -1 } else { 2 };
            motion
        };
        let a = PlaneBuf::from_fn(size, |x, y| {
            let [dx, dy] = motion([x, y]);
            let from = |at: u32, by: i32| at.saturating_add_signed(by).min(95);
            b.as_plane().row(from(y, dy))[from(x, dx) as usize]
        })
        .unwrap();
        let shapes = Partitions::only(Shape::ALL);
        for method in METHODS {
            let settings = settings(|settings| {
                (settings.method, settings.partitions, settings.cost) =
                    (method, Some(shapes), VectorCost::NONE);
            });
            let field = agreed([&a, &b], None, &settings);
            for block in field.blocks() {
                let at = [block.x, block.y];
                let expected = match at[axis] {
                    32..40 => on_boundary,
                    40..48 if boundary == 40 => on_boundary,
                    40..48 => Shape::S8x8,
                    _ => Shape::S16x16,
                };
                let found = (block.size, block.vector.to_pixels(), block.distortion);
                assert_eq!(
                    found,
                    (expected.size(), motion(at).map(|part| part as f32), 0),
                    "{method:?}, {at:?}"
                );
            }
        }
    }
}

/// The mean PSNR of the first frame of each pair, as predicted from the second.
fn mean_psnr(pairs: &[data::Pair], settings: &SearchSettings) -> f64 {
    let psnr = |pair: &data::Pair| {
        let field = agreed([&pair.a, &pair.b], None, settings);
        let prediction = cpu().compensate(&pair.b, &field).unwrap();
        let pixels = pair.a.pixels().iter().zip(prediction.pixels());
        let squares: f64 = pixels.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
        10.0 * (255.0 * 255.0 * pair.a.size().area() as f64 / squares).log10()
    };
    pairs.iter().map(psnr).sum::<f64>() / pairs.len() as f64
}

#[test]
#[ignore = "needs third-party data"]
fn the_default_search_predicts_real_frames() {
    let pairs = data::pairs();
    for (subpel, least) in [(Subpel::Integer, 32.25), (Subpel::Quarter, 33.9)] {
        let mean = mean_psnr(&pairs, &settings(|settings| settings.subpel = subpel));
        assert!(mean >= least, "{subpel:?}: {mean} dB");
    }
}
