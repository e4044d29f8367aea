//! Small made-up clips, and what an editor does to them.

use mvflow::{AnalysisSettings, Context, FrameAnalysis, PlaneBuf, Size};
use mvflow_tests::{cpu, flat, scene};

pub const SIZE: Size = Size::new(160, 90);

pub type Clip = Vec<PlaneBuf>;

/// Shot number `shot`, whose picture moves by `speed` pixels a frame.
pub fn panning(shot: u32, frames: usize, speed: f64) -> Clip {
    let frame = |number: usize| {
        let moved = speed * number as f64;
        scene(SIZE, |x, y| {
            (x - moved + 1777.0 * f64::from(shot), y + moved / 3.0)
        })
    };
    (0..frames).map(frame).collect()
}

pub fn shot(shot: u32, frames: usize) -> Clip {
    panning(shot, frames, 0.7)
}

pub fn blank(grey: u8, frames: usize) -> Clip {
    vec![flat(SIZE, grey); frames]
}

/// A frame whose pixels are `grey(x, y, the old grey)`, rounded and clipped.
pub fn painted(frame: &PlaneBuf, mut grey: impl FnMut(u32, u32, f64) -> f64) -> PlaneBuf {
    let old = |x: u32, y: u32| f64::from(frame.as_plane().row(y)[x as usize]);
    PlaneBuf::from_fn(frame.size(), |x, y| grey(x, y, old(x, y)).round() as u8).unwrap()
}

pub fn exposed(frame: &PlaneBuf, gain: f64, offset: f64) -> PlaneBuf {
    painted(frame, |_, _, grey| grey * gain + offset)
}

/// Each pixel is `share(x, y)` of the way from `first` to `second`.
pub fn mixed(first: &PlaneBuf, second: &PlaneBuf, share: impl Fn(u32, u32) -> f64) -> PlaneBuf {
    painted(first, |x, y, grey| {
        grey + share(x, y) * (f64::from(second.as_plane().row(y)[x as usize]) - grey)
    })
}

/// The end of `first` overlaps the start of `second` for `frames` frames.
pub fn dissolved(first: &[PlaneBuf], second: &[PlaneBuf], frames: usize) -> Clip {
    let (before, overlap) = first.split_at(first.len() - frames);
    let blends = overlap
        .iter()
        .zip(second)
        .zip(1..)
        .map(|((first, second), step)| {
            mixed(first, second, |_, _| f64::from(step) / (frames + 1) as f64)
        });
    [before, &blends.collect::<Clip>(), &second[frames..]].concat()
}

/// The clip seen through the rectangle `[left, top, width, height]` of `surround`.
pub fn framed(
    clip: &[PlaneBuf],
    surround: &PlaneBuf,
    [left, top, width, height]: [u32; 4],
) -> Clip {
    let inside =
        |x, y| f64::from((left..left + width).contains(&x) && (top..top + height).contains(&y));
    clip.iter()
        .map(|frame| mixed(surround, frame, inside))
        .collect()
}

/// Adds noise that is even between `-most` and `most`.
pub fn noisy(clip: &[PlaneBuf], most: f64) -> Clip {
    let mut random = fastrand::Rng::with_seed(7);
    let mut add = |frame| painted(frame, |_, _, grey| grey + most * (2.0 * random.f64() - 1.0));
    clip.iter().map(&mut add).collect()
}

pub fn settings() -> AnalysisSettings {
    let mut settings = AnalysisSettings::default();
    settings.points = 300;
    settings
}

pub fn play_on(
    context: &Context,
    clip: &[PlaneBuf],
    settings: &AnalysisSettings,
) -> Vec<FrameAnalysis> {
    let mut stream = context.shot_stream(clip[0].size(), settings).unwrap();
    let mut results: Vec<_> = clip
        .iter()
        .filter_map(|frame| stream.push(frame).unwrap())
        .collect();
    results.extend(stream.finish().unwrap());
    assert!(
        results
            .iter()
            .map(|result| result.frame)
            .eq(0..clip.len() as u64)
    );
    for result in &results {
        assert!((0.0..=1.0).contains(&result.cut_score), "{result:?}");
        assert_eq!(result.cut, result.cut_score > 0.5, "{result:?}");
    }
    results
}

pub fn play(clip: &[PlaneBuf]) -> Vec<FrameAnalysis> {
    play_on(cpu(), clip, &settings())
}

pub fn frames_with(results: &[FrameAnalysis], flag: impl Fn(&FrameAnalysis) -> bool) -> Vec<usize> {
    (0..results.len())
        .filter(|&frame| flag(&results[frame]))
        .collect()
}

/// The cuts of a clip that has no dissolve.
#[track_caller]
pub fn cuts(clip: &[PlaneBuf]) -> Vec<usize> {
    let results = play(clip);
    assert_eq!(
        frames_with(&results, |result| result.dissolve),
        [0; 0],
        "dissolves"
    );
    frames_with(&results, |result| result.cut)
}
