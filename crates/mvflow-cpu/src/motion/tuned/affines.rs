//! A [`Gradient`] or an [`Affine`] in each lane. Their methods are those of these types.

use bytemuck::{cast, cast_ref};
use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::{GRADIENT_BITS, VECTOR_BITS};

use super::xys::Xys;
use crate::motion::affine::{Affine, Gradient, UNIT};
use crate::motion::field::Field;
use crate::motion::xy::Xy;
use crate::simd::{Ints, LANES, Mask, Simd};

#[derive(Clone, Copy)]
pub(crate) struct Gradients {
    pub across: Xys,
    pub down: Xys,
}

impl Gradients {
    #[inline(always)]
    pub fn splat(simd: Simd, gradient: Gradient) -> Self {
        Self {
            across: Xys::splat(simd, gradient.across),
            down: Xys::splat(simd, gradient.down),
        }
    }

    #[inline(always)]
    pub fn saturating(across: Xys, down: Xys) -> Self {
        Self {
            across: across.limited(i8::MAX.into()),
            down: down.limited(i8::MAX.into()),
        }
    }

    /// The reverse of [`to_bytes`](Self::to_bytes).
    #[inline(always)]
    pub fn from_bytes(bytes: Ints) -> Self {
        Self {
            across: Xys::new(bytes << 24, bytes << 16) >> 24,
            down: Xys::new(bytes << 8, bytes) >> 24,
        }
    }

    /// The four numbers in one lane.
    #[inline(always)]
    pub fn to_bytes(self) -> Ints {
        let Self { across, down } = self;
        across.x & 255 | (across.y & 255) << 8 | (down.x & 255) << 16 | down.y << 24
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Gradient {
        Gradient {
            across: self.across.lane(lane),
            down: self.down.lane(lane),
        }
    }

    #[inline(always)]
    pub fn over(self, offsets: Xys) -> Xys {
        self.across * offsets.x + self.down * offsets.y
    }

    /// The change over the same offset in every lane.
    #[inline(always)]
    pub fn over_same(self, offset: Xy) -> Xys {
        self.across * offset.x + self.down * offset.y
    }

    #[inline(always)]
    pub fn slant(self) -> Self {
        let (wider, taller) = (self.across.x + UNIT, self.down.y + UNIT);
        let area = ((wider * taller - self.across.y * self.down.x) >> GRADIENT_BITS).max(UNIT / 4);
        let inverse_area = area.simd().splat(UNIT * UNIT) / area;
        let across = (Xys::new(taller, -self.across.y) * inverse_area).round_off(GRADIENT_BITS);
        let down = (Xys::new(-self.down.x, wider) * inverse_area).round_off(GRADIENT_BITS);
        Self::saturating(across - Xy::new(UNIT, 0), down - Xy::new(0, UNIT))
    }

    /// Whether [`displace`](Self::displace) may move a run whose middle is up to `furthest` half
    /// pixels from the window's centre.
    #[inline(always)]
    pub fn displaces(self, furthest: Xy) -> Mask {
        let most = self.across.abs() * furthest.x + self.down.abs() * furthest.y;
        !most.reach().below(UNIT)
    }

    #[inline(always)]
    pub fn displace(self, places: Xys, length: i32) -> Xys {
        let middles_in_halves = places * 2 + Xy::new(length, 1);
        places + self.over(middles_in_halves).round_off(GRADIENT_BITS + 1)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Affines {
    pub vector: Xys,
    pub gradient: Gradients,
}

impl Affines {
    #[inline(always)]
    pub fn splat(simd: Simd, model: &Affine) -> Self {
        Self {
            vector: Xys::splat(simd, model.vector),
            gradient: Gradients::splat(simd, model.gradient),
        }
    }

    /// The model that `of_lane` gives for each lane.
    #[inline(always)]
    pub fn gather<'a>(simd: Simd, of_lane: impl Fn(usize) -> &'a Affine) -> Self {
        let (mut fronts, mut gradients) = ([[0; 4]; LANES], [[0; 4]; LANES]);
        for lane in 0..LANES {
            let model = of_lane(lane);
            fronts[lane].copy_from_slice(&cast_ref::<_, [i32; 6]>(model)[..4]);
            gradients[lane] = cast(model.gradient);
        }
        let [x, y, ..] = simd.transpose(fronts);
        let [across_x, across_y, down_x, down_y] = simd.transpose(gradients);
        Self {
            vector: Xys::new(x, y),
            gradient: Gradients {
                across: Xys::new(across_x, across_y),
                down: Xys::new(down_x, down_y),
            },
        }
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Affine {
        Affine {
            vector: self.vector.lane(lane),
            gradient: self.gradient.lane(lane),
        }
    }

    #[inline(always)]
    pub fn to_array(self) -> [Affine; LANES] {
        let mut models = [Affine::default(); LANES];
        for (lane, model) in models.iter_mut().enumerate() {
            *model = self.lane(lane);
        }
        models
    }

    /// For each lane, the model in the lane that `lanes` names there.
    #[inline(always)]
    pub fn permuted(&self, lanes: Ints) -> Self {
        Self {
            vector: self.vector.permuted(lanes),
            gradient: Gradients {
                across: self.gradient.across.permuted(lanes),
                down: self.gradient.down.permuted(lanes),
            },
        }
    }

    #[inline(always)]
    pub fn carried(self, offsets: Xys) -> Self {
        let change = self.gradient.over(offsets);
        Self {
            vector: self.vector + change.round_off(GRADIENT_BITS - VECTOR_BITS),
            ..self
        }
    }
}

impl Field<Affine> {
    /// [`at`](Self::at) each of `cells`.
    #[inline(always)]
    pub fn at_each(&self, cells: Xys) -> Affines {
        let indices = cells.index_in(self.grid);
        let indices = indices.indices();
        Affines::gather(cells.simd(), |lane| &self.values[indices[lane] as usize])
    }

    /// [`model_for`](Self::model_for) each of `cells`.
    #[inline(always)]
    pub fn models_for(&self, stage: &Stage, cells: Xys) -> Affines {
        let scale = 1 << (self.stage.level - stage.level);
        let parents = cells >> stage.shift_to(&self.stage);
        let offsets = middles(cells, stage.cell) - middles(parents, self.stage.cell) * scale;
        let mut models = self.at_each(parents);
        models.vector = models.vector * scale;
        models.carried(offsets)
    }
}

/// The middle pixels of cells of a given side.
#[inline(always)]
pub(super) fn middles(cells: Xys, side: u32) -> Xys {
    cells * side + Xy::new(1, 1) * (side as i32 / 2)
}
