//! The constants of the true-motion search.
//!
//! Costs are in differing census bits of a 16x16 window, of which there are 2,048. Lengths are
//! city-block lengths in pixels of the level at hand.

/// Census planes extend this many pixels past each edge: half of the largest window.
pub const MARGIN: u32 = 8;

/// The cost of unrelated windows, which differ in half of their bits.
pub const CHANCE_COST: u32 = 1024;

/// Fractional bits of a model's vector.
pub const VECTOR_BITS: u32 = 6;

/// Fractional bits of a model's gradient. A byte then holds up to half a pixel for each pixel.
pub const GRADIENT_BITS: u32 = 8;

/// What a pixel of length costs in the full search. More loses faint, fast objects.
pub const SEED_LENGTH_COST: u32 = 8;

/// The cost of a vector that leaves the frame: a little better than chance. More drags what really
/// left to a false match inside; less pushes faint texture out.
pub const OUTSIDE_COST: u32 = 920;

/// A neighbour further off than this belongs to another object, and pulls no harder. More rounds
/// off the corners of objects.
pub const MAX_DISAGREEMENT: u32 = 4;

/// A vector is confirmed if the opposite direction returns to within this of its start. Less
/// rejects zooming and turning surfaces.
pub const MAX_ROUND_TRIP: u32 = 3;

/// A cell tries no slopes if it and its neighbours are confirmed and agree to within this, which
/// spares a third of the matching. More leaves steep slopes unfollowed.
pub const SETTLED_DISAGREEMENT: u32 = 3;

/// How many unconfirmed neighbours a confirmed one counts for.
pub const CONFIRMED_WEIGHT: u32 = 2;

/// A match earns no trust and no confidence if its round trip misses by this much, and all of both
/// if it misses by one pixel or less.
pub const LOST_ROUND_TRIP: u32 = 5;

/// The rise in cost over one pixel that earns full trust. More leaves blurred texture out of fits.
pub const TRUSTED_SLOPE: u32 = 64;

/// The cost up to which a match earns full trust.
pub const TRUSTED_COST: u32 = 400;

/// The cost from which a match earns none. More lets noise into fits.
pub const UNTRUSTED_COST: u32 = 900;

/// The rise in cost over one pixel that earns full confidence. More doubts blurred texture.
pub const SURE_SLOPE: u32 = 192;

/// A match that has an equal elsewhere keeps one part in this many of its confidence.
pub const REPEAT_DOUBT: u32 = 4;

/// The samples that a fit takes at one distance, on each of its eight rays.
#[derive(Clone, Copy, Debug)]
pub struct Ring {
    /// In cells.
    pub distance: u32,
    /// 256 over the distance to the power 1.5. The cell itself has an eighth of 256 on each ray.
    pub weight: u32,
}

impl Ring {
    /// 2^16 over the miss that a sample is allowed, in 1/64 px: 2 px, and 0.16 more for each cell.
    pub const fn inverse_tolerance(&self) -> u32 {
        (1 << 16) / (128 + 10 * self.distance)
    }
}

/// Reaching further fills larger holes, but bends curved surfaces flat.
pub const RINGS: [Ring; 8] = {
    const fn ring(distance: u32, weight: u32) -> Ring {
        Ring { distance, weight }
    }
    [
        ring(0, 32),
        ring(1, 256),
        ring(2, 91),
        ring(3, 49),
        ring(5, 23),
        ring(8, 11),
        ring(13, 5),
        ring(21, 3),
    ]
};

/// The first ring whose models are candidates. Nearer ones share the cell's pixels and its mistakes.
pub const FIRST_CANDIDATE_RING: u32 = 2;

/// A sample's weight halves for each step of this many greys between its cell and the fitted one.
/// More lets a surface's motion spill over its edge.
pub const GREY_STEP: u32 = 16;

/// Candidates of a fit that differ by less than this, in 1/64 px, count as one.
pub const SAME_MODEL: u32 = 128;

/// The weights of a least-squares step are scaled to sum to less than two to this power. With more,
/// its sums would overflow 32 bits.
pub const WEIGHT_BITS: u32 = 12;

/// Added to both variances of a fit's places, in 1/256 of a squared cell, so that samples on one
/// line leave the gradient across that line alone.
pub const VARIANCE_FLOOR: u32 = 64;

/// The most that one least-squares step changes a gradient, in 1/256.
pub const MAX_GRADIENT_CHANGE: u32 = 256;

/// Words of four codes that stand for a tile in the search for repeats: 2,048 bits again.
pub const TILE_SAMPLES: u32 = 64;

/// How far a tile's best cost must lie below its mean cost for it to show a pattern. That gap is
/// its *contrast*. Less finds repeats in noise and along roads.
pub const MIN_CONTRAST: u32 = 240;

/// Costs within this many sixteenths of the contrast of the best are equal. Less misses periods
/// that are no whole number of pixels.
pub const EQUAL_SIXTEENTHS: u32 = 4;

/// Between two repeats, the cost must rise by this many sixteenths of the contrast. Less takes one
/// straight edge for a pattern.
pub const RIDGE_SIXTEENTHS: u32 = 11;

/// What a pixel of length costs among equal matches, in 1/256 of the contrast.
pub const REPEAT_LENGTH_COST: u32 = 24;

/// Vectors that differ by no more than this are the same match, not a repeat.
pub const SAME_MATCH: u32 = 2;

/// How much better than the shortest match a tile's vectors may seem, for having been picked from
/// noise. More overrules true, fast motion on nearly repeating texture.
pub const SELECTION_BIAS: u32 = 30;

/// What a pixel of disagreement with a repeating tile's shortest match costs, in place of each
/// neighbour's pull. Less loses to a repeat that happens to fall on a whole pixel; more drags along
/// objects that move over the pattern.
pub const REPEAT_PULL: u32 = 14;
