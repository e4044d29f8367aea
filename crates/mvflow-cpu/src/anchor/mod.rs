//! Anchoring: refining a tracked point against the patch that it was born with.
//!
//! An anchor is whole pixels, so no interpolation blurs it; the point keeps its offset from their
//! centre. It is taken from the frame before, when it is first needed. Each frame makes a few
//! inverse-compositional steps from the last warp.
//!
//! Tracking is smooth but drifts, and the fit is noisy but does not. So the point moves only part of
//! the way to the fit, by weights like a Kalman filter's. The next frame is tracked from there, which
//! averages the fits of several frames without keeping any of them.

mod equations;
mod patch;
mod warp;

use mvflow_core::Plane;
use mvflow_core::anchor::{
    AnchorMatch, CHANGE_FRAMES, MAX_JUMP, MAX_LAG, MAX_MISSES, MAX_OVERHANG, MIN_CHANGE_AGE,
    MIN_CORRELATION, RADIUS, STEADY_TRACKING_ERROR, STEPS,
};
use mvflow_core::track::fixed::{FRACTION_BITS, ONE};

use self::patch::{Patch, Pixels};
use self::warp::Warp;
use crate::track::{Pair, is_inset};

/// What a point keeps from frame to frame.
#[derive(Debug)]
pub(crate) struct Anchor {
    pixels: Pixels,
    /// From the centre of the pixels to the point.
    offset: Pair,
    /// Of the last match.
    warp: Warp,
    /// Frames since then.
    misses: u32,
    /// Frames since it was taken.
    age: u32,
}

impl Anchor {
    /// The anchor of `point`, unless it is too near the edge of `frame` for a whole patch.
    pub fn take(frame: Plane<'_>, point: Pair) -> Option<Self> {
        let (centre, reach) = (point.rounded(0), RADIUS as i32 * ONE);
        is_inset(centre, Pair::new(reach, reach), frame.size()).then(|| Self {
            pixels: Pixels::around(frame, centre.whole()),
            offset: point - centre,
            warp: Warp::IDENTITY,
            misses: 0,
            age: 0,
        })
    }

    /// Whether the point should take a new one.
    pub fn is_spent(&self) -> bool {
        self.misses >= MAX_MISSES || self.warp.is_overstretched()
    }

    /// Looks for the patch near `tracked` in `frame`. Gives the point's place if it is found.
    pub fn refine(&mut self, frame: Plane<'_>, tracked: Pair) -> (Option<Pair>, AnchorMatch) {
        let patch = Patch::new(&self.pixels);
        let mut warp = self.warp;
        let mut centre = tracked - warp.apply(self.offset);
        let mut view = patch.view(frame, centre, warp);
        for _ in 0..STEPS {
            let [x, y, deformation @ ..] = patch.step(&view);
            warp = warp.undoing(deformation);
            centre = centre - warp.apply(Pair::new(x, y));
            view = patch.view(frame, centre, warp);
        }

        let (fit, correlation) = (centre + warp.apply(self.offset), patch.correlation(&view));
        let weight = tracking_weight(correlation, warp, self.age);
        let lag = (tracked - fit).map(|way| way * weight).nearest();
        let point = fit + lag.clamp(MAX_LAG as i32);
        let inset = warp.reach().map(|reach| reach - MAX_OVERHANG as i32);
        let is_matched = correlation >= MIN_CORRELATION as i32
            && (fit - tracked).length_squared() <= MAX_JUMP.pow(2)
            && is_inset(centre, inset, frame.size())
            && point.is_inside(frame.size());
        (self.warp, self.misses) = if is_matched {
            (warp, 0)
        } else {
            (self.warp, self.misses + 1)
        };
        self.age = self.age.saturating_add(1);
        let report = AnchorMatch::from_fixed(self.warp.0, correlation, self.age, is_matched);
        (is_matched.then_some(point), report)
    }
}

/// The tracked place's weight against the fit's, from 0 to [`ONE`]. The fit errs by what its correlation
/// lacks. Tracking knows only shifts, so it errs more the faster the warp has changed.
fn tracking_weight(correlation: i32, warp: Warp, age: u32) -> i32 {
    let fit_error = (ONE - correlation) as u32;
    let change = warp.change() * CHANGE_FRAMES / age.max(MIN_CHANGE_AGE);
    let tracking_error = STEADY_TRACKING_ERROR + ((change * change) >> FRACTION_BITS);
    ((fit_error << FRACTION_BITS) / (fit_error + tracking_error)) as i32
}
