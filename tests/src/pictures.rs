//! Synthetic frames.

use mvflow::{Plane, PlaneBuf, Size};

/// Sizes from one pixel up, on both sides of word, block and tile boundaries.
pub const AWKWARD_SIZES: [Size; 10] = [
    Size::new(1, 1),
    Size::new(2, 3),
    Size::new(1, 40),
    Size::new(41, 1),
    Size::new(7, 9),
    Size::new(16, 16),
    Size::new(33, 17),
    Size::new(67, 50),
    Size::new(255, 35),
    Size::new(257, 131),
];

/// One grey all over.
pub fn flat(size: Size, grey: u8) -> PlaneBuf {
    PlaneBuf::from_fn(size, |_, _| grey).unwrap()
}

/// Independent random pixels.
pub fn noise(size: Size, seed: u64) -> PlaneBuf {
    let mut random = fastrand::Rng::with_seed(seed);
    PlaneBuf::from_fn(size, |_, _| random.u8(..)).unwrap()
}

/// A black and white board of `cell` pixel squares, black at the origin, moved `shift` to the right.
pub fn board(size: Size, cell: u32, shift: u32) -> PlaneBuf {
    let white = |x: u32, y: u32| ((x + 2 * cell * shift - shift) / cell + y / cell) % 2 == 1;
    PlaneBuf::from_fn(size, |x, y| if white(x, y) { 255 } else { 0 }).unwrap()
}

/// A smooth sum of sines, moved by `dx`, `dy`. It nearly repeats, so it suits small motion.
pub fn waves(size: Size, dx: f64, dy: f64) -> PlaneBuf {
    let grey = |x: f64, y: f64| {
        128.5
            + 40.0 * (0.11 * x + 0.05 * y).sin()
            + 40.0 * (0.04 * x - 0.13 * y).sin()
            + 30.0 * (0.31 * x).sin() * (0.27 * y).sin()
    };
    PlaneBuf::from_fn(size, |x, y| {
        grey(f64::from(x) - dx, f64::from(y) - dy) as u8
    })
    .unwrap()
}

/// An endless texture with detail at every scale that never repeats, seen through `place`, which
/// says where in the texture each pixel lies. `|x, y| (x - dx, y - dy)` moves it by `dx`, `dy`.
pub fn scene(size: Size, place: impl Fn(f64, f64) -> (f64, f64)) -> PlaneBuf {
    let lattice = |x: f64, y: f64| {
        let mixed = (x as i32 as u32).wrapping_mul(0x9e37_79b1)
            ^ (y as i32 as u32).wrapping_mul(0x85eb_ca6b);
        f64::from((mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 24)
    };
    let octave = |x: f64, y: f64| {
        let (left, top) = (x.floor(), y.floor());
        let across =
            |y: f64| lattice(left, y) + (x - left) * (lattice(left + 1.0, y) - lattice(left, y));
        across(top) + (y - top) * (across(top + 1.0) - across(top))
    };
    let grey = |(x, y): (f64, f64)| {
        [4.3, 13.1, 47.7]
            .map(|cell| octave(x / cell, y / cell))
            .iter()
            .sum::<f64>()
            / 3.0
    };
    PlaneBuf::from_fn(size, |x, y| grey(place(x.into(), y.into())).round() as u8).unwrap()
}

/// Named pairs that strain ties, sums and borders.
pub fn hard_pairs(size: Size) -> [(&'static str, PlaneBuf, PlaneBuf); 5] {
    [
        ("flat", flat(size, 90), flat(size, 90)),
        ("black against white", flat(size, 0), flat(size, 255)),
        ("noise", noise(size, 1), noise(size, 2)),
        ("board", board(size, 4, 0), board(size, 4, 1)),
        ("waves", waves(size, 0.0, 0.0), waves(size, 2.75, -1.5)),
    ]
}

/// A copy of a frame with white between its rows, and nothing after the last.
pub struct Padded {
    bytes: Vec<u8>,
    size: Size,
    stride: usize,
}

impl Padded {
    /// Puts `padding` bytes between the rows of `frame`.
    pub fn new(frame: &PlaneBuf, padding: usize) -> Self {
        let rows: Vec<_> = frame.as_plane().rows().collect();
        let size = frame.size();
        Self {
            bytes: rows.join(&vec![255; padding][..]),
            size,
            stride: size.width as usize + padding,
        }
    }

    /// The rows and their padding.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The frame, at its odd stride.
    pub fn as_plane(&self) -> Plane<'_> {
        Plane::with_stride(&self.bytes, self.size, self.stride).unwrap()
    }
}
