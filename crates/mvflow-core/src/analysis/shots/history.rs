//! The frames whose results have not been given yet, and the area in which they play.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use super::spike::DOUBTFUL_SCORE;
use crate::Size;
use crate::analysis::area::{Area, Change, STILL_GREYS};
use crate::analysis::cut::{self, CUT_SCORE};
use crate::analysis::matching::matched_correlation;
use crate::analysis::thumbnail::{Energy, Thumbnail, Tones};
use crate::analysis::{Analysis, CameraMotion, FrameAnalysis, Measurements, SampleGrid};

/// A pixel belongs to the picture for this many frames after it last changed.
const ACTIVE_FRAMES: u8 = 64;

/// The picture's area takes a small correction at most once in this many frames, since each has
/// every frame's statistics taken again.
const AREA_FRAMES: u64 = 32;

/// One frame, and what is believed so far of the change from the frame before.
#[derive(Debug)]
pub(super) struct Frame {
    pub thumbnail: Thumbnail,
    pub camera: CameraMotion,
    pub cut_score: f32,
    pub dissolve: bool,
    /// The area that changed and its own score, if only more frames can tell whether it is a cut.
    pub doubt: Option<(Area, f32)>,
    /// See [`cut::gain`].
    pub gain: f64,
    /// Within the picture's area.
    cache: Statistics,
}

/// What is taken of a frame when it is first needed.
#[derive(Debug, Default)]
struct Statistics {
    tones: OnceCell<Tones>,
    energy: OnceCell<Energy>,
    step: OnceCell<f64>,
}

impl Frame {
    fn new(thumbnail: Thumbnail) -> Self {
        Self {
            thumbnail,
            camera: CameraMotion::default(),
            cut_score: 0.0,
            dissolve: false,
            doubt: None,
            gain: 1.0,
            cache: Statistics::default(),
        }
    }

    pub fn is_cut(&self) -> bool {
        self.cut_score > CUT_SCORE
    }

    /// Takes back a cut, which leaves the frame no motion either.
    pub fn clear_cut(&mut self) {
        if self.is_cut() {
            (self.cut_score, self.camera) = (0.0, CameraMotion::default());
        }
    }
}

/// Indexed by frame number.
#[derive(Debug)]
pub(super) struct History {
    frames: VecDeque<Frame>,
    /// The number of the oldest.
    start: u64,
    /// Each pixel's grey when it last changed, against which a slow fade shows too.
    settled: Vec<u8>,
    /// How many more frames each pixel counts as active for.
    activity: Vec<u8>,
    /// Where the picture plays, without its border, and at which frame that was decided.
    area: Area,
    area_frame: u64,
}

impl History {
    pub fn new(thumbnail: Size) -> Self {
        Self {
            frames: VecDeque::new(),
            start: 0,
            settled: Vec::new(),
            activity: vec![0; thumbnail.area()],
            area: Area::whole(thumbnail),
            area_frame: 0,
        }
    }

    /// Adds the second frame of a pair, and of the first pair both.
    pub fn push(&mut self, grid: &SampleGrid, measured: Measurements) {
        let [first, second] = &measured.thumbnails;
        if self.end() == 0 {
            self.settled.clone_from(&first.pixels);
            self.frames.push_back(Frame::new(first.clone()));
        }
        self.follow_area(second);

        let samples = cut::samples(grid, &measured);
        let score = |area: &Area| cut::score(grid, &measured, &samples, area);
        let change = Change::between([first, second]);
        let area = Area::of(change.as_ref(), first.size);
        let cut_score = score(&area);
        let doubt = if cut_score > DOUBTFUL_SCORE {
            (cut_score <= CUT_SCORE).then_some((area, cut_score))
        } else {
            let uncertain = change.filter(|change| !change.is_certain);
            let scored = uncertain.map(|Change { area, .. }| (score(&area), area));
            scored.and_then(|(score, area)| (score > CUT_SCORE).then_some((area, score)))
        };
        let camera = CameraMotion::of_grid(grid, &measured);
        let [_, thumbnail] = measured.thumbnails;
        self.frames.push_back(Frame {
            camera,
            cut_score,
            doubt,
            gain: cut::gain(&samples, &self.area),
            ..Frame::new(thumbnail)
        });
    }

