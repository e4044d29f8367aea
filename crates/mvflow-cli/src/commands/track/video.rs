//! `mvflow track` on a video.

use anyhow::Result;
use mvflow::{Context, FrameTracks, TrackSettings, TrackStreamSettings, VideoTrack};

use super::{Outcome, Track, live_positions, write_rows};
use crate::args::refuse;
use crate::draw::Trails;
use crate::input::{Consumer, ListedPoint, PointId, SourceFrame};
use crate::output::{Outputs, Overlay, Rows, TRACK_COLUMNS};
use crate::report::count;

impl Track {
    pub(super) fn track_video(
        &self,
        track: TrackSettings,
        outputs: &Outputs,
    ) -> Result<(String, Context)> {
        let flags = [
            ("--guesses", self.guesses.is_some()),
            ("--mask", self.corners.mask.is_some()),
        ];
        refuse(&flags, "is for two images, not a video")?;
        let mut settings = TrackStreamSettings::default();
        settings.track = track;
        settings.corners = self.corners.settings()?;
        settings.top_up = self.top_up || (self.points.is_none() && !self.no_top_up);

        let given = self.given_points()?.map(|list| list.points);
        let mut video = self.frames.open_video()?;
        let size = video.format().size;
        let context = self.device.open()?;
        let stream = match &given {
            Some(points) => context.track_stream_from(size, &live_positions(points), &settings)?,
            None => context.track_stream(size, &settings)?,
        };
        let given = given.unwrap_or_default();
        let mut writer = TrackWriter {
            overlay: outputs.overlay(video.format())?,
            rows: outputs.rows(TRACK_COLUMNS)?,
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
    rows: Option<Rows>,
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
        let outcome = Outcome {
            id: PointId::Number(
                self.first_new_id + track.id.saturating_sub(self.given.len() as u64),
            ),
            position: track.position,
            status: track.status,
            error: track.error,
        };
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

    fn result(
        &mut self,
        FrameTracks { frame, tracks, .. }: FrameTracks,
        picture: SourceFrame,
    ) -> Result<()> {
        self.tracks_begun += tracks.iter().filter(|track| track.age == 0).count();
        let outcomes: Vec<_> = tracks.iter().map(|track| self.outcome(track)).collect();
        if let Some(rows) = &mut self.rows {
            write_rows(rows, frame, outcomes)?;
        }
        let live = (tracks.iter().filter(|track| track.is_tracked()))
            .map(|track| (track.id, track.position));
        (self.overlay.as_mut()).map_or(Ok(()), |overlay| {
            overlay.push(picture, self.trails.advance(live))
        })
    }
}
