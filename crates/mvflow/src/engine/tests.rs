//! The engine by itself, with a job that shows which frames each step was given.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::LazyLock;
use std::time::Duration;

use mvflow_core::frame::{Frame, FrameBuf, PixelLayout};
use mvflow_core::{Error, PlaneBuf, Result, Size};
use mvflow_shaders::count_pass::{CountParams, count_pass};

use super::slot::Slot;
use super::*;
use crate::device::Recorder;

const SIZE: Size = Size::new(4, 1);

fn gpu() -> Gpu {
    static RECORDER: LazyLock<Recorder> = LazyLock::new(|| {
        pollster::block_on(Recorder::open(&Default::default())).expect("the tests need an adapter")
    });
    Gpu::new(RECORDER.clone(), false)
}

fn engines() -> [Engine; 2] {
    [Engine::Host(None), Engine::Gpu(gpu())]
}

/// Gives its input, then the first pixel of each frame in its window.
struct Peek(Needs);

impl Peek {
    fn new(behind: usize, ahead: usize) -> Self {
        Self(Needs {
            size: SIZE,
            behind,
            ahead,
        })
    }

    fn frames<'a, F>(&self, window: &Window<'a, F>) -> Vec<&'a F> {
        let offsets = -(self.0.behind as isize) - 1..=self.0.ahead as isize + 1;
        offsets.filter_map(|offset| window.get(offset)).collect()
    }
}

impl Job for Peek {
    const NAME: &'static str = "peeking";
    type Input<'a> = u8;
    type Output = (u8, Vec<u8>);
    type Plan = ();
    type Key = ();
    type Pending = (u8, Vec<Download<u8>>);

    fn needs(&self) -> Needs {
        self.0
    }

    fn twin(&mut self, window: &Window<'_, CpuFrame<'_>>, input: u8) -> Result<Self::Output> {
        Ok((
            input,
            self.frames(window)
                .iter()
                .map(|frame| frame.level(0).row(0)[0])
                .collect(),
        ))
    }

    fn key(&self) {}

    fn plan(&self, _: &Recorder) -> Result<()> {
        Ok(())
    }

    fn reductions(&self, (): &()) -> u32 {
        0
    }

    fn encode(
        &mut self,
        (): &mut (),
        batch: &mut Batch<'_>,
        window: &Window<'_, GpuFrame>,
        input: u8,
    ) -> Result<Self::Pending> {
        Ok((
            input,
            self.frames(window)
                .iter()
                .map(|frame| batch.download(frame.buffer(), 0..4))
                .collect(),
        ))
    }

    fn decode(
        &mut self,
        (): &(),
        (input, frames): Self::Pending,
        readback: &Readback<'_>,
    ) -> Result<Self::Output> {
        Ok((
            input,
            frames.iter().map(|frame| readback.get(frame)[0]).collect(),
        ))
    }

    fn pushed_input(pushed: &dyn Any) -> u8 {
        pushed.downcast_ref().copied().unwrap_or_default()
    }
}

/// Frame n is of grey n and comes with the input 100 + n. Gives what each push returned, and the rest.
fn feed<T>(mut stream: Stream<T>, count: u8) -> (Vec<Option<T>>, Vec<T>) {
    let mut push = |number: u8| {
        let frame = PlaneBuf::from_fn(SIZE, |_, _| number).unwrap();
        stream
            .push_with([frame.into_frame().unwrap()].into(), &(100 + number))
            .unwrap()
    };
    let pushed = (0..count).map(&mut push).collect();
    let rest = stream.finish().unwrap();
    assert_eq!(stream.in_flight(), 0);
    (pushed, rest)
}

