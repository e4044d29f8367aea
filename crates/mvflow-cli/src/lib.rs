//! The `mvflow` program: the library's jobs on files, video and pictures.
//!
//! Each command checks its flags, stages its output files, and only then opens its input and its
//! device, so that a mistake costs no time. The files take their place when all else has succeeded.

mod args;
mod cleanup;
mod columns;
mod commands;
mod draw;
mod ffmpeg;
mod filter;
mod input;
mod output;
mod report;
mod startup;
mod video_format;
mod workload;

use std::ffi::OsString;

use clap::Parser;

/// Runs the program, whose name is the first of `arguments`, and gives its exit status.
///
/// This is for `main` and for the Python package's launcher, and is no stable interface. It takes over
/// the process's signals and rayon pool, so call it once, before any other thread is at work.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = commands::Cli::parse_from(arguments);
    let outcome = startup::prepare_process().and_then(|()| cli.run());
    cleanup::leftovers().remove();
    match outcome {
        Err(error) if !output::is_closed_pipe(&error) => {
            report::failure(&error);
            1
        }
        _ => 0,
    }
}
