//! Timing as an application runs: one device for all rows, fresh frames, and seconds of work.

mod clip;
mod filters;
mod rows;
mod stereo;

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use mvflow::{Backend, Context, IntoFrame, Stream};

pub use clip::Clip;

use crate::timing::{Timing, percentile};

/// Steps that are compared with the twin before a row is timed.
const CHECKED_STEPS: usize = 3;

/// A name, and what checks and times it.
pub type Row = (&'static str, fn(&Sustained) -> Result<Timing>);

pub fn rows() -> Vec<Row> {
    [rows::ROWS, stereo::ROWS, filters::ROWS].concat()
}

pub struct Sustained {
    pub context: Context,
    pub twin: Context,
    pub clip: Clip,
    duration: Duration,
}

impl Sustained {
    pub fn new(backend: Backend, clip: Clip, duration: Duration) -> Result<Self> {
        Ok(Self {
            context: Context::new(backend)?,
            twin: Context::new(Backend::Cpu)?,
            clip,
            duration,
        })
    }

    /// Times a blocking call on each frame and the next, which `job` is given by their indices.
    pub fn call<T: PartialEq>(
        &self,
        job: impl Fn(&Context, usize, usize) -> mvflow::Result<T>,
    ) -> Result<Timing> {
        let run =
            |on: &Context, step: usize| job(on, self.clip.index(step), self.clip.index(step + 1));
        for step in 0..CHECKED_STEPS {
            ensure!(
                run(&self.context, step)? == run(&self.twin, step)?,
                "the answer differs from the CPU twin's"
            );
        }
        self.measure(|step| run(&self.context, step))
    }

    /// Times each push of a stream, from host frames to host results.
    pub fn stream<T: PartialEq>(
        &self,
        open: impl Fn(&Context) -> mvflow::Result<Stream<T>>,
    ) -> Result<Timing> {
        let frame = |index| &self.clip.frames[index];
        self.stream_of(open, frame, frame)
    }

    /// The same, with `frame` giving the clip's frames from wherever they are kept, and `on_host` the
    /// same frames for the twin.
    pub fn stream_of<'a, T: PartialEq, F: IntoFrame<'a>, H: IntoFrame<'a>>(
        &self,
        open: impl Fn(&Context) -> mvflow::Result<Stream<T>>,
        frame: impl Fn(usize) -> F,
        on_host: impl Fn(usize) -> H,
    ) -> Result<Timing> {
        let (mut stream, mut twin) = (open(&self.context)?, open(&self.twin)?);
        for index in 0..CHECKED_STEPS {
            let are_equal = stream.push(frame(index))? == twin.push(on_host(index))?;
            ensure!(are_equal, "the answers differ from the CPU twin's");
        }
        ensure!(
            stream.finish()? == twin.finish()?,
            "the answers differ from the CPU twin's"
        );
        let mut stream = open(&self.context)?;
        self.measure(|step| stream.push(frame(self.clip.index(step))))
    }

    /// Runs numbered steps back to back for the row's duration, then for a tenth as long again with
    /// timestamps. So the GPU's time is taken at whatever clock that load has left it with.
    pub fn measure<T>(&self, mut run: impl FnMut(usize) -> mvflow::Result<T>) -> Result<Timing> {
        let mut steps = 0..;
        let mut repeat = |duration: Duration, figure: &dyn Fn(Duration) -> Option<Duration>| {
            let (begin, mut figures) = (Instant::now(), Vec::new());
            for (count, step) in steps.by_ref().enumerate() {
                let start = Instant::now();
                drop(black_box(run(step)?));
                figures.extend(figure(start.elapsed()));
                if begin.elapsed() >= duration && count >= 2 * CHECKED_STEPS {
                    break;
                }
            }
            anyhow::Ok(figures)
        };
        let mut walls = repeat(self.duration, &Some)?;
        let mut gpu_us = None;
        if self.context.set_gpu_timing(true).is_ok() {
            gpu_us = percentile(
                &mut repeat(self.duration / 10, &|_| self.context.last_gpu_time())?,
                50,
            );
            self.context.set_gpu_timing(false)?;
        }
        Ok(Timing {
            gpu_us,
            wall_us: percentile(&mut walls, 50).unwrap_or_default(),
            p99_us: percentile(&mut walls, 99),
            ..Timing::default()
        })
    }
}
