//! What the video tracker is asked to do, and what it reports for each frame.

mod changes;
mod rules;

pub use changes::{FixedHomography, PointChanges, Predictions, check_ids};
pub use rules::{CrowdRules, VideoRules};

use crate::anchor::AnchorMatch;
use crate::corners::CornerSettings;
use crate::track::{Track, TrackSettings, TrackStatus};
use crate::{Point, Result, Size, check_range};

/// Settings for following points through a video. Start from a preset and change what you need.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackStreamSettings {
    /// How points are followed from each frame to the next.
    pub track: TrackSettings,
    /// How new points are found. Live points count towards `max_corners` and the grid's shares, and
    /// new ones keep `min_distance` from them.
    pub corners: CornerSettings,
    /// Look for new points in every frame. Otherwise only the first frame has any: the caller's if
    /// given, else its corners. On by default.
    pub top_up: bool,
    /// After tracking, refine each point against the 15x15 patch that it was born with, under an
    /// affine warp, a gain and an offset. Errors then do not add up from frame to frame. For up to
    /// [`MAX_ANCHORED_POINTS`](crate::limits::MAX_ANCHORED_POINTS); off by default.
    pub anchor: bool,
    /// Of two points that come nearer than this, 1 to 1,024 pixels, the younger is
    /// [`Crowded`](TrackStatus::Crowded). New corners keep at least this distance too. Default none.
    pub crowding: Option<f32>,
    /// How points are matched into a right frame, such as [`TrackSettings::stereo`]. Without this,
    /// which is the default, a right frame is refused.
    pub stereo: Option<TrackSettings>,
    /// The most points that the caller adds in one frame, from 0 to
    /// [`MAX_ADDED`](Self::MAX_ADDED); default 1,000. There is room for this many live points beyond
    /// `max_corners`, or beyond the starting points if those are more.
    pub max_added: usize,
}

impl Default for TrackStreamSettings {
    fn default() -> Self {
        Self::classic()
    }
}

impl TrackStreamSettings {
    /// The most that `max_added` may be.
    pub const MAX_ADDED: usize = 50_000;

    /// Keeps up to 1,000 corners alive with [`TrackSettings::classic`].
    pub fn classic() -> Self {
        Self {
            track: TrackSettings::classic(),
            corners: CornerSettings::default(),
            top_up: true,
            anchor: false,
            crowding: None,
            stereo: None,
            max_added: 1000,
        }
    }

    /// Keeps up to 1,000 corners alive with [`TrackSettings::robust`].
    pub fn robust() -> Self {
        Self {
            track: TrackSettings::robust(),
            ..Self::classic()
        }
    }

    /// Refuses impossible settings. Every call that takes them does this too.
    pub fn validate(&self) -> Result<()> {
        self.track.validate()?;
        self.stereo.iter().try_for_each(TrackSettings::validate)?;
        check_range("max_added", self.max_added, 0..=Self::MAX_ADDED)?;
        (self.crowding.iter())
            .try_for_each(|&distance| check_range("crowding", distance, 1.0..=1024.0))?;
        self.corners.validate()
    }
}

/// One point in one frame of a video.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VideoTrack {
    /// The same in every frame, and never used again. Ids count up from 0; the caller's own starting
    /// points get theirs in the order given.
    pub id: u64,
    /// Frames since it first appeared: 0 for a new point.
    pub age: u32,
    /// Its place in this frame. For a lost point this is the last estimate.
    pub position: Point,
    /// [`Tracked`](TrackStatus::Tracked) while it lives. A lost point is reported once, with the
    /// reason, and then no more.
    pub status: TrackStatus,
    /// The mean absolute difference from its window in the frame before, in grey levels. Zero for a
    /// new or a lost point.
    pub error: f32,
    /// With [anchoring](TrackStreamSettings::anchor), how it matched its anchor. `None` for a new or a
    /// lost point, and for one that was too near the frame's edge to take a patch.
    pub anchor: Option<AnchorMatch>,
    /// For a live point of a frame that came with a right frame, its match there. The match has a
    /// status of its own, and the point lives on whatever that is.
    pub right: Option<Track>,
}

impl VideoTrack {
    /// Puts a result together.
    #[doc(hidden)]
    pub const fn new(id: u64, age: u32, track: Track) -> Self {
        Self {
            id,
            age,
            position: track.position,
            status: track.status,
            error: track.error,
            anchor: None,
            right: None,
        }
    }

    /// Makes it a lost point.
    #[doc(hidden)]
    pub fn lose(&mut self, status: TrackStatus) {
        *self = Self::new(self.id, self.age, Track::new(self.position, status, 0.0));
    }

    /// Whether the status is [`TrackStatus::Tracked`].
    pub fn is_tracked(&self) -> bool {
        self.status == TrackStatus::Tracked
    }
}

/// The points of one frame of a video.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameTracks {
    /// The frame's number, counting from 0.
    pub frame: u64,
    /// In order of id: each point that was alive in the frame before, then those that the caller
    /// added, then the new corners.
    pub tracks: Vec<VideoTrack>,
}

impl FrameTracks {
    /// Puts a result together.
    #[doc(hidden)]
    pub const fn new(frame: u64, tracks: Vec<VideoTrack>) -> Self {
        Self { frame, tracks }
    }
}

/// A point in the frame where it first appears: alive, unless it is outside or not a number.
pub fn starting_track(position: Point, frame: Size) -> Track {
    let is_inside = |at: f32, length: u32| (-0.5..length as f32 - 0.5).contains(&at);
    let status = if is_inside(position.x, frame.width) && is_inside(position.y, frame.height) {
        TrackStatus::Tracked
    } else {
        TrackStatus::OutOfFrame
    };
    Track::new(position, status, 0.0)
}
