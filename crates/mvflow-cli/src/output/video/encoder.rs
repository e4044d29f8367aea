//! An ffmpeg that encodes our frames, with their tags, their times and their source's sound.

use std::process::{ChildStdin, Command};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use mvflow::ChromaSiting;

use super::codec::Encoding;
use crate::ffmpeg::{Ffmpeg, LogLine, Version, file_argument};
use crate::output::StagedFile;
use crate::video_format::{FirstField, Ratio, VideoFormat};

/// The sound that each container holds as it is. Any other is encoded as AAC.
const MP4_AUDIO: [&str; 5] = ["aac", "ac3", "eac3", "mp3", "alac"];
const MOV_AUDIO: [&str; 5] = [
    "pcm_s16le",
    "pcm_s16be",
    "pcm_s24le",
    "pcm_s24be",
    "pcm_f32le",
];
const MKV_AUDIO: [&str; 5] = ["opus", "vorbis", "flac", "mp2", "dts"];

pub struct Encoder {
    ffmpeg: Ffmpeg,
    write_error: Arc<OnceLock<String>>,
}

impl Encoder {
    /// Gives the pipe that takes the frames, as Matroska. Without an `encoding`, ffmpeg chooses one.
    pub fn start(
        file: &StagedFile,
        format: &VideoFormat,
        encoding: Option<&Encoding<'_>>,
    ) -> Result<(Self, ChildStdin)> {
        let version = Version::installed()?;
        let write_error = Arc::new(OnceLock::new());
        let noted = Arc::clone(&write_error);
        let source = format
            .audio
            .as_ref()
            .map(|audio| file_argument(&audio.file));
        let source = source.map(|name| name.to_string_lossy().into_owned());
        let mut ffmpeg = Ffmpeg::spawn(
            "error",
            |command| {
                command.args(["-copyts", "-f", "matroska", "-i", "pipe:0"]);
                add_audio(command, file, format);
                if let Some(encoding) = encoding {
                    encoding.add_to(command);
                }
                add_picture(
                    command,
                    format,
                    encoding.map_or(format.bits, |known| known.bits),
                )
                .args(version.keep_timestamps())
                .args(["-enc_time_base:v", &format.time_base.spelled(':'), "-y"])
                .arg(file_argument(file.working_path()))
            },
            move |line| {
                if is_write_error(line, source.as_deref()) {
                    noted.get_or_init(|| line.text.trim().to_owned());
                }
            },
        )?;
        let (pipe, _) = ffmpeg.take_pipes()?;
        let encoder = Self {
            ffmpeg,
            write_error,
        };
        Ok((encoder, pipe))
    }

    /// Waits for the end, once the pipe is closed.
    pub fn finish(mut self) -> Result<()> {
        let ended = self.ffmpeg.wait();
        match self.write_error.get() {
            // Some versions end with success though they could not close the file.
            Some(error) if ended.is_ok() => bail!("ffmpeg failed: {error}"),
            _ => ended,
        }
    }
}

/// ffmpeg reports a failed write in its own name. Its components' complaints are about the `source`
/// of the sound, which reading the video has judged already.
fn is_write_error(line: LogLine<'_>, source: Option<&str>) -> bool {
    let is_about_source = source.is_some_and(|source| {
        let is_ours = line.component.is_empty() || line.component.starts_with("out#");
        !is_ours || line.text.starts_with(source) || line.text.starts_with("Error while decoding")
    });
    line.is_error() && !is_about_source
}

fn add_audio(command: &mut Command, file: &StagedFile, format: &VideoFormat) {
    let Some(audio) = &format.audio else { return };
    let extension = file.name().extension().unwrap_or_default();
    let held = match extension.to_ascii_lowercase().to_str() {
        Some("mkv") => [MP4_AUDIO, MOV_AUDIO, MKV_AUDIO].concat(),
        Some("mov") => [MP4_AUDIO, MOV_AUDIO].concat(),
        _ => MP4_AUDIO.to_vec(),
    };
    command
        .args(["-itsoffset", &format!("-{}us", audio.origin.as_micros())])
        .arg("-i")
        .arg(file_argument(&audio.file))
        .args(["-map", "0:v", "-map_chapters", "-1"]);
    for (number, track) in audio.tracks.iter().enumerate() {
        let is_held = held.contains(&track.codec.as_str()) && audio.slowdown == Ratio::ONE;
        command.args(["-map", &format!("1:{}", track.stream)]);
        command.args([
            format!("-c:a:{number}").as_str(),
            if is_held { "copy" } else { "aac" },
        ]);
    }
    if audio.slowdown != Ratio::ONE {
        // One `atempo` can at most halve the speed. It leaves the sound's start where it was.
        let slowdown = audio.slowdown.to_f64();
        let stages = slowdown.log2().abs().ceil();
        let tempo = format!(",atempo={:.9}", slowdown.powf(-1.0 / stages));
        let filters = format!("asetpts=PTS*{slowdown}{}", tempo.repeat(stages as usize));
        command.args(["-af", &filters]);
    }
}

/// `bits` is the depth that is encoded.
fn add_picture<'a>(command: &'a mut Command, format: &VideoFormat, bits: u8) -> &'a mut Command {
    let colour = &format.colour;
    let field = match format.interlacing {
        Some(FirstField::Top) => "tff",
        Some(FirstField::Bottom) => "bff",
        None => "prog",
    };
    let mut tags = format!("field_mode={field}");
    let range = (colour.full_range).map(|is_full| if is_full { "pc" } else { "tv" });
    for (name, value) in [
        ("range", range),
        ("colorspace", colour.matrix.as_deref()),
        ("color_primaries", colour.primaries.as_deref()),
        ("color_trc", colour.transfer.as_deref()),
    ] {
        tags.extend(value.map(|value| format!(":{name}={value}")));
    }
    if let Some(siting) = colour.siting {
        let name = match siting {
            ChromaSiting::Centre => "center",
            ChromaSiting::TopLeft => "topleft",
            _ => "left",
        };
        command.args(["-chroma_sample_location", name]);
    }
    if format.interlacing.is_some() {
        command.args(["-flags:v", "+ildct+ilme"]);
    }
    let aspect = format.pixel_aspect.spelled('/');
    let mut filters = format!("setsar={aspect}:max=65535,setparams={tags}");
    if bits != format.bits {
        // Left to itself, the scaler would change the range too.
        let (range, name) = (range.unwrap_or("tv"), format.pixel_format(bits));
        filters = format!("scale=in_range={range}:out_range={range},format={name},{filters}");
    }
    command.args(["-vf", &filters])
}
