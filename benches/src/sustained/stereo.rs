//! The sustained rows of a stereo front end: 200 points in frames of 752x480.
//!
//! Each step uploads two frames, predicts by a homography, removes some points, tracks the rest under
//! a mask, tops them up, and matches them into the right frame and back.

use anyhow::{Result, ensure};
use mvflow::{
    Context, FrameTracks, PlaneBuf, Size, Stream, TrackInput, TrackSettings, TrackStreamSettings,
};

use super::{CHECKED_STEPS, Row, Sustained};
use crate::timing::Timing;

const SIZE: Size = Size::new(752, 480);
const POINTS: usize = 200;
/// Pixels by which the right camera's view is moved.
const DISPARITY: u32 = 16;
/// One point in so many is removed in each step.
const OUTLIER_PERIOD: usize = 40;
const AT_REST: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

pub const ROWS: &[Row] = &[
    ("stream_stereo", |bench| {
        time(bench, false, Pace::Overlapped)
    }),
    ("stream_stereo_anchor", |bench| {
        time(bench, true, Pace::Overlapped)
    }),
    ("step_stereo", |bench| time(bench, false, Pace::InTurn)),
];

#[derive(Clone, Copy, PartialEq)]
enum Pace {
    /// Two frames are in flight, so removals come two frames late.
    Overlapped,
    /// Each step waits for its own result.
    InTurn,
}

struct FrontEnd<'a> {
    stream: Stream<FrameTracks>,
    pace: Pace,
    /// Until the first step has taken it.
    mask: Option<&'a PlaneBuf>,
    outliers: Vec<u64>,
}

impl FrontEnd<'_> {
    fn step(&mut self, [left, right]: &[PlaneBuf; 2]) -> mvflow::Result<Option<FrameTracks>> {
        let mut input = (TrackInput::new().right(right))
            .predict_homography(AT_REST)
            .remove(self.outliers.drain(..));
        if let Some(mask) = self.mask.take() {
            input = input.mask(mask);
        }
        let mut result = self.stream.push_input(left, input)?;
        if self.pace == Pace::InTurn {
            result = self.stream.receive()?;
        }
        if let Some(FrameTracks { frame, tracks, .. }) = &result {
            let live = tracks.iter().filter(|point| point.is_tracked());
            let chosen = live
                .skip(*frame as usize % OUTLIER_PERIOD)
                .step_by(OUTLIER_PERIOD);
            self.outliers.extend(chosen.map(|point| point.id));
        }
        Ok(result)
    }
}

fn time(bench: &Sustained, anchor: bool, pace: Pace) -> Result<Timing> {
    let pairs = stereo_pairs(&bench.clip.frames)?;
    let mask = PlaneBuf::from_fn(SIZE, |_, y| u8::from(y < SIZE.height - 40))?;
    let mut settings = TrackStreamSettings::classic();
    (settings.corners.max_corners, settings.corners.min_distance) = (POINTS, 20.0);
    (settings.anchor, settings.stereo) = (anchor, Some(TrackSettings::stereo()));
    let open = |on: &Context| -> Result<_> {
        Ok(FrontEnd {
            stream: on.track_stream(SIZE, &settings)?,
            pace,
            mask: Some(&mask),
            outliers: Vec::new(),
        })
    };

    let (mut ours, mut twin) = (open(&bench.context)?, open(&bench.twin)?);
    for pair in &pairs[..2 * CHECKED_STEPS] {
        let result = ours.step(pair)?;
        ensure!(
            result == twin.step(pair)?,
            "the answers differ from the CPU twin's"
        );
        if let Some(FrameTracks { tracks, .. }) = result {
            let matches = tracks.iter().filter_map(|point| point.right);
            let matched = matches.filter(|found| found.is_tracked()).count();
            ensure!(
                4 * matched >= 3 * POINTS,
                "only {matched} of {POINTS} points were matched"
            );
        }
    }
    bench.measure(|step| ours.step(&pairs[bench.clip.index(step + 2 * CHECKED_STEPS)]))
}

/// The middle of each frame, and beside it a moved view of the next one, whose noise is its own.
fn stereo_pairs(frames: &[PlaneBuf]) -> Result<Vec<[PlaneBuf; 2]>> {
    let Size { width, height } = frames[0].size();
    ensure!(
        width >= SIZE.width + 2 * DISPARITY && height >= SIZE.height,
        "the frames are too small for stereo pairs of {SIZE}"
    );
    let (left, top) = ((width - SIZE.width) / 2, (height - SIZE.height) / 2);
    let view = |frame: &PlaneBuf, left: u32| {
        let plane = frame.as_plane();
        PlaneBuf::from_fn(SIZE, |x, y| plane.row(top + y)[(left + x) as usize])
    };
    let next = frames[1..].iter().chain(frames.iter().nth_back(1));
    let pair = |(frame, next)| Ok([view(frame, left)?, view(next, left + DISPARITY)?]);
    frames.iter().zip(next).map(pair).collect()
}
