//! The lines of ffmpeg's log.

use std::io::{BufRead, BufReader, Read};

use super::Version;

/// Longer lines are read in pieces. Only dumps of a stream's side data reach this.
const MAX_LINE: u64 = 1 << 16;

/// A line such as `[h264 @ 0x55d0] [error] no frame!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogLine<'a> {
    /// The decoder, demuxer or filter that speaks. It is empty for ffmpeg itself.
    pub component: &'a str,
    pub level: &'a str,
    pub text: &'a str,
}

impl<'a> LogLine<'a> {
    /// Only the start of a line gives its level: a file's name or title may hold anything.
    pub fn parse(mut line: &'a str) -> Option<Self> {
        let mut component = "";
        loop {
            let (label, text) = line.strip_prefix('[')?.split_once("] ")?;
            match label.split_once(" @ ") {
                Some((name, _address)) => (component, line) = (name, text),
                None => {
                    return Some(Self {
                        component,
                        level: label,
                        text,
                    });
                }
            }
        }
    }

    pub fn is_error(&self) -> bool {
        ["error", "fatal", "panic"].contains(&self.level)
    }

    /// The word that follows `label`.
    pub fn value(&self, label: &str) -> Option<&'a str> {
        let (_, rest) = self.text.split_once(label)?;
        rest.trim_start().split([' ', ',']).next()
    }

    /// Whether the `showinfo` filter wrote this.
    pub fn is_showinfo(&self) -> bool {
        self.component.starts_with("Parsed_showinfo")
    }

    /// The version, if this is the banner's line on libavformat.
    pub fn library_version(&self) -> Option<Version> {
        let mut numbers = self.text.strip_prefix("  libavformat")?.split('.');
        let mut next = || numbers.next()?.trim().parse().ok();
        Some(Version([next()?, next()?]))
    }

    /// The demuxer's name, if this is the line that introduces the input.
    pub fn demuxer(&self) -> Option<&'a str> {
        Some(
            self.text
                .strip_prefix("Input #0, ")?
                .split_once(", from")?
                .0,
        )
    }
}

/// Hands each line to `on_line`, until the log ends.
pub fn read(log: impl Read, mut on_line: impl FnMut(LogLine<'_>)) {
    let (mut log, mut bytes) = (BufReader::new(log), Vec::new());
    while let Ok(1..) = (&mut log).take(MAX_LINE).read_until(b'\n', &mut bytes) {
        let text = String::from_utf8_lossy(&bytes);
        if let Some(line) = LogLine::parse(text.trim_end_matches(['\r', '\n'])) {
            on_line(line);
        }
        bytes.clear();
    }
}
