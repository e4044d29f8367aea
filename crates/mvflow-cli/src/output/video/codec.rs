//! The choice of an encoder and its quality.

use std::process::Command;

use anyhow::{Result, ensure};
use clap::Args;
use mvflow::Size;

use super::VideoWriter;
use crate::args::{one_of, refuse};
use crate::output::StagedFile;
use crate::report::note;
use crate::video_format::{Planes, VideoFormat};

/// Near enough to the source that a second encoding does not show.
const USUAL_CRF: u8 = 18;

const CODECS: &[(&str, Codec)] = &[
    ("h264", Codec::H264),
    ("hevc", Codec::Hevc),
    ("ffv1", Codec::Ffv1),
];
const PRESETS: [&str; 9] = [
    "ultrafast",
    "superfast",
    "veryfast",
    "faster",
    "fast",
    "medium",
    "slow",
    "slower",
    "veryslow",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Codec {
    H264,
    Hevc,
    Ffv1,
}

#[derive(Args, Clone)]
pub struct EncodingArgs {
    /// The encoder's quality, from 0 (the best, and the largest file) to 51 [default: 18]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=51))]
    crf: Option<u8>,
    /// The encoder; ffv1 is lossless, and needs .mkv [default: the first of these that holds the
    /// video's depth and size]
    #[arg(long, value_parser = one_of(CODECS))]
    codec: Option<Codec>,
    /// The encoder's speed; a slower one makes a smaller file [default: medium]
    #[arg(long, value_name = "NAME", value_parser = PRESETS)]
    encoder_preset: Option<String>,
}

/// How one video is encoded.
pub struct Encoding<'a> {
    codec: Codec,
    flags: &'a EncodingArgs,
    is_matroska: bool,
    /// The encoded picture's, where the codec cannot hold the video's own.
    pub size: Size,
    pub bits: u8,
}

impl EncodingArgs {
    /// Refuses flags that cannot apply to `file`, or to standard output.
    pub fn check(&self, file: Option<&StagedFile>) -> Result<()> {
        let lossy = [
            ("--crf", self.crf.is_some()),
            ("--encoder-preset", self.encoder_preset.is_some()),
        ];
        let Some(file) = file.filter(|file| !VideoWriter::is_y4m(file)) else {
            let flags = [lossy[0], lossy[1], ("--codec", self.codec.is_some())];
            return refuse(&flags, "is for .mp4, .mkv and .mov; Y4M is not compressed");
        };
        if self.codec == Some(Codec::Ffv1) {
            refuse(&lossy, "is for h264 and hevc; ffv1 is lossless")?;
            ensure!(is_matroska(file), "--codec ffv1 needs --out to end in .mkv");
        }
        Ok(())
    }

    /// Settles on a codec, and tells the user what it cannot keep.
    pub(super) fn choose(&self, file: &StagedFile, format: &VideoFormat) -> Encoding<'_> {
        let with = |codec| Encoding {
            codec,
            flags: self,
            is_matroska: is_matroska(file),
            size: match codec {
                Codec::Ffv1 => format.size,
                _ => whole_chroma_size(format),
            },
            bits: match (codec, format.bits) {
                (Codec::Ffv1, bits) | (_, bits @ 8) => bits,
                (Codec::Hevc, 11..) => 12,
                _ => 10,
            },
        };
        let lossy = match format.bits {
            ..=10 => Codec::H264,
            _ => Codec::Hevc,
        };
        let encoding = with(self.codec.unwrap_or(lossy));
        let (size, bits) = (format.size, format.bits);
        if (encoding.size, encoding.bits) == (size, bits) {
            return encoding;
        }
        let is_free = self.codec.is_none() && self.crf.is_none() && self.encoder_preset.is_none();
        if is_free && encoding.is_matroska {
            note!("note: encoding without loss, as only ffv1 holds {size} in {bits} bits");
            return with(Codec::Ffv1);
        }
        note!(
            "warning: the encoder cannot hold {size} in {bits} bits, and makes it {} in {} bits; \
             .y4m, and .mkv with --codec ffv1, keep both",
            encoding.size,
            encoding.bits
        );
        encoding
    }
}

impl Encoding<'_> {
    pub(super) fn add_to(&self, command: &mut Command) {
        match self.codec {
            Codec::H264 => command.args(["-c:v", "libx264"]),
            Codec::Hevc => command.args(["-c:v", "libx265"]),
            // Version 3 is encoded on several threads, but not for the tiniest pictures.
            Codec::Ffv1 if self.size.width.min(self.size.height) < 16 => {
                command.args(["-c:v", "ffv1"])
            }
            Codec::Ffv1 => command.args(["-c:v", "ffv1", "-level", "3"]),
        };
        if self.codec != Codec::Ffv1 {
            command.args(["-crf", &self.flags.crf.unwrap_or(USUAL_CRF).to_string()]);
        }
        if let Some(preset) = &self.flags.encoder_preset {
            command.args(["-preset", preset]);
        }
        // Apple's players know HEVC by this tag alone.
        if self.codec == Codec::Hevc && !self.is_matroska {
            command.args(["-tag:v", "hvc1"]);
        }
    }
}

/// The least size from the video's up that H.264 and HEVC hold: whole chroma samples, in each field.
pub(super) fn whole_chroma_size(format: &VideoFormat) -> Size {
    let (across, down) = match format.planes {
        Planes::Yuv420 => (2, 2),
        Planes::Yuv422 => (2, 1),
        _ => (1, 1),
    };
    let fields = if format.interlacing.is_some() { 2 } else { 1 };
    Size::new(
        format.size.width.next_multiple_of(across),
        format.size.height.next_multiple_of(down * fields),
    )
}

fn is_matroska(file: &StagedFile) -> bool {
    (file.name().extension()).is_some_and(|name| name.eq_ignore_ascii_case("mkv"))
}
