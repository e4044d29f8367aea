//! How a row is checked and timed.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mvflow::gpu::Recorder;
use mvflow::{Backend, Context, Pyramid, Stream};

use crate::input::Input;
pub use crate::timing::Timing;
use crate::timing::{micros, percentile, rounded};

/// Frames of a stream that are compared with the twin before it is timed.
const CHECKED_FRAMES: u32 = 4;

/// The longest that a row's GPU time is sampled for, which is done before its wall time. NVIDIA's driver
/// lowers the clock of a GPU that has mostly waited for about two seconds, as it does for dense flow.
const GPU_SAMPLING: Duration = Duration::from_millis(700);

/// Which of the two frames have their reductions made within each timed call.
#[derive(Clone, Copy, PartialEq)]
pub enum Fresh {
    First,
    Both,
}

/// One row's own device, which has compiled and allocated nothing yet. On one that stayed open, the
/// driver would lower its clock under such light work, and a row's time would depend on its turn.
pub struct Bench<'a> {
    pub context: Context,
    pub input: &'a Input,
    device: Option<Recorder>,
    twin: Context,
    runs: u32,
    frames: u32,
}

impl<'a> Bench<'a> {
    pub fn new(on_cpu: bool, input: &'a Input, runs: u32, frames: u32) -> Result<Self> {
        let twin = Context::new(Backend::Cpu)?;
        let open = || pollster::block_on(Recorder::open(&Default::default()));
        let device = (!on_cpu).then(open).transpose()?;
        let context = device
            .as_ref()
            .map_or_else(|| twin.clone(), Recorder::context);
        Ok(Self {
            context,
            input,
            device,
            twin,
            runs,
            frames,
        })
    }

    /// Times one blocking call on frames that are already loaded, once it has equalled the twin and
    /// passed `check`. Every timed call must give that answer again.
    pub fn call<T: PartialEq>(
        &self,
        fresh: Fresh,
        job: impl Fn(&Context, &Pyramid, &Pyramid) -> mvflow::Result<T>,
        check: impl FnOnce(&T) -> Result<()>,
    ) -> Result<Timing> {
        let Input { a, b, .. } = self.input;
        let expected = job(&self.twin, &self.twin.pyramid(a)?, &self.twin.pyramid(b)?)?;
        check(&expected)?;

        let start = Instant::now();
        let mut second = self.context.pyramid(b)?;
        let mut run = || {
            if fresh == Fresh::Both {
                second = self.context.pyramid(b)?;
            }
            let first = self.context.pyramid(a)?;
            let start = Instant::now();
            let answer = job(&self.context, &first, &second)?;
            let elapsed = start.elapsed();
            ensure!(answer == expected, "the answer differs from the CPU twin's");
            Ok(elapsed)
        };
        run()?;
        let first = start.elapsed();
        let gpu_us = self.gpu_median(|| run().map(drop))?;
        let wall_us = self.median(&mut run)?;
        Ok(Timing {
            gpu_us,
            wall_us,
            first_ms: Some(rounded(first.as_secs_f64() * 1e3)),
            gpu_mb: self.gpu_mb(),
            ..Timing::default()
        })
    }

    /// Times a stream of the two frames in turn, from host memory to host results, once its first
    /// results have equalled the twin's and passed `check`.
    pub fn stream<T: PartialEq>(
        &self,
        open: impl Fn(&Context) -> mvflow::Result<Stream<T>>,
        check: impl FnOnce(&[T]) -> Result<()>,
    ) -> Result<Timing> {
        let frame = |number: u32| [&self.input.a, &self.input.b][number as usize % 2];
        let feed = |stream: &mut Stream<T>, count: u32, take: &mut dyn FnMut(T)| -> Result<()> {
            for number in 0..count {
                stream.push(frame(number))?.into_iter().for_each(&mut *take);
            }
            while let Some(result) = stream.receive()? {
                take(result);
            }
            Ok(())
        };
        let (mut expected, mut answers) = (Vec::new(), Vec::new());
        feed(&mut open(&self.twin)?, CHECKED_FRAMES, &mut |result| {
            expected.push(result)
        })?;
        check(&expected)?;
        let start = Instant::now();
        let mut stream = open(&self.context)?;
        feed(&mut stream, CHECKED_FRAMES, &mut |result| {
            answers.push(result)
        })?;
        let first = start.elapsed();
        ensure!(
            answers == expected,
            "the answers differ from the CPU twin's"
        );

        let mut number = 0;
        let gpu_us = self.gpu_median(|| {
            stream.push(frame(number))?;
            number += 1;
            Ok(stream.receive().map(drop)?)
        })?;
        let start = Instant::now();
        feed(&mut stream, self.frames, &mut |result| {
            drop(std::hint::black_box(result))
        })?;
        let wall_us = micros(start.elapsed() / self.frames);
        Ok(Timing {
            gpu_us,
            wall_us,
            first_ms: Some(rounded(first.as_secs_f64() * 1e3)),
            gpu_mb: self.gpu_mb(),
            ..Timing::default()
        })
    }

    /// The median of what `run` measures, in microseconds, after a quarter as many runs to warm up.
    pub fn median(&self, run: impl FnMut() -> Result<Duration>) -> Result<f64> {
        self.median_within(Duration::MAX, run)
    }

    /// The same, with no run started once they have taken `limit`.
    fn median_within(
        &self,
        limit: Duration,
        mut run: impl FnMut() -> Result<Duration>,
    ) -> Result<f64> {
        let start = Instant::now();
        let mut all = (0..self.runs / 4 + self.runs)
            .take_while(|_| start.elapsed() < limit)
            .map(|_| run())
            .collect::<Result<Vec<_>>>()?;
        let warm_up = all.len() / 5;
        Ok(percentile(&mut all[warm_up..], 50).unwrap_or_default())
    }

    fn gpu_median(&self, mut run: impl FnMut() -> Result<()>) -> Result<Option<f64>> {
        if self.context.set_gpu_timing(true).is_err() {
            return Ok(None);
        }
        let median = self.median_within(GPU_SAMPLING, || {
            run()?;
            self.context
                .last_gpu_time()
                .ok_or_else(|| anyhow::anyhow!("the call wrote no timestamps"))
        })?;
        self.context.set_gpu_timing(false)?;
        Ok(Some(median))
    }

    fn gpu_mb(&self) -> Option<f64> {
        let report = self.device.as_ref()?.device().generate_allocator_report()?;
        Some(rounded(report.total_allocated_bytes as f64 / 1e6))
    }
}
