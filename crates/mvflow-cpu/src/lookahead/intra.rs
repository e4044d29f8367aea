//! Intra prediction of an 8x8 block.
//!
//! The block's *edge* is one line of pixels: up the column to its left, through the corner, and
//! along the row above to twice its width. Positions on it are in half pixels from the corner.

use mvflow_core::lookahead::IntraMode;
use mvflow_core::search::Metric;

use super::Block;
use crate::search::Pair;
use crate::search::metric::distortion;
use crate::search::patch::Padded;

/// The furthest that a mode reads either way, in half pixels.
const REACH: i32 = 32;

struct Edge([u8; 2 * REACH as usize + 1]);

impl Edge {
    #[inline(always)]
    fn new(frame: &Padded, [left, top]: Pair) -> Self {
        let pixel = |along: i32| {
            // What is below the block is not coded yet, so the column's last pixel repeats.
            let place = [left - 1 + along.max(0), top - 1 + (-along).clamp(0, 8)];
            // A side beyond the frame repeats the nearest pixel of the other side.
            let place = match place {
                _ if [left, top] == [0, 0] => return 128,
                [_, ..0] => [left - 1, 0],
                [..0, _] => [0, top - 1],
                inside => inside,
            };
            u16::from(frame.patch::<1, 1>(place)[0][0])
        };
        let whole: [u16; REACH as usize + 1] =
            std::array::from_fn(|index| pixel(index as i32 - REACH / 2));
        Self(std::array::from_fn(|half| {
            (whole[half / 2] + whole[half.div_ceil(2)]).div_ceil(2) as u8
        }))
    }

    #[inline(always)]
    fn at(&self, position: i32) -> i32 {
        self.0[(REACH + position) as usize].into()
    }

    #[inline(always)]
    fn above(&self, x: i32) -> i32 {
        self.at(2 * x + 2)
    }

    #[inline(always)]
    fn beside(&self, y: i32) -> i32 {
        self.at(-2 * y - 2)
    }

    #[inline(always)]
    fn predict(&self, mode: IntraMode) -> Block {
        if let Some([side, slope]) = mode.direction() {
            return fill(|x, y| {
                let (along, away) = if side > 0 { (x, y) } else { (y, x) };
                let position = 2 * (along + 1) + slope * (away + 1);
                // Past the corner a line meets the other side, and a steep one twice as far along.
                let stretch = if position < 0 && slope == -1 { 2 } else { 1 };
                self.at(side * position * stretch)
            });
        }
        if mode == IntraMode::Dc {
            let sum: i32 = (0..8).map(|at| self.above(at) + self.beside(at)).sum();
            return [[((sum + 8) >> 4) as u8; 8]; 8];
        }
        fill(|x, y| {
            let across = (7 - x) * self.beside(y) + (x + 1) * self.above(8);
            let down = (7 - y) * self.above(x) + (y + 1) * self.beside(8);
            (across + down + 8) >> 4
        })
    }
}

#[inline(always)]
fn fill(pixel: impl Fn(i32, i32) -> i32) -> Block {
    let mut block = [[0; 8]; 8];
    for (y, row) in block.iter_mut().enumerate() {
        for (x, value) in row.iter_mut().enumerate() {
            *value = pixel(x as i32, y as i32) as u8;
        }
    }
    block
}

/// The least SATD of the block at `origin`, and the first mode that gives it.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn best_mode(frame: &Padded, origin: Pair) -> (u32, IntraMode) {
    let (block, edge) = (frame.patch(origin), Edge::new(frame, origin));
    let mut best = (u32::MAX, IntraMode::Dc);
    for &mode in IntraMode::ALL {
        let satd = distortion(Metric::Satd, &block, &edge.predict(mode));
        if satd < best.0 {
            best = (satd, mode);
        }
    }
    best
}
