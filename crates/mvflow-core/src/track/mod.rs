//! What the point tracker is asked to do, and what it finds.

#[doc(hidden)]
pub mod fixed;

use std::fmt;

use crate::limits::{MAX_POINTS, MAX_REDUCTIONS};
use crate::search::{SearchSettings, Subpel};
use crate::{Point, Result, Size, check_length, check_range};

/// How a point is followed from one frame to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TrackMethod {
    /// Pyramidal Lucas-Kanade, as in OpenCV's `calcOpticalFlowPyrLK`.
    #[default]
    Classic,
    /// Lucas-Kanade started from a block search, so that it reaches large motion, and unmoved by a
    /// change of exposure.
    Robust,
}

/// Settings for point tracking. Start from a preset and change what you need.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackSettings {
    /// How points are followed.
    pub method: TrackMethod,
    /// The patch around each point that is matched: 3 to 63 pixels a side, odd or even.
    pub window: Size,
    /// The coarsest pyramid level used; 0 is the frame itself. Each level doubles the motion that
    /// can be followed. Levels no larger than the window are left out. The robust method uses
    /// them only for points with a guess: the others start from its block search.
    pub max_level: u32,
    /// The most steps on one level, from 0 to [`MAX_ITERATIONS`](Self::MAX_ITERATIONS).
    pub iterations: u32,
    /// A level ends with a step no longer than this, from 0 to 10 pixels.
    pub epsilon: f32,
    /// The texture that a window needs, from 0 to 16, in the units of OpenCV's `minEigThreshold`.
    /// A point with less is [`Textureless`](TrackStatus::Textureless).
    pub min_eigenvalue: f32,
    /// Track each point back again, and call it [`Inconsistent`](TrackStatus::Inconsistent) if it
    /// ends further than this from where it began: 0 to 10 pixels. Doubles the work.
    pub max_round_trip: Option<f32>,
    /// Look for a point that has a guess both with it and without it, and keep the better match, so
    /// that a wrong guess does no harm. Of two matches that are about as good, the guess decides.
    /// The robust method always does this. The classic one by default trusts a guess, as OpenCV does.
    pub both_starts: bool,
}

impl Default for TrackSettings {
    fn default() -> Self {
        Self::classic()
    }
}

impl TrackSettings {
    /// The most pixels along a side of the window.
    pub const MAX_WINDOW: u32 = 63;
    /// The most steps on one level.
    pub const MAX_ITERATIONS: u32 = 100;

    /// OpenCV's defaults: window 21, levels 0 to 3, 30 iterations, epsilon 0.01, minimum eigenvalue
    /// 0.0001, and no round trip.
    pub const fn classic() -> Self {
        Self {
            method: TrackMethod::Classic,
            window: Size::new(21, 21),
            max_level: 3,
            iterations: 30,
            epsilon: 0.01,
            min_eigenvalue: 1e-4,
            max_round_trip: None,
            both_starts: false,
        }
    }

    /// For large motion and changing exposure, with a round trip to reject what went astray.
    pub const fn robust() -> Self {
        Self {
            method: TrackMethod::Robust,
            window: Size::new(11, 11),
            max_round_trip: Some(1.0),
            both_starts: true,
            ..Self::classic()
        }
    }

