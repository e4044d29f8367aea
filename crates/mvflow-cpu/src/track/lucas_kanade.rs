//! Pyramidal Lucas-Kanade for one point.

use mvflow_core::track::TrackStatus;
use mvflow_core::track::fixed::ONE;
use mvflow_core::{Plane, Size};

use super::Rules;
use super::patch::{Gradients, Pixels, SOURCE_FRACTION_BITS};
use super::position::{Pair, REACH};
use super::solver::Solver;

/// The same level of the frame that a point is in, and of the frame that it is looked for in.
pub(super) type LevelPair<'a> = [Plane<'a>; 2];

/// The memory in which one thread follows one point after another.
pub(super) struct LucasKanade {
    rules: Rules,
    source: Pixels,
    target: Pixels,
    gradients: Gradients,
}

impl LucasKanade {
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            source: Pixels::new(rules.window),
            target: Pixels::new(rules.window),
            gradients: Gradients::new(rules.window),
        }
    }

    /// Refines `flow`, the displacement of `point`, from the last of `levels` to the first.
    pub fn follow(
        &mut self,
        levels: &[LevelPair<'_>],
        point: Pair,
        mut flow: Pair,
    ) -> (Pair, TrackStatus) {
        let mut textured = false;
        for (level, &[source, target]) in levels.iter().enumerate().rev() {
            let (level, size) = (level as u32, source.size());
            let corner = self.corner(point >> level);
            self.source.load(source, corner.whole());
            self.gradients.take(&self.source, corner, size);
            let solver = Solver::new(
                self.gradients.tensor(),
                self.rules.thresholds.min_eigenvalue,
            );
            textured = solver.is_some();
            let Some(solver) = solver else { continue };
            let wanted = self.gradients.cell_sums(&self.source).at(corner.fraction());
            let start = corner + (flow >> level);
            let end = solver.descend(start, wanted, size, &self.rules, |cell| {
                self.target.load(target, cell);
                self.gradients.cell_sums(&self.target)
            });
            flow = (flow + ((end - start).clamp(REACH >> level) << level)).clamp(REACH);
        }
        let end = point + flow;
        let status = if !textured {
            TrackStatus::Textureless
        } else if end.is_inside(levels[0][0].size()) {
            TrackStatus::Tracked
        } else {
            TrackStatus::OutOfFrame
        };
        (end, status)
    }

    /// The mean absolute difference, in grey levels, between the window around `point`, which has
    /// just been followed, and the one around `end` in `target`.
    pub fn error(&mut self, target: Plane<'_>, point: Pair, end: Pair) -> f32 {
        let from = self.corner(point);
        let to = from + (end - point);
        self.target.load(target, to.whole());
        let windows = [(&self.source, from), (&self.target, to)];
        self.gradients.mean_difference(windows) as f32 / ONE as f32
    }

    /// The top-left sample of the source window around `centre`.
    fn corner(&self, centre: Pair) -> Pair {
        let Size { width, height } = self.rules.window;
        let half = Pair::new(width as i32, height as i32).map(|side| (side - 1) * (ONE / 2));
        (centre - half).rounded(SOURCE_FRACTION_BITS)
    }
}
