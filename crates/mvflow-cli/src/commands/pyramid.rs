//! `mvflow pyramid`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context as _, Result, bail};
use clap::{Args, value_parser};
use image::{DynamicImage, GrayImage, ImageBuffer, Pixel};
use mvflow::limits::MAX_REDUCTIONS;
use mvflow::{Border, Context, Image, PyramidSettings, Sample, Size};

use crate::args::{DeviceArgs, StretchArgs, one_of, refuse};
use crate::input::read_image;
use crate::output::{StagedFile, commit_together, create_folder, refuse_to_overwrite, write_png};
use crate::report;
use crate::workload::Workload;

const EXAMPLES: &str = "\
Examples:
  mvflow pyramid photo.jpg --levels 3 --out levels
  mvflow pyramid tile.png --levels 5 --border wrap --out mipmaps";

const BORDERS: &[(&str, Border)] = &[
    ("reflect101", Border::Reflect101),
    ("reflect", Border::Reflect),
    ("replicate", Border::Replicate),
    ("wrap", Border::Wrap),
];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Pyramid {
    /// The image. Its channels, and its depth of 8 or 16 bits, are kept
    image: PathBuf,
    /// How many times to halve it
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_REDUCTIONS)))]
    levels: u32,
    /// The folder for level1.png onwards
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// What lies beyond the edges
    #[arg(long, default_value = "reflect101", value_parser = one_of(BORDERS))]
    border: Border,
    /// Reduce the 8-bit grey that motion is found on instead
    #[arg(long, alias = "gray")]
    grey: bool,
    #[command(flatten)]
    stretch: StretchArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

impl Pyramid {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        let mut settings = PyramidSettings::default();
        (settings.reductions, settings.border) = (self.levels, self.border);
        let image = if self.grey {
            let grey = self.stretch.read_grey(&self.image)?;
            let Size { width, height } = grey.size();
            let grey = GrayImage::from_raw(width, height, grey.into_pixels());
            grey.context("the grey image has the wrong size")?.into()
        } else {
            let stretch = ("--stretch", self.stretch.stretch.is_some());
            refuse(&[stretch], "needs --grey")?;
            read_image(&self.image)?
        };
        let size = Size::new(image.width(), image.height());
        let context = self.device.open_for(Workload::of_frame(size, 5.0))?;
        let levels = match &image {
            DynamicImage::ImageLuma8(image) => reduce(&context, image, &settings),
            DynamicImage::ImageLumaA8(image) => reduce(&context, image, &settings),
            DynamicImage::ImageRgb8(image) => reduce(&context, image, &settings),
            DynamicImage::ImageRgba8(image) => reduce(&context, image, &settings),
            DynamicImage::ImageLuma16(image) => reduce(&context, image, &settings),
            DynamicImage::ImageLumaA16(image) => reduce(&context, image, &settings),
            DynamicImage::ImageRgb16(image) => reduce(&context, image, &settings),
            DynamicImage::ImageRgba16(image) => reduce(&context, image, &settings),
            _ => bail!(
                "{} has floating-point samples, which PNG cannot hold; --grey reduces it as 8 bits",
                self.image.display()
            ),
        }?;

        create_folder(&self.out)?;
        let mut files = Vec::new();
        for (level, number) in levels.iter().zip(1..) {
            let path = self.out.join(format!("level{number}.png"));
            refuse_to_overwrite(&path, &[&self.image])?;
            let file = StagedFile::create(&path)?;
            write_png(&file, level)?;
            files.push(file);
        }
        commit_together(files)?;
        let last = Size::new(image.width(), image.height()).at_level(self.levels);
        let levels = report::count(self.levels, "level");
        let found = format!("{levels} in {}, down to {last}", self.out.display());
        report::summary(&found, start, &context);
        Ok(())
    }
}

type Buffer<P> = ImageBuffer<P, Vec<<P as Pixel>::Subpixel>>;

fn reduce<P: Pixel<Subpixel: Sample>>(
    context: &Context,
    image: &Buffer<P>,
    settings: &PyramidSettings,
) -> Result<Vec<DynamicImage>>
where
    DynamicImage: From<Buffer<P>>,
{
    let size = Size::new(image.width(), image.height());
    let image = Image::new(image.as_raw(), size, P::CHANNEL_COUNT.into())?;
    (context.reduce(image, settings)?.into_iter())
        .map(|level| {
            let Size { width, height } = level.size();
            let level = Buffer::<P>::from_raw(width, height, level.into_samples());
            Ok(level.context("a level has the wrong size")?.into())
        })
        .collect()
}
