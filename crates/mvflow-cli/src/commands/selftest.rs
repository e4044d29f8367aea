//! `mvflow selftest`.

use anyhow::{Result, bail, ensure};
use clap::Args;
use mvflow::Backend;

use crate::args::{BACKENDS, one_of, open_device};
use crate::output::print;

const EXAMPLES: &str = "\
Examples:
  mvflow selftest
  WGPU_BACKEND=gl mvflow selftest > report.txt";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Selftest {
    /// What to check against the CPU: auto and wgpu take the best adapter, even a software one
    #[arg(long, default_value = "wgpu", value_parser = one_of(BACKENDS))]
    backend: Backend,
    /// Check the adapter whose name holds this text, as `mvflow devices` lists them [default:
    /// WGPU_ADAPTER_NAME, else the best]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
}

impl Selftest {
    pub fn run(self) -> Result<()> {
        let backend = match self.backend {
            Backend::Cpu => bail!("--backend cpu would compare the CPU with itself"),
            Backend::Auto => Backend::Wgpu,
            backend => backend,
        };
        let report = mvflow::self_test(&open_device(backend, self.adapter)?);
        // The verdict comes first, or a closed pipe would turn a failure into a quiet success.
        let printed = print(format_args!("{}\n", report.to_string().trim_end()));
        ensure!(report.passed(), "the device failed the self-test");
        printed
    }
}
