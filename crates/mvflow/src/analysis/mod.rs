//! Scene cuts and camera motion, blocking and streaming.

mod job;
mod plan;

use mvflow_core::{Result, Size};

pub use mvflow_core::analysis::{Analysis, AnalysisSettings, CameraMotion, FrameAnalysis};
pub use plan::AnalysisPlan;

use crate::context::Context;
use crate::engine::{IntoFrame, Source, Stream};
use job::AnalysisJob;

impl Context {
    /// Whether `second` starts a new shot, and if not, how the camera moved since `first`.
    ///
    /// ```
    /// # use mvflow::*;
    /// let tiles_from = |left: u32| PlaneBuf::from_fn(Size::new(160, 120), |x, y| {
    ///     (((x + left) / 7 + 3).pow(2) * (y / 7 + 5) % 251) as u8
    /// });
    /// let context = Context::new(Backend::Auto)?;
    /// let analysis = context.analyze(&tiles_from(4)?, &tiles_from(0)?, &Default::default())?;
    /// assert!(!analysis.cut && (analysis.camera.dx - 4.0).abs() < 0.1);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn analyze<'a, 'b>(
        &self,
        first: impl IntoFrame<'a>,
        second: impl IntoFrame<'b>,
        settings: &AnalysisSettings,
    ) -> Result<Analysis> {
        let frames = Source::pair(first, second)?;
        let job = AnalysisJob::new(frames[0].size(), settings)?;
        let found = self.engine().call(job, frames, ())?;
        let mut analysis = Analysis::default();
        (analysis.cut, analysis.camera) = (found.cut, found.camera);
        Ok(analysis)
    }

    /// A stream that [analyzes](Self::analyze) each frame of `size` against the one before.
    pub fn analysis_stream(
        &self,
        size: Size,
        settings: &AnalysisSettings,
    ) -> Result<Stream<FrameAnalysis>> {
        self.engine().stream(AnalysisJob::new(size, settings)?)
    }
}
