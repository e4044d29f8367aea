//! Pairs of frames on which tests hold the tuned code equal to the plain.

use mvflow_core::search::MotionVector;
use mvflow_core::{PlaneBuf, Size};

/// Single cells, lines, partial batches and cells, and enough for every kind of stage.
const SIZES: [[u32; 2]; 8] = [
    [1, 1],
    [7, 9],
    [1, 70],
    [70, 1],
    [64, 64],
    [131, 97],
    [301, 203],
    [2500, 41],
];

fn noise(x: u32, y: u32) -> u8 {
    let hash = (x.wrapping_mul(7919) ^ y.wrapping_mul(104_729)).wrapping_mul(2_654_435_761);
    ((hash ^ hash >> 15).wrapping_mul(2_246_822_519) >> 24) as u8
}

/// The grey of a pixel in frame 0 or 1.
type Scene = fn(u32, u32, u32) -> u8;

const SCENES: [(&str, Scene); 6] = [
    ("flat", |_, _, _| 77),
    ("unrelated", |x, y, t| noise(x + 9999 * t, y)),
    ("shifted", |x, y, t| noise((x + 5 * t) / 3, (y + 2 * t) / 3)),
    ("repeating", |x, y, t| noise((x + 2 * t) % 7, (y + t) % 10)),
    ("slanted", |x, y, t| {
        noise(x * (10 + 3 * t) / 40, (y * (10 - 2 * t) + x * t) / 40)
    }),
    ("sliding bands", |x, y, t| {
        let x = x + 40 * t * (y / 16 % 2);
        noise(x / 24, y / 4) / 2 + noise(x / 2, y / 2) / 2
    }),
];

/// Every scene at every size, with its name.
pub(crate) fn pairs() -> impl Iterator<Item = (String, [PlaneBuf; 2])> {
    SIZES.into_iter().flat_map(|[width, height]| {
        SCENES.map(|(name, scene)| {
            let frame = |t| PlaneBuf::from_fn(Size::new(width, height), |x, y| scene(x, y, t));
            (
                format!("{name} at {width}x{height}"),
                [0, 1].map(|t| frame(t).unwrap()),
            )
        })
    })
}

/// A vector for each cell, whose components keep `bits` of their 16.
pub(crate) fn scattered_vectors(grid: Size, bits: u32) -> Vec<MotionVector> {
    let part = |hash: u32| hash as i16 >> (16 - bits);
    (0..grid.area() as u32)
        .map(|cell| cell.wrapping_mul(2_654_435_761))
        .map(|hash| MotionVector::new(part(hash >> 16), part(hash)))
        .collect()
}
