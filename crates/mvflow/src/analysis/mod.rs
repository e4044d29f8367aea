//! Scene cuts and camera motion, blocking and streaming.

mod job;
mod plan;

use mvflow_core::analysis::ShotDetector;
use mvflow_core::{Result, Size};

pub use mvflow_core::analysis::{Analysis, AnalysisSettings, CameraMotion, FrameAnalysis};
pub use plan::AnalysisPlan;

use crate::context::Context;
use crate::engine::{IntoFrame, Source, Stream};
pub(crate) use job::AnalysisJob;
use job::PairStage;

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
        let grid = job.grid();
        let measured = self.engine().call(job, frames, ())?;
        Ok(measured
            .map(|measured| grid.analyze(&measured))
            .unwrap_or_default())
    }

    /// A stream that [analyzes](Self::analyze) each frame of `size` against the one before.
    ///
    /// Each result is there as soon as its frame is done, so a flash is two cuts, and a fade may be
    /// any number. Where results may come late, use [`shot_stream`](Self::shot_stream).
    pub fn analysis_stream(
        &self,
        size: Size,
        settings: &AnalysisSettings,
    ) -> Result<Stream<FrameAnalysis>> {
        let job = AnalysisJob::new(size, settings)?;
        let stage = PairStage::new(job.grid());
        Ok(self.engine().stream(job)?.then(stage))
    }

    /// An [`analysis_stream`](Self::analysis_stream) that looks ahead, and so finds shots as an
    /// editor would. A flash of up to three frames is no cut, a fade through black or white is one,
    /// a cut between two fields counts once, and dissolves are marked.
    ///
    /// A frame's result comes once [`AnalysisSettings::LOOK_AHEAD`] more have been pushed, or from
    /// [`Stream::finish`]. The wait holds a thumbnail of each frame, and costs the GPU nothing.
    ///
    /// ```
    /// # use mvflow::*;
    /// let size = Size::new(160, 120);
    /// let tiles = PlaneBuf::from_fn(size, |x, y| ((x / 7 + 3).pow(2) * (y / 7 + 5) % 251) as u8)?;
    /// let flash = PlaneBuf::from_fn(size, |_, _| 255)?;
    /// let mut stream = Context::new(Backend::Auto)?.shot_stream(size, &Default::default())?;
    /// let mut results = Vec::new();
    /// for frame in [&tiles, &tiles, &flash, &tiles] {
    ///     results.extend(stream.push(frame)?);
    /// }
    /// results.extend(stream.finish()?);
    /// assert!(results.len() == 4 && results.iter().all(|result| !result.cut));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn shot_stream(
        &self,
        size: Size,
        settings: &AnalysisSettings,
    ) -> Result<Stream<FrameAnalysis>> {
        let job = AnalysisJob::new(size, settings)?;
        let stage = ShotDetector::new(job.grid());
        Ok(self.engine().stream(job)?.then(stage))
    }
}
