//! What a caller can send to a track stream with each frame.

use std::fmt;

use mvflow_core::limits::MAX_POINTS;
use mvflow_core::video_track::{FrameTracks, PointChanges, Predictions, check_ids};
use mvflow_core::{Point, Result, check_range};

use super::job::Pushed;
use crate::engine::{AnyFrame, Frames, IntoFrame, Source, Stream};

/// What comes with one frame of a track stream: see [`push_input`](Stream::push_input).
///
/// Ids must be ones that the stream has reported, and may be in each list once. That of a point that
/// has since been lost is ignored: with frames in flight, the caller cannot know of it.
#[derive(Default)]
#[must_use]
pub struct TrackInput<'a> {
    mask: Option<AnyFrame<'a>>,
    right: Option<AnyFrame<'a>>,
    pushed: Pushed,
}

impl<'a> TrackInput<'a> {
    /// No change.
    pub fn new() -> Self {
        Self::default()
    }

    /// From this frame until the mask is changed, keeps points only where `mask` is not 0. No corner
    /// is found elsewhere, and a point that is elsewhere is [`Masked`](crate::TrackStatus::Masked).
    /// It does not apply to the right frame.
    pub fn mask(mut self, mask: impl IntoFrame<'a>) -> Self {
        (self.mask, self.pushed.clears_mask) = (Some(AnyFrame::new(mask)), false);
        self
    }

    /// From this frame on, there is no mask.
    pub fn clear_mask(mut self) -> Self {
        (self.mask, self.pushed.clears_mask) = (None, true);
        self
    }

    /// Drops points, which this frame reports as [`Removed`](crate::TrackStatus::Removed). New corners
    /// take their places at once.
    pub fn remove(mut self, ids: impl IntoIterator<Item = u64>) -> Self {
        self.pushed.changes.removed.extend(ids);
        self
    }

    /// Adds up to [`max_added`](crate::TrackStreamSettings::max_added) points, at their places in this
    /// frame. They get the next ids, so they are the first of its tracks that have an age of 0, after
    /// any starting points.
    pub fn add_points(mut self, points: impl IntoIterator<Item = Point>) -> Self {
        self.pushed.changes.added.extend(points);
        self
    }

    /// Says where some points are expected in this frame, by id, in place of any homography. With
    /// [`both_starts`](crate::TrackSettings::both_starts), a wrong prediction does no harm.
    pub fn predict(mut self, places: impl IntoIterator<Item = (u64, Point)>) -> Self {
        self.pushed.changes.predictions = Some(Predictions::Points(places.into_iter().collect()));
        self
    }

    /// Predicts every point by one [homography](Predictions::Homography) from the frame before to this
    /// one. For a camera with the matrix K that turns by R, it is K R K⁻¹.
    pub fn predict_homography(mut self, rows: [[f64; 3]; 3]) -> Self {
        self.pushed.changes.predictions = Some(Predictions::Homography(rows));
        self
    }

    /// Matches this frame's live points, new ones too, into a second camera's frame of the same size.
    /// The stream needs [`stereo`](crate::TrackStreamSettings::stereo) settings for that.
    pub fn right(mut self, frame: impl IntoFrame<'a>) -> Self {
        self.right = Some(AnyFrame::new(frame));
        self
    }

    /// Says where some points are expected in the right frame, by id, in place of any homography.
    pub fn predict_right(mut self, places: impl IntoIterator<Item = (u64, Point)>) -> Self {
        self.pushed.changes.right_predictions =
            Some(Predictions::Points(places.into_iter().collect()));
        self
    }

    /// Predicts every point, new ones too, by one homography from this frame to the right one, such as
    /// that of a plane at a typical depth.
    pub fn predict_right_homography(mut self, rows: [[f64; 3]; 3]) -> Self {
        self.pushed.changes.right_predictions = Some(Predictions::Homography(rows));
        self
    }
}

impl From<PointChanges> for TrackInput<'_> {
    fn from(changes: PointChanges) -> Self {
        Self {
            pushed: Pushed {
                changes,
                ..Default::default()
            },
            ..Self::new()
        }
    }
}

impl fmt::Debug for TrackInput<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TrackInput")
            .field("changes", &self.pushed.changes)
            .finish_non_exhaustive()
    }
}

impl Stream<FrameTracks> {
    /// [`push`](Self::push), with changes to the mask and the points, predictions, or a right frame.
    /// All of it goes to the GPU with the frame, in one submission, and no plan is rebuilt.
    ///
    /// Input that is refused leaves the stream as it was, without the frame.
    ///
    /// ```
    /// use mvflow::{Backend, Context, PlaneBuf, Size, TrackInput, TrackStatus, TrackStreamSettings};
    ///
    /// let size = Size::new(96, 64);
    /// let square = PlaneBuf::from_fn(size, |x, y| 255 * u8::from((20..52).contains(&x) && (16..48).contains(&y)))?;
    /// let left_side = PlaneBuf::from_fn(size, |x, _| u8::from(x < 40))?;
    /// let mut stream = Context::new(Backend::Auto)?.track_stream(size, &TrackStreamSettings::default())?;
    ///
    /// stream.push_input(&square, TrackInput::new().mask(&left_side))?;
    /// let first = stream.receive()?.unwrap().tracks;
    /// assert_eq!(first.len(), 2);
    ///
    /// stream.push_input(&square, TrackInput::new().remove([first[0].id]))?;
    /// assert_eq!(stream.receive()?.unwrap().tracks[0].status, TrackStatus::Removed);
    /// # Ok::<(), mvflow::Error>(())
    /// ```
    pub fn push_input<'a>(
        &mut self,
        frame: impl IntoFrame<'a>,
        input: TrackInput<'_>,
    ) -> Result<Option<FrameTracks>> {
        let size = self.frame_size();
        let mask = input
            .mask
            .map(|mask| Source::mask(mask, size))
            .transpose()?;
        let right = input.right.map(AnyFrame::into_frame).transpose()?;
        (right.iter()).try_for_each(|right| right.size().check_equals("the right frame", size))?;
        self.push_with(
            Frames::from([frame.into_frame()?]).with(mask).with(right),
            &input.pushed,
        )
    }

    /// [`push`](Self::push), with where some points are expected to be in this frame, by id. The
    /// search for each starts there, and not at its place in the frame before.
    ///
    /// An id may be given once. Unlike [`push_input`](Self::push_input), this ignores any id that is
    /// not alive, and any position that is not finite.
    pub fn push_guided<'a>(
        &mut self,
        frame: impl IntoFrame<'a>,
        guesses: &[(u64, Point)],
    ) -> Result<Option<FrameTracks>> {
        check_range("the number of guesses", guesses.len(), 0..=MAX_POINTS)?;
        check_ids("a guess's id", guesses.iter().map(|&(id, _)| id), None)?;
        let mut input = TrackInput::new().predict(guesses.iter().copied());
        input.pushed.is_checked = true;
        self.push_input(frame, input)
    }
}
