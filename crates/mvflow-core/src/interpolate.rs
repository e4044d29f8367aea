//! Frame interpolation: its settings, and the constants that its twin and its shaders share.

use crate::frame::{FrameBuf, FrameFormat, PixelLayout};
use crate::{Error, Result, check_range};

/// Settings for making frames between a video's own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InterpolationSettings {
    /// How many frames each step of the input becomes: 1 to [`MAX_FRAMES`](Self::MAX_FRAMES).
    /// Default 2, which turns n frames into 2n - 1.
    pub factor: u32,
}

impl Default for InterpolationSettings {
    fn default() -> Self {
        Self { factor: 2 }
    }
}

impl InterpolationSettings {
    /// The most frames that one push makes. They are all in memory at once.
    pub const MAX_FRAMES: u32 = 64;

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        check_range("factor", self.factor, 1..=Self::MAX_FRAMES)
    }
}

/// The output from just after one frame of the input, up to and including the next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InterpolatedFrames {
    /// The later input frame's number, from 0.
    pub frame: u64,
    /// Whether it starts a new shot. The frames before it then repeat the old shot's last.
    pub cut: bool,
    /// One for each phase, in order. Frame 0 gives itself alone.
    pub pictures: Vec<FrameBuf>,
}

impl InterpolatedFrames {
    /// For back ends.
    #[doc(hidden)]
    pub fn new(frame: u64, cut: bool, pictures: Vec<FrameBuf>) -> Self {
        Self {
            frame,
            cut,
            pictures,
        }
    }
}

/// Fraction bits of a phase: 0 is the earlier frame, and 1 the later.
pub const PHASE_BITS: u32 = 10;

/// Checks the phases of one push, and gives them in fixed point.
pub fn fixed_phases(phases: &[f64]) -> Result<Vec<u32>> {
    let most = InterpolationSettings::MAX_FRAMES as usize;
    check_range("the number of phases", phases.len(), 0..=most)?;
    let fixed = |&phase: &f64| match phase > 0.0 && phase <= 1.0 {
        true => Ok((phase * f64::from(1 << PHASE_BITS)).round() as u32),
        false => Err(Error::invalid("a phase", phase, "above 0 and at most 1")),
    };
    phases.iter().map(fixed).collect()
}

/// Fraction bits of the share of an acceleration by which a path bends.
pub const BEND_BITS: u32 = 12;

/// One frame to make between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Above 0 and under 1, with [`PHASE_BITS`].
    pub phase: u32,
    /// The shares of the accelerations at the earlier and the later frame, with [`BEND_BITS`].
    pub bends: [u32; 2],
}

impl Moment {
    /// `has_neighbours` says whether the shot goes on before the pair, and after it.
    pub fn new(phase: u32, has_neighbours: [bool; 2]) -> Self {
        // Under an acceleration a, a path leaves its chord by a t (1 - t) / 2.
        let parabola = (phase * ((1 << PHASE_BITS) - phase)) >> (2 * PHASE_BITS + 1 - BEND_BITS);
        let count = has_neighbours.iter().filter(|&&has| has).count().max(1) as u32;
        let bend = parabola * BEND_EIGHTHS / (8 * count);
        Self {
            phase,
            bends: has_neighbours.map(|has| bend * u32::from(has)),
        }
    }
}

/// The plane on which candidates are compared, and the samples from black to white there.
pub fn compared_plane(format: FrameFormat) -> (usize, u32) {
    use PixelLayout::{Bgr, Bgra, Rgb, Rgba};

    let green = matches!(format.layout(), Rgb | Bgr | Rgba | Bgra);
    let span = (format.range()).map_or((1 << format.bits()) - 1, |range| {
        u32::from(range.white() - range.black())
    });
    (green.into(), span)
}

/// How much of the measured acceleration bends a path. Smoothing loses some, hence more than all.
pub const BEND_EIGHTHS: u32 = 10;

/// Pixels between the 3x3 places over which an acceleration is averaged.
pub const BEND_SPACING: u32 = 8;

/// What each of a field's neighbouring vectors weighs in its smoothing, of 16 along each axis.
pub const SMOOTHING: u32 = 1;

/// Candidates are weighed in cells whose side is two to this power.
pub const CELL_BITS: u32 = 2;

/// The paths that a cell weighs: those of both directions from itself and from four cells around it,
/// and last the path that stands still, which keeps captions and logos whole.
pub const CANDIDATES: u32 = 11;

/// How many cells away those four are. They bring in the motion from beyond an object's edge.
pub const CANDIDATE_REACH: u32 = 4;

/// A cell's error is the sum of four differences, each in quarters of a grey. A path that leaves the
/// frame counts this much for one: less lets wrong paths win at the edges.
pub const LEAVING_ERROR: u32 = 16;

/// A candidate weighs 1 / (this + error)². More blends more of them, and blurs.
pub const ERROR_FLOOR: u32 = 16;

/// A candidate whose two ends together lie this near to those of one of the cell's own paths, in
/// sixteenths of a pixel, hands its weight to that path. With [`LEAST_WEIGHT`], that spares the CPU
/// back end 7 to 20% of the job's time, for 0.03 dB.
pub const SAME_PATH: u32 = 16;

/// A candidate that is left with less than this, of the best one's 256, is not sampled.
pub const LEAST_WEIGHT: u32 = 24;
