//! Video that ffmpeg decodes for us, into a Y4M stream of the samples as they are stored.

use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::y4m::{Planes, Y4mReader};
use crate::ffmpeg::{Ffmpeg, file_argument};

/// Luma alone, in the two grey formats that the y4m crate knows. Left to itself, the scaler would
/// stretch the range and dither.
const LUMA_FILTER: &str =
    "extractplanes=y,scale=in_range=full:out_range=full:sws_dither=none,format=gray|gray12le";
/// The colour planes relabelled as YUV, so that RGB video gets the same grey as RGB images.
const RGB_FILTER: &str = "format=rgb24,format=gbrp,mergeplanes=0x000102:yuv444p";
/// Parts of the names of ffmpeg's pixel formats that have no luma plane.
const RGB_FORMATS: [&str; 5] = ["rgb", "bgr", "gbr", "pal", "bayer"];

/// A video on its way through ffmpeg.
pub struct Decoding {
    pub ffmpeg: Ffmpeg,
    pub reader: Y4mReader,
    /// The number of frames that the container suggests.
    pub expected_frames: Option<u64>,
}

pub fn decode(path: &Path) -> Result<Decoding> {
    let log = Ffmpeg::spawn(|command| {
        add_input(command.args(["-loglevel", "level+info"]), path).args([
            "-frames:v",
            "1",
            "-vf",
            "showinfo",
            "-f",
            "null",
            "-",
        ])
    })?
    .wait()?;
    let probe = Probe::parse(&log).context("ffmpeg found no video frame in it")?;
    let filter = match probe.planes {
        Planes::Yuv => LUMA_FILTER,
        Planes::Gbr => RGB_FILTER,
    };
    let mut ffmpeg = Ffmpeg::spawn(|command| {
        // A rate before the input replaces its timestamps, so no frame is dropped or repeated to
        // even out a variable rate. The options that say so directly differ between versions.
        command.args(["-r", &probe.frame_rate.to_string()]);
        add_input(command, path).args(["-vf", filter, "-strict", "-1", "-f", "yuv4mpegpipe", "-"])
    })?;
    let (_, frames) = ffmpeg.take_pipes()?;
    match Y4mReader::new(BufReader::new(frames), probe.planes) {
        Ok(reader) => Ok(Decoding {
            ffmpeg,
            reader,
            expected_frames: probe.frames(),
        }),
        // A bad size is our finding. For anything else, ffmpeg knows the cause.
        Err(error) if error.is::<mvflow::Error>() => Err(error),
        Err(error) => Err(ffmpeg.wait().err().unwrap_or(error)),
    }
}

/// Selects the first video stream that is not cover art.
fn add_input<'a>(command: &'a mut Command, path: &Path) -> &'a mut Command {
    // Decoders test their padded size against this limit, so it has slack. It only keeps a hostile
    // header from costing memory; the exact limit is checked on the Y4M header.
    let max_pixels = mvflow::limits::MAX_PIXELS / 8 * 9;
    command
        .args(["-max_pixels", &max_pixels.to_string(), "-i"])
        .arg(file_argument(path))
        .args(["-map", "0:V:0"])
}

/// What ffmpeg's `showinfo` filter logs about a video's first frame.
pub(super) struct Probe {
    planes: Planes,
    frame_rate: y4m::Ratio,
    seconds: Option<f64>,
}

impl Probe {
    pub(super) fn parse(log: &str) -> Option<Self> {
        let word_after = |line_start: &str, label: &str| {
            let mut lines = log.lines().filter(|line| line.starts_with(line_start));
            let (_, rest) = lines.find_map(|line| line.split_once(label))?;
            rest.split([' ', ',']).next()
        };
        let format = word_after("[Parsed_showinfo", " fmt:")?;
        let is_rgb = RGB_FORMATS.iter().any(|part| format.contains(part));
        let frame_rate = word_after("[Parsed_showinfo", " frame_rate: ")
            .and_then(|rate| y4m::Ratio::parse(rate.replace('/', ":").as_bytes()).ok())
            .filter(|rate| rate.num > 0 && rate.den > 0);
        let seconds = word_after("[info]   Duration", ": ").and_then(|time| {
            (time.split(':')).try_fold(0.0, |sum, part| {
                Some(sum * 60.0 + part.parse::<f64>().ok()?)
            })
        });
        Some(Self {
            planes: if is_rgb { Planes::Gbr } else { Planes::Yuv },
            frame_rate: frame_rate.unwrap_or(y4m::Ratio::new(25, 1)),
            seconds,
        })
    }

    pub(super) fn frames(&self) -> Option<u64> {
        let rate = self.frame_rate.num as f64 / self.frame_rate.den as f64;
        Some((self.seconds? * rate).round() as u64)
    }
}
