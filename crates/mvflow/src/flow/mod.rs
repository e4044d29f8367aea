//! Dense optical flow, blocking and streaming.

mod buffers;
mod job;
mod plan;

use mvflow_core::search::Direction;
use mvflow_core::{Result, Size};

pub use buffers::FlowBuffers;
pub use mvflow_core::flow::{Flow, FlowPreset, FlowSettings, FrameFlow};
pub use plan::FlowPlan;

use crate::context::Context;
use crate::engine::{IntoFrame, Source, Stream};
use job::FlowJob;

impl Context {
    /// Finds where every pixel of `first` is in `second`.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// # let tiles = |left: u32| PlaneBuf::from_fn(Size::new(64, 64), |x, y| (((x + left) / 5 + 3).pow(2) * (y / 5 + 5) % 251) as u8);
    /// # let (before, after) = (tiles(3)?, tiles(0)?);
    /// let flow = context.flow(&before, &after, &FlowSettings::default())?;
    /// assert_eq!(flow.vector_at(32, 32).unwrap().map(f32::round), [3.0, 0.0]);
    /// // The right edge leaves the frame.
    /// assert_eq!(flow.occlusions()[63], 255);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn flow<'a, 'b>(
        &self,
        first: impl IntoFrame<'a>,
        second: impl IntoFrame<'b>,
        settings: &FlowSettings,
    ) -> Result<Flow> {
        let frames = Source::pair(first, second)?;
        let job = FlowJob::new(frames[0].size(), settings, Direction::Forward);
        let found = self.engine().call(job, frames, ())?;
        Ok(found.forward.expect("two frames give a flow"))
    }

    /// The flow from `first` to `second`, and that from `second` to `first`, in that order.
    ///
    /// The search always runs both ways, so this takes little longer than [`flow`](Self::flow).
    pub fn flow_both_ways<'a, 'b>(
        &self,
        first: impl IntoFrame<'a>,
        second: impl IntoFrame<'b>,
        settings: &FlowSettings,
    ) -> Result<[Flow; 2]> {
        let frames = Source::pair(first, second)?;
        let job = FlowJob::new(frames[0].size(), settings, Direction::Both);
        let found = self.engine().call(job, frames, ())?;
        Ok([found.forward, found.backward].map(|flow| flow.expect("two frames give both flows")))
    }

    /// A stream of the flow between each frame of `size` and the one before. Optical flow usually
    /// means [`Direction::Forward`]: from the frame before to the one that is pushed.
    pub fn flow_stream(
        &self,
        size: Size,
        settings: &FlowSettings,
        direction: Direction,
    ) -> Result<Stream<FrameFlow>> {
        self.engine()
            .stream(FlowJob::new(size, settings, direction))
    }
}
