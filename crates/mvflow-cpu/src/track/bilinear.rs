//! Reading a frame, or its mask, at any position.

use mvflow_core::track::fixed::{GREY_BITS, ONE, SAMPLE_FRACTION_BITS};
use mvflow_core::{Plane, Size};

use super::Pair;

/// The grey at `position`, with [`GREY_BITS`] fractional bits. Past the frame, its edge repeats.
#[inline]
pub(crate) fn grey_at(frame: Plane<'_>, position: Pair) -> i32 {
    const DROPPED_BITS: u32 = 2 * SAMPLE_FRACTION_BITS - GREY_BITS;
    let last = last_pixel(frame.size());
    let at = Pair::new(
        position.x.clamp(0, last.x * ONE),
        position.y.clamp(0, last.y * ONE),
    );
    let (near, along) = (at.whole(), at.rounded_fraction(SAMPLE_FRACTION_BITS));
    let mix = |a: i32, b: i32, along: i32| (a << SAMPLE_FRACTION_BITS) + (b - a) * along;
    let [above, below] = [near.y, last.y.min(near.y + 1)].map(|y| {
        let row = frame.row(y as u32);
        mix(
            row[near.x as usize].into(),
            row[last.x.min(near.x + 1) as usize].into(),
            along.x,
        )
    });
    (mix(above, below, along.y) + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS
}

/// The pixel of `frame` that is nearest to the pixel `at`.
pub(crate) fn pixel_at(frame: Plane<'_>, at: Pair) -> u8 {
    let last = last_pixel(frame.size());
    frame.row(at.y.clamp(0, last.y) as u32)[at.x.clamp(0, last.x) as usize]
}

/// Whether `position` is at least `inset` inside the outermost pixels of a frame of `size`.
pub(crate) fn is_inset(position: Pair, inset: Pair, size: Size) -> bool {
    let last = last_pixel(size).map(|last| last * ONE) - inset;
    (inset.x..=last.x).contains(&position.x) && (inset.y..=last.y).contains(&position.y)
}

/// Whether a position in a frame of `size` is clear of a margin of that many pixels, and not masked.
pub(crate) fn is_usable(position: Pair, size: Size, margin: u32, mask: Option<Plane<'_>>) -> bool {
    let inset = margin as i32 * ONE;
    (margin == 0 || is_inset(position, Pair::new(inset, inset), size))
        && mask.is_none_or(|mask| pixel_at(mask, position.nearest()) != 0)
}

fn last_pixel(size: Size) -> Pair {
    Pair::new(size.width as i32 - 1, size.height as i32 - 1)
}