#[test]
fn each_step_sees_its_window_and_finish_drains_the_look_ahead() {
    for (behind, ahead) in [(0, 0), (1, 0), (0, 2), (2, 1), (3, 4)] {
        for count in [0, 1, 3, 9] {
            let [on_cpu, on_gpu] = engines()
                .map(|engine| feed(engine.stream(Peek::new(behind, ahead)).unwrap(), count));
            assert_eq!(on_cpu, on_gpu, "results must also come at the same pushes");
            let (behind, ahead) = (behind as u8, ahead as u8);
            let expected = (0..count).map(|frame| {
                let input = if frame + ahead < count {
                    100 + frame + ahead
                } else {
                    0
                };
                (
                    input,
                    (frame.saturating_sub(behind)..count.min(frame + ahead + 1)).collect(),
                )
            });
            let (pushed, rest) = on_gpu;
            assert!(
                pushed.into_iter().flatten().chain(rest).eq(expected),
                "{behind}, {ahead}, {count}"
            );
        }
    }
}

#[test]
fn a_stage_may_hold_results_back_until_the_end() {
    struct ThreeLate(VecDeque<u8>);

    impl Stage<(u8, Vec<u8>)> for ThreeLate {
        type Output = u8;

        fn push(&mut self, (_, pixels): (u8, Vec<u8>)) -> Option<u8> {
            self.0.push_back(pixels[0]);
            (self.0.len() > 3).then(|| self.finish())?
        }

        fn finish(&mut self) -> Option<u8> {
            self.0.pop_front()
        }
    }

    for engine in engines() {
        let stream = engine.stream(Peek::new(0, 0)).unwrap();
        let (pushed, rest) = feed(stream.then(ThreeLate(VecDeque::new())), 7);
        assert_eq!(pushed, [None, None, None, None, None, Some(0), Some(1)]);
        assert_eq!(rest, [2, 3, 4, 5, 6]);
    }
}

/// Gives each frame back one step late, by keeping it.
struct Echo(Size, FrameFormat, Option<FrameBuf>, Option<Arc<GpuPlanes>>);

impl Job for Echo {
    const NAME: &'static str = "echoing";
    type Input<'a> = ();
    type Output = Option<FrameBuf>;
    type Plan = ();
    type Key = ();
    type Pending = Option<FrameDownload>;

    fn needs(&self) -> Needs {
        Needs::pair(self.0)
    }

    fn format(&self) -> Option<FrameFormat> {
        Some(self.1)
    }

    fn steps_after_end(&self) -> usize {
        1
    }

    fn twin(&mut self, window: &Window<'_, CpuFrame<'_>>, (): ()) -> Result<Self::Output> {
        let frame = window.planes(0).cloned().map(FrameBuf::from);
        Ok(std::mem::replace(&mut self.2, frame))
    }

    fn key(&self) {}

    fn plan(&self, _: &Recorder) -> Result<()> {
        Ok(())
    }

    fn reductions(&self, (): &()) -> u32 {
        0
    }

    fn encode(
        &mut self,
        (): &mut (),
        batch: &mut Batch<'_>,
        window: &Window<'_, GpuFrame>,
        (): (),
    ) -> Result<Self::Pending> {
        let kept = std::mem::replace(&mut self.3, window.planes(0).cloned());
        kept.map(|frame| batch.download_frame(&frame)).transpose()
    }

    fn decode(
        &mut self,
        (): &(),
        frame: Self::Pending,
        from: &Readback<'_>,
    ) -> Result<Self::Output> {
        frame.map(|frame| from.frame(frame)).transpose()
    }
}

