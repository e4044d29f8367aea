//! `mvflow selftest`.

use anyhow::{Result, ensure};
use clap::Args;
use mvflow::{Backend, Context};

use crate::args::{BACKENDS, one_of};
use crate::output::print;

const EXAMPLES: &str = "\
Examples:
  mvflow selftest
  WGPU_BACKEND=gl mvflow selftest > report.txt";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Selftest {
    /// What to check. WGPU_BACKEND and WGPU_ADAPTER_NAME choose among wgpu's adapters
    #[arg(long, default_value = "wgpu", value_parser = one_of(BACKENDS))]
    backend: Backend,
}

impl Selftest {
    pub fn run(self) -> Result<()> {
        let report = mvflow::self_test(&Context::new(self.backend)?);
        // The verdict comes first, or a closed pipe would turn a failure into a quiet success.
        let printed = print(format_args!("{}\n", report.to_string().trim_end()));
        ensure!(report.passed(), "the device failed the self-test");
        printed
    }
}
