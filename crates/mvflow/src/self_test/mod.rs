//! Checking a device against the CPU twins.

mod analysis;
mod checks;
mod corners;
mod filters;
mod flow;
mod frames;
mod lookahead;
mod pyramid;
mod search;
mod track;

use std::fmt;

use mvflow_core::{Backend, DeviceInfo, Result};

use crate::context::Context;
use crate::device::PassedOver;
use checks::{Check, Checks, Outcome};

/// Each job's checks. A job comes after those whose kernels it uses, so that a fault shows first in
/// the check that brings in the kernel that has it.
const JOBS: &[fn(&mut Checks) -> Result<()>] = &[
    pyramid::check,
    search::check,
    lookahead::check,
    frames::check,
    flow::check,
    track::check,
    corners::check,
    track::check_video,
    analysis::check,
    filters::check,
];

/// What [`self_test`] found. Its `Display` is fit for a bug report.
#[derive(Clone, Debug)]
pub struct SelfTest {
    device: DeviceInfo,
    passed_over: Vec<PassedOver>,
    checks: Vec<Check>,
}

impl SelfTest {
    /// Whether no check failed.
    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    fn failures(&self) -> impl Iterator<Item = &Check> {
        (self.checks.iter()).filter(|check| matches!(check.outcome, Outcome::Failed(_)))
    }
}

impl fmt::Display for SelfTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use std::env::consts::{ARCH, OS};

        writeln!(f, "mvflow {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"))?;
        writeln!(f, "device: {}", self.device)?;
        (self.passed_over.iter()).try_for_each(|gpu| writeln!(f, "{gpu}"))?;
        let mut passed = 0;
        for Check {
            name,
            kernels,
            outcome,
        } in &self.checks
        {
            match outcome {
                Outcome::Passed if kernels.is_empty() => writeln!(f, "ok      {name}")?,
                Outcome::Passed => writeln!(f, "ok      {name} ({})", kernels.join(", "))?,
                Outcome::NotRun(reason) => writeln!(f, "not run {name}: {reason}")?,
                Outcome::Failed(fault) => writeln!(f, "FAILED  {name}: {fault}")?,
            }
            passed += usize::from(matches!(outcome, Outcome::Passed));
        }
        match self.failures().next().map(|check| &check.kernels[..]) {
            None | Some([]) => {}
            Some([kernel]) => writeln!(f, "first kernel that differs: {kernel}")?,
            Some(kernels) => writeln!(
                f,
                "first kernel that differs: one of {}",
                kernels.join(", ")
            )?,
        }
        write!(f, "{passed} passed, {} failed", self.failures().count())
    }
}

/// Runs every kernel, and every way in for a frame, on small frames, and compares each result with
/// its CPU twin's, bit for bit.
///
/// This takes seconds, nearly all of them in the driver's shader compiler. The CPU back end fails, as
/// it could only be compared with itself: open [`Backend::Wgpu`], since [`Backend::Auto`] may give the
/// CPU. VME, whose bits are its own, is only asked to find a known motion.
///
/// ```
/// let context = mvflow::Context::new(mvflow::Backend::Wgpu)?;
/// let report = mvflow::self_test(&context);
/// assert!(report.passed(), "{report}");
/// # Ok::<(), mvflow::Error>(())
/// ```
pub fn self_test(context: &Context) -> SelfTest {
    let failure = |name: &str, fault: String| Check {
        name: name.to_owned(),
        kernels: Vec::new(),
        outcome: Outcome::Failed(fault),
    };
    let checks = if context.device().backend == Backend::Cpu {
        let fault = "the CPU back end is the reference, so there is nothing to compare; choose the wgpu back end";
        vec![failure("device", fault.to_owned())]
    } else {
        run_checks(context).unwrap_or_else(|error| vec![failure("set-up", error.to_string())])
    };
    SelfTest {
        device: context.device().clone(),
        passed_over: context.passed_over().to_vec(),
        checks,
    }
}

fn run_checks(context: &Context) -> Result<Vec<Check>> {
    let mut checks = Checks::new(context)?;
    if context.recorder().is_some() {
        for job in JOBS {
            if let Err(error) = job(&mut checks) {
                checks.note("set-up", Outcome::Failed(error.to_string()));
            }
        }
    }
    search::check_known_motion(&mut checks);
    Ok(checks.done)
}
