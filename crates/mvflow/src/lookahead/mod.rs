//! An encoder's lookahead, blocking and streaming.

mod job;
mod lists;
mod plan;

use mvflow_core::{Result, Size, check_length};

pub use mvflow_core::lookahead::{
    FrameCosts, IntraMode, LookaheadScale, LookaheadSettings, PairCosts, Prediction, ReferenceCosts,
};
pub use plan::LookaheadPlan;

use crate::context::Context;
use crate::engine::{IntoFrame, Stream};
use job::LookaheadJob;

impl Context {
    /// A stream that estimates what each frame of `size` costs to code: on its own, from each of its
    /// references, and from each two of them. Every frame is uploaded and reduced once.
    ///
    /// A frame's result waits for its furthest later reference, so end with
    /// [`finish`](Stream::finish). Frames of more than 8 bits are costed on the 8-bit scale.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// # let size = Size::new(64, 48);
    /// # let video = vec![PlaneBuf::from_fn(size, |x, y| (x * y) as u8)?; 5];
    /// let mut stream = context.lookahead_stream(size, &LookaheadSettings::new(&[-1, 1]))?;
    /// let mut results = Vec::new();
    /// for frame in &video {
    ///     results.extend(stream.push(frame)?);
    /// }
    /// results.extend(stream.finish()?);
    /// let as_p_frame = results[1].total(&[-1]).expect("frame 1 has one before it");
    /// assert!(as_p_frame < results[1].intra_total());
    /// assert_eq!(results[4].total(&[-1, 1]), None);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn lookahead_stream(
        &self,
        size: Size,
        settings: &LookaheadSettings,
    ) -> Result<Stream<FrameCosts>> {
        self.engine()
            .stream(LookaheadJob::for_stream(size, settings)?)
    }

    /// The same for one frame, against references that you pick: one for each of the
    /// [settings'](LookaheadSettings::references), whose distances here only name them. The result's
    /// frame number is 0.
    ///
    /// To try many combinations, load each frame once with [`pyramid`](Self::pyramid).
    pub fn estimate_costs<'a>(
        &self,
        source: impl IntoFrame<'a>,
        references: impl IntoIterator<Item: IntoFrame<'a>>,
        settings: &LookaheadSettings,
    ) -> Result<FrameCosts> {
        let mut frames = vec![source.into_frame()?];
        let size = frames[0].size();
        let job = LookaheadJob::for_call(size, settings)?;
        for reference in references {
            let reference = reference.into_frame()?;
            reference.size().check_equals("a reference", size)?;
            frames.push(reference);
        }
        check_length(
            "the list of references",
            frames.len() - 1,
            settings.references.len(),
        )?;
        self.engine().call(job, frames, ())
    }
}
