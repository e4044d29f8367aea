//! Shot boundaries, from a window of frames.
//!
//! Each pair of frames gets its own cut score as it arrives. As the frame ages, the frames on both
//! sides of it correct that: doubtful cuts first, then flashes, dissolves and fades. None of it needs more of the
//! back end than the pairs' measurements.

mod dissolve;
mod fade;
mod flash;
mod history;
mod spike;

use self::dissolve::Dissolves;
use self::fade::Fades;
use self::history::History;
use super::cut::CUT_SCORE;
use super::{AnalysisSettings, FrameAnalysis, Measurements, SampleGrid};

/// The age in frames at which a frame's cuts and flashes are settled.
const SETTLED: u64 = spike::AHEAD + flash::AHEAD;

const _: () = assert!(SETTLED + dissolve::LONGEST < AnalysisSettings::LOOK_AHEAD);

/// Turns the measurements of a video's frames into their results,
/// [`AnalysisSettings::LOOK_AHEAD`] frames late.
#[derive(Debug)]
pub struct ShotDetector {
    grid: SampleGrid,
    history: History,
    dissolves: Dissolves,
    fades: Fades,
    /// Frames pushed.
    pushed: u64,
    /// Frames pushed, and then steps taken past the last. A step gives each stage one frame.
    steps: u64,
}

impl ShotDetector {
    /// A detector for the measurements that `grid` asks for.
    pub fn new(grid: SampleGrid) -> Self {
        Self {
            history: History::new(grid.size.at_level(grid.thumbnail_level)),
            grid,
            dissolves: Dissolves::default(),
            fades: Fades::default(),
            pushed: 0,
            steps: 0,
        }
    }

    /// Takes the next frame's measurements against the one before, which only frame 0 lacks.
    /// Gives the result that is due. No frame may follow a [`flush`](Self::flush).
    pub fn push(&mut self, measured: Option<Measurements>) -> Option<FrameAnalysis> {
        if let Some(measured) = measured {
            self.history.push(&self.grid, measured);
        }
        self.pushed += 1;
        self.step()
    }

    /// After the video's last frame, gives the results that are left, one a call.
    pub fn flush(&mut self) -> Option<FrameAnalysis> {
        (self.steps..self.pushed + AnalysisSettings::LOOK_AHEAD).find_map(|_| self.step())
    }

    fn step(&mut self) -> Option<FrameAnalysis> {
        let (history, newest) = (&mut self.history, self.steps);
        self.steps += 1;
        let end = history.end();
        let aged = |age: u64| newest.checked_sub(age).filter(|&frame| frame < end);
        if let Some(frame) = aged(spike::AHEAD) {
            spike::confirm(history, frame);
        }
        if let Some(frame) = aged(SETTLED) {
            flash::remove(&self.grid, history, frame);
            self.dissolves.look_back(&self.grid, history, frame);
        }
        if let Some(frame) = aged(SETTLED + fade::AHEAD) {
            self.fades.advance(history, frame);
        }

        let due = newest.checked_sub(AnalysisSettings::LOOK_AHEAD)?;
        self.dissolves.mark(history, due);
        let mut result = history.release(due);
        if self.grid.settings.cut_correlation <= -1.0 {
            result.cut_score = result.cut_score.min(CUT_SCORE);
        }
        result.cut = result.cut_score > CUT_SCORE;
        if result.cut {
            result.camera = Default::default();
        }
        Some(result)
    }
}
