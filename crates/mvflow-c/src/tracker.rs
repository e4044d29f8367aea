//! A track stream, and what steers it.

use std::mem::MaybeUninit;

use mvflow::{FrameTracks, Point, Result, TrackInput};
use mvflow_values::IntoValue;

use crate::frame::{MvflowFormat, MvflowFrame, MvflowPoint, points};
use crate::settings::{MvflowCornerSettings, MvflowTrackSettings, MvflowTrackerSettings};
use crate::status::{MvflowStatus, list};
use crate::stream::{MvflowStream, give_any, open};
use crate::{MvflowContext, MvflowResult, sized};

/// Where some points are expected. Zero what you do not set.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct MvflowPredictions {
    /// Nine numbers, row after row, that predict every point; or NULL for the places by id.
    pub homography: *const f64,
    /// `count` ids.
    pub ids: *const u64,
    /// Their places.
    pub places: *const MvflowPoint,
    /// How many.
    pub count: usize,
}

/// What comes with one frame of a track stream. Zero it, and set `struct_size` to its sizeof.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct MvflowTrackInput {
    /// Its sizeof.
    pub struct_size: u32,
    /// Whether there is no mask from this frame on.
    pub clear_mask: u32,
    /// From this frame on, points live only where this is not 0.
    pub mask: *const MvflowFrame,
    /// The ids of points to drop.
    pub removed: *const u64,
    /// How many.
    pub removed_count: usize,
    /// New points, at their places in this frame.
    pub added: *const MvflowPoint,
    /// How many.
    pub added_count: usize,
    /// From the frame before to this one.
    pub predictions: MvflowPredictions,
    /// A second camera's frame, into which the live points are matched.
    pub right: *const MvflowFrame,
    /// From this frame to that one.
    pub right_predictions: MvflowPredictions,
}

// SAFETY: it has only integers and raw pointers, for which zero is valid.
unsafe impl bytemuck::Zeroable for MvflowTrackInput {}
// SAFETY: so are any other bytes, and its fields leave no padding.
unsafe impl bytemuck::Pod for MvflowTrackInput {}

/// A stream of FrameTracks: it finds corners, follows them, and replaces those that it loses. `stereo`
/// says how points are matched into a right frame; if it is NULL, such a frame is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_track_stream(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    tracker: *const MvflowTrackerSettings,
    corners: *const MvflowCornerSettings,
    track: *const MvflowTrackSettings,
    stereo: *const MvflowTrackSettings,
    stream: Option<&mut MaybeUninit<*mut MvflowStream>>,
) -> MvflowStatus {
    // SAFETY: the header's contract.
    open(context, format, stream, |on, size, _| unsafe {
        let mut settings = MvflowTrackerSettings::read(tracker)?;
        settings.corners = MvflowCornerSettings::read(corners)?;
        settings.track = MvflowTrackSettings::read(track)?;
        settings.stereo = (!stereo.is_null())
            .then(|| MvflowTrackSettings::read(stereo))
            .transpose()?;
        on.track_stream(size, &settings)
    })
}

/// mvflow_stream_push for a track stream, with what steers it. A refusal leaves the stream as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_stream_push_input(
    stream: Option<&mut MvflowStream>,
    frame: Option<&MvflowFrame>,
    input: *const MvflowTrackInput,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    give_any(result, || {
        let stream = MvflowStream::of::<FrameTracks>(stream, "a track stream")?;
        // SAFETY: the header's contract.
        let (frame, input) = unsafe {
            (
                MvflowFrame::read(frame)?,
                sized::read(input, bytemuck::Zeroable::zeroed())?.read()?,
            )
        };
        Ok((stream.push_input(frame, input)?).map(|tracks| tracks.into_value(frame.size())))
    })
}

impl MvflowTrackInput {
    unsafe fn read<'a>(self) -> Result<TrackInput<'a>> {
        let mut input = TrackInput::new();
        if self.clear_mask != 0 {
            input = input.clear_mask();
        }
        // SAFETY: the header's contract.
        unsafe {
            input = input.remove(
                list("the list of removed ids", self.removed, self.removed_count)?
                    .iter()
                    .copied(),
            );
            input = input.add_points(
                points("the list of added points", self.added, self.added_count)?
                    .iter()
                    .copied(),
            );
            if let mask @ Some(_) = self.mask.as_ref() {
                input = input.mask(MvflowFrame::read(mask)?);
            }
            if let right @ Some(_) = self.right.as_ref() {
                input = input.right(MvflowFrame::read(right)?);
            }
            input = self.predictions.apply(
                input,
                TrackInput::predict_homography,
                TrackInput::predict,
            )?;
            (self.right_predictions).apply(
                input,
                TrackInput::predict_right_homography,
                TrackInput::predict_right,
            )
        }
    }
}

impl MvflowPredictions {
    unsafe fn apply<I>(
        self,
        input: I,
        by_homography: impl FnOnce(I, [[f64; 3]; 3]) -> I,
        by_places: impl FnOnce(I, Vec<(u64, Point)>) -> I,
    ) -> Result<I> {
        // SAFETY: the header's contract.
        let (rows, ids, places) = unsafe {
            (
                self.homography.cast::<[[f64; 3]; 3]>().as_ref(),
                list("the list of ids", self.ids, self.count)?,
                points("the list of places", self.places, self.count)?,
            )
        };
        Ok(match rows {
            Some(rows) => by_homography(input, *rows),
            None if ids.is_empty() => input,
            None => by_places(
                input,
                ids.iter().copied().zip(places.iter().copied()).collect(),
            ),
        })
    }
}
