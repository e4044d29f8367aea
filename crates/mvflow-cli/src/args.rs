//! Flags and value syntax that several commands share.

use std::env;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mvflow::{Backend, Context, ContextOptions, CornerSettings, GreyRange, PlaneBuf, Size};

use crate::input::{self, Samples, Stretch, Video};
use crate::report::note;
use crate::workload::Workload;

pub const BACKENDS: &[(&str, Backend)] = &[
    ("auto", Backend::Auto),
    ("wgpu", Backend::Wgpu),
    ("cpu", Backend::Cpu),
    ("vme", Backend::Vme),
];

#[derive(Args)]
pub struct DeviceArgs {
    /// What runs the job: auto takes a hardware GPU, or the CPU if there is none or the job is small;
    /// wgpu takes any adapter, and honours WGPU_BACKEND
    #[arg(long, default_value = "auto", value_parser = one_of(BACKENDS))]
    backend: Backend,
    /// Take the adapter whose name holds this text, as `mvflow devices` lists them [default:
    /// WGPU_ADAPTER_NAME, else the best]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
}

impl DeviceArgs {
    pub fn open(&self) -> Result<Context> {
        open_device(self.backend, self.adapter.clone())
    }

    /// As [`open`](Self::open), but `auto` takes the CPU for a job that it would finish before a GPU
    /// had started. The bits are the same.
    pub fn open_for(&self, work: Workload) -> Result<Context> {
        let is_chosen = self.backend != Backend::Auto
            || self.adapter.is_some()
            || env::var_os("WGPU_ADAPTER_NAME").is_some();
        if !is_chosen && work.is_small(rayon::current_num_threads()) {
            return open_device(Backend::Cpu, None);
        }
        self.open()
    }
}

/// Opens a device, and says why any GPU was passed over for it.
pub fn open_device(backend: Backend, adapter: Option<String>) -> Result<Context> {
    let mut options = ContextOptions::new(backend);
    options.adapter = adapter;
    let context = Context::with_options(&options)?;
    for gpu in context.passed_over() {
        note!("note: {gpu}");
    }
    Ok(context)
}

#[derive(Args)]
pub struct StretchArgs {
    /// Spread these samples, or those that the input fills, over the 8-bit greys that motion is
    /// found on [default: keep each sample's top 8 bits]
    #[arg(long, value_name = "auto|BLACK:WHITE", value_parser = stretch)]
    pub stretch: Option<Stretch>,
}

impl StretchArgs {
    pub fn read_grey(&self, path: &Path) -> Result<PlaneBuf> {
        input::read_grey(path, self.stretch)
    }
}

#[derive(Args)]
pub struct VideoArgs {
    /// Warn of a truncated or damaged video, or a gap in a sequence, and keep the results instead
    /// of failing
    #[arg(long)]
    accept_damage: bool,
    #[command(flatten)]
    levels: StretchArgs,
}

impl VideoArgs {
    pub fn open(&self, path: &Path) -> Result<Video> {
        Video::open(path, Samples::Grey, self.levels.stretch, self.accept_damage)
    }

    /// For a job that gives frames back.
    pub fn open_whole(&self, path: &Path) -> Result<Video> {
        Video::open(path, Samples::All, self.levels.stretch, self.accept_damage)
    }
}

/// Two images, or one video.
#[derive(Args)]
pub struct FrameArgs {
    /// The first image; or, alone, a video: Y4M, - for Y4M on standard input, a TIFF stack, a
    /// sequence such as %04d.png, or anything that ffmpeg decodes
    #[arg(value_name = "A|VIDEO")]
    pub first: PathBuf,
    /// The second image
    #[arg(value_name = "B")]
    second: Option<PathBuf>,
    #[command(flatten)]
    video: VideoArgs,
}

impl FrameArgs {
    /// The second image, or `None` for a video.
    pub fn second(&self) -> Result<Option<&Path>> {
        if self.second.is_some() {
            refuse(&[("--accept-damage", self.video.accept_damage)], FOR_VIDEO)?;
        }
        Ok(self.second.as_deref())
    }

    /// The first image and `second`, as grey.
    pub fn read_pair(&self, second: &Path) -> Result<(PlaneBuf, PlaneBuf)> {
        input::read_pair(&self.first, second, self.video.levels.stretch)
    }

    pub fn open_video(&self) -> Result<Video> {
        self.video.open(&self.first)
    }

