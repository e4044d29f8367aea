//! What the video tracker is asked to do, and what it reports for each frame.

use crate::corners::CornerSettings;
use crate::track::{Track, TrackSettings, TrackStatus};
use crate::{Point, Result, Size};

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
}

impl Default for TrackStreamSettings {
    fn default() -> Self {
        Self::classic()
    }
}

impl TrackStreamSettings {
    /// Keeps up to 1,000 corners alive with [`TrackSettings::classic`].
    pub fn classic() -> Self {
        Self {
            track: TrackSettings::classic(),
            corners: CornerSettings::default(),
            top_up: true,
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
        }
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
    /// In order of id: each point that was alive in the frame before, then the new ones.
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
