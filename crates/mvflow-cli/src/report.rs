//! What the program tells its user on standard error.

use std::time::Instant;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mvflow::Context;

/// Like `eprintln!`, but a closed standard error is no reason to stop.
macro_rules! note {
    ($($argument:tt)*) => {{
        use std::io::Write;
        // The test harness would not capture it.
        if !cfg!(test) {
            writeln!(std::io::stderr(), $($argument)*).ok();
        }
    }};
}
pub(crate) use note;

/// A bar that counts frames. It shows only on a terminal.
pub fn progress_bar(expected_frames: Option<u64>) -> ProgressBar {
    let (bar, template) = match expected_frames {
        Some(frames) => (
            ProgressBar::new(frames),
            "{wide_bar} frame {pos} of {len}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{spinner} frame {pos}, {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are well formed");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// Says what a job found, how long it took since `start`, and on which device.
pub fn summary(found: &str, start: Instant, context: &Context) {
    let seconds = start.elapsed().as_secs_f64();
    note!("{found}\n{seconds:.2} s on {}", context.device());
}

pub fn failure(error: &anyhow::Error) {
    note!("error: {}", describe(error));
}

/// An error and its causes on one line. Some libraries' errors already quote their cause.
pub fn describe(error: &anyhow::Error) -> String {
    let mut message = error.to_string().trim().to_owned();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !message.ends_with(cause.trim()) {
            message = format!("{message}: {}", cause.trim());
        }
    }
    message
}

/// A number and its noun: `1 block`, `2 blocks`.
pub fn count(number: impl std::fmt::Display, noun: &str) -> String {
    match number.to_string() {
        one if one == "1" => format!("1 {noun}"),
        number => format!("{number} {noun}s"),
    }
}
