//! The Gaussian pyramid of 8-bit grey frames.

use std::sync::OnceLock;

use mvflow_core::limits::MAX_REDUCTIONS;
use mvflow_core::pyramid::Border;
use mvflow_core::{Plane, PlaneBuf, Size};
use rayon::prelude::*;

/// Output pixels in one parallel task. Fewer spend more time waking threads than filtering.
const PIXELS_PER_TASK: usize = 32 * 1024;

/// A frame and its reductions, each made when it is first asked for.
#[derive(Debug)]
pub struct Pyramid<'a> {
    base: Base<'a>,
    reductions: [OnceLock<PlaneBuf>; MAX_REDUCTIONS as usize],
}

#[derive(Debug)]
enum Base<'a> {
    Borrowed(Plane<'a>),
    Owned(PlaneBuf),
}

impl<'a> Pyramid<'a> {
    /// A pyramid over pixels that stay with the caller.
    pub fn new(frame: Plane<'a>) -> Self {
        Self {
            base: Base::Borrowed(frame),
            reductions: Default::default(),
        }
    }

    /// A pyramid that keeps its pixels.
    pub fn owning(frame: PlaneBuf) -> Self {
        Self {
            base: Base::Owned(frame),
            reductions: Default::default(),
        }
    }

    /// The size of level 0.
    pub fn size(&self) -> Size {
        self.level(0).size()
    }

    /// Level `level`, up to [`MAX_REDUCTIONS`], with the default border.
    ///
    /// Ask before a parallel loop, not inside it: tasks that find a level missing each make it.
    pub fn level(&self, level: u32) -> Plane<'_> {
        let Some(finer) = level.checked_sub(1) else {
            return match &self.base {
                Base::Borrowed(plane) => *plane,
                Base::Owned(plane) => plane.as_plane(),
            };
        };
        let slot = &self.reductions[finer as usize];
        if let Some(plane) = slot.get() {
            return plane.as_plane();
        }
        // Made outside the lock: a rayon thread that waits in `reduce` may steal a task that asks
        // for this very level.
        let reduced = reduce(self.level(finer));
        slot.get_or_init(|| reduced).as_plane()
    }
}

/// Halves `source`: each pixel is the 5x5 binomial window at twice its position, rounded once.
fn reduce(source: Plane<'_>) -> PlaneBuf {
    let size = source.size().at_level(1);
    let width = size.width as usize;
    let rows_per_task = PIXELS_PER_TASK.div_ceil(width);
    let mut pixels = vec![0; size.area()];
    pixels
        .par_chunks_mut(width * rows_per_task)
        .enumerate()
        .for_each(|(task, rows)| {
            let mut columns = vec![0; 2 * width + 4];
            for (y, row) in (task * rows_per_task..).zip(rows.chunks_mut(width)) {
                reduce_row(source, y as i32, &mut columns, row);
            }
        });
    PlaneBuf::new(pixels, size).expect("half of a valid size is valid")
}

/// `columns[2 + x]` takes the vertical sum of source column x. No sum passes 255 * 256 + 128.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn reduce_row(source: Plane, y: i32, columns: &mut [u16], row: &mut [u8]) {
    let (Size { width, height }, border) = (source.size(), Border::Reflect101);
    let [a, b, c, d, e] =
        [-2, -1, 0, 1, 2].map(|dy| source.row(border.resolve(2 * y + dy, height)));
    let inside = &mut columns[2..][..width as usize];
    for (((((sum, &a), &b), &c), &d), &e) in inside.iter_mut().zip(a).zip(b).zip(c).zip(d).zip(e) {
        *sum = binomial([a, b, c, d, e].map(u16::from));
    }
    for x in [-2, -1, width as i32, width as i32 + 1] {
        columns[(2 + x) as usize] = columns[2 + border.resolve(x, width) as usize];
    }
    let pairs = columns.as_chunks::<2>().0;
    for (((pixel, left), middle), right) in
        row.iter_mut().zip(pairs).zip(&pairs[1..]).zip(&pairs[2..])
    {
        *pixel = (binomial([left[0], left[1], middle[0], middle[1], right[0]]).wrapping_add(128)
            >> 8) as u8;
    }
}

/// Wrapping only so that builds with overflow checks still vectorise.
#[inline(always)]
fn binomial([a, b, c, d, e]: [u16; 5]) -> u16 {
    a.wrapping_add(e)
        .wrapping_add(b.wrapping_add(d) << 2)
        .wrapping_add(c.wrapping_mul(6))
}
