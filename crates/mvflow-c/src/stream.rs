//! Streams: frames in, and one result a frame out, in order.

use std::mem::MaybeUninit;

use mvflow::{Context, Error, FrameFormat, InterpolatedFrames, Result, Size, Stream};
use mvflow_values::{IntoValue, Value, ValueStream};

use crate::frame::{MvflowFormat, MvflowFrame};
use crate::settings::{
    MvflowAnalysisSettings, MvflowBlockSettings, MvflowDenoiseSettings, MvflowFlowSettings,
    MvflowInterpolationSettings, MvflowLookaheadSettings, MvflowStabiliseSettings,
};
use crate::status::{MvflowStatus, Out, free, give, guarded, list, required};
use crate::{MvflowContext, MvflowResult};

/// Frames in, and one result a frame out, in order. The GPU works on while a push returns.
pub struct MvflowStream(Box<dyn ValueStream>);

impl MvflowStream {
    pub(crate) fn of<'a, T: 'static>(
        stream: Option<&'a mut Self>,
        kind: &str,
    ) -> Result<&'a mut Stream<T>> {
        let stream = required("the stream", stream)?.0.of();
        stream.ok_or_else(|| Error::invalid("the stream", "of another job", kind))
    }
}

pub(crate) fn open<T: ValueStream>(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    stream: Out<'_, *mut MvflowStream>,
    open: impl FnOnce(&Context, Size, FrameFormat) -> Result<T>,
) -> MvflowStatus {
    give(stream, || {
        let (size, format) = MvflowFormat::read(format)?;
        let stream = open(&required("the context", context)?.context, size, format)?;
        Ok(Some(MvflowStream(Box::new(stream))))
    })
}

pub(crate) fn give_any(
    result: Out<'_, *mut MvflowResult>,
    work: impl FnOnce() -> Result<Option<Value>>,
) -> MvflowStatus {
    give(result, || Ok(work()?.map(MvflowResult)))
}

/// A stream of Directions of Blocks, between each frame and the one before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_block_stream(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    settings: *const MvflowBlockSettings,
    stream: Option<&mut MaybeUninit<*mut MvflowStream>>,
) -> MvflowStatus {
    open(context, format, stream, |on, size, _| {
        // SAFETY: the header's contract.
        let settings = unsafe { MvflowBlockSettings::read(settings) }?;
        on.block_stream(size, &settings)
    })
}

/// A stream of Directions of Flow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_flow_stream(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    settings: *const MvflowFlowSettings,
    stream: Option<&mut MaybeUninit<*mut MvflowStream>>,
) -> MvflowStatus {
    open(context, format, stream, |on, size, _| {
        // SAFETY: the header's contract.
        let (settings, direction) = unsafe { MvflowFlowSettings::read(settings) }?;
        on.flow_stream(size, &settings, direction)
    })
}

/// A stream of FrameCosts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_lookahead_stream(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    settings: *const MvflowLookaheadSettings,
    stream: Option<&mut MaybeUninit<*mut MvflowStream>>,
) -> MvflowStatus {
    open(context, format, stream, |on, size, _| {
        // SAFETY: the header's contract.
        let settings = unsafe { MvflowLookaheadSettings::read(settings) }?;
        on.lookahead_stream(size, &settings)
    })
}

/// A stream of an Analysis of each frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_analysis_stream(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    settings: *const MvflowAnalysisSettings,
    stream: Option<&mut MaybeUninit<*mut MvflowStream>>,
) -> MvflowStatus {
    open(context, format, stream, |on, size, _| {
        // SAFETY: the header's contract.
        let (settings, is_live) = unsafe { MvflowAnalysisSettings::read(settings) }?;
        match is_live {
            true => on.analysis_stream(size, &settings),
            false => on.shot_stream(size, &settings),
        }
    })
}

/// A stream of Interpolated frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_interpolation_stream(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    settings: *const MvflowInterpolationSettings,
    stream: Option<&mut MaybeUninit<*mut MvflowStream>>,
) -> MvflowStatus {
    open(context, format, stream, |on, size, format| {
        // SAFETY: the header's contract.
        let settings = unsafe { MvflowInterpolationSettings::read(settings) }?;
        on.interpolation_stream(size, format, &settings)
    })
}

/// A stream of Denoised frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_denoise_stream(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    settings: *const MvflowDenoiseSettings,
    stream: Option<&mut MaybeUninit<*mut MvflowStream>>,
) -> MvflowStatus {
    open(context, format, stream, |on, size, format| {
        // SAFETY: the header's contract.
        let settings = unsafe { MvflowDenoiseSettings::read(settings) }?;
        on.denoise_stream(size, format, &settings)
    })
}

/// A stream of Stabilised frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_stabilise_stream(
    context: Option<&MvflowContext>,
    format: Option<&MvflowFormat>,
    settings: *const MvflowStabiliseSettings,
    stream: Option<&mut MaybeUninit<*mut MvflowStream>>,
) -> MvflowStatus {
    open(context, format, stream, |on, size, format| {
        // SAFETY: the header's contract.
        let settings = unsafe { MvflowStabiliseSettings::read(settings) }?;
        on.stabilise_stream(size, format, &settings)
    })
}

/// Takes the next frame. If the stream was full, gives the oldest result, and else NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_stream_push(
    stream: Option<&mut MvflowStream>,
    frame: Option<&MvflowFrame>,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    give_any(result, || {
        // SAFETY: the header's contract.
        let frame = unsafe { MvflowFrame::read(frame) }?;
        required("the stream", stream)?.0.push(frame)
    })
}

/// The same for an interpolation stream, with the `count` moments to make in place of the factor's:
/// above 0, which is the frame before, and up to 1, which is this frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_stream_push_phases(
    stream: Option<&mut MvflowStream>,
    frame: Option<&MvflowFrame>,
    phases: *const f64,
    count: usize,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    give_any(result, || {
        let stream = MvflowStream::of::<InterpolatedFrames>(stream, "an interpolation stream")?;
        // SAFETY: the header's contract.
        let (frame, phases) = unsafe {
            (
                MvflowFrame::read(frame)?,
                list("the list of phases", phases, count)?,
            )
        };
        Ok((stream.push_phases(frame, phases)?).map(|made| made.into_value(frame.size())))
    })
}

/// Waits for the oldest result. NULL means that there is none to wait for.
#[unsafe(no_mangle)]
pub extern "C" fn mvflow_stream_receive(
    stream: Option<&mut MvflowStream>,
    result: Option<&mut MaybeUninit<*mut MvflowResult>>,
) -> MvflowStatus {
    give_any(result, || required("the stream", stream)?.0.receive())
}

/// Says that the last frame has been pushed, so that every remaining result can be received.
#[unsafe(no_mangle)]
pub extern "C" fn mvflow_stream_close(stream: Option<&mut MvflowStream>) -> MvflowStatus {
    guarded(|| required("the stream", stream).map(|stream| stream.0.close()))
}

/// Frames in flight are abandoned.
#[unsafe(no_mangle)]
pub extern "C" fn mvflow_stream_free(stream: Option<Box<MvflowStream>>) {
    free(stream);
}
