//! Standard output, whose reader may leave at any time.

use std::fmt;
use std::io::{self, Write};

use anyhow::{Context, Result};

/// How a message about standard output starts.
pub const FAILURE: &str = "cannot write to standard output";

/// Standard output. Its closed pipe, unlike ffmpeg's, is no failure, so the error says whose it is.
pub struct Stdout;

#[derive(Debug)]
struct ClosedPipe;

impl fmt::Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the pipe is closed")
    }
}

impl std::error::Error for ClosedPipe {}

fn mark(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => io::Error::other(ClosedPipe),
        _ => error,
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).map_err(mark)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().map_err(mark)
    }
}

/// Writes text to standard output.
pub fn print(text: impl fmt::Display) -> Result<()> {
    (write!(Stdout, "{text}").and_then(|()| Stdout.flush())).context(FAILURE)
}

/// Whether `error` only means that the reader of standard output has seen enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let io_error = error.downcast_ref::<io::Error>();
    (io_error.and_then(io::Error::get_ref)).is_some_and(|cause| cause.is::<ClosedPipe>())
}
