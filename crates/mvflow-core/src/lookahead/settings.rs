//! What a lookahead is asked to do.

use super::BLOCK_SIDE;
use crate::search::schedule::{self, Finish, Layer, Pass};
use crate::search::{BlockSize, Metric, Subpel, VectorCost};
use crate::{Error, Result, Size, check_range};

/// The most pixels that [`LookaheadScale::Auto`] leaves at full size: those of 960x540, which is
/// 1080p halved. Halving small frames blurs away the detail that their bits are spent on.
const MAX_FULL_AREA: usize = 960 * 540;

/// How far frames are reduced before their costs are estimated. A block is 8x8 pixels after that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LookaheadScale {
    /// [`Full`](Self::Full) for frames of up to 960x540 pixels by area, else [`Half`](Self::Half).
    #[default]
    Auto,
    /// Not at all: a block is 8x8 pixels of the frame.
    Full,
    /// Halved: a block is 16x16 pixels of the frame.
    Half,
    /// Halved twice: a block is 32x32 pixels of the frame.
    Quarter,
}

/// Settings for a lookahead. Start from the default and change what you need.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LookaheadSettings {
    /// The frames to predict each frame from, by their distance from it: -1 is the frame before,
    /// and 1 the next. Up to [`MAX_REFERENCES`](Self::MAX_REFERENCES) different ones, none further
    /// than [`MAX_DISTANCE`](Self::MAX_DISTANCE). Default `[-1]`; with none, there are intra costs only.
    pub references: Vec<i32>,
    /// How far frames are reduced first.
    pub scale: LookaheadScale,
    /// What a bit costs, in units of SATD, up to [`VectorCost::MAX_LAMBDA`]. The default of 4 suits
    /// an H.264 quantiser near 26; it doubles for every 6 more.
    pub lambda: u32,
    /// How finely vectors are refined, in pixels of the scaled frame. Default a quarter.
    pub subpel: Subpel,
}

impl Default for LookaheadSettings {
    fn default() -> Self {
        Self {
            references: vec![-1],
            scale: LookaheadScale::default(),
            lambda: 4,
            subpel: Subpel::default(),
        }
    }
}

impl LookaheadSettings {
    /// The most references.
    pub const MAX_REFERENCES: usize = 4;
    /// The furthest that a reference may be, before or after. A stream keeps every frame between.
    pub const MAX_DISTANCE: i32 = 16;

    /// The default settings with these [`references`](Self::references).
    pub fn new(references: &[i32]) -> Self {
        Self {
            references: references.to_vec(),
            ..Self::default()
        }
    }

    /// The size of a block in full-size pixels, for frames of `size`.
    pub fn block(&self, size: Size) -> BlockSize {
        match self.scale {
            LookaheadScale::Auto if size.area() <= MAX_FULL_AREA => BlockSize::B8,
            LookaheadScale::Full => BlockSize::B8,
            LookaheadScale::Auto | LookaheadScale::Half => BlockSize::B16,
            LookaheadScale::Quarter => BlockSize::B32,
        }
    }

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        let (count, most) = (self.references.len(), Self::MAX_DISTANCE);
        check_range("the number of references", count, 0..=Self::MAX_REFERENCES)?;
        for (index, &distance) in self.references.iter().enumerate() {
            if distance == 0 || !(-most..=most).contains(&distance) {
                let accepted = format!("-{most} to -1, or 1 to {most}");
                return Err(Error::invalid("a reference's distance", distance, accepted));
            }
            if self.references[..index].contains(&distance) {
                let list = format!("{:?}", self.references);
                return Err(Error::invalid("references", list, "all different"));
            }
        }
        check_range("lambda", self.lambda, 0..=VectorCost::MAX_LAMBDA)
    }

    /// The last step of the search in each reference.
    #[doc(hidden)]
    pub fn finish(&self, size: Size) -> Finish {
        let layer = Layer {
            level: (self.block(size).side() / BLOCK_SIDE).ilog2(),
            side: BLOCK_SIDE,
            metric: Metric::Satd,
            cost: VectorCost::Lambda(self.lambda),
            max_overhang: None,
        };
        Finish {
            layer,
            subpel: self.subpel,
            report_costs: false,
        }
    }

    /// The whole-pixel passes before it. They use SAD, which is quicker and about half as large.
    #[doc(hidden)]
    pub fn passes(&self, size: Size) -> Vec<Pass> {
        let last = Layer {
            metric: Metric::Sad,
            cost: VectorCost::Lambda(self.lambda.div_ceil(2)),
            ..self.finish(size).layer
        };
        schedule::hierarchy(size, last)
    }
}