    /// These files and the `others` that were given.
    pub fn with_inputs<'a>(&'a self, others: &[&'a Option<PathBuf>]) -> Vec<&'a Path> {
        let optional = others.iter().copied().chain([&self.second]).flatten();
        optional
            .chain([&self.first])
            .map(PathBuf::as_path)
            .collect()
    }
}

#[derive(Args)]
pub struct CornerArgs {
    /// The most corners [default: 1000]
    #[arg(long, value_name = "N")]
    max: Option<usize>,
    /// A corner must score more than this share of the best score, 0 to 1 [default: 0.01]
    #[arg(long, value_name = "Q")]
    quality: Option<f32>,
    /// The least distance between corners, in pixels [default: 10]
    #[arg(long, value_name = "D")]
    min_distance: Option<f32>,
    /// Spread the corners evenly over this many columns and rows
    #[arg(long, value_name = "N|CxR", value_parser = size)]
    grid: Option<Size>,
    /// The most corners in each cell of the grid [default: an equal share of --max]
    #[arg(long, value_name = "N", requires = "grid")]
    cell_quota: Option<usize>,
    /// Move each corner to its sub-pixel place, as OpenCV's cornerSubPix does with an 11x11 window
    #[arg(long)]
    subpixel: bool,
    /// Keep this many pixels from the frame's edge. In a video, points that come nearer are lost
    #[arg(long, value_name = "PX")]
    margin: Option<u32>,
    /// Look only where this image is not zero. In a video, points that go elsewhere are lost
    #[arg(long, value_name = "IMAGE")]
    pub mask: Option<PathBuf>,
}

impl CornerArgs {
    pub fn settings(&self) -> Result<CornerSettings> {
        let mut settings = CornerSettings::default();
        set(&mut settings.max_corners, self.max);
        set(&mut settings.quality, self.quality);
        set(&mut settings.min_distance, self.min_distance);
        set(&mut settings.margin, self.margin);
        (settings.grid, settings.cell_quota) = (self.grid, self.cell_quota);
        settings.subpixel = self.subpixel.then(Default::default);
        settings.validate()?;
        Ok(settings)
    }

    /// Those that only choose corners.
    pub fn detecting_flags(&self) -> [Flag; 5] {
        [
            ("--max", self.max.is_some()),
            ("--quality", self.quality.is_some()),
            ("--min-distance", self.min_distance.is_some()),
            ("--grid", self.grid.is_some()),
            ("--subpixel", self.subpixel),
        ]
    }

    /// Those that also say where a video's points may go.
    pub fn bounding_flags(&self) -> [Flag; 2] {
        [
            ("--margin", self.margin.is_some()),
            ("--mask", self.mask.is_some()),
        ]
    }
}

/// A flag's name, and whether it was given.
pub type Flag = (&'static str, bool);

pub const FOR_VIDEO: &str = "is for a video, not two images";

/// Refuses the first of `flags` that was given: a flag that cannot apply is never ignored.
pub fn refuse(flags: &[Flag], reason: &str) -> Result<()> {
    match flags.iter().find(|(_, given)| *given) {
        Some((name, _)) => bail!("{name} {reason}"),
        None => Ok(()),
    }
}

/// Replaces a preset's value with a flag's, if the flag was given.
pub fn set<T>(setting: &mut T, flag: Option<T>) {
    if let Some(value) = flag {
        *setting = value;
    }
}

/// A parser for one of a table's names, which help and completions list.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(name, _)| *name))
        .try_map(|text| named(choices, &text))
}

/// The value that a table lists under `text`.
pub fn named<T: Copy>(choices: &[(&str, T)], text: &str) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| *name == text);
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("{text:?} is not one of {}", names.join(", "))
    })
}

/// Exactly `N` numbers between separators.
pub fn numbers<T: FromStr, const N: usize>(text: &str, separator: char) -> Option<[T; N]> {
    let numbers: Option<Vec<T>> = (text.split(separator))
        .map(|part| part.trim().parse().ok())
        .collect();
    numbers?.try_into().ok()
}

fn stretch(text: &str) -> Result<Stretch, String> {
    if text == "auto" {
        return Ok(Stretch::Auto);
    }
    let [black, white] =
        numbers(text, ':').ok_or("expected auto, or two levels up to 65535 such as 100:4095")?;
    (GreyRange::new(black, white).map(Stretch::Levels)).map_err(|error| error.to_string())
}

/// `N` for a square, or `WxH`.
pub fn size(text: &str) -> Result<Size, &'static str> {
    let square = || numbers(text, 'x').map(|[side]| [side, side]);
    let sides = numbers(&text.to_lowercase(), 'x').or_else(square);
    (sides.map(|[width, height]| Size::new(width, height)))
        .ok_or("expected a whole number, or two such as 15x9")
}
