//! What ffmpeg says about a video when it decodes the first frame.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use mvflow::{ChromaSiting, Size};

use super::Input;
use super::events::FrameInfo;
use crate::cleanup::lock;
use crate::ffmpeg::{Ffmpeg, LogLine, Version};
use crate::video_format::{AudioTrack, ColourTags, FirstField, Planes, Ratio};

/// Parts of the names of ffmpeg's pixel formats that have no luma plane.
const RGB_FORMATS: [&str; 5] = ["rgb", "bgr", "gbr", "pal", "bayer"];

#[derive(Default)]
pub struct Probe {
    /// Of the first frame, by ffmpeg's name.
    pixel_format: Option<String>,
    pub size: Option<Size>,
    pub frame_rate: Option<Ratio>,
    pub time_base: Option<Ratio>,
    pub pixel_aspect: Option<Ratio>,
    pub interlacing: Option<FirstField>,
    pub colour: ColourTags,
    pub audio_tracks: Vec<AudioTrack>,
    /// The file's first timestamp, which players show as zero.
    pub origin: Duration,
    pub seconds: Option<f64>,
    pub version: Version,
}

impl Probe {
    pub(super) fn run(input: &Input) -> Result<Self> {
        let probe = Arc::new(Mutex::new(Self::default()));
        let filled = Arc::clone(&probe);
        let mut ffmpeg = Ffmpeg::spawn(
            "verbose",
            |command| {
                // With one thread, no line of the log breaks into another.
                (input.add_to(command.args(["-threads", "1"])))
                    .args(["-frames:v", "1", "-vf", "showinfo=checksum=0"])
                    .args(["-f", "null", "-"])
            },
            move |line| lock(&filled).read(line),
        )?;
        ffmpeg.wait()?;
        let probe = std::mem::take(&mut *lock(&probe));
        (probe.pixel_format.is_some().then_some(probe)).context("ffmpeg found no video frame in it")
    }

    pub fn read(&mut self, line: LogLine<'_>) {
        if line.is_showinfo() {
            self.read_showinfo(line);
        } else if line.text.starts_with("  Duration: ") {
            self.seconds = line.value("Duration:").and_then(|time| {
                (time.split(':')).try_fold(0.0, |sum, part| {
                    Some(sum * 60.0 + part.parse::<f64>().ok()?)
                })
            });
            self.origin = (line.value("start:"))
                .and_then(|start| Duration::try_from_secs_f64(start.parse().ok()?).ok())
                .unwrap_or_default();
        } else if line.text.trim_start().starts_with("Stream #0:") {
            self.read_stream(line);
        } else if let Some(version) = line.library_version() {
            self.version = version;
        }
    }

    fn read_showinfo(&mut self, line: LogLine<'_>) {
        let ratio = |label| line.value(label).and_then(Ratio::parse).flatten();
        if line.text.starts_with("config in") && self.pixel_format.is_none() {
            (self.time_base, self.frame_rate) = (ratio("time_base:"), ratio("frame_rate:"));
        } else if let Some(frame) = FrameInfo::parse(line)
            && self.pixel_format.is_none()
        {
            self.size = Some(frame.size);
            self.pixel_format = line.value(" fmt:").map(String::from);
            self.pixel_aspect = ratio(" sar:");
            self.interlacing = match line.value(" i:") {
                Some("T") => Some(FirstField::Top),
                Some("B") => Some(FirstField::Bottom),
                _ => None,
            };
        } else if line.text.contains("color_space:") {
            let stated = |label| {
                (line.value(label))
                    .filter(|name| !["unknown", "reserved"].contains(name))
                    .map(String::from)
            };
            self.colour.full_range = stated("color_range:").map(|range| range == "pc");
            self.colour.matrix = stated("color_space:");
            self.colour.primaries = stated("color_primaries:");
            self.colour.transfer = stated("color_trc:");
        }
    }

    /// Reads the description of one of the input's streams, or of the one that we asked for.
    fn read_stream(&mut self, line: LogLine<'_>) {
        if let Some(codec) = line.value(": Audio:") {
            // A broadcast may list a track that it never carries.
            let is_carried = !line.text.contains(" 0 channels") && codec != "none";
            let stream = (line.value("Stream #0:"))
                .and_then(|name| name.split(['[', '(', ':']).next()?.parse().ok());
            if let Some(stream) = stream.filter(|_| is_carried) {
                let codec = codec.to_owned();
                self.audio_tracks.push(AudioTrack { stream, codec });
            }
        } else if line.text.contains(": Video: wrapped_avframe") {
            self.colour.siting =
                (line.text.split([',', '(', ')'])).find_map(|word| match word.trim() {
                    "center" => Some(ChromaSiting::Centre),
                    "left" => Some(ChromaSiting::Left),
                    "topleft" => Some(ChromaSiting::TopLeft),
                    _ => None,
                });
        }
    }

    /// Whether luma and each kind of chroma have planes of their own.
    pub fn is_planar(&self) -> bool {
        (self.pixel_format.as_ref())
            .is_some_and(|name| name.starts_with("yuv") || name.starts_with("gray"))
    }

    /// The planes and the bits that hold the samples of a video that is not RGB, apart from alpha.
    pub fn planar_format(&self) -> (Planes, u8) {
        let name = self.pixel_format.as_deref().unwrap_or_default();
        let starts = |parts: &[&str]| parts.iter().any(|part| name.starts_with(part));
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let planes = if starts(&["gray", "ya", "mono"]) {
            Planes::Mono
        } else if has(&["420p", "410p"]) || starts(&["nv12", "nv21", "p0"]) {
            Planes::Yuv420
        } else if has(&["422", "411"]) || starts(&["nv16", "nv20", "p2", "y2"]) {
            Planes::Yuv422
        } else {
            Planes::Yuv444
        };
        // Only deep formats state a byte order, and most state their bits before it.
        let bits = match name.strip_suffix("le").or(name.strip_suffix("be")) {
            None => 8,
            Some("nv20" | "xv30") => 10,
            Some(name) => [9, 10, 12, 14]
                .into_iter()
                .find(|bits| name.ends_with(&bits.to_string()))
                .unwrap_or(16),
        };
        (planes, bits)
    }

    pub fn has_alpha(&self) -> bool {
        let name = self.pixel_format.as_deref().unwrap_or_default();
        let parts = [
            "yuva", "ayuv", "ya8", "ya16", "rgba", "bgra", "argb", "abgr", "gbrap",
        ];
        parts.iter().any(|part| name.starts_with(part))
    }

    /// The bits of a sample, if the video is RGB.
    pub fn rgb_bits(&self) -> Option<u8> {
        let name = self.pixel_format.as_deref()?;
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        let states_byte_order = name.ends_with("le") || name.ends_with("be");
        let is_deep = states_byte_order && !has(&["565", "555", "444"]);
        let planar_bits = [9, 10, 12, 14]
            .into_iter()
            .find(|bits| name.contains(&format!("p{bits}")));
        has(&RGB_FORMATS).then(|| planar_bits.unwrap_or(if is_deep { 16 } else { 8 }))
    }
}
