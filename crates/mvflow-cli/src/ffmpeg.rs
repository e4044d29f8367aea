//! The `ffmpeg` program as a child process.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};

/// How much of ffmpeg's log is read back. A damaged video can add a line for every frame.
const MAX_LOG: u64 = 1 << 20;

/// A path as ffmpeg must get it, lest a colon make it a protocol or a dash an option.
pub fn file_argument(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}

/// A running ffmpeg, with both its ends piped. Dropping it stops it.
pub struct Ffmpeg {
    child: Child,
    /// A file rather than a pipe, which would stall ffmpeg once full.
    log: File,
}

impl Ffmpeg {
    /// Starts ffmpeg with the arguments that `arguments` adds. It logs errors only, unless they
    /// ask for more.
    pub fn spawn(arguments: impl FnOnce(&mut Command) -> &mut Command) -> Result<Self> {
        let log = tempfile::tempfile().context("cannot create a file for ffmpeg's log")?;
        let mut command = Command::new("ffmpeg");
        command
            .args(["-hide_banner", "-nostats", "-nostdin"])
            .args(["-loglevel", "level+error"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?);
        let child = arguments(&mut command)
            .spawn()
            .context("video other than Y4M needs ffmpeg on PATH, and it did not start")?;
        Ok(Self { child, log })
    }

    /// Its standard input and output, which can be taken once.
    pub fn take_pipes(&mut self) -> Result<(ChildStdin, ChildStdout)> {
        (self.child.stdin.take().zip(self.child.stdout.take())).context("ffmpeg has no pipes")
    }

    /// Waits for the end and gives the log. If ffmpeg failed, the error quotes its reason.
    pub fn wait(&mut self) -> Result<String> {
        let status = self.child.wait()?;
        let mut log = Vec::new();
        self.log.rewind()?;
        (&self.log).take(MAX_LOG).read_to_end(&mut log)?;
        let log = String::from_utf8_lossy(&log).into_owned();
        ensure!(
            status.success(),
            "ffmpeg failed: {}",
            first_error(&log).map_or(status.to_string(), String::from)
        );
        Ok(log)
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both fail only if it has already ended.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The first error in a log, which is the cause of those that follow.
pub fn first_error(log: &str) -> Option<&str> {
    log.lines().find_map(|line| {
        let (_, message) = (line.split_once("[error] ")).or(line.split_once("[fatal] "))?;
        Some(message.trim())
    })
}
