//! A cell's affine model of the motion around it: a vector, and how that changes across the frame.

use bytemuck::{Pod, Zeroable};
use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::{GRADIENT_BITS, VECTOR_BITS};

use super::field::Field;
use super::xy::Xy;

/// A gradient of one pixel for each pixel.
pub(super) const UNIT: i32 = 1 << GRADIENT_BITS;

/// How a vector changes, in 1/256 px for each pixel. Each number fits an `i8`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gradient {
    /// For a pixel to the right.
    pub across: Xy,
    /// For a pixel down.
    pub down: Xy,
}

impl Gradient {
    pub const ZERO: Self = Self {
        across: Xy::new(0, 0),
        down: Xy::new(0, 0),
    };

    /// The nearest gradient that fits four bytes.
    #[inline(always)]
    pub fn saturating(across: Xy, down: Xy) -> Self {
        Self {
            across: across.limited(i8::MAX.into()),
            down: down.limited(i8::MAX.into()),
        }
    }

    /// The change over `offset`, in 1/256 of the offset's unit.
    #[inline(always)]
    pub fn over(self, offset: Xy) -> Xy {
        self.across * offset.x + self.down * offset.y
    }

    /// The gradient of the way back: the inverse of the identity plus this, less the identity.
    #[inline(always)]
    pub fn slant(self) -> Self {
        let (wider, taller) = (UNIT + self.across.x, UNIT + self.down.y);
        // Both are in 1/256. A surface is taken to keep at least a quarter of its area.
        let area = ((wider * taller - self.across.y * self.down.x) >> GRADIENT_BITS).max(UNIT / 4);
        let inverse_area = UNIT * UNIT / area;
        let across = (Xy::new(taller, -self.across.y) * inverse_area).round_off(GRADIENT_BITS);
        let down = (Xy::new(-self.down.x, wider) * inverse_area).round_off(GRADIENT_BITS);
        Self::saturating(across - Xy::new(UNIT, 0), down - Xy::new(0, UNIT))
    }

    /// Where a run of `length` pixels that starts at `place` in a window goes, to the nearest pixel.
    /// Places count from the top left corner of the window's centre pixel.
    #[inline(always)]
    pub fn displace(self, place: Xy, length: i32) -> Xy {
        let middle_in_halves = place * 2 + Xy::new(length, 1);
        place + self.over(middle_in_halves).round_off(GRADIENT_BITS + 1)
    }
}

/// The motion around the middle of a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Affine {
    /// In 1/64 px.
    pub vector: Xy,
    pub gradient: Gradient,
}

impl Affine {
    /// A shift by whole pixels.
    pub fn shift(vector: Xy) -> Self {
        Self {
            vector: vector * (1 << VECTOR_BITS),
            gradient: Gradient::ZERO,
        }
    }

    /// The same motion, described around a point `offset` pixels away.
    #[inline(always)]
    pub fn carried(self, offset: Xy) -> Self {
        let change = self
            .gradient
            .over(offset)
            .round_off(GRADIENT_BITS - VECTOR_BITS);
        Self {
            vector: self.vector + change,
            ..self
        }
    }
}

impl Field<Affine> {
    /// The model for a cell of `stage`, which is this field's or a finer one.
    #[inline(always)]
    pub fn model_for(&self, stage: &Stage, cell: Xy) -> Affine {
        let (shift, scale) = (
            stage.shift_to(&self.stage),
            1 << (self.stage.level - stage.level),
        );
        let parent = cell.map(|at| at >> shift);
        let middle = |cell: Xy, side: u32| cell.map(|at| at * side as i32 + side as i32 / 2);
        let offset = middle(cell, stage.cell) - middle(parent, self.stage.cell) * scale;
        let Affine { vector, gradient } = self.at(parent);
        Affine {
            vector: vector * scale,
            gradient,
        }
        .carried(offset)
    }
}