    /// Drops the oldest frame, which is `frame`, and gives its result with `cut` yet to be set.
    pub fn release(&mut self, frame: u64) -> FrameAnalysis {
        let mut result = FrameAnalysis::new(frame, Analysis::default());
        // A video of one frame has no pair, and so no history.
        if let Some(oldest) = self.frames.pop_front() {
            self.start += 1;
            (result.camera, result.cut_score) = (oldest.camera, oldest.cut_score);
            result.dissolve = oldest.dissolve;
        }
        result
    }

    /// The oldest frame's number.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// One past the newest frame's number.
    pub fn end(&self) -> u64 {
        self.start + self.frames.len() as u64
    }

    /// The number of the frame that is `offset` from `frame`, if it is here.
    pub fn beside(&self, frame: u64, offset: i64) -> Option<u64> {
        let other = frame.checked_add_signed(offset)?;
        (self.start..self.end()).contains(&other).then_some(other)
    }

    /// Where the picture plays, without its border.
    pub fn area(&self) -> &Area {
        &self.area
    }

    /// How alike two frames are, whatever moved between them.
    pub fn correlation(&self, first: u64, second: u64) -> f64 {
        let thumbnails = [first, second].map(|frame| &self[frame].thumbnail);
        // A flash may have lit the surround too, and so have widened the picture's area.
        let change = Change::between(thumbnails).filter(|change| change.is_certain);
        let area = change.map(|change| change.area.interior());
        matched_correlation(thumbnails, area.as_ref().unwrap_or(&self.area))
    }

    pub fn tones(&self, frame: u64) -> Tones {
        let Frame {
            thumbnail, cache, ..
        } = &self[frame];
        *cache.tones.get_or_init(|| thumbnail.tones(&self.area))
    }

    pub fn contrast(&self, frame: u64) -> f64 {
        self.tones(frame).contrast
    }

    pub fn energy(&self, frame: u64) -> Energy {
        let Frame {
            thumbnail, cache, ..
        } = &self[frame];
        *cache.energy.get_or_init(|| thumbnail.energy(&self.area))
    }

    pub fn difference(&self, first: u64, second: u64) -> Energy {
        self[first]
            .thumbnail
            .difference(&self[second].thumbnail, &self.area)
    }

    /// The variance of the difference from the frame before.
    pub fn step(&self, frame: u64) -> f64 {
        *self[frame]
            .cache
            .step
            .get_or_init(|| self.difference(frame - 1, frame).variance)
    }

    /// Gives `frame` the picture of `source`.
    pub fn repeat(&mut self, frame: u64, source: u64) {
        self[frame].thumbnail = self[source].thumbnail.clone();
        for stale in frame..self.end().min(frame + 2) {
            self[stale].cache = Statistics::default();
        }
    }

    fn follow_area(&mut self, newest: &Thumbnail) {
        let pixels = self.settled.iter_mut().zip(&mut self.activity);
        for ((settled, activity), &grey) in pixels.zip(&newest.pixels) {
            let changed = settled.abs_diff(grey) > STILL_GREYS;
            *settled = if changed { grey } else { *settled };
            *activity = if changed {
                ACTIVE_FRAMES
            } else {
                activity.saturating_sub(1)
            };
        }
        let active: Vec<_> = self.activity.iter().map(|&frames| frames > 0).collect();
        // While nothing changes, as in the black between two fades, the area stays.
        let Some(area) = Area::around(&active, newest.size).map(|(area, _)| area.interior()) else {
            return;
        };
        let is_due = self.end() < AREA_FRAMES || self.end() >= self.area_frame + AREA_FRAMES;
        if area != self.area && (is_due || !area.is_near(&self.area)) {
            (self.area, self.area_frame) = (area, self.end());
            for frame in &mut self.frames {
                frame.cache = Statistics::default();
            }
        }
    }
}

impl Index<u64> for History {
    type Output = Frame;

    fn index(&self, frame: u64) -> &Frame {
        &self.frames[(frame - self.start) as usize]
    }
}

impl IndexMut<u64> for History {
    fn index_mut(&mut self, frame: u64) -> &mut Frame {
        &mut self.frames[(frame - self.start) as usize]
    }
}
