//! The sustained rows of block search, tracking, corners and analysis.

use anyhow::Result;
use mvflow::gpu::wgpu::util::DeviceExt;
use mvflow::gpu::{self, Recorder, wgpu};
use mvflow::{
    BlockSize, BlockStreamSettings, Context, Direction, FlowSettings, PlaneBuf, Point,
    SearchSettings, TrackSettings, TrackStreamSettings,
};

use super::{Row, Sustained};
use crate::timing::Timing;

pub const ROWS: &[Row] = &[
    ("call_track", call_track),
    ("call_corners", |bench| {
        bench.call(|on, frame, _| on.detect_corners(&bench.clip.frames[frame], &Default::default()))
    }),
    ("call_blocks", |bench| call_search(bench, &macroblocks())),
    ("call_motion", |bench| {
        call_search(bench, &SearchSettings::motion())
    }),
    ("stream_blocks", |bench| stream_search(bench, macroblocks())),
    ("stream_track", |bench| {
        stream_track(bench, &TrackStreamSettings::classic())
    }),
    ("stream_motion", |bench| {
        stream_search(bench, SearchSettings::motion())
    }),
    ("stream_robust", |bench| {
        stream_track(bench, &TrackStreamSettings::robust())
    }),
    ("stream_analyze", |bench| {
        bench.stream(|on| on.analysis_stream(bench.clip.size(), &Default::default()))
    }),
    ("stream_shots", |bench| {
        bench.stream(|on| on.shot_stream(bench.clip.size(), &Default::default()))
    }),
    ("call_flow", |bench| {
        let frames = &bench.clip.frames;
        bench.call(|on, first, second| {
            on.flow(&frames[first], &frames[second], &FlowSettings::accurate())
        })
    }),
    ("stream_flow", |bench| {
        stream_flow(bench, &FlowSettings::accurate())
    }),
    ("stream_flow_fast", |bench| {
        stream_flow(bench, &FlowSettings::fast())
    }),
    ("stream_resident", stream_resident),
];

fn macroblocks() -> SearchSettings {
    let mut settings = SearchSettings::prediction();
    settings.block = BlockSize::B16;
    settings
}

/// Each frame's own 1,000 corners go into the next.
fn call_track(bench: &Sustained) -> Result<Timing> {
    let frames = &bench.clip.frames;
    let corners = |frame| {
        let corners = bench.twin.detect_corners(frame, &Default::default())?;
        Ok(corners.iter().map(|corner| corner.position).collect())
    };
    let points = frames
        .iter()
        .map(corners)
        .collect::<Result<Vec<Vec<Point>>>>()?;
    bench.call(|on, first, second| {
        on.track_points(
            &frames[first],
            &frames[second],
            &points[first],
            &TrackSettings::classic(),
        )
    })
}

fn call_search(bench: &Sustained, settings: &SearchSettings) -> Result<Timing> {
    let frames = &bench.clip.frames;
    bench.call(|on, first, second| on.search_blocks(&frames[second], &frames[first], settings))
}

fn stream_search(bench: &Sustained, search: SearchSettings) -> Result<Timing> {
    let settings = BlockStreamSettings::new(search);
    bench.stream(|on| on.block_stream(bench.clip.size(), &settings))
}

fn stream_flow(bench: &Sustained, settings: &FlowSettings) -> Result<Timing> {
    bench.stream(|on| on.flow_stream(bench.clip.size(), settings, Direction::Forward))
}

fn stream_track(bench: &Sustained, settings: &TrackStreamSettings) -> Result<Timing> {
    bench.stream(|on| on.track_stream(bench.clip.size(), settings))
}

/// `stream_blocks` on textures. For the CPU back end, host memory is where its frames are already.
fn stream_resident(bench: &Sustained) -> Result<Timing> {
    let settings = BlockStreamSettings::new(macroblocks());
    let open = |on: &Context| on.block_stream(bench.clip.size(), &settings);
    let Some(recorder) = bench.context.recorder() else {
        return bench.stream(open);
    };
    let textures = bench
        .clip
        .frames
        .iter()
        .map(|frame| texture(recorder, frame));
    let textures = textures.collect::<mvflow::Result<Vec<_>>>()?;
    bench.stream_of(
        open,
        |index| &textures[index],
        |index| &bench.clip.frames[index],
    )
}

fn texture(recorder: &Recorder, frame: &PlaneBuf) -> mvflow::Result<gpu::Frame> {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: frame.size().width,
            height: frame.size().height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let (device, queue) = (recorder.device(), recorder.queue());
    gpu::Frame::from_texture(
        &device.create_texture_with_data(queue, &descriptor, Default::default(), frame.pixels()),
        0,
    )
}
