//! The video tracker: follow the live points, drop the lost ones, and top up with new corners.

use mvflow_core::corners::CornerRules;
use mvflow_core::track::Track;
use mvflow_core::video_track::{TrackStreamSettings, VideoTrack, starting_track};
use mvflow_core::{Point, Result, Size};

use crate::corners::{Occupancy, detect_beside};
use crate::pyramid::Pyramid;
use crate::track::track;

/// The points that are alive in a video.
#[derive(Debug)]
pub struct VideoTracker {
    settings: TrackStreamSettings,
    rules: CornerRules,
    /// In order of id.
    live: Vec<VideoTrack>,
    next_id: u64,
}

impl VideoTracker {
    /// A tracker for frames of `size`, with no points yet.
    pub fn new(size: Size, settings: &TrackStreamSettings) -> Result<Self> {
        settings.validate()?;
        Ok(Self {
            settings: *settings,
            rules: CornerRules::new(size, &settings.corners)?,
            live: Vec::new(),
            next_id: 0,
        })
    }

    /// Reports a first frame, starting from the caller's points if there are any.
    pub fn start(&mut self, frame: &Pyramid, points: Option<&[Point]>) -> Vec<VideoTrack> {
        let given = points.into_iter().flatten();
        let report = given.map(|&point| self.admit(point)).collect();
        self.renew(frame, report, self.settings.top_up || points.is_none())
    }

    /// Reports a later frame. Predictions for ids that are not alive are ignored.
    pub fn advance(
        &mut self,
        previous: &Pyramid,
        frame: &Pyramid,
        predictions: &[(u64, Point)],
    ) -> Vec<VideoTrack> {
        let points: Vec<Point> = self.live.iter().map(|point| point.position).collect();
        let guesses = self.guide(predictions);
        let tracks = track(
            previous,
            frame,
            &points,
            Some(&guesses),
            &self.settings.track,
        );
        let follow = |(point, track): (&VideoTrack, Track)| {
            VideoTrack::new(point.id, point.age.saturating_add(1), track)
        };
        let report = self.live.iter().zip(tracks).map(follow).collect();
        self.renew(frame, report, self.settings.top_up)
    }

    /// A guess for each live point: its prediction, or NaN.
    fn guide(&self, predictions: &[(u64, Point)]) -> Vec<Point> {
        let mut guesses = vec![Point::new(f32::NAN, f32::NAN); self.live.len()];
        for &(id, position) in predictions {
            if let Ok(slot) = self.live.binary_search_by_key(&id, |point| point.id) {
                guesses[slot] = position;
            }
        }
        guesses
    }

    /// Adds new corners to `report`, and keeps its live points for the next frame.
    fn renew(
        &mut self,
        frame: &Pyramid,
        mut report: Vec<VideoTrack>,
        admits: bool,
    ) -> Vec<VideoTrack> {
        if admits {
            let survivors = report.iter().filter(|point| point.is_tracked());
            let occupancy = Occupancy::new(&self.rules, survivors.map(|point| point.position));
            let corners = detect_beside(frame.level(0), None, &self.rules, occupancy);
            report.extend(corners.iter().map(|corner| self.admit(corner.position)));
        }
        self.live.clear();
        self.live
            .extend(report.iter().filter(|point| point.is_tracked()));
        report
    }

    fn admit(&mut self, position: Point) -> VideoTrack {
        let id = self.next_id;
        self.next_id += 1;
        VideoTrack::new(id, 0, starting_track(position, self.rules.frame))
    }
}
