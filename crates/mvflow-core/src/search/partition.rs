//! The shapes that a macroblock can be split into.

use crate::{Error, Result, Size, check_range};

/// The shape of one part of a 16x16 macroblock, width first.
///
/// A macroblock is whole, two halves or four 8x8 quadrants, and each quadrant is again whole, two
/// halves or four 4x4 blocks. The numbers are those that the GPU writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the sizes")]
pub enum Shape {
    S16x16 = 0,
    S16x8 = 1,
    S8x16 = 2,
    S8x8 = 3,
    S8x4 = 4,
    S4x8 = 5,
    S4x4 = 6,
}

impl Shape {
    /// Every shape, in the order of their numbers.
    pub const ALL: &[Self] = &[
        Self::S16x16,
        Self::S16x8,
        Self::S8x16,
        Self::S8x8,
        Self::S8x4,
        Self::S4x8,
        Self::S4x4,
    ];

    /// Width and height in pixels.
    pub const fn size(self) -> Size {
        match self {
            Self::S16x16 => Size::new(16, 16),
            Self::S16x8 => Size::new(16, 8),
            Self::S8x16 => Size::new(8, 16),
            Self::S8x8 => Size::new(8, 8),
            Self::S8x4 => Size::new(8, 4),
            Self::S4x8 => Size::new(4, 8),
            Self::S4x4 => Size::new(4, 4),
        }
    }
}

/// Which shapes a macroblock may use, and what each costs.
///
/// The split with the least sum of distortions, vector costs and penalties wins, and ties go to
/// larger shapes. A penalty counts once for the macroblock (16x16, 16x8, 8x16) or once for each
/// quadrant that takes the shape (8x8, 8x4, 4x8, 4x4).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Partitions {
    /// By shape number; `None` forbids the shape.
    penalties: [Option<u32>; 7],
}

impl Default for Partitions {
    /// Every shape, with penalties that keep noise from splitting a macroblock.
    fn default() -> Self {
        Self {
            penalties: [0, 48, 48, 32, 64, 64, 112].map(Some),
        }
    }
}

impl Partitions {
    /// The largest penalty.
    pub const MAX_PENALTY: u32 = 4095;

    /// Allows these shapes and no others, without penalties.
    pub fn only(shapes: &[Shape]) -> Self {
        let none = Self {
            penalties: [None; 7],
        };
        shapes
            .iter()
            .fold(none, |partitions, &shape| partitions.with_penalty(shape, 0))
    }

    /// Allows `shape`, at `penalty` units of distortion.
    #[must_use]
    pub fn with_penalty(mut self, shape: Shape, penalty: u32) -> Self {
        self.penalties[shape as usize] = Some(penalty);
        self
    }

    /// Forbids `shape`.
    #[must_use]
    pub fn without(mut self, shape: Shape) -> Self {
        self.penalties[shape as usize] = None;
        self
    }

    /// The penalty of `shape`, or `None` if it is forbidden.
    pub fn penalty(&self, shape: Shape) -> Option<u32> {
        self.penalties[shape as usize]
    }

    pub(super) fn validate(&self) -> Result<()> {
        if self.penalties.iter().all(Option::is_none) {
            return Err(Error::invalid(
                "the set of allowed shapes",
                "empty",
                "one shape or more",
            ));
        }
        (self.penalties.iter().flatten()).try_for_each(|&penalty| {
            check_range("a shape's penalty", penalty, 0..=Self::MAX_PENALTY)
        })
    }
}
