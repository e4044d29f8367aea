//! A frame between two others.
//!
//! Each small cell gets the `paths` that cross it at that moment, by the motion of both directions.
//! Those of the cells around it are further candidates. Each candidate is given a weight by how well
//! its two ends agree, and every sample is the weighted `blend` of all candidates' ends. Where none
//! agrees they weigh alike, so the picture blurs instead of tearing.

mod blend;
mod paths;
mod weigh;

use mvflow_core::Size;
use mvflow_core::frame::{POSITION_BITS, PlanarFrame};
use mvflow_core::interpolate::Moment;

use self::paths::Paths;
use crate::field::Field;

/// The frame at `moment` between two. `fields` are those of the pair before, of this pair and of the
/// pair after; where the moment has no bend, any will do.
pub fn interpolate(
    frames: [&PlanarFrame; 2],
    fields: [&[Field; 2]; 3],
    moment: Moment,
) -> PlanarFrame {
    let paths = Paths::new(frames[0].layout().size(), fields, moment);
    blend::blend(
        frames,
        &paths,
        &weigh::weights(frames, &paths),
        moment.phase,
    )
}

/// Whether a position lies on the pixels of a plane of `size`.
#[inline(always)]
fn is_inside(x: i32, y: i32, size: Size) -> bool {
    let holds =
        |at: i32, length: u32| ((at + (1 << (POSITION_BITS - 1))) as u32) < length << POSITION_BITS;
    holds(x, size.width) & holds(y, size.height)
}
