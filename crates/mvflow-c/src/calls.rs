//! The blocking calls.

use std::mem::MaybeUninit;

use mvflow::{Context, Error, Image, MotionVector, PyramidSettings, Result};
use mvflow_values::{IntoValue, Value, levels, planes};

use crate::frame::{MvflowFrame, MvflowPoint, points};
use crate::settings::{
    MvflowBlockSettings, MvflowCornerSettings, MvflowFlowSettings, MvflowTrackSettings, subpixel,
};
use crate::status::{MvflowStatus, Out, give, list, required};
use crate::{MvflowContext, MvflowResult};

fn call(
    context: Option<&MvflowContext>,
    result: Out<'_, *mut MvflowResult>,
    work: impl FnOnce(&Context) -> Result<Value>,
) -> MvflowStatus {
    give(result, || {
        Ok(Some(MvflowResult(work(
            &required("the context", context)?.context,
        )?)))
    })
}

/// A list of `count` Gaussian reductions of the frame's first plane, as OpenCV's pyrDown makes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_pyramid(
    context: Option<&MvflowContext>,
    frame: Option<&MvflowFrame>,
    count: u32,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    call(context, result, |on| {
        // SAFETY: the header's contract.
        let (image, (bytes, stride)) = unsafe {
            (
                MvflowFrame::read(frame)?,
                required("the frame", frame)?.planes()?[0],
            )
        };
        let (size, format, mut settings) =
            (image.size(), image.format(), PyramidSettings::default());
        let channels = (format.row_bytes(1) / format.sample_bytes()) as u32;
        settings.reductions = count;
        if format.sample_bytes() == 1 {
            return on
                .reduce(
                    Image::with_stride(bytes, size, channels, stride)?,
                    &settings,
                )
                .map(levels);
        }
        let samples = bytemuck::try_cast_slice::<_, u16>(bytes)
            .ok()
            .filter(|_| stride.is_multiple_of(2));
        let samples = samples
            .ok_or_else(|| Error::invalid("a deep plane's address or stride", "odd", "even"))?;
        on.reduce(
            Image::with_stride(samples, size, channels, stride / 2)?,
            &settings,
        )
        .map(levels)
    })
}

/// The Corners of a frame, where `mask` is not 0. The mask may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_corners(
    context: Option<&MvflowContext>,
    frame: Option<&MvflowFrame>,
    mask: Option<&MvflowFrame>,
    settings: *const MvflowCornerSettings,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    call(context, result, |on| {
        // SAFETY: the header's contract.
        let (frame, mask, settings) = unsafe {
            (
                MvflowFrame::read(frame)?,
                mask.map(|_| MvflowFrame::read(mask)).transpose()?,
                MvflowCornerSettings::read(settings)?,
            )
        };
        let corners = match mask {
            Some(mask) => on.detect_corners_masked(frame, mask, &settings),
            None => on.detect_corners(frame, &settings),
        };
        Ok(corners?.into_value(frame.size()))
    })
}

/// An array of the sub-pixel places of the corners near `count` points, as OpenCV's cornerSubPix finds
/// them with a window that reaches `radius` pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_refine_corners(
    context: Option<&MvflowContext>,
    frame: Option<&MvflowFrame>,
    near: *const MvflowPoint,
    count: usize,
    radius: u32,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    call(context, result, |on| {
        // SAFETY: the header's contract.
        let (frame, near) = unsafe {
            (
                MvflowFrame::read(frame)?,
                points("the list of points", near, count)?,
            )
        };
        Ok(mvflow_values::points(
            &on.refine_corners(frame, near, &subpixel(radius))?,
            |&point| point,
        ))
    })
}

/// The Tracks of `count` points from one frame to another. `guesses` is NULL, or has as many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_track(
    context: Option<&MvflowContext>,
    first: Option<&MvflowFrame>,
    second: Option<&MvflowFrame>,
    from: *const MvflowPoint,
    guesses: *const MvflowPoint,
    count: usize,
    settings: *const MvflowTrackSettings,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    call(context, result, |on| {
        // SAFETY: the header's contract.
        let (first, second, settings) = unsafe {
            (
                MvflowFrame::read(first)?,
                MvflowFrame::read(second)?,
                MvflowTrackSettings::read(settings)?,
            )
        };
        // SAFETY: the same.
        let read = |first| unsafe { points("the list of points", first, count) };
        let tracks = match guesses.is_null() {
            true => on.track_points(first, second, read(from)?, &settings),
            false => on.track_points_guided(first, second, read(from)?, read(guesses)?, &settings),
        };
        Ok(tracks?.into_value(first.size()))
    })
}

/// The Blocks of `first` in `second`. `predictors` is NULL, or has x and y in quarter pixels for each
/// block, row after row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_blocks(
    context: Option<&MvflowContext>,
    first: Option<&MvflowFrame>,
    second: Option<&MvflowFrame>,
    predictors: *const i16,
    settings: *const MvflowBlockSettings,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    call(context, result, |on| {
        // SAFETY: the header's contract.
        let (first, second, settings) = unsafe {
            (
                MvflowFrame::read(first)?,
                MvflowFrame::read(second)?,
                MvflowBlockSettings::read(settings)?.search,
            )
        };
        let field = if predictors.is_null() {
            on.search_blocks(first, second, &settings)
        } else {
            let count = settings.predictor_grid(first.size()).area();
            // SAFETY: the same.
            let predictors = unsafe {
                list(
                    "the list of predictors",
                    predictors.cast::<MotionVector>(),
                    count,
                )
            }?;
            on.search_blocks_guided(first, second, predictors, &settings)
        };
        Ok(field?.into_value(first.size()))
    })
}

/// The Flow from one frame to another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_flow(
    context: Option<&MvflowContext>,
    first: Option<&MvflowFrame>,
    second: Option<&MvflowFrame>,
    settings: *const MvflowFlowSettings,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    call(context, result, |on| {
        // SAFETY: the header's contract.
        let (first, second, (settings, _)) = unsafe {
            (
                MvflowFrame::read(first)?,
                MvflowFrame::read(second)?,
                MvflowFlowSettings::read(settings)?,
            )
        };
        Ok(on.flow(first, second, &settings)?.into_value(first.size()))
    })
}

/// A list of the frame's planes, resampled along a flow that has a vector for each pixel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_warp(
    context: Option<&MvflowContext>,
    frame: Option<&MvflowFrame>,
    flow: *const MvflowPoint,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    call(context, result, |on| {
        // SAFETY: the header's contract.
        let frame = unsafe { MvflowFrame::read(frame) }?;
        // SAFETY: the same.
        let vectors = unsafe { points("the flow", flow, frame.size().area()) }?;
        Ok(planes(&on.warp(frame, bytemuck::cast_slice(vectors))?))
    })
}
