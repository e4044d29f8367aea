//! The `mvflow` program: the library's jobs on files, video and pictures.
//!
//! Each command checks its flags, stages its output files, reads its input and only then opens a
//! device, so that a mistake costs no time. The files take their place when all else has succeeded.

mod args;
mod commands;
mod draw;
mod ffmpeg;
mod input;
mod output;
mod report;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match run(commands::Cli::parse()) {
        Err(error) if !output::is_closed_pipe(&error) => {
            report::failure(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(cli: commands::Cli) -> anyhow::Result<()> {
    #[cfg(unix)]
    output::clean_up_on_interrupt()?;
    cli.run()
}
