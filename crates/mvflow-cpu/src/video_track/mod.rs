//! The video tracker: follow the live points, drop those that must go, top up with new corners, and
//! match them all into a right frame.

mod crowding;
mod predict;

use mvflow_core::track::{Track, TrackSettings, TrackStatus};
use mvflow_core::video_track::{PointChanges, Predictions, VideoRules, VideoTrack, starting_track};
use mvflow_core::{Plane, Point};
use rayon::prelude::*;

use crate::anchor::Anchor;
use crate::corners::{Occupancy, detect_beside};
use crate::pyramid::Pyramid;
use crate::track::{Pair, is_usable, track};

/// The frames of one step.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    /// `None` at the start of a video.
    pub previous: Option<&'a Pyramid<'a>>,
    /// The frame to report.
    pub current: &'a Pyramid<'a>,
    /// It hides where it is 0.
    pub mask: Option<Plane<'a>>,
    /// The second camera's frame.
    pub right: Option<&'a Pyramid<'a>>,
}

/// The points that are alive in a video.
#[derive(Debug)]
pub struct VideoTracker {
    rules: VideoRules,
    /// In order of id.
    live: Vec<VideoTrack>,
    /// One for each live point.
    anchors: Vec<Option<Box<Anchor>>>,
    next_id: u64,
}

impl VideoTracker {
    /// A tracker with no points yet.
    pub fn new(rules: VideoRules) -> Self {
        Self {
            rules,
            live: Vec::new(),
            anchors: Vec::new(),
            next_id: 0,
        }
    }

    /// Reports a frame. The `starting` points come before those that `changes` add.
    pub fn step(
        &mut self,
        views: Views<'_>,
        starting: &[Point],
        changes: &PointChanges,
    ) -> Vec<VideoTrack> {
        let mut report = match views.previous {
            Some(previous) => self.follow(previous, views.current, changes),
            None => Vec::new(),
        };
        self.anchors.truncate(report.len());
        report.extend(
            starting
                .iter()
                .chain(&changes.added)
                .map(|&point| self.admit(point)),
        );
        self.screen(&mut report, views.mask, &changes.removed);
        if self.rules.detects(views.previous.is_none()) {
            let survivors = report.iter().filter(|point| point.is_tracked());
            let occupancy =
                Occupancy::new(&self.rules.corners, survivors.map(|point| point.position));
            let corners = detect_beside(
                views.current.level(0),
                views.mask,
                &self.rules.corners,
                occupancy,
            );
            report.extend(corners.iter().map(|corner| self.admit(corner.position)));
        }

        let mut anchors = std::mem::take(&mut self.anchors).into_iter();
        let with_anchors = report
            .iter()
            .map(|&point| (point, anchors.next().flatten()));
        (self.live, self.anchors) = with_anchors.filter(|(point, _)| point.is_tracked()).unzip();
        if let (Some(right), Some(settings)) = (views.right, &self.rules.settings.stereo) {
            let matches =
                self.track_live([views.current, right], &changes.right_predictions, settings);
            let alive = report.iter_mut().filter(|point| point.is_tracked());
            alive
                .zip(matches)
                .for_each(|(point, found)| point.right = Some(found));
        }
        report
    }

    /// What becomes of each live point in the `current` frame.
    fn follow(
        &mut self,
        previous: &Pyramid,
        current: &Pyramid,
        changes: &PointChanges,
    ) -> Vec<VideoTrack> {
        let tracks = self.track_live(
            [previous, current],
            &changes.predictions,
            &self.rules.settings.track,
        );
        let age = |(point, track): (&VideoTrack, Track)| {
            VideoTrack::new(point.id, point.age.saturating_add(1), track)
        };
        let mut report: Vec<_> = self.live.iter().zip(tracks).map(age).collect();
        if self.rules.settings.anchor {
            let frames = [previous.level(0), current.level(0)];
            (&mut report, &self.live, &mut self.anchors)
                .into_par_iter()
                .filter(|(point, ..)| point.is_tracked())
                .for_each(|(point, before, anchor)| {
                    hold_to_anchor(point, before.position, anchor, frames)
                });
        }
        report
    }

    fn track_live(
        &self,
        [from, to]: [&Pyramid; 2],
        predictions: &Option<Predictions>,
        settings: &TrackSettings,
    ) -> Vec<Track> {
        let points: Vec<_> = self.live.iter().map(|point| point.position).collect();
        let guesses = (predictions.as_ref())
            .map(|predictions| predict::guesses(&self.live, predictions, from.size()));
        track(from, to, &points, guesses.as_deref(), settings)
    }

    /// Drops the points that were removed, are masked, or are crowded out.
    fn screen(&self, report: &mut [VideoTrack], mask: Option<Plane<'_>>, removed: &[u64]) {
        for id in removed {
            if let Ok(slot) = report.binary_search_by_key(id, |point| point.id)
                && report[slot].age > 0
            {
                report[slot].lose(TrackStatus::Removed);
            }
        }
        let corners = &self.rules.corners;
        for point in report.iter_mut().filter(|point| point.is_tracked()) {
            if !is_usable(
                Pair::from_live(point.position),
                corners.frame,
                corners.margin,
                mask,
            ) {
                point.lose(TrackStatus::Masked);
            }
        }
        if let Some(rules) = &self.rules.crowding {
            crowding::thin(report, rules);
        }
        let survivors = report.iter_mut().filter(|point| point.is_tracked());
        survivors
            .skip(self.rules.room)
            .for_each(|point| point.lose(TrackStatus::Crowded));
    }

    fn admit(&mut self, position: Point) -> VideoTrack {
        let id = self.next_id;
        self.next_id += 1;
        VideoTrack::new(id, 0, starting_track(position, self.rules.corners.frame))
    }
}

/// Refines `point`, which was at `before` in the previous frame, against its anchor or a new one.
fn hold_to_anchor(
    point: &mut VideoTrack,
    before: Point,
    anchor: &mut Option<Box<Anchor>>,
    [previous, current]: [Plane<'_>; 2],
) {
    if anchor.as_ref().is_none_or(|anchor| anchor.is_spent()) {
        *anchor = Anchor::take(previous, Pair::from_live(before)).map(Box::new);
    }
    if let Some(anchor) = anchor {
        let (place, found) = anchor.refine(current, Pair::from_live(point.position));
        point.position = place.map_or(point.position, Pair::to_point);
        point.anchor = Some(found);
    }
}
