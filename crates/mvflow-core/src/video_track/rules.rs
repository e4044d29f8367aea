//! The video tracker's settings as the integers that its twin and its shaders work from.

use super::TrackStreamSettings;
use crate::corners::{CornerRules, CornerSettings};
use crate::limits::{MAX_ANCHORED_POINTS, MAX_POINTS};
use crate::{Result, Size, check_range};

/// Valid settings for one frame size and one list of starting points.
#[derive(Clone, Copy, Debug)]
pub struct VideoRules {
    /// As given, but with new corners kept from crowding each other.
    pub settings: TrackStreamSettings,
    /// How corners are found, and which ground is within the margin.
    pub corners: CornerRules,
    /// Whether a frame that has none before it gets corners.
    pub detects_at_start: bool,
    /// The most points that stay alive.
    pub room: usize,
    /// When the younger of two points goes, if ever.
    pub crowding: Option<CrowdRules>,
}

impl VideoRules {
    /// Validates everything. `starting` is the number of the caller's starting points, if any.
    pub fn new(
        frame: Size,
        starting: Option<usize>,
        settings: &TrackStreamSettings,
    ) -> Result<Self> {
        frame.validate_frame()?;
        settings.validate()?;
        let given = starting.unwrap_or(0);
        check_range("the number of points", given, 0..=MAX_POINTS)?;
        let most = given.max(settings.corners.max_corners);
        if settings.anchor {
            check_range(
                "the number of anchored points",
                most,
                0..=MAX_ANCHORED_POINTS,
            )?;
        }
        let min_distance = (settings.corners.min_distance).max(settings.crowding.unwrap_or(0.0));
        let corners = CornerSettings {
            min_distance,
            ..settings.corners
        };
        Ok(Self {
            settings: TrackStreamSettings {
                corners,
                ..*settings
            },
            corners: CornerRules::new(frame, &corners)?,
            detects_at_start: settings.top_up || starting.is_none(),
            room: most + settings.max_added,
            crowding: settings
                .crowding
                .map(|distance| CrowdRules::new(frame, distance)),
        })
    }

    /// Whether a frame gets corners.
    pub fn detects(&self, is_first: bool) -> bool {
        if is_first {
            self.detects_at_start
        } else {
            self.settings.top_up
        }
    }

    /// The most points that come into a frame: those alive, and those added.
    pub fn slots(&self) -> usize {
        self.room + self.settings.max_added
    }

    /// The most points alive after a frame into which `entered` came.
    pub fn most_alive(&self, entered: usize, is_first: bool) -> usize {
        let topped_up =
            (entered + self.most_corners(is_first)).min(self.corners.max_corners as usize);
        entered.max(topped_up).min(self.room)
    }

    /// The most corners that a frame gets.
    pub fn most_corners(&self, is_first: bool) -> usize {
        usize::from(self.detects(is_first)) * self.corners.capacity() as usize
    }
}

/// The frame is divided into cells so small that two points in one crowd each other. A point goes if
/// it is too near to the oldest point of any cell, and is younger. Those that stay are then all far
/// enough apart, and no order of work can change which they are.
#[derive(Clone, Copy, Debug)]
pub struct CrowdRules {
    /// Two points are too near if their squared distance is less than this.
    pub distance_squared: u32,
    /// A cell's side.
    pub cell_side: u32,
    /// Columns and rows of cells.
    pub cells: Size,
}

impl CrowdRules {
    /// Fractional bits of these lengths, which are measured from the frame's outer corner.
    pub const BITS: u32 = 4;
    /// Points that are too near are at most this many cells apart on each axis.
    pub const REACH: u32 = 2;

    fn new(frame: Size, distance: f32) -> Self {
        let distance = f64::from(distance) * f64::from(1 << Self::BITS);
        // Just under the side whose diagonal is the distance.
        let cell_side = (0.7 * distance) as u32;
        let cells = |length: u32| (length << Self::BITS) / cell_side + 1;
        Self {
            distance_squared: (distance * distance).ceil() as u32,
            cell_side,
            cells: Size::new(cells(frame.width), cells(frame.height)),
        }
    }
}
