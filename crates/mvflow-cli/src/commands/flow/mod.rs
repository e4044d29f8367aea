//! `mvflow flow`.

mod layer;
mod video;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Args};
use mvflow::{Context, Direction, Flow, FlowPreset, FlowSettings, Size};

use super::blocks::{DIRECTIONS, check_full_scale, scale_remark};
use crate::args::{DeviceArgs, FrameArgs, one_of, refuse};
use crate::draw::typical_length;
use crate::output::{Format, Outputs, write_array, write_dense_flo, write_png};
use crate::report;
use crate::workload::Workload;
use layer::{Layer, Wheel};

const EXAMPLES: &str = "\
Examples:
  mvflow flow a.png b.png --out flow.flo --out flow.png
  mvflow flow a.png b.png --out flow.npy --confidence trust.png --occlusion hidden.png
  mvflow flow clip.mp4 --preset fast --out wheel.mp4
  mvflow flow clip.mp4 --direction both --out flows.npy";

const PRESETS: &[(&str, FlowPreset)] = &[
    ("accurate", FlowPreset::Accurate),
    ("fast", FlowPreset::Fast),
];

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("files").required(true).multiple(true))]
pub struct DenseFlow {
    #[command(flatten)]
    frames: FrameArgs,
    /// Write the vectors: .npy; for two images .flo or a colour-wheel .png; for a video a colour-wheel
    /// .y4m, .mp4, .mkv or .mov. May be repeated
    #[arg(long, value_name = "FILE", group = "files")]
    out: Vec<PathBuf>,
    /// Write how far to trust each vector, from 0 to 255: .npy, and .png or a video
    #[arg(long, value_name = "FILE", group = "files")]
    confidence: Vec<PathBuf>,
    /// Write 255 where a pixel has no match in the other frame, else 0: .npy, and .png or a video
    #[arg(long, value_name = "FILE", group = "files")]
    occlusion: Vec<PathBuf>,
    /// fast takes about half of the time, and is less exact on slanted surfaces and fast motion
    #[arg(long, default_value = "accurate", value_parser = one_of(PRESETS))]
    preset: FlowPreset,
    /// Find each frame's pixels in the frame after, the one before, or both; both needs .npy
    #[arg(long, default_value = "forward", value_parser = one_of(DIRECTIONS))]
    direction: Direction,
    /// The motion, in pixels, that gets a pure colour [default: to suit a picture; for a video, 1%
    /// of its longer side]
    #[arg(long, value_name = "PX")]
    full_scale: Option<f32>,
    #[command(flatten)]
    device: DeviceArgs,
}

impl DenseFlow {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        check_full_scale(self.full_scale)?;
        let second = self.frames.second()?;
        let files = self.stage_files(second.is_some())?;
        let (found, context) = match second {
            Some(second) => self.run_pair(second, &files)?,
            None => self.run_video(&files)?,
        };
        Outputs::commit_all(files)?;
        report::summary(&found, start, &context);
        Ok(())
    }

    /// The files of each of [`Layer::ALL`].
    fn stage_files(&self, is_pair: bool) -> Result<[Outputs; 3]> {
        let picture = if is_pair {
            Format::Png
        } else {
            Format::Overlay
        };
        let masks = [Format::Npy, picture];
        let vectors = if is_pair {
            &[Format::Flo, Format::Npy, picture][..]
        } else {
            &masks
        };
        let flags = [
            ("--out", &self.out[..], vectors),
            ("--confidence", &self.confidence, &masks),
            ("--occlusion", &self.occlusion, &masks),
        ];
        let files = Outputs::for_flags(flags, &self.frames.with_inputs(&[]))?;
        if files[0].get(picture).is_none() {
            let flag = ("--full-scale", self.full_scale.is_some());
            refuse(&[flag], "needs a picture or a video as --out")?;
        }
        for file in (files.iter())
            .flat_map(|files| [Format::Flo, picture].map(|format| files.get(format)))
            .flatten()
        {
            ensure!(
                self.direction != Direction::Both,
                "{} has room for one direction, so --direction both needs .npy",
                file.name().display()
            );
        }
        Ok(files)
    }

    fn settings(&self) -> FlowSettings {
        let mut settings = FlowSettings::default();
        settings.preset = self.preset;
        settings
    }

    /// The work between two frames of `size`.
    fn workload(&self, size: Size) -> Workload {
        let nanoseconds = match self.preset {
            FlowPreset::Fast => 80.0,
            _ => 140.0,
        };
        Workload::of_frame(size, nanoseconds)
    }

    fn run_pair(&self, second: &Path, files: &[Outputs; 3]) -> Result<(String, Context)> {
        let (a, b) = self.frames.read_pair(second)?;
        let (context, settings) = (
            self.device.open_for(self.workload(a.size()))?,
            self.settings(),
        );
        let flows: Vec<Flow> = match self.direction {
            Direction::Forward => vec![context.flow(&a, &b, &settings)?],
            Direction::Backward => vec![context.flow(&b, &a, &settings)?],
            _ => context.flow_both_ways(&a, &b, &settings)?.into(),
        };

        let mut found = format!("The flow of {} pixels", a.size());
        let mut wheel = Wheel {
            full_scale: 1.0,
            direction: self.direction,
        };
        if files[0].get(Format::Png).is_some() {
            let typical = || typical_length(flows[0].vectors().iter().copied());
            wheel.full_scale = self.full_scale.unwrap_or_else(typical);
            found += &scale_remark(wheel.full_scale);
        }
        for (layer, files) in Layer::ALL.into_iter().zip(files) {
            if let Some(file) = files.get(Format::Flo) {
                write_dense_flo(file, a.size(), &layer.bytes(&flows))?;
            }
            if let Some(file) = files.get(Format::Npy) {
                write_array(
                    file,
                    &layer.array(a.size(), self.direction),
                    &layer.bytes(&flows),
                )?;
            }
            if let Some(file) = files.get(Format::Png) {
                write_png(file, &layer.picture(&flows[0], wheel))?;
            }
        }
        Ok((found, context))
    }
}
