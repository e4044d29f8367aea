//! Pyramidal Lucas-Kanade for one point, one way.

use mvflow_core::track::fixed::{NO_MATCH, ONE, POLISH_PASSES, REACH, SOURCE_FRACTION_BITS};
use mvflow_core::track::{TrackMethod, TrackStatus};
use mvflow_core::{Plane, Size};

use super::Rules;
use super::exposure::Exposure;
use super::patch::{Gradients, Pixels};
use super::position::Pair;
use super::solver::Template;

/// The same level of the frame that a point is in, and of the frame that it is looked for in.
pub(super) type LevelPair<'a> = [Plane<'a>; 2];

/// Where a point was followed to.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub end: Pair,
    pub status: TrackStatus,
    /// In grey levels, with the fractional bits of a position.
    pub error: u32,
    /// See [`MISMATCH_UNIT`](mvflow_core::track::fixed::MISMATCH_UNIT). The classic method gives 0.
    pub mismatch: u32,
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
    pub fn follow(
        &mut self,
        levels: &[LevelPair<'_>],
        point: Pair,
        mut flow: Pair,
        is_polish: bool,
    ) -> Leg {
        // The robust method finds and judges a match on whole pixels, which interpolation has not blurred.
        let is_rough = self.exposure.is_some() && !is_polish;
        let corner_bits = if is_rough { 0 } else { SOURCE_FRACTION_BITS };
        let passes = if is_polish { POLISH_PASSES } else { 1 };
        let mut is_textured = false;
        for (level, &[source, target]) in levels.iter().enumerate().rev() {
            let level = level as u32;
            let corner = self.corner(point >> level).rounded(corner_bits);
            let start = corner + (flow >> level);
            let template = self.template(source, corner);
            is_textured = template.is_some();
            let Some(template) = template else { continue };
            let end = (0..passes).fold(start, |at, _| self.descend(template, target, at));
            flow = (flow + ((end - start).clamp(REACH >> level) << level)).clamp(REACH);
        }

        let (end, target) = (point + flow, levels[0][1]);
        let (status, (error, mismatch)) = if !is_textured {
            (TrackStatus::Textureless, (0, NO_MATCH))
        } else if end.is_inside(target.size()) {
            (
                TrackStatus::Tracked,
                self.compare(target, self.corner(point).rounded(corner_bits), flow),
            )
        } else {
            (TrackStatus::OutOfFrame, (0, 0))
        };
        Leg {
            end,
            status,
            error,
            mismatch,
        }
    }

    /// The top-left sample of the source window around `centre`.
    fn corner(&self, centre: Pair) -> Pair {
        let Size { width, height } = self.rules.window;
        let half = Pair::new(width as i32, height as i32).map(|side| (side - 1) * (ONE / 2));
        centre - half
    }

    /// The system of the source window at `corner`.
    fn template(&mut self, source: Plane<'_>, corner: Pair) -> Option<Template> {
        let min_eigenvalue = self.rules.thresholds.min_eigenvalue;
        self.source.load(source, corner.whole());
        self.gradients.take(&self.source, corner, source.size());
        let Some(exposure) = &mut self.exposure else {
            let wanted = self.gradients.cell_sums(&self.source).at(corner.fraction());
            return Template::new(self.gradients.tensor(), min_eigenvalue, wanted);
        };
        exposure.weigh(
            self.rules.window,
            self.source.stride(),
            corner,
            source.size(),
        );
        exposure.template(&mut self.gradients, &self.source, corner, min_eigenvalue)
    }

    /// Where the window of `target` that starts at `start` comes to match `template`.
    fn descend(&mut self, mut template: Template, target: Plane<'_>, start: Pair) -> Pair {
        if let Some(exposure) = &mut self.exposure {
            self.target.load(target, start.whole());
            template = exposure.expose(template, &self.target, start);
        }
        template.descend(start, target.size(), &self.rules, |cell| {
            self.target.load(target, cell);
            self.gradients.cell_sums(&self.target)
        })
    }

    /// Compares the last source window, at `corner`, with the one `flow` away in `target`.
    fn compare(&mut self, target: Plane<'_>, corner: Pair, flow: Pair) -> (u32, u32) {
        let moved = corner + flow;
        self.target.load(target, moved.whole());
        let windows = [(&self.source, corner), (&self.target, moved)];
        match &self.exposure {
            Some(exposure) => exposure.compare(windows),
            None => (self.gradients.mean_difference(windows), 0),
        }
    }
}
