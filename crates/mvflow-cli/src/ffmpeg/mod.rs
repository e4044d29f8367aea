//! The `ffmpeg` program as a child process.

mod log;

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use anyhow::{Context, Result};

use crate::{cleanup, startup};
pub use log::LogLine;

/// A path as ffmpeg must get it, lest a colon make it a protocol or a dash an option.
pub fn file_argument(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}

/// An ffmpeg's age, as the major and minor version of its libavformat.
#[derive(Clone, Copy, Default)]
pub struct Version([u32; 2]);

impl Version {
    /// Asks the ffmpeg on PATH.
    pub fn installed() -> Result<Self> {
        let (sender, found) = std::sync::mpsc::channel();
        // Showing the licence is the quickest run that logs the banner.
        let mut ffmpeg = Ffmpeg::spawn(
            "info",
            |command| command.arg("-L").stdout(Stdio::null()),
            move |line| {
                if let Some(version) = line.library_version() {
                    sender.send(version).ok();
                }
            },
        )?;
        ffmpeg.wait()?;
        Ok(found.try_recv().unwrap_or_default())
    }

    /// The option that stops frames being dropped or repeated to even out a variable rate.
    pub fn keep_timestamps(self) -> [&'static str; 2] {
        const FFMPEG_5_1: [u32; 2] = [59, 27];
        let is_old = self.0 < FFMPEG_5_1;
        [if is_old { "-vsync" } else { "-fps_mode" }, "passthrough"]
    }
}

/// A running ffmpeg, with both its ends piped. Dropping it stops it.
pub struct Ffmpeg {
    child: Arc<Mutex<Child>>,
    /// Reads the log to its end, and gives the first error in it.
    log: Option<JoinHandle<Option<String>>>,
    first_error: Option<String>,
}

/// An ffmpeg that did not end with success.
#[derive(Debug)]
pub struct Failure {
    pub status: ExitStatus,
    first_error: Option<String>,
}

impl Ffmpeg {
    /// Starts ffmpeg with the arguments that `arguments` adds. `on_log` sees, on another thread,
    /// every line of its log from `level` up.
    pub fn spawn(
        level: &str,
        arguments: impl FnOnce(&mut Command) -> &mut Command,
        mut on_log: impl FnMut(LogLine<'_>) + Send + 'static,
    ) -> Result<Self> {
        let mut command = Command::new("ffmpeg");
        command
            .args(["-nostats", "-nostdin"])
            .args(["-loglevel", &format!("repeat+level+{level}")])
            .env("AV_LOG_FORCE_NOCOLOR", "1")
            .env_remove("FFREPORT")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // ffmpeg obeys a terminal's Ctrl-C even if we were told to ignore it. In a group of its
        // own, it ends when we say so.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut leftovers = cleanup::leftovers();
        let mut child = arguments(&mut command)
            .spawn()
            .context("video other than Y4M needs ffmpeg on PATH, and it did not start")?;
        let log = child.stderr.take();
        let child = Arc::new(Mutex::new(child));
        leftovers.children.push(Arc::clone(&child));
        drop(leftovers);

        let log = startup::spawn("ffmpeg log", move || {
            let mut first_error = None;
            log::read(log?, |line| {
                if line.is_error() {
                    first_error.get_or_insert_with(|| line.text.trim().to_owned());
                }
                on_log(line);
            });
            first_error
        })?;
        Ok(Self {
            child,
            log: Some(log),
            first_error: None,
        })
    }

    /// Its standard input and output, which can be taken once.
    pub fn take_pipes(&mut self) -> Result<(ChildStdin, ChildStdout)> {
        let mut child = cleanup::lock(&self.child);
        (child.stdin.take().zip(child.stdout.take())).context("ffmpeg has no pipes")
    }

    /// Waits for the end of ffmpeg and its log. Unless it succeeded, the error is a [`Failure`].
    pub fn wait(&mut self) -> Result<()> {
        // The log ends with the process, so the lock below is never held for long.
        if let Some(log) = self.log.take() {
            self.first_error = startup::join(log);
        }
        let status = cleanup::lock(&self.child).wait()?;
        if status.success() {
            return Ok(());
        }
        Err(Failure {
            status,
            first_error: self.first_error.clone(),
        }
        .into())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        cleanup::stop(&self.child);
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Its status after a signal that it caught.
        const INTERRUPTED: i32 = 255;
        match (self.status.code(), &self.first_error) {
            (None | Some(INTERRUPTED), _) => write!(f, "ffmpeg was stopped ({})", self.status),
            (_, Some(error)) => write!(f, "ffmpeg failed: {error}"),
            (_, None) => write!(f, "ffmpeg failed: {}", self.status),
        }
    }
}

impl std::error::Error for Failure {}
