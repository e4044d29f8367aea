//! Numbered images as a video, named by a pattern such as `frames/%04d.png`.

use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::source::{Decoded, Source, check_size};
use super::{Samples, ffmpeg};
use crate::input::image::{is_image_name, read_picture};
use crate::input::picture::Picture;
use crate::report::note;
use crate::video_format::VideoFormat;

/// The most pixels that are decoded at once, over all threads: eight frames of 1080p.
const BATCH_PIXELS: usize = 1 << 24;

/// The files that a pattern names.
pub struct Sequence {
    folder: PathBuf,
    name: NamePattern,
    /// What follows, if the numbered name is a folder's.
    rest: Vec<String>,
    /// In rising order, and never empty.
    numbers: Vec<u64>,
}

/// A name with a number in it.
struct NamePattern {
    before: String,
    /// The number is padded with zeros to this length.
    digits: usize,
    after: String,
}

impl NamePattern {
    /// Takes the last `%d` or `%04d` for the number. `%%`, and a `%` that starts neither, is a `%`.
    fn parse(name: &str) -> Option<Self> {
        let (mut found, mut position) = (None, 0);
        while let Some(offset) = name[position..].find('%') {
            let (start, rest) = (position + offset, &name[position + offset + 1..]);
            position = start + if rest.starts_with('%') { 2 } else { 1 };
            let (digits, after) =
                rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            if let Some(after) = after.strip_prefix('d')
                && digits.len() <= 2
            {
                found = Some(Self {
                    before: unescape(&name[..start]),
                    digits: digits.parse().unwrap_or(0),
                    after: unescape(after),
                });
            }
        }
        found
    }

    fn name_of(&self, number: u64) -> String {
        format!("{}{number:02$}{}", self.before, self.after, self.digits)
    }

    fn number_of(&self, name: &str) -> Option<u64> {
        let digits = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?;
        (digits.parse().ok()).filter(|&number| self.name_of(number) == name)
    }
}

fn unescape(text: &str) -> String {
    text.replace("%%", "%")
}

impl Sequence {
    /// Lists the files, if `path` is a pattern. A file or folder that exists is never one.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        let mut folder = PathBuf::new();
        let mut components = path.iter();
        let name = loop {
            let Some(component) = components.next() else {
                return Ok(None);
            };
            let text = component.to_string_lossy();
            if folder.join(component).exists() {
                folder.push(component);
            } else if let Some(name) = NamePattern::parse(&text) {
                break name;
            } else {
                folder.push(unescape(&text));
            }
        };
        let mut sequence = Self {
            folder,
            name,
            rest: (components.map(|part| unescape(&part.to_string_lossy()))).collect(),
            numbers: Vec::new(),
        };
        for entry in fs::read_dir(Path::new(".").join(&sequence.folder))? {
            let number = (sequence.name).number_of(&entry?.file_name().to_string_lossy());
            sequence.numbers.extend(number);
        }
        ensure!(!sequence.numbers.is_empty(), "no file matches the pattern");
        sequence.numbers.sort_unstable();
        Ok(Some(sequence))
    }

    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.numbers.iter().map(|&number| self.path_of(number))
    }

    fn path_of(&self, number: u64) -> PathBuf {
        let mut path = self.folder.join(self.name.name_of(number));
        path.extend(&self.rest);
        path
    }

    pub(super) fn open(self, samples: Samples, skip_gaps: bool) -> Result<Source> {
        let first = self.path_of(self.numbers[0]);
        let is_ours = is_image_name(&first);
        match self.describe_gaps() {
            Some(gaps) if !is_ours => bail!("{gaps}, and ffmpeg cannot read past a gap"),
            Some(gaps) if !skip_gaps => bail!("{gaps}; --accept-damage reads the files there are"),
            Some(gaps) => note!("warning: {gaps}"),
            None => {}
        }
        if !is_ours {
            let input = ffmpeg::Input {
                path: self.ffmpeg_pattern(),
                first_number: Some(self.numbers[0]),
            };
            return ffmpeg::open(input, samples);
        }
        let first = read_picture(&first)?;
        let (format, kind) = (VideoFormat::untagged(first.size()), first.frame().format());
        let expected_frames = Some(self.numbers.len() as u64);
        let mut reader = Reader {
            sequence: self,
            format: format.clone(),
            decoded: VecDeque::from([Ok(first)]),
            index: 0,
        };
        Source::of_pictures(format, kind, samples, expected_frames, move || {
            reader.next_frame()
        })
    }

    fn describe_gaps(&self) -> Option<String> {
        let before = self.numbers.windows(2).find(|pair| pair[0] + 1 < pair[1])?[0];
        let span = self.numbers.last()? - self.numbers[0];
        let missing = self.path_of(before + 1);
        let missing = missing.display();
        Some(match span - self.numbers.len() as u64 {
            0 => format!("{missing} is missing from the sequence"),
            others => format!("{missing} and {others} more are missing from the sequence"),
        })
    }

    /// ffmpeg takes every `%` of a path for the start of a number.
    fn ffmpeg_pattern(&self) -> PathBuf {
        let escape = |text: &str| text.replace('%', "%%");
        let (before, after) = (escape(&self.name.before), escape(&self.name.after));
        let mut path = PathBuf::from(escape(&self.folder.to_string_lossy()));
        path.push(format!("{before}%0{}d{after}", self.name.digits));
        path.extend(self.rest.iter().map(|part| escape(part)));
        path
    }
}

/// Reads each file as it would be read alone, several at a time.
struct Reader {
    sequence: Sequence,
    format: VideoFormat,
    /// The frames from `index` on that are ready.
    decoded: VecDeque<Result<Picture>>,
    index: usize,
}

impl Reader {
    fn next_frame(&mut self) -> Result<Option<Decoded>> {
        let (sequence, size) = (&self.sequence, self.format.size);
        let numbers = &sequence.numbers[self.index..];
        if self.decoded.is_empty() {
            let batch = (BATCH_PIXELS / size.area()).clamp(1, rayon::current_num_threads());
            self.decoded = (numbers[..batch.min(numbers.len())].par_iter())
                .map(|&number| read_picture(&sequence.path_of(number)))
                .collect();
        }
        let Some(picture) = self.decoded.pop_front().transpose()? else {
            return Ok(None);
        };
        self.index += 1;
        check_size(picture.size(), size)
            .with_context(|| format!("at {}", sequence.path_of(numbers[0]).display()))?;
        let time = Some(self.format.time_of(numbers[0] - sequence.numbers[0]));
        Ok(Some(Decoded { picture, time }))
    }
}
