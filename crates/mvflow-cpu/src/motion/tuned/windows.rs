//! The [`Window`](crate::motion::window::Window) of each cell of a batch.

use mvflow_core::motion::tuning::OUTSIDE_COST;

use super::affines::Gradients;
use super::xys::Xys;
use crate::motion::census::Census;
use crate::motion::xy::{AROUND, Xy};
use crate::simd::{Area, Bytes, Ints, LANES, Mask};

/// Squares of `SIDE` pixels, each in `PARTS` registers. Part p holds row p and every `PARTS`th after
/// it, so a square one row further down shares all parts but one.
pub(super) struct Windows<'a, const SIDE: usize, const PARTS: usize> {
    target: &'a Census,
    centres: Xys,
    squares: [[Bytes; PARTS]; LANES],
}

impl<'a, const SIDE: usize, const PARTS: usize> Windows<'a, SIDE, PARTS> {
    /// From a square's centre to its top left pixel.
    const CORNER: Xy = Xy::new(-(SIDE as i32) / 2, -(SIDE as i32) / 2);

    /// What a differing bit costs.
    const SCALE: i32 = (16 * 16 / (SIDE * SIDE)) as i32;

    #[inline(always)]
    pub fn new([source, target]: [&'a Census; 2], centres: Xys, slants: Gradients) -> Self {
        const { assert!(SIDE * SIDE == 32 * PARTS) };
        let simd = centres.simd();
        let mut squares = [[simd.bytes([0u8; 32]); PARTS]; LANES];
        let corners = source.indices_of(centres + Self::CORNER);
        for (square, &corner) in squares.iter_mut().zip(corners.indices()) {
            let area = source.area(simd, corner, [SIDE as u8; 2]);
            for (part, codes) in (0..PARTS as u8).zip(square) {
                *codes = area.runs::<SIDE>([0, part], PARTS as u8);
            }
        }
        let is_moved = slants.displaces(Xy::new(SIDE as i32 - 4, SIDE as i32 - 1));
        // A word that starts past the last column starts there instead.
        let overhangs = !(centres.x + (SIDE as i32 / 2 - 4)).below(source.size().width);
        for lane in (is_moved | overhangs).lanes() {
            let slant = Gradients::splat(simd, slants.lane(lane));
            for (part, codes) in (0..PARTS as u32).zip(&mut squares[lane]) {
                *codes = Self::slanted_part(source, centres.lane(lane), slant, part);
            }
        }
        Self {
            target,
            centres,
            squares,
        }
    }

    /// Here the lanes are the part's eight words.
    #[inline(always)]
    fn slanted_part(source: &Census, centre: Xy, slant: Gradients, part: u32) -> Bytes {
        let simd = slant.across.simd();
        let bytes = simd.lane_numbers() * 4;
        let rows = (bytes >> SIDE.ilog2()) * PARTS as u32 + part;
        let places = Xys::new(bytes & (SIDE as u32 - 1), rows) + Self::CORNER;
        let starts = source.readable_indices(slant.displace(places, 4) + centre);
        let mut words = [0; LANES];
        for (word, &start) in words.iter_mut().zip(starts.indices()) {
            *word = u32::from_ne_bytes(source.codes_from(start));
        }
        simd.bytes(words)
    }

    /// Where `vectors` take the windows, as the indices of their corners, and which of them are still
    /// in the frame. The others' indices are not to be read.
    #[inline(always)]
    pub fn moved(&self, vectors: Xys) -> (Ints, Mask) {
        let there = self.centres + vectors;
        let corners = self.target.indices_of(there + Self::CORNER);
        (corners, there.is_inside(self.target.size()))
    }

    /// One lane's mismatch, at a corner that [`moved`](Self::moved) gave.
    #[inline(always)]
    pub fn mismatch(&self, lane: usize, corner: u32) -> i32 {
        self.differing_bits(lane, corner)
            .total()
            .wrapping_mul(Self::SCALE)
    }

    #[inline(always)]
    fn differing_bits(&self, lane: usize, corner: u32) -> Bytes {
        let area = (self.target).area(self.centres.simd(), corner, [SIDE as u8; 2]);
        self.differing_bits_at(lane, area, [0, 0])
    }

    /// At the square that starts at `[x, y]` of an area.
    #[inline(always)]
    fn differing_bits_at(&self, lane: usize, area: Area, [x, y]: [u8; 2]) -> Bytes {
        let mut bits = self.centres.simd().bytes([0u8; 32]);
        for (part, ours) in (0..PARTS as u8).zip(&self.squares[lane]) {
            bits = bits + ours.differing_bits(area.runs::<SIDE>([x, y + part], PARTS as u8));
        }
        bits
    }

    /// Every lane's mismatch.
    #[inline(always)]
    pub fn mismatches(&self, vectors: Xys) -> Ints {
        let there = self.centres + vectors;
        let corners = self.corners_near(there);
        let mut bits = [there.simd().bytes([0u8; 32]); LANES];
        for (lane, bits) in bits.iter_mut().enumerate() {
            *bits = self.differing_bits(lane, corners.indices()[lane]);
        }
        self.costs(there, there.simd().totals(&bits))
    }

    /// Every lane's mismatches at the vectors [`AROUND`] its own.
    #[inline(always)]
    pub fn mismatches_around(&self, vectors: Xys) -> [Ints; 8] {
        let (simd, there) = (vectors.simd(), self.centres + vectors);
        let corners = self.corners_near(there) - self.target.stride() - 1;
        let mut totals = [[[0; 4]; LANES]; 2];
        for (lane, &corner) in corners.indices().iter().enumerate() {
            let area = self.target.area(simd, corner, [SIDE as u8 + 2; 2]);
            totals[0][lane] = self.four_steps::<0>(lane, area);
            totals[1][lane] = self.four_steps::<4>(lane, area);
        }
        let ([a, b, c, d], [e, f, g, h]) = (simd.transpose(totals[0]), simd.transpose(totals[1]));
        let mut costs = [a, b, c, d, e, f, g, h];
        for (cost, &step) in costs.iter_mut().zip(&AROUND) {
            *cost = self.costs(there + step, *cost);
        }
        costs
    }

    /// One lane's differing bits at four of the steps [`AROUND`] the middle square of an area.
    #[inline(always)]
    fn four_steps<const FIRST: usize>(&self, lane: usize, area: Area) -> [i32; 4] {
        let start = |index: usize| [AROUND[index].x, AROUND[index].y].map(|at| (at + 1) as u8);
        self.centres.simd().four_totals([
            self.differing_bits_at(lane, area, start(FIRST)),
            self.differing_bits_at(lane, area, start(FIRST + 1)),
            self.differing_bits_at(lane, area, start(FIRST + 2)),
            self.differing_bits_at(lane, area, start(FIRST + 3)),
        ])
    }

    /// The corners of squares that are safe to read. Those centred up to a pixel outside the frame
    /// are the right ones, and no others count.
    #[inline(always)]
    fn corners_near(&self, centres: Xys) -> Ints {
        let size = self.target.size();
        let beyond = Xy::new(size.width as i32, size.height as i32);
        (self.target).indices_of(centres.clamp(Xy::new(-1, -1), beyond) + Self::CORNER)
    }

    #[inline(always)]
    fn costs(&self, there: Xys, bits: Ints) -> Ints {
        let inside = there.is_inside(self.target.size());
        inside.select(bits * Self::SCALE, OUTSIDE_COST)
    }
}