    /// For matching into a second camera's frame: the classic method with a fifth level for large
    /// disparities, a round trip and both starts. If the cameras' exposures differ, use
    /// [`robust`](Self::robust).
    pub const fn stereo() -> Self {
        Self {
            max_level: 4,
            max_round_trip: Some(0.5),
            both_starts: true,
            ..Self::classic()
        }
    }

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        let sides = 3..=Self::MAX_WINDOW;
        check_range("the window's width", self.window.width, sides.clone())?;
        check_range("the window's height", self.window.height, sides)?;
        check_range("max_level", self.max_level, 0..=MAX_REDUCTIONS)?;
        check_range("iterations", self.iterations, 0..=Self::MAX_ITERATIONS)?;
        check_range("epsilon", self.epsilon, 0.0..=10.0)?;
        check_range("min_eigenvalue", self.min_eigenvalue, 0.0..=16.0)?;
        self.max_round_trip.map_or(Ok(()), |distance| {
            check_range("max_round_trip", distance, 0.0..=10.0)
        })
    }

    /// Whether a point with a guess is also looked for without it.
    #[doc(hidden)]
    pub fn tries_both_starts(&self) -> bool {
        self.both_starts || self.method == TrackMethod::Robust
    }

    /// The block search that points start from, if the method has one.
    #[doc(hidden)]
    pub fn seed_search(&self) -> Option<SearchSettings> {
        (self.method == TrackMethod::Robust).then(|| SearchSettings {
            block: fixed::SEED_BLOCK,
            subpel: Subpel::Integer,
            ..SearchSettings::motion()
        })
    }

    /// The coarsest level that Lucas-Kanade uses on frames of `frame`.
    #[doc(hidden)]
    pub fn top_level(&self, frame: Size) -> u32 {
        let exceeds_window = |&level: &u32| {
            let size = frame.at_level(level);
            size.width > self.window.width && size.height > self.window.height
        };
        (1..=self.max_level).take_while(exceeds_window).count() as u32
    }
}

/// Refuses too many points, or guesses that are not one for each.
pub fn check_points(points: &[Point], guesses: Option<&[Point]>) -> Result<()> {
    check_range("the number of points", points.len(), 0..=MAX_POINTS)?;
    guesses.map_or(Ok(()), |guesses| {
        check_length("the list of guesses", guesses.len(), points.len())
    })
}

/// What became of a point. In a GPU buffer it is the number given here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum TrackStatus {
    /// It was followed into the second frame.
    Tracked = 0,
    /// It starts or ends outside the frame, or is not a number.
    OutOfFrame = 1,
    /// Its window is flat, or holds only a straight edge.
    Textureless = 2,
    /// Tracked back again, it did not return to where it began.
    Inconsistent = 3,
    /// In a video, the caller removed it.
    Removed = 4,
    /// In a video, it is where the mask is 0, or within the margin.
    Masked = 5,
    /// In a video, it came too near an older point, or was added when there was no room.
    Crowded = 6,
}

impl TrackStatus {
    /// The status that has the number `code` in a GPU buffer.
    pub const fn from_code(code: u32) -> Option<Self> {
        match code {
            0 => Some(Self::Tracked),
            1 => Some(Self::OutOfFrame),
            2 => Some(Self::Textureless),
            3 => Some(Self::Inconsistent),
            4 => Some(Self::Removed),
            5 => Some(Self::Masked),
            6 => Some(Self::Crowded),
            _ => None,
        }
    }
}

/// `tracked`, `out-of-frame`, `textureless`, `inconsistent`, `removed`, `masked` or `crowded`.
impl fmt::Display for TrackStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Tracked => "tracked",
            Self::OutOfFrame => "out-of-frame",
            Self::Textureless => "textureless",
            Self::Inconsistent => "inconsistent",
            Self::Removed => "removed",
            Self::Masked => "masked",
            Self::Crowded => "crowded",
        })
    }
}

/// Where one point went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// Its place in the second frame. For a lost point this is the last estimate, and for one that
    /// starts outside the frame, the point as it was given.
    pub position: Point,
    /// Whether it was followed, and if not, why.
    pub status: TrackStatus,
    /// The mean absolute difference between its two windows, in grey levels. Zero for a lost point.
    pub error: f32,
}

impl Track {
    /// A track from another source, such as a video tracker, for fitting the camera's motion.
    pub const fn new(position: Point, status: TrackStatus, error: f32) -> Self {
        Self {
            position,
            status,
            error,
        }
    }

    /// Whether the status is [`TrackStatus::Tracked`].
    pub fn is_tracked(&self) -> bool {
        self.status == TrackStatus::Tracked
    }
}
