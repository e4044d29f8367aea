//! Running one job on the device and on its twin, and noting which kernels that brought in.

use std::fmt::Debug;
use std::sync::Arc;

use mvflow_core::{Backend, PlaneBuf, Result, Size};

use crate::context::Context;
use crate::device::{KernelLog, lock};
use crate::engine::Stream;

/// Odd, and large enough for several workgroups and pyramid levels.
pub(super) const SIZE: Size = Size::new(211, 139);

/// How far the second frame's content has moved from the first's, in pixels.
pub(super) const MOTION: [i32; 2] = [3, -2];

#[derive(Clone, Debug)]
pub(super) struct Check {
    pub(super) name: String,
    /// Those that ran in a variant that no earlier check had run, in their order.
    pub(super) kernels: Vec<&'static str>,
    pub(super) outcome: Outcome,
}

#[derive(Clone, Debug)]
pub(super) enum Outcome {
    Passed,
    /// The device lacks something optional.
    NotRun(String),
    Failed(String),
}

pub(super) struct Checks {
    pub(super) device: Context,
    pub(super) twin: Context,
    pub(super) frames: [PlaneBuf; 2],
    pub(super) done: Vec<Check>,
    log: KernelLog,
    /// How many of the log's entries belong to earlier checks.
    seen: usize,
}

impl Checks {
    pub(super) fn new(context: &Context) -> Result<Self> {
        let log = KernelLog::default();
        let logged =
            (context.recorder()).map(|recorder| recorder.logging_to(Arc::clone(&log)).context());
        Ok(Self {
            device: logged.unwrap_or_else(|| context.clone()),
            twin: Context::new(Backend::Cpu)?,
            frames: [tiles([0, 0])?, tiles(MOTION)?],
            done: Vec::new(),
            log,
            seen: 0,
        })
    }

    /// `job` is given a context and the two frames, and must give the same on both back ends.
    pub(super) fn compare<T: Debug + PartialEq>(
        &mut self,
        name: &str,
        job: impl Fn(&Context, &PlaneBuf, &PlaneBuf) -> Result<T>,
    ) {
        let [a, b] = &self.frames;
        let (found, expected) = (job(&self.device, a, b), job(&self.twin, a, b));
        self.expect(name, found, expected);
    }

    /// The same for a stream, which is given the first frame, the second, and the first again.
    pub(super) fn compare_stream<T: Debug + PartialEq>(
        &mut self,
        name: &str,
        open: impl Fn(&Context) -> Result<Stream<T>>,
    ) {
        self.compare(name, |context, a, b| {
            let mut stream = open(context)?;
            Ok((
                [stream.push(a)?, stream.push(b)?, stream.push(a)?],
                stream.finish()?,
            ))
        });
    }

    pub(super) fn expect<T: Debug + PartialEq>(
        &mut self,
        name: &str,
        found: Result<T>,
        expected: Result<T>,
    ) {
        let outcome = match (found, expected) {
            (Ok(found), Ok(expected)) if found == expected => Outcome::Passed,
            (Ok(found), Ok(expected)) => Outcome::Failed(first_difference(&found, &expected)),
            (Err(error), _) | (_, Err(error)) => Outcome::Failed(error.to_string()),
        };
        self.note(name, outcome);
    }

    pub(super) fn note(&mut self, name: &str, outcome: Outcome) {
        let (log, mut kernels) = (lock(&self.log), Vec::new());
        for shader in &log[std::mem::replace(&mut self.seen, log.len())..] {
            if !kernels.contains(&shader.name) {
                kernels.push(shader.name);
            }
        }
        self.done.push(Check {
            name: name.to_owned(),
            kernels,
            outcome,
        });
    }
}

fn first_difference(found: &impl Debug, expected: &impl Debug) -> String {
    let (found, expected) = (format!("{found:#?}"), format!("{expected:#?}"));
    let mut lines = (found.lines().map(str::trim))
        .zip(expected.lines().map(str::trim))
        .enumerate();
    match lines.find(|(_, (found, expected))| found != expected) {
        Some((line, (found, expected))) => {
            format!("line {line} of the result is `{found}`, not `{expected}`")
        }
        None => "the result differs from the twin's".to_owned(),
    }
}

/// A byte that looks random. All integers, so the same on every host.
pub(super) fn hash(x: u32, y: u32) -> u8 {
    let mixed = x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca6b);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 24) as u8
}

/// Random tiles of three sizes, moved by `dx`, `dy`.
fn tiles([dx, dy]: [i32; 2]) -> Result<PlaneBuf> {
    PlaneBuf::from_fn(SIZE, |x, y| {
        let (x, y) = ((x as i32 + 64 - dx) as u32, (y as i32 + 64 - dy) as u32);
        let tile = |side: u32| u32::from(hash(x / side, y / side));
        ((tile(2) + tile(7) + tile(19)) / 3) as u8
    })
}