#[test]
fn whole_frames_of_every_layout_come_back_as_they_went_in() {
    use PixelLayout::*;

    let layouts = [
        Grey, GreyAlpha, Yuv420, Yuv422, Yuv444, Nv12, P010, Rgb, Bgra,
    ];
    let formats = layouts.map(|layout| [8, 16].map(|bits| FrameFormat::new(layout, bits).ok()));
    let noise: Vec<_> = (0..2000_u32).map(|at| (at * at / 7) as u8).collect();
    for engine in engines() {
        for (format, size) in (formats.iter().flatten().flatten())
            .flat_map(|&format| [Size::new(16, 6), Size::new(13, 5)].map(|size| (format, size)))
        {
            let frames = [0, 1, 2, 3, 4].map(|at| Frame::new(&noise[at..], size, format).unwrap());
            let mut stream = engine.stream(Echo(size, format, None, None)).unwrap();
            let mut results = Vec::new();
            for (number, frame) in frames.iter().enumerate() {
                let mut staged = engine.staging_frame(size, format).unwrap();
                for (to, from) in staged.planes_mut().into_iter().zip(frame.to_buf().planes()) {
                    to.copy_from_slice(from);
                }
                let result = match number % 2 {
                    0 => stream.push(frame),
                    _ => stream.push(staged),
                };
                results.extend(result.unwrap());
            }
            results.extend(stream.finish().unwrap());
            let results: Vec<_> = results.into_iter().flatten().collect();
            assert_eq!(results, frames.map(|frame| frame.to_buf()));
        }
    }
}

/// Adds 1 to an uploaded 10 in each of `dispatches` that claim to take 9 ms, and submits all but the
/// submission `lost`. Gives the sum, and how many submissions there were.
fn add_up(
    gpu: &Gpu,
    slot: &mut Slot,
    dispatches: u32,
    lost: Option<usize>,
) -> Result<(u32, usize)> {
    let kernel = gpu
        .queue
        .recorder
        .kernel(count_pass(), &CountParams { step: 1 })?;
    let kernel = kernel.taking(Duration::from_millis(9));
    let sum = gpu.queue.recorder.buffer("sum", 4)?;
    slot.arena.reset();
    let (download, mut recorded) = slot.record(&gpu.queue, Vec::new(), |batch| {
        batch.upload(&sum, 0, &[10_u32])?;
        (0..dispatches).try_for_each(|_| batch.commands()?.dispatch(&kernel, &[&sum], [1, 1]))?;
        Ok(batch.download::<u32>(&sum, 0..4))
    })?;
    let count = recorded.submissions.len();
    lost.map(|index| recorded.submissions.remove(index));
    let ticket = slot.submit(&gpu.queue, recorded);
    slot.wait_and_read(&gpu.queue, ticket, |readback| {
        Ok((readback.get(&download)[0], count))
    })
}

#[test]
fn long_work_is_spread_over_submissions_and_any_number_of_passes_can_be_timed() {
    let gpu = gpu();
    let has_timestamps =
        (gpu.queue.recorder.device().features()).contains(wgpu::Features::TIMESTAMP_QUERY);
    gpu.queue.set_timing(has_timestamps);
    let mut slot = Slot::new(&gpu.queue.recorder).unwrap();
    assert_eq!(add_up(&gpu, &mut slot, 2, None), Ok((12, 1)));
    assert_eq!(add_up(&gpu, &mut slot, 41, None), Ok((51, 21)));
    assert_eq!(gpu.queue.last_time().is_some(), has_timestamps);
}

#[test]
fn work_left_undone_is_an_error_though_the_driver_reports_none() {
    for lost in 0..3 {
        let gpu = gpu();
        let mut slot = Slot::new(&gpu.queue.recorder).unwrap();
        // The same work has succeeded before, so the buffers hold a plausible old result.
        assert_eq!(add_up(&gpu, &mut slot, 6, None), Ok((16, 3)));
        let failure = add_up(&gpu, &mut slot, 6, Some(lost)).unwrap_err();
        assert!(
            matches!(&failure, Error::DeviceLost(why) if why.contains("undone")),
            "{failure}"
        );

        let frame = PlaneBuf::from_fn(SIZE, |_, _| 0).unwrap();
        let later = Engine::Gpu(gpu).call(Peek::new(0, 0), [frame.into_frame().unwrap()], 0);
        assert_eq!(later, Err(failure));
    }
}
