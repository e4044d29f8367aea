//! Both back ends against a slow, literal detector that shares no code with them.

use mvflow::{CornerSettings, PlaneBuf, Size};
use mvflow_tests::{Padded, assert_twins, board, noise, scene};

use super::{pixels, settings, with_grid};

fn mirror(index: i64, length: u32) -> i64 {
    let last = i64::from(length) - 1;
    (last - (last - index.abs()).abs()).max(0)
}

/// Twice the smaller eigenvalue, rounded down.
fn score(frame: &PlaneBuf, x: i64, y: i64) -> i64 {
    let Size { width, height } = frame.size();
    let grey =
        |x, y| i64::from(frame.as_plane().row(mirror(y, height) as u32)[mirror(x, width) as usize]);
    let (mut xx, mut xy, mut yy) = (0, 0, 0);
    for (x, y) in around(x, y).map(|(x, y)| (mirror(x, width), mirror(y, height))) {
        let sobel = |at: &dyn Fn(i64, i64) -> i64| {
            (-1..=1)
                .map(|side: i64| (2 - side.abs()) * (at(1, side) - at(-1, side)))
                .sum()
        };
        let dx: i64 = sobel(&|along, side| grey(x + along, y + side));
        let dy: i64 = sobel(&|along, side| grey(x + side, y + along));
        (xx, xy, yy) = (xx + dx * dx, xy + dx * dy, yy + dy * dy);
    }
    let square: i64 = (xx - yy) * (xx - yy) + 4 * xy * xy;
    xx + yy - square.isqrt() - i64::from(square.isqrt().pow(2) < square)
}

fn around(x: i64, y: i64) -> impl Iterator<Item = (i64, i64)> {
    (0..9).map(move |index| (x - 1 + index % 3, y - 1 + index / 3))
}

fn literal_corners(
    frame: &PlaneBuf,
    mask: &PlaneBuf,
    settings: &CornerSettings,
) -> Vec<(u32, u32)> {
    let (width, height) = (
        i64::from(frame.size().width),
        i64::from(frame.size().height),
    );
    let all = || (0..width * height).map(|index| (index % width, index / width));
    let scores: Vec<_> = all().map(|(x, y)| score(frame, x, y)).collect();
    let score_at = |(x, y): (i64, i64)| scores[(y * width + x) as usize];
    let shown = || all().filter(|(x, y)| mask.pixels()[(y * width + x) as usize] != 0);
    let threshold = shown().map(score_at).max().unwrap_or(0) as f64 * f64::from(settings.quality);

    let mut peaks: Vec<_> = shown()
        .filter(|(x, y)| (1..width - 1).contains(x) && (1..height - 1).contains(y))
        .filter(|&at| score_at(at) as f64 > threshold)
        .filter(|&(x, y)| around(x, y).all(|other| score_at(other) <= score_at((x, y))))
        .collect();
    peaks.sort_by_key(|&(x, y)| std::cmp::Reverse((score_at((x, y)), y / 2, x / 2, y, x)));
    peaks.dedup_by_key(|(x, y)| (*x / 2, *y / 2));

    let grid = settings.grid.unwrap_or(Size::new(1, 1));
    let region = |(x, y): (i64, i64)| {
        (
            x * i64::from(grid.width) / width,
            y * i64::from(grid.height) / height,
        )
    };
    let mut taken: Vec<(i64, i64)> = Vec::new();
    for (x, y) in peaks {
        let is_far = |other: &(i64, i64)| {
            ((x - other.0) as f64).hypot((y - other.1) as f64) >= settings.min_distance.into()
        };
        let mates = taken
            .iter()
            .filter(|&&other| region(other) == region((x, y)))
            .count();
        if taken.iter().all(is_far) && mates < settings.max_corners.div_ceil(grid.area()) {
            taken.push((x, y));
        }
    }
    taken
        .iter()
        .take(settings.max_corners)
        .map(|&(x, y)| (x as u32, y as u32))
        .collect()
}

#[test]
fn random_frames_masks_and_settings_give_the_literal_answer() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut total = 0;
    for case in 0..60 {
        let size = Size::new(random.u32(1..200), random.u32(1..140));
        let frame = match case % 4 {
            0 => noise(size, case),
            1 => board(size, random.u32(2..8), random.u32(0..2)),
            2 => scene(size, |x, y| (x, y)),
            _ => PlaneBuf::from_fn(size, |_, _| 255 * u8::from(random.bool())).unwrap(),
        };
        let hidden_share = [0, 30, 200][random.usize(..3)];
        let mask = PlaneBuf::from_fn(size, |_, _| {
            if random.u8(..) < hidden_share {
                0
            } else {
                random.u8(1..)
            }
        })
        .unwrap();
        // Qualities and distances that binary fractions hold exactly.
        let (quality, distance) = (
            f32::from(random.u8(..64)) / 256.0,
            f32::from(random.u8(..8).pow(2)) / 4.0,
        );
        let mut settings = settings(1 << random.u32(..13), quality, distance);
        if random.bool() {
            settings = with_grid(settings, 1 << random.u32(..7), random.u32(1..6));
        }

        let (padded, name) = (
            Padded::new(&frame, random.usize(..9)),
            format!("case {case}, {size}, {settings:?}"),
        );
        let corners = assert_twins(&name, |context| {
            context
                .detect_corners_masked(padded.as_plane(), &mask, &settings)
                .unwrap()
        });
        assert_eq!(
            pixels(&corners),
            literal_corners(&frame, &mask, &settings),
            "{name}"
        );
        for (corner, (x, y)) in corners.iter().zip(pixels(&corners)) {
            assert_eq!(
                corner.score,
                score(&frame, x.into(), y.into()) as f32 / 18_727_200.0,
                "{name}"
            );
        }
        total += corners.len();
    }
    assert!(total > 3000, "only {total} corners were compared");
}
