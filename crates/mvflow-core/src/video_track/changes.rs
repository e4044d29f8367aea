//! What the caller changes about a video's points in one frame.

use std::collections::HashSet;

use super::TrackStreamSettings;
use crate::limits::{MAX_POINTS, MAX_SIDE};
use crate::{Error, Point, Result, Size, check_range};

/// Where live points are expected.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Predictions {
    /// A place for each of some ids.
    Points(Vec<(u64, Point)>),
    /// Row by row, a matrix of any scale that takes every point's (x, y, 1) to its expected place.
    /// A point that it takes behind the camera gets no prediction.
    Homography([[f64; 3]; 3]),
}

#[doc(hidden)]
impl Predictions {
    /// Those that are given one by one.
    pub fn points(&self) -> &[(u64, Point)] {
        match self {
            Self::Points(points) => points,
            Self::Homography(_) => &[],
        }
    }

    /// The homography, if that is what they are, for frames of `size`.
    pub fn homography(&self, size: Size) -> Option<FixedHomography> {
        match self {
            Self::Points(_) => None,
            Self::Homography(matrix) => Some(FixedHomography::new(matrix, size)),
        }
    }
}

/// The changes to a video's points that come with one frame.
///
/// An id must be one that has been reported, and may be in each list once. That of a point that has
/// since been lost is ignored: with frames in flight, the caller cannot know of it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PointChanges {
    /// Points to drop. This frame reports them as [`Removed`](crate::track::TrackStatus::Removed).
    pub removed: Vec<u64>,
    /// New points, at their places in this frame. They are reported in this order, after the older
    /// points and before any new corners.
    pub added: Vec<Point>,
    /// From the frame before to this one.
    pub predictions: Option<Predictions>,
    /// From this frame to the right frame that comes with it.
    pub right_predictions: Option<Predictions>,
}

impl PointChanges {
    /// Refuses what a stream with `settings` does not accept, when it has reported the ids below
    /// `next_id`, in a frame that `has_right` one beside it or not.
    #[doc(hidden)]
    pub fn validate(
        &self,
        settings: &TrackStreamSettings,
        size: Size,
        next_id: u64,
        has_right: bool,
    ) -> Result<()> {
        if has_right && settings.stereo.is_none() {
            return Err(Error::invalid(
                "the setting stereo",
                "None",
                "set, to take a right frame",
            ));
        }
        if !has_right && self.right_predictions.is_some() {
            return Err(Error::invalid(
                "the right frame",
                "missing",
                "given with its predictions",
            ));
        }
        if self.added.len() > settings.max_added {
            let accepted = format!("at most max_added, {}", settings.max_added);
            return Err(Error::invalid(
                "the number of added points",
                self.added.len(),
                accepted,
            ));
        }
        check_ids("a removed id", self.removed.iter().copied(), Some(next_id))?;
        let mut predictions = self.predictions.iter().chain(&self.right_predictions);
        predictions.try_for_each(|predictions| match predictions {
            Predictions::Homography(matrix) => check_homography(matrix, size),
            Predictions::Points(list) => {
                check_ids(
                    "a prediction's id",
                    list.iter().map(|&(id, _)| id),
                    Some(next_id),
                )?;
                list.iter().try_for_each(check_finite)
            }
        })
    }
}

/// Refuses too many ids, one that is there twice, or one that is not below `next_id`.
pub fn check_ids(
    name: &'static str,
    ids: impl ExactSizeIterator<Item = u64> + Clone,
    next_id: Option<u64>,
) -> Result<()> {
    check_range("the number of ids", ids.len(), 0..=MAX_POINTS)?;
    if let Some(next_id) = next_id
        && let Some(id) = ids.clone().find(|&id| id >= next_id)
    {
        let accepted = format!("one that the stream has reported: below {next_id}");
        return Err(Error::invalid(name, id, accepted));
    }
    // Ids taken from a frame's tracks are in order already, and need no hashing.
    if ids.clone().is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    let mut seen = HashSet::with_capacity(ids.len());
    match ids.into_iter().find(|&id| !seen.insert(id)) {
        Some(id) => Err(Error::invalid(
            name,
            format!("{id} again"),
            "given only once",
        )),
        None => Ok(()),
    }
}

fn check_finite(&(id, Point { x, y }): &(u64, Point)) -> Result<()> {
    if x.is_finite() && y.is_finite() {
        return Ok(());
    }
    Err(Error::invalid(
        "a prediction",
        format!("({x}, {y}) for id {id}"),
        "finite",
    ))
}

fn check_homography(matrix: &[[f64; 3]; 3], size: Size) -> Result<()> {
    /// A singular matrix that was rounded to `f32` has a tenth of this. A shift by a hundred frames
    /// has as much.
    const MIN_DETERMINANT: f64 = 1e-6;
    let [[a, b, c], [d, e, f], [g, h, i]] = normalised(matrix, size.width.max(size.height));
    let determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g);
    // An entry that is not finite makes this NaN, as does a matrix of zeros.
    if determinant.abs() >= MIN_DETERMINANT {
        return Ok(());
    }
    Err(Error::invalid(
        "the homography",
        format!("{matrix:?}"),
        "finite and not singular",
    ))
}

/// The same map for coordinates in units of `unit` pixels, with 1 for its largest magnitude.
fn normalised(matrix: &[[f64; 3]; 3], unit: u32) -> [[f64; 3]; 3] {
    let ([[a, b, c], [d, e, f], [g, h, i]], unit) = (*matrix, f64::from(unit));
    let scaled = [[a, b, c / unit], [d, e, f / unit], [g * unit, h * unit, i]];
    let largest = scaled
        .as_flattened()
        .iter()
        .fold(0.0, |most, entry| entry.abs().max(most));
    scaled.map(|row| row.map(|entry| entry / largest))
}

/// A valid homography as the integers that the twin and the shader compute with.
#[derive(Clone, Copy, Debug)]
pub struct FixedHomography(pub [[i32; 3]; 3]);

impl FixedHomography {
    /// Coordinates are in units of 2^this pixels, so that every frame lies below 1.
    pub const UNIT_BITS: u32 = MAX_SIDE.ilog2();
    /// Fractional bits of an entry. Three products with coordinates then add up within 32 bits.
    const ENTRY_BITS: u32 = 29;

    /// Takes the sign that puts the centre of a frame of `size` in front of the camera.
    fn new(matrix: &[[f64; 3]; 3], size: Size) -> Self {
        let [g, h, i] = matrix[2];
        let depth = g * f64::from(size.width / 2) + h * f64::from(size.height / 2) + i;
        let scale = f64::from(1 << Self::ENTRY_BITS).copysign(depth);
        Self(
            normalised(matrix, MAX_SIDE).map(|row| row.map(|entry| (entry * scale).round() as i32)),
        )
    }
}
