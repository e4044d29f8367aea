//! The true-motion search, and what builds on it, on repeating texture.

use mvflow::{
    Backend, Block, Context, PlaneBuf, Point, SearchSettings, Size, TrackSettings, TrackStatus,
};
use mvflow_tests::scene;

use super::agreed;

const SIZE: Size = Size::new(640, 360);

/// Whether a place is on the bright part of a pattern.
type Pattern = fn(f64, f64) -> bool;

fn squares(x: f64, y: f64, side: f64) -> bool {
    ((x / side).floor() + (y / side).floor()) % 2.0 == 0.0
}

fn fence(x: f64, y: f64, period: f64) -> bool {
    (x + y).rem_euclid(period) < 2.5 || (x - y).rem_euclid(period) < 2.5
}

fn bricks(x: f64, y: f64, height: f64) -> bool {
    let stagger = (y / height).floor() % 2.0 * height;
    y.rem_euclid(height) < 2.0 || (x + stagger).rem_euclid(2.0 * height) < 2.0
}

/// The pattern before and after it moves, with even noise of this standard deviation. Outside
/// `covered` lies texture that never repeats.
fn frames(
    size: Size,
    pattern: Pattern,
    motion: [f64; 2],
    noise: f64,
    covered: Pattern,
) -> [PlaneBuf; 2] {
    let mut random = fastrand::Rng::with_seed(7);
    [[0.0; 2], motion].map(|[dx, dy]| {
        let backdrop = scene(size, |x, y| (x - dx, y - dy));
        PlaneBuf::from_fn(size, |column, row| {
            let (x, y) = (f64::from(column) - dx, f64::from(row) - dy);
            let bright = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]]
                .map(|[right, down]| f64::from(u8::from(pattern(x + right, y + down))));
            let grey = match covered(x, y) {
                true => 50.0 + 35.0 * bright.iter().sum::<f64>(),
                false => backdrop.as_plane().row(row)[column as usize].into(),
            };
            (grey + noise * 12f64.sqrt() * (random.f64() - 0.5)).round() as u8
        })
        .unwrap()
    })
}

fn blocks_of([a, b]: &[PlaneBuf; 2]) -> Vec<Block> {
    let context = Context::new(Backend::Cpu).unwrap();
    let field = context.search_blocks(a, b, &SearchSettings::motion());
    field.unwrap().blocks().collect()
}

fn mean(blocks: &[Block], value: impl Fn(&Block) -> f32) -> f32 {
    blocks.iter().map(value).sum::<f32>() / blocks.len() as f32
}

fn share_right(blocks: &[Block], [dx, dy]: [f64; 2]) -> f32 {
    mean(blocks, |block| {
        let [x, y] = block.vector.to_pixels().map(f64::from);
        ((x - dx).abs().max((y - dy).abs()) <= 1.5).into()
    })
}

fn mean_confidence(blocks: &[Block]) -> f32 {
    mean(blocks, |block| block.confidence.unwrap())
}

#[test]
fn the_shortest_of_equal_matches_is_taken_and_doubted() {
    let cases: [(&str, Pattern, [f64; 2], f64); 12] = [
        ("8 px squares", |x, y| squares(x, y, 8.0), [0.0, 0.0], 2.0),
        ("20 px squares", |x, y| squares(x, y, 20.0), [3.0, 1.0], 0.0),
        ("3 px squares", |x, y| squares(x, y, 3.0), [1.0, 0.0], 3.0),
        (
            "11.3 px squares",
            |x, y| squares(x, y, 11.3),
            [1.5, 0.5],
            0.0,
        ),
        (
            "13 px squares",
            |x, y| squares(x, y, 13.0),
            [-4.0, 2.5],
            8.0,
        ),
        (
            "40 px squares",
            |x, y| squares(x, y, 40.0),
            [14.0, 6.0],
            0.0,
        ),
        ("stripes", |x, _| squares(x, 0.0, 6.0), [2.0, 0.0], 0.0),
        ("a fence", |x, y| fence(x, y, 18.0), [2.0, 3.0], 2.0),
        ("a fine fence", |x, y| fence(x, y, 9.0), [0.0, -1.0], 1.0),
        (
            "a fence between pixels",
            |x, y| fence(x, y, 13.3),
            [1.5, 2.5],
            0.0,
        ),
        ("bricks", |x, y| bricks(x, y, 12.0), [3.0, -2.0], 3.0),
        ("large bricks", |x, y| bricks(x, y, 20.0), [6.0, 1.0], 1.0),
    ];
    let mut failures = Vec::new();
    for (name, pattern, motion, noise) in cases {
        let blocks = blocks_of(&frames(SIZE, pattern, motion, noise, |_, _| true));
        let (right, confidence) = (share_right(&blocks, motion), mean_confidence(&blocks));
        if right < 0.97 || confidence > 0.3 {
            failures.push(format!("{name}: {right} right, confidence {confidence}"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn only_the_repeating_part_of_a_frame_is_doubted() {
    let floor: Pattern = |x, y| (150.0..470.0).contains(&x) && y > 140.0;
    let motion = [2.0, 1.0];
    let blocks = blocks_of(&frames(SIZE, |x, y| squares(x, y, 8.0), motion, 1.0, floor));
    assert!(share_right(&blocks, motion) > 0.98);
    let (tiles, rest): (Vec<_>, Vec<_>) =
        (blocks.iter()).partition(|block| floor(f64::from(block.x + 4), f64::from(block.y + 4)));
    assert!(mean_confidence(&tiles) < 0.35 && mean_confidence(&rest) > 0.7);
}

#[test]
fn robust_tracking_keeps_to_the_nearest_corner() {
    let context = Context::new(Backend::Cpu).unwrap();
    let corners: Vec<_> = (0..1000u16)
        .map(|index| {
            Point::new(
                f32::from(index % 50 + 12) * 8.0,
                f32::from(index / 50 + 12) * 8.0,
            )
        })
        .collect();
    for motion in [[0.0, 0.0], [3.0, -2.0]] {
        let [a, b] = frames(SIZE, |x, y| squares(x, y, 8.0), motion, 2.0, |_, _| true);
        let tracks = context
            .track_points(&a, &b, &corners, &TrackSettings::robust())
            .unwrap();
        for (track, corner) in tracks.iter().zip(&corners) {
            let moved = [track.position.x - corner.x, track.position.y - corner.y].map(f64::from);
            assert_eq!(track.status, TrackStatus::Tracked);
            assert!((moved[0] - motion[0]).hypot(moved[1] - motion[1]) < 0.5);
        }
    }
}

#[test]
fn the_shaders_equal_their_twins() {
    let size = Size::new(331, 170);
    let pattern: Pattern = |x, y| {
        if x < 170.0 {
            squares(x, y, 5.0)
        } else {
            bricks(x, y, 14.0)
        }
    };
    let [a, b] = frames(size, pattern, [2.5, 1.0], 2.0, |_, y| y > 30.0);
    agreed([&a, &b], None, &SearchSettings::motion());
}
