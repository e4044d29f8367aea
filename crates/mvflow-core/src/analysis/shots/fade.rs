//! Fades: the picture's contrast runs down to nothing, and comes back.
//!
//! Frames at the bottom of a fade hold little but rounding, so their pairs may show any number of
//! cuts, or none. Those are taken back, and one is set when the picture returns.

use super::history::History;
use crate::analysis::thumbnail::BLANK;

/// Later frames that [`Fades::advance`] reads.
pub(super) const AHEAD: u64 = 16;

/// Enough frames to show which way the contrast is going.
const FEW: u64 = 4;

/// A picture has faded out at this share of its contrast. More takes dimmed lights for a fade.
const FADED: f64 = 0.15;

/// A picture of less contrast than this cannot be seen to fade.
const LEAST_CONTRAST: f64 = 6.0;

/// The contrast of one frame over its neighbour's, in a quick fade.
const STEEP: f64 = 1.2;

/// A fade takes what stays in view down to at least this share of its contrast.
const MOST_GAIN: f64 = 0.6;

/// A picture that has faded out, and not yet returned.
#[derive(Clone, Copy, Debug)]
struct Trough {
    /// The least contrast so far.
    floor: f64,
    /// The first and the last frame that were about as faint.
    first: u64,
    last: u64,
}

#[derive(Debug, Default)]
pub(super) struct Fades {
    trough: Option<Trough>,
    /// The frame at which the picture last returned.
    returned: u64,
    /// The most contrast in the shot so far.
    strongest: f64,
}

impl Fades {
    /// Takes each frame in turn.
    pub fn advance(&mut self, history: &mut History, frame: u64) {
        let contrast = history.contrast(frame);
        if let Some(trough) = self.trough {
            self.await_return(history, frame, trough);
        } else if self.has_faded_out(history, frame) {
            history[frame].clear_cut();
            self.trough = Some(Trough {
                floor: contrast,
                first: frame,
                last: frame,
            });
        } else if history[frame].is_cut() && fades_in(history, frame, self.strongest) {
            // The shot has shown nothing yet, and has its cut already or starts the video.
            history[frame].clear_cut();
        }
        if history[frame].is_cut() || frame == self.returned {
            self.strongest = 0.0;
        }
        self.strongest = self.strongest.max(contrast);
    }

    fn await_return(&mut self, history: &mut History, frame: u64, mut trough: Trough) {
        let contrast = history.contrast(frame);
        let soon = (frame..history.end().min(frame + FEW)).map(|later| history.contrast(later));
        let lasts = soon.fold(f64::MAX, f64::min) * STEEP > contrast;
        let is_cut = history[frame].is_cut() && contrast > BLANK && lasts;
        if is_cut || contrast > 2.0 * trough.floor + BLANK {
            if !is_cut || fades_in(history, frame, trough.floor) {
                history[frame].clear_cut();
                let middle = (trough.first + trough.last)
                    .div_ceil(2)
                    .max(history.start());
                history[middle].cut_score = 1.0;
            }
            (self.trough, self.returned) = (None, frame);
            return;
        }
        history[frame].clear_cut();
        if contrast < trough.floor {
            (trough.floor, trough.first) = (contrast, frame);
        }
        if contrast <= trough.floor {
            trough.last = frame;
        }
        self.trough = Some(trough);
    }

    fn has_faded_out(&self, history: &History, frame: u64) -> bool {
        let (mut peak, mut gain, mut least_gain) = (0.0_f64, 1.0, 1.0_f64);
        for earlier in (history.start().max(self.returned)..frame).rev() {
            peak = peak.max(history.contrast(earlier));
            if history[earlier].is_cut() {
                break;
            }
            gain *= history[earlier].gain;
            least_gain = least_gain.min(gain);
        }
        is_faded(history.contrast(frame), peak)
            && least_gain < MOST_GAIN
            && is_on_ramp(history, frame - 1, -1, peak)
    }
}

/// Whether `contrast` is what is left when a picture of contrast `full` has faded out.
pub(super) fn is_faded(contrast: f64, full: f64) -> bool {
    full >= LEAST_CONTRAST && contrast <= FADED * full
}

/// Whether the frames from `first` to `last`, or a few beside them, are blank or faded out.
pub(super) fn is_near(history: &History, first: u64, last: u64) -> bool {
    let frames = first.saturating_sub(FEW).max(history.start())..history.end().min(last + FEW + 1);
    let contrasts = frames.map(|frame| history.contrast(frame));
    let least = contrasts.clone().fold(f64::MAX, f64::min);
    least <= BLANK || is_faded(least, contrasts.fold(0.0, f64::max))
}

/// Whether what lies between two `sides` is the bottom of a quick fade: the contrast rises away from
/// it on every side that there is, or for longer on one.
pub(super) fn is_between_ramps(history: &History, sides: [Option<u64>; 2]) -> bool {
    let lengths = sides
        .into_iter()
        .zip([-1, 1])
        .filter_map(|(side, outwards)| {
            let side = side?;
            let frames = (0..2).map_while(|step| history.beside(side, step * outwards));
            Some(
                frames
                    .take_while(|&frame| is_steep(history, frame, outwards))
                    .count(),
            )
        });
    lengths.clone().all(|length| length > 0) || lengths.max() == Some(2)
}

/// Whether the contrast rises quickly from `frame` to its neighbour in the same shot, `outwards` of
/// it: -1 or 1.
fn is_steep(history: &History, frame: u64, outwards: i64) -> bool {
    history.beside(frame, outwards).is_some_and(|next| {
        !history[frame.max(next)].is_cut()
            && history.contrast(next) > STEEP * history.contrast(frame)
    })
}

/// Whether `frame`, beside a faded one, is part of the way to `peak`, as after a cut it is not.
fn is_on_ramp(history: &History, frame: u64, outwards: i64, peak: f64) -> bool {
    history.contrast(frame) <= 2.0 * FADED * peak || is_steep(history, frame, outwards)
}

/// Whether the picture is rising at `frame`, out of a contrast of `before` that is as good as none.
fn fades_in(history: &History, frame: u64, before: f64) -> bool {
    let later = frame + 1..history.end().min(frame + AHEAD + 1);
    let shot = later.take_while(|&later| {
        !history[later].is_cut() || history.contrast(later - 1) <= 2.0 * BLANK
    });
    let peak = shot
        .map(|later| history.contrast(later))
        .fold(0.0, f64::max);
    (before <= BLANK || is_faded(before, peak)) && is_on_ramp(history, frame, 1, peak)
}
