//! The sustained rows of the jobs that turn video into video: 8-bit 4:2:0, from host to host.

use anyhow::Result;
use mvflow::{Context, Frame, FrameBuf, FrameFormat, PlaneBuf, Size, Stream};

use super::{Row, Sustained};
use crate::timing::Timing;

/// Each times one frame of the input, of which `stream_interpolate` makes two.
pub const ROWS: &[Row] = &[
    ("stream_interpolate", |bench| {
        time(bench, |on, size| {
            on.interpolation_stream(size, FrameFormat::I420, &Default::default())
        })
    }),
    ("stream_denoise", |bench| {
        time(bench, |on, size| {
            on.denoise_stream(size, FrameFormat::I420, &Default::default())
        })
    }),
    ("stream_stabilise", |bench| {
        time(bench, |on, size| {
            on.stabilise_stream(size, FrameFormat::I420, &Default::default())
        })
    }),
];

fn time<T: PartialEq>(
    bench: &Sustained,
    open: impl Fn(&Context, Size) -> mvflow::Result<Stream<T>>,
) -> Result<Timing> {
    let frames: Vec<_> = bench
        .clip
        .frames
        .iter()
        .map(coloured)
        .collect::<Result<_>>()?;
    let frame = |index: usize| frames[index].as_frame();
    bench.stream_of(|on| open(on, bench.clip.size()), frame, frame)
}

/// The clip is grey, so each chroma plane is every other pixel of it, and moves with it.
fn coloured(luma: &PlaneBuf) -> Result<FrameBuf> {
    let rows = luma.as_plane().rows().step_by(2);
    let chroma: Vec<u8> = rows
        .flat_map(|row| row.iter().step_by(2).copied())
        .collect();
    let planes = [luma.pixels(), &chroma, &chroma].concat();
    Ok(Frame::new(&planes, luma.size(), FrameFormat::I420)?.to_buf())
}
