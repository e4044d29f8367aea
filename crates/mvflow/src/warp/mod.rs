//! Warping a frame by a flow.

mod job;
mod plan;

use mvflow_core::frame::FrameBuf;
use mvflow_core::{Result, check_length};

pub(crate) use plan::Warp;
pub use plan::WarpPlan;

use crate::context::Context;
use crate::engine::IntoFrame;
use job::WarpJob;

impl Context {
    /// Resamples `frame` along a flow: pixel p of the result is what `frame` shows at p + v. So the
    /// second frame of a pair, warped by the [flow](Self::flow) from the first, looks like the first.
    ///
    /// The frame may have any format, and the result has the same. `vectors` has one entry for each
    /// pixel, as [`Flow::vectors`](crate::Flow::vectors) does. Sampling is bicubic, at the nearest 1/64
    /// of a sample, and the frame's edges repeat. A vector that is not a number, or has a component of
    /// 65,536 pixels or more, moves nothing.
    pub fn warp<'a>(&self, frame: impl IntoFrame<'a>, vectors: &[[f32; 2]]) -> Result<FrameBuf> {
        let frame = frame.into_frame()?;
        check_length("the list of vectors", vectors.len(), frame.size().area())?;
        let job = WarpJob::new(frame.size(), frame.format());
        self.engine().call(job, [frame], vectors)
    }
}
