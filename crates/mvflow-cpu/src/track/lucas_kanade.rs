//! Pyramidal Lucas-Kanade for one point, one way.

use mvflow_core::track::fixed::ONE;
use mvflow_core::track::{TrackMethod, TrackStatus};
use mvflow_core::{Plane, Size};

use super::Rules;
use super::exposure::Exposure;
use super::patch::{Gradients, Pixels, SOURCE_FRACTION_BITS};
use super::position::{Pair, REACH};
use super::solver::Template;

/// The same level of the frame that a point is in, and of the frame that it is looked for in.
pub(super) type LevelPair<'a> = [Plane<'a>; 2];

/// Where a point was followed to.
pub(super) struct Leg {
    pub end: Pair,
    pub status: TrackStatus,
    /// In grey levels.
    pub error: f32,
    /// False if the window at the end is nothing like the point's.
    pub is_alike: bool,
}

/// The memory in which one thread follows one point after another.
pub(super) struct LucasKanade {
    rules: Rules,
    source: Pixels,
    target: Pixels,
    gradients: Gradients,
    /// Only the robust method has one.
    exposure: Option<Exposure>,
}

impl LucasKanade {
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            source: Pixels::new(rules.window),
            target: Pixels::new(rules.window),
            gradients: Gradients::new(rules.window),
            exposure: (rules.method == TrackMethod::Robust).then(Exposure::default),
        }
    }

    /// Refines `flow`, the displacement of `point`, from the last of `levels` to the first.
    pub fn follow(&mut self, levels: &[LevelPair<'_>], point: Pair, mut flow: Pair) -> Leg {
        let mut is_textured = false;
        for (level, &[source, target]) in levels.iter().enumerate().rev() {
            let level = level as u32;
            let corner = self.corner(point >> level);
            let start = corner + (flow >> level);
            let template = self.template([source, target], corner, start);
            is_textured = template.is_some();
            let Some(template) = template else { continue };
            let end = template.descend(start, source.size(), &self.rules, |cell| {
                self.target.load(target, cell);
                self.gradients.cell_sums(&self.target)
            });
            flow = (flow + ((end - start).clamp(REACH >> level) << level)).clamp(REACH);
        }

        let (end, target) = (point + flow, levels[0][1]);
        let (status, (error, is_alike)) = if !is_textured {
            (TrackStatus::Textureless, (0.0, false))
        } else if end.is_inside(target.size()) {
            (
                TrackStatus::Tracked,
                self.compare(target, self.corner(point), flow),
            )
        } else {
            (TrackStatus::OutOfFrame, (0.0, true))
        };
        Leg {
            end,
            status,
            error,
            is_alike,
        }
    }

    /// The top-left sample of the source window around `centre`.
    fn corner(&self, centre: Pair) -> Pair {
        let Size { width, height } = self.rules.window;
        let half = Pair::new(width as i32, height as i32).map(|side| (side - 1) * (ONE / 2));
        // Interpolating would lower the contrast that the gain is measured by.
        let bits = if self.exposure.is_some() {
            0
        } else {
            SOURCE_FRACTION_BITS
        };
        (centre - half).rounded(bits)
    }

    /// The system of the source window at `corner`, whose match is first looked for at `start`.
    fn template(
        &mut self,
        [source, target]: LevelPair<'_>,
        corner: Pair,
        start: Pair,
    ) -> Option<Template> {
        let min_eigenvalue = self.rules.thresholds.min_eigenvalue;
        self.source.load(source, corner.whole());
        self.gradients.take(&self.source, corner, source.size());
        let Some(exposure) = &mut self.exposure else {
            let wanted = self.gradients.cell_sums(&self.source).at(corner.fraction());
            return Template::new(self.gradients.tensor(), min_eigenvalue, wanted);
        };
        self.target.load(target, start.nearest());
        exposure.weigh(
            self.rules.window,
            self.source.stride(),
            corner,
            source.size(),
        );
        exposure.template(
            &mut self.gradients,
            [&self.source, &self.target],
            min_eigenvalue,
        )
    }

    /// Compares the last source window, at `corner`, with the one `flow` away in `target`.
    fn compare(&mut self, target: Plane<'_>, corner: Pair, flow: Pair) -> (f32, bool) {
        let moved = corner + flow;
        self.target.load(target, moved.whole());
        if let Some(exposure) = &self.exposure {
            return exposure.compare([&self.source, &self.target], moved);
        }
        let windows = [(&self.source, corner), (&self.target, moved)];
        (
            self.gradients.mean_difference(windows) as f32 / ONE as f32,
            true,
        )
    }
}
