//! Every job, at every level, on every kind of frame and every back end that offers it.
//!
//! The right answer is always the CPU's blocking call on plain grey planes. A job joins by
//! implementing [`Job`] in a file here.

mod analysis;
mod corners;
mod flow;
mod lookahead;
mod pyramid;
mod search;
mod track;

use std::fmt::Debug;

use mvflow::{Context, IntoFrame, Result, Size, Stream, gpu, limits};
use mvflow_tests::{Encoded, both, cpu, formats, recorder, scene, submit};

/// Its width is a multiple of 16 for some formats and not for others, as staged rows then take
/// different routes.
fn size_for(index: usize) -> Size {
    Size::new(48 - index as u32 % 2, 37)
}

/// One job on two frames. Each level gives the same answer, or `None` if the job lacks that level.
trait Job {
    type Answer: PartialEq + Debug;

    /// `frame(0)` and `frame(1)` give the two frames, as often as they are asked.
    fn call<'a, F: IntoFrame<'a>>(
        on: &Context,
        size: Size,
        frame: impl Fn(usize) -> F,
    ) -> Result<Self::Answer>;

    fn stream<'a, F: IntoFrame<'a>>(
        _on: &Context,
        _size: Size,
        _frame: impl Fn(usize) -> F,
    ) -> Result<Option<Self::Answer>> {
        Ok(None)
    }

    /// Records the job on loaded pyramids, submits it, and reads its buffers by their documented layout.
    fn record(frames: &[gpu::Pyramid; 2]) -> Result<Self::Answer>;
}

/// The result for the second of the two frames.
fn second_result<'a, T, F: IntoFrame<'a>>(
    mut stream: Stream<T>,
    frame: impl Fn(usize) -> F,
) -> Result<T> {
    let mut results: Vec<_> = [stream.push(frame(0))?, stream.push(frame(1))?]
        .into_iter()
        .flatten()
        .collect();
    results.extend(stream.finish()?);
    assert_eq!(results.len(), 2);
    Ok(results.remove(1))
}

/// Each format's two frames.
fn cases() -> impl Iterator<Item = [Encoded; 2]> {
    formats().into_iter().enumerate().map(|(index, format)| {
        [0.0, 1.0].map(|time| {
            Encoded::new(
                &scene(size_for(index), |x, y| (x - 2.25 * time, y + time)),
                format,
            )
        })
    })
}

/// The blocking and streaming levels, from the places that every back end has.
fn check_host_frames<J: Job>(on: &Context, frames: &[Encoded; 2], expected: &J::Answer) {
    let loaded = (frames.each_ref()).map(|frame| on.pyramid(frame.on_host()).unwrap());
    check_levels::<J, _>("the host", on, frames, expected, |n| frames[n].on_host());
    check_levels::<J, _>("staging", on, frames, expected, |n| {
        frames[n].in_staging(on)
    });
    check_levels::<J, _>("a pyramid", on, frames, expected, |n| &loaded[n]);
}

fn check_levels<'a, J: Job, F: IntoFrame<'a>>(
    place: &str,
    on: &Context,
    frames: &[Encoded; 2],
    expected: &J::Answer,
    frame: impl Fn(usize) -> F,
) {
    let case = format!("{:?} from {place} on {}", frames[0].on_host(), on.device());
    let size = frames[0].grey.size();
    assert_eq!(
        &J::call(on, size, &frame).expect(&case),
        expected,
        "blocking, {case}"
    );
    if let Some(streamed) = J::stream(on, size, &frame).expect(&case) {
        assert_eq!(&streamed, expected, "streaming, {case}");
    }
}

fn check<J: Job>() {
    for frames in cases() {
        let size = frames[0].grey.size();
        let expected = J::call(cpu(), size, |n| &frames[n].grey).unwrap();
        for on in both() {
            check_host_frames::<J>(on, &frames, &expected);
        }
        let places = [
            (
                "a buffer",
                frames.each_ref().map(|frame| Some(frame.in_buffer())),
            ),
            ("a texture", frames.each_ref().map(Encoded::in_texture)),
        ];
        for (place, on_gpu) in places {
            let [Some(first), Some(second)] = on_gpu else {
                continue;
            };
            let on_gpu = [first, second];
            check_levels::<J, _>(place, mvflow_tests::gpu(), &frames, &expected, |n| {
                &on_gpu[n]
            });
            let pyramids = on_gpu.map(|frame| {
                let pyramid = gpu::Pyramid::new(recorder(), size, limits::MAX_REDUCTIONS).unwrap();
                submit(|encoder| pyramid.record_frame(encoder, &frame).unwrap());
                pyramid
            });
            assert_eq!(
                J::record(&pyramids).unwrap(),
                expected,
                "recording, {:?} from {place}",
                frames[0].on_host()
            );
        }
    }
}
