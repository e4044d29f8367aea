//! Which levels the search visits, and its tuning. The GPU's plan takes both from here.
//!
//! Costs are in differing census bits of a 16x16 window, of which there are 2,048; unrelated
//! windows differ in about half. Lengths are city-block lengths in pixels of the level at hand.

use mvflow_core::Size;
use mvflow_core::search::SearchSettings;

/// The full search runs on the first level of at most this many pixels: 120x68 at 1080p. More finds
/// smaller fast objects, but shortens the reach.
const SEED_AREA: usize = 12_288;

/// The full search's radius, which is 256 px at 1080p. Its time grows with the square.
pub const SEED_RADIUS: u32 = 16;

/// What a pixel of length costs in the full search. More settles repeating patterns on the nearest
/// match, and loses faint fast ones.
pub const SEED_LENGTH_COST: u32 = 8;

/// The cost of a vector that leaves the frame: a little better than chance. More drags what really
/// left to a false match inside; less pushes faint texture out.
pub const OUTSIDE_COST: u32 = 920;

/// A neighbour further off than this belongs to another object, and pulls no harder. More rounds
/// off the corners of objects.
pub const MAX_DISAGREEMENT: u32 = 6;

/// A vector is confirmed if the opposite direction returns to within this of its start. Less
/// rejects zooming and turning surfaces.
pub const MAX_ROUND_TRIP: u32 = 2;

/// A cell tries no slopes if it and its neighbours are confirmed and agree to within this, which
/// spares a third of the matching. More leaves steep slopes unfollowed.
pub const SETTLED_DISAGREEMENT: u32 = 3;

/// How many unconfirmed neighbours a confirmed one counts for.
pub const CONFIRMED_WEIGHT: u32 = 4;

/// The furthest that the median looks for a confirmed vector, in cells. A power of two.
pub const MEDIAN_REACH: u32 = 32;

/// In the median, a confirmed vector `n` cells away has this weight over `n + 1`.
pub const MEDIAN_WEIGHT: u32 = 64;

/// The rise in cost over one pixel that earns full confidence. More doubts blurred texture.
pub const SURE_SLOPE: u32 = 192;

/// Census planes extend this many pixels past each edge: half of the largest window.
pub const MARGIN: u32 = 8;

/// The work on one pyramid level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    /// How often the frame was halved.
    pub level: u32,
    /// The size of that level.
    pub size: Size,
    /// The side of the square that shares a vector: 4, 8 or 16 pixels of the level.
    pub cell: u32,
    /// What a pixel of disagreement with one unconfirmed neighbour costs.
    pub smoothness: u32,
    /// One entry a pass: over how many cells it extrapolates its neighbours' slope.
    pub strides: &'static [u32],
}

impl Stage {
    /// Columns and rows of cells.
    pub fn grid(&self) -> Size {
        self.size.cells(self.cell)
    }

    /// The side of the square that is matched, around a cell's centre.
    pub fn window(&self) -> u32 {
        self.cell.max(8)
    }

    /// The largest vector component that, with any fraction, still fits a full-size `i16`.
    pub fn longest(&self) -> i32 {
        (i32::from(i16::MAX) / 4 - 1) >> self.level
    }

    /// The right shift that turns a column or row of cells into that of the `coarser` stage.
    pub fn shift_to(&self, coarser: &Self) -> u32 {
        (coarser.cell << coarser.level).ilog2() - (self.cell << self.level).ilog2()
    }
}

/// The stages for a frame, coarsest first. There are at least two, and the last one's cells are
/// the blocks.
pub fn stages(frame: Size, settings: &SearchSettings) -> Vec<Stage> {
    let finest = u32::from(settings.half_size);
    let mut coarsest = finest + 1;
    while frame.at_level(coarsest).area() > SEED_AREA {
        coarsest += 1;
    }
    let stage = |level| Stage {
        level,
        size: frame.at_level(level),
        cell: (settings.block.side() >> level).max(4),
        // Coarse levels must keep small objects alive; the last has the most noise to resist.
        smoothness: if level == finest { 2 } else { 1 },
        strides: if level == finest { &[4, 2] } else { &[4, 2, 2] },
    };
    (finest..=coarsest).rev().map(stage).collect()
}
