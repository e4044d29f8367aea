//! The caller's changes to the points, as the words that the shaders read.

use mvflow_core::video_track::{PointChanges, Predictions, starting_track};
use mvflow_core::{Point, Size};
use mvflow_shaders::video_track::ChangeSection;

/// The words of one [`ChangeSection`].
pub(super) const SECTION_WORDS: usize = size_of::<ChangeSection>() / 4;

/// One frame's changes.
pub(super) struct PackedChanges {
    /// For the frame, and for the right frame.
    pub sections: [ChangeSection; 2],
    /// The sections, then their lists. Empty if nothing changes.
    pub words: Vec<u32>,
}

impl PackedChanges {
    /// The `starting` points come before those that `changes` add.
    pub fn new(starting: &[Point], changes: &PointChanges, size: Size) -> Self {
        let mut packed = Self {
            sections: Default::default(),
            words: Vec::new(),
        };
        if starting.is_empty() && *changes == PointChanges::default() {
            return packed;
        }
        packed.words.resize(2 * SECTION_WORDS, 0);
        let mut own = packed.predictions(&changes.predictions, size);
        (own.removed_ids, own.removed_count) =
            packed.list(changes.removed.iter().map(|&id| id_words(id)));
        (own.added, own.added_count) =
            packed.list(starting.iter().chain(&changes.added).map(|&point| {
                [
                    point.x.to_bits(),
                    point.y.to_bits(),
                    0,
                    starting_track(point, size).status as u32,
                ]
            }));
        packed.sections = [own, packed.predictions(&changes.right_predictions, size)];
        packed.words[..2 * SECTION_WORDS].copy_from_slice(bytemuck::cast_slice(&packed.sections));
        packed
    }

    /// The points that come into the frame without having been followed.
    pub fn added(&self) -> usize {
        self.sections[0].added_count as usize
    }

    fn predictions(&mut self, predictions: &Option<Predictions>, size: Size) -> ChangeSection {
        let Some(predictions) = predictions else {
            return ChangeSection::default();
        };
        let (guesses, guess_count) =
            self.list(predictions.points().iter().map(|&(id, Point { x, y })| {
                let [low, high] = id_words(id);
                [low, high, x.to_bits(), y.to_bits()]
            }));
        let homography = predictions.homography(size);
        ChangeSection {
            guesses,
            guess_count,
            has_homography: homography.is_some().into(),
            homography: homography.map(|fixed| fixed.0).unwrap_or_default(),
            ..Default::default()
        }
    }

    /// Appends a list, and gives its first word and its length.
    fn list<const N: usize>(&mut self, entries: impl Iterator<Item = [u32; N]>) -> (u32, u32) {
        let first = self.words.len();
        self.words.extend(entries.flatten());
        (first as u32, ((self.words.len() - first) / N) as u32)
    }
}

fn id_words(id: u64) -> [u32; 2] {
    [id as u32, (id >> 32) as u32]
}
