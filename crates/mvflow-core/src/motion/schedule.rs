//! Which levels the search visits, and its passes on each.

use self::Pass::{FindRepeats, Fit, Propagate};
use crate::Size;
use crate::search::SearchSettings;

/// The full search runs on the first level of at most this many pixels: 120x68 at 1080p. More finds
/// smaller fast objects, but shortens the reach.
const SEED_AREA: usize = 12_288;

/// How many of the finest levels are searched for repeats. Together they cover periods from 2 to
/// about 100 pixels; longer ones are left to the full search's cost of length.
pub const REPEAT_LEVELS: usize = 3;

/// How much work the search does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// For block vectors and the robust tracker.
    Blocks,
    /// For the fast preset of dense flow.
    FastFlow,
    /// For its accurate preset.
    AccurateFlow,
}

impl Effort {
    /// The full search's radius; 16 is 256 px at 1080p. Its time grows with the square.
    pub fn seed_radius(self) -> u32 {
        match self {
            Self::Blocks | Self::FastFlow => 16,
            Self::AccurateFlow => 24,
        }
    }

    /// The passes on the finest level, on the one above it, and on the others. The second level's
    /// repeats come last, so that they pull on the finest level, where fine fences are not aliased.
    fn passes(self) -> [&'static [Pass]; 3] {
        const FAR: Pass = Propagate { stride: 4 };
        const NEAR: Pass = Propagate { stride: 2 };
        const NEXT: Pass = Propagate { stride: 1 };
        match self {
            Self::Blocks | Self::FastFlow => [
                &[FAR, FindRepeats, NEAR],
                &[FAR, Fit, NEAR, FindRepeats],
                &[FAR, Fit, FindRepeats, NEAR],
            ],
            Self::AccurateFlow => [
                &[FAR, Fit, FindRepeats, NEAR, Fit, NEAR, Fit],
                &[FAR, Fit, NEAR, Fit, NEAR, Fit, NEXT, Fit, FindRepeats],
                &[FAR, Fit, FindRepeats, NEAR, Fit, NEAR, Fit, NEXT, Fit],
            ],
        }
    }
}

/// One step of the search, which runs in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Every cell tries the vectors that its surroundings suggest.
    Propagate {
        /// Over how many cells it extrapolates their slope.
        stride: u32,
    },
    /// Every cell's match is measured, and then its affine model is fitted to the matches around it.
    Fit,
    /// Tiles of repeating texture are found. The next propagation pulls them to their shortest match.
    FindRepeats,
}

/// The work on one pyramid level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    /// How often the frame was halved.
    pub level: u32,
    /// How many stages follow this one.
    pub height: u32,
    /// The size of that level.
    pub size: Size,
    /// The side of the square that shares a vector, in pixels of the level: 4 or more.
    pub cell: u32,
    passes: &'static [Pass],
}

impl Stage {
    /// Its passes, in order. One more fit follows the last stage's, and gives the results.
    pub fn passes(&self) -> impl Iterator<Item = Pass> {
        let has_tiles = (self.height as usize) < REPEAT_LEVELS
            && self.size.width.min(self.size.height) >= 2 * self.repeat_radius() + 8;
        (self.passes.iter().copied()).filter(move |&pass| pass != FindRepeats || has_tiles)
    }

    /// Columns and rows of cells.
    pub fn grid(&self) -> Size {
        self.size.cells(self.cell)
    }

    /// The side of the square that propagation matches, around a cell's centre.
    pub fn window(&self) -> u32 {
        self.cell.clamp(8, 16)
    }

    /// What a pixel of disagreement with one unconfirmed neighbour costs. Coarse levels must keep
    /// small objects alive; the last has the most noise to resist.
    pub fn smoothness(&self) -> u32 {
        if self.height == 0 { 2 } else { 1 }
    }

    /// The side of the tiles that are searched for repeats.
    pub fn tile(&self) -> u32 {
        if self.height < 2 { 64 } else { 32 }
    }

    /// That search tries components from minus this up to, but not including, this. The finest level
    /// has the most tiles, and needs to see only the periods that halving blurs away.
    pub fn repeat_radius(&self) -> u32 {
        if self.height == 0 { 8 } else { 16 }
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
pub fn stages(frame: Size, settings: &SearchSettings, effort: Effort) -> Vec<Stage> {
    let finest = u32::from(settings.half_size);
    let mut coarsest = finest + 1;
    while frame.at_level(coarsest).area() > SEED_AREA {
        coarsest += 1;
    }
    let [last, before_last, coarse] = effort.passes();
    let stage = |level| Stage {
        level,
        height: level - finest,
        size: frame.at_level(level),
        cell: (settings.block.side() >> level).max(4),
        passes: match level - finest {
            0 => last,
            1 if level < coarsest => before_last,
            _ => coarse,
        },
    };
    (finest..=coarsest).rev().map(stage).collect()
}
