//! `mvflow track` on a video.

use anyhow::Result;
use mvflow::{
    Context, FrameTracks, IntoFrame, PlaneBuf, Stream, TrackInput, TrackSettings,
    TrackStreamSettings, VideoTrack,
};

use super::outcome::{Columns, Outcome, TrackRows};
use super::{Track, live_positions};
use crate::args::refuse;
use crate::draw::Trails;
use crate::input::{Consumer, ListedPoint, SourceFrame, read_mask};
use crate::output::{Outputs, Overlay};
use crate::report::count;
use crate::workload::Workload;

impl Track {
    pub(super) fn track_video(
        &self,
        track: TrackSettings,
        outputs: &Outputs,
    ) -> Result<(String, Context)> {
        let flags = [("--guesses", self.guesses.is_some())];
        refuse(&flags, "is for two images, not a video")?;
        let mut settings = TrackStreamSettings::default();
        settings.track = track;
        settings.corners = self.corners.settings()?;
        settings.top_up = self.top_up || (self.points.is_none() && !self.no_top_up);
        (settings.anchor, settings.crowding) = (self.anchor, self.crowding);
        settings.validate()?;

        let mask = self.corners.mask.as_deref().map(read_mask).transpose()?;
        let given = self.given_points()?.map(|list| list.points);
        let mut video = self.frames.open_video()?;
        let size = video.format().size;
        if let Some(mask) = &mask {
            mask.size().check_equals("the mask", size)?;
        }
        let found = usize::from(settings.top_up || given.is_none()) * settings.corners.max_corners;
        let most = found.max(given.as_ref().map_or(0, Vec::len));
        let work = Workload::of_tracking(size, &track, most).times(video.expected_frames());
        let context = self.device.open_for(work)?;
        let stream = match &given {
            Some(points) => context.track_stream_from(size, &live_positions(points), &settings)?,
            None => context.track_stream(size, &settings)?,
        };
        let given = given.unwrap_or_default();
        let columns = if self.anchor {
            Columns::Anchored
        } else {
            Columns::Video
        };
        let mut writer = TrackWriter {
            mask,
            overlay: outputs.overlay(video.format())?,
            rows: TrackRows::open(outputs, columns)?,
            trails: Trails::default(),
            first_new_id: (given.iter().filter_map(|point| point.id.number()).max())
                .map_or(0, |id| id + 1),
            given,
            tracks_begun: 0,
        };
        video.feed(&context, stream, &mut writer)?;
        writer.overlay.map_or(Ok(()), Overlay::finish)?;
        let (tracks, frames) = (writer.tracks_begun, video.frames_read());
        let found = format!(
            "{} in {} of {size}",
            count(tracks, "track"),
            count(frames, "frame")
        );
        Ok((found, context))
    }
}

struct TrackWriter {
    /// Until the first frame has taken it to the stream.
    mask: Option<PlaneBuf>,
    rows: Option<TrackRows>,
    overlay: Option<Overlay>,
    trails: Trails,
    /// The user's points, which the stream numbers from 0.
    given: Vec<ListedPoint>,
    /// The id for the stream's first own point: past all of the user's.
    first_new_id: u64,
    tracks_begun: usize,
}

impl TrackWriter {
    fn outcome(&self, track: &VideoTrack) -> Outcome {
        let id = self.first_new_id + track.id.saturating_sub(self.given.len() as u64);
        let outcome = Outcome::of_video(id, track);
        match self.given.get(track.id as usize) {
            Some(point) => outcome.of(point),
            None => outcome,
        }
    }
}

impl Consumer<FrameTracks> for TrackWriter {
    fn needs_pixels(&self) -> bool {
        self.overlay.is_some()
    }

    fn push<'a>(
        &mut self,
        stream: &mut Stream<FrameTracks>,
        frame: impl IntoFrame<'a>,
    ) -> Result<Option<FrameTracks>> {
        Ok(match self.mask.take() {
            Some(mask) => stream.push_input(frame, TrackInput::new().mask(&mask))?,
            None => stream.push(frame)?,
        })
    }

    fn result(
        &mut self,
        FrameTracks { frame, tracks, .. }: FrameTracks,
        picture: SourceFrame,
    ) -> Result<()> {
        self.tracks_begun += tracks.iter().filter(|track| track.age == 0).count();
        let outcomes: Vec<_> = tracks.iter().map(|track| self.outcome(track)).collect();
        if let Some(rows) = &mut self.rows {
            rows.write(frame, outcomes)?;
        }
        let live = (tracks.iter().filter(|track| track.is_tracked()))
            .map(|track| (track.id, track.position));
        (self.overlay.as_mut()).map_or(Ok(()), |overlay| {
            overlay.push(picture, self.trails.advance(live))
        })
    }
}
