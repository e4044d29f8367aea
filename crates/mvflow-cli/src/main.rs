//! The `mvflow` program: the library's jobs on files, video and pictures.
//!
//! Each command checks its flags, stages its output files, and only then opens its input and its
//! device, so that a mistake costs no time. The files take their place when all else has succeeded.

mod args;
mod cleanup;
mod commands;
mod draw;
mod ffmpeg;
mod input;
mod output;
mod report;
mod startup;
mod video_format;
mod workload;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let cli = commands::Cli::parse();
    let outcome = startup::prepare_process().and_then(|()| cli.run());
    cleanup::leftovers().remove();
    match outcome {
        Err(error) if !output::is_closed_pipe(&error) => {
            report::failure(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
