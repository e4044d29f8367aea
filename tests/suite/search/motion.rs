//! The true-motion search.

use mvflow::{Block, BlockField, PlaneBuf, SearchSettings, Size, Subpel};
use mvflow_tests::{AWKWARD_SIZES, data, flat, hard_pairs, noise, scene};

use super::{BLOCKS, agreed, random_vectors};

const SIZE: Size = Size::new(320, 200);

fn motion(a: &PlaneBuf, b: &PlaneBuf) -> BlockField {
    agreed([a, b], None, &SearchSettings::motion())
}

fn moved(size: Size, [dx, dy]: [f32; 2]) -> PlaneBuf {
    scene(size, |x, y| (x - f64::from(dx), y - f64::from(dy)))
}

/// The share of the blocks that `chosen` picks whose vector is within `tolerance` of `expected`.
fn share_near(
    field: &BlockField,
    expected: [f32; 2],
    tolerance: f32,
    chosen: impl Fn(&Block) -> bool,
) -> f32 {
    let is_near = |block: &Block| {
        let [dx, dy] = block.vector.to_pixels();
        (dx - expected[0]).abs().max((dy - expected[1]).abs()) <= tolerance
    };
    let blocks: Vec<_> = field.blocks().filter(chosen).collect();
    blocks.iter().filter(|block| is_near(block)).count() as f32 / blocks.len() as f32
}

fn mean_confidence(blocks: impl Iterator<Item = Block>) -> f32 {
    let confidences: Vec<_> = blocks.map(|block| block.confidence.unwrap()).collect();
    confidences.iter().sum::<f32>() / confidences.len() as f32
}

#[test]
fn hard_pictures_of_every_size() {
    for size in AWKWARD_SIZES {
        for (_, a, b) in &hard_pairs(size) {
            motion(a, b);
        }
    }
}

/// On noise every bit of a window counts, including those that overhang the frame.
#[test]
fn every_block_size_overhangs_the_edge_by_any_amount() {
    for block in BLOCKS {
        let mut settings = SearchSettings::motion();
        settings.block = block;
        for extra in 0..16 {
            let size = Size::new(64 + extra, 79 - extra);
            agreed([&noise(size, 1), &noise(size, 2)], None, &settings);
        }
    }
}

#[test]
fn random_sizes_settings_and_predictors() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..30 {
        let size = Size::new(random.u32(1..300), random.u32(1..200));
        let mut settings = SearchSettings::motion();
        settings.block = random.choice(BLOCKS).unwrap();
        settings.subpel = random
            .choice([Subpel::Integer, Subpel::Half, Subpel::Quarter])
            .unwrap();
        settings.half_size = random.bool();
        settings.half_size &= settings.validate().is_ok();
        let [dx, dy] = [(); 2].map(|()| 40.0 * random.f64() - 20.0);
        let (a, b) = (
            moved(size, [0.0; 2]),
            scene(size, |x, y| (1.1 * x - dx, 0.9 * y - dy)),
        );
        let most = random.choice([100, i16::MAX]).unwrap();
        let predictors = random_vectors(&mut random, settings.predictor_grid(size), most);
        agreed([&a, &b], random.bool().then_some(&predictors), &settings);
    }
}

#[test]
fn a_fraction_of_a_pixel_is_found_whatever_the_exposure() {
    let shift = [5.25, -2.5];
    let mut second = moved(SIZE, shift);
    for _ in 0..2 {
        let field = motion(&moved(SIZE, [0.0; 2]), &second);
        assert!(share_near(&field, shift, 0.25, |_| true) > 0.9);
        assert!(mean_confidence(field.blocks()) > 0.8);
        second
            .pixels_mut()
            .iter_mut()
            .for_each(|grey| *grey = *grey / 2 + 70);
    }
}

#[test]
fn it_reaches_256_pixels_at_1080p() {
    let (size, shift) = (Size::new(1920, 1080), [256.0, -256.0]);
    let field = motion(&moved(size, [0.0; 2]), &moved(size, shift));
    assert!(share_near(&field, shift, 0.0, |block| block.x < 1640 && block.y > 280) > 0.98);
}

#[test]
fn an_object_keeps_its_own_motion_and_what_it_covers_is_doubted() {
    let with_object_at = |left: f64| {
        scene(SIZE, |x, y| {
            let on_object = (left..left + 96.0).contains(&x) && (48.0..144.0).contains(&y);
            if on_object {
                (x - left + 9000.0, y)
            } else {
                (x, y)
            }
        })
    };
    let field = motion(&with_object_at(64.0), &with_object_at(96.0));
    let within = |block: &Block, left, right| {
        (left..right).contains(&block.x) && (56..136).contains(&block.y)
    };
    assert!(share_near(&field, [32.0, 0.0], 0.25, |block| within(block, 72, 152)) > 0.95);
    assert!(share_near(&field, [0.0, 0.0], 0.25, |block| within(block, 208, 320)) > 0.95);
    assert!(mean_confidence(field.blocks().filter(|block| within(block, 168, 184))) < 0.3);
}

#[test]
fn flat_frames_stay_still_and_unrelated_ones_earn_no_confidence() {
    let field = motion(&flat(SIZE, 30), &flat(SIZE, 200));
    assert_eq!(share_near(&field, [0.0; 2], 0.0, |_| true), 1.0);
    assert_eq!(mean_confidence(field.blocks()), 0.0);
    assert!(mean_confidence(motion(&noise(SIZE, 1), &noise(SIZE, 2)).blocks()) < 0.35);
}

#[test]
#[ignore = "needs MVFLOW_DATA"]
fn real_motion_is_found() {
    let pairs = data::pairs();
    let (mut mean_error, mut percent_bad) = (0.0, 0.0);
    for pair in &pairs {
        let (field, width) = (motion(&pair.a, &pair.b), pair.a.size().width);
        let error = |(index, truth): (u32, &Option<[f32; 2]>)| {
            let [dx, dy] = field.vector_at(index % width, index / width)?.to_pixels();
            truth.map(|[x, y]| f64::from((dx - x).hypot(dy - y)))
        };
        let errors: Vec<_> = (0..).zip(&pair.flow).filter_map(error).collect();
        let weight = 1.0 / (pairs.len() * errors.len()) as f64;
        mean_error += weight * errors.iter().sum::<f64>();
        percent_bad += 100.0 * weight * errors.iter().filter(|&&error| error > 3.0).count() as f64;
    }
    assert!(
        percent_bad <= 7.5 && mean_error <= 2.8,
        "{percent_bad}% bad, mean error {mean_error}"
    );
}
