//! Everything that the program writes: rows, vector fields, pictures, overlays and plots.

mod field;
mod overlay;
mod plot;
mod rows;
mod staged;
mod stdout;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use image::DynamicImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::input::VideoFormat;

pub use field::{NpyStack, write_flo, write_npy};
pub use overlay::Overlay;
pub use plot::write_plot;
pub use rows::{BLOCK_COLUMNS, BLOCK_COLUMNS_WITH_CONFIDENCE, CORNER_COLUMNS, Rows, TRACK_COLUMNS};
pub use staged::StagedFile;
#[cfg(unix)]
pub use staged::clean_up_on_interrupt;
pub use stdout::{is_closed_pipe, print};

/// What an output file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Flo,
    Npy,
    Png,
    Svg,
    Overlay,
}

impl Format {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Csv => &["csv"],
            Self::Flo => &["flo"],
            Self::Npy => &["npy"],
            Self::Png => &["png"],
            Self::Svg => &["svg"],
            Self::Overlay => &["y4m", "mp4", "mkv", "mov"],
        }
    }

    fn of(path: &Path, accepted: &[Self]) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let matches = |name: &&str| extension.eq_ignore_ascii_case(name);
        (accepted.iter().copied())
            .find(|format| format.extensions().iter().any(matches))
            .with_context(|| {
                let names: Vec<_> = accepted
                    .iter()
                    .flat_map(|f| f.extensions())
                    .copied()
                    .collect();
                let (path, names) = (path.display(), names.join(", ."));
                format!("--out is {path}, but for this job and input it must end in .{names}")
            })
    }
}

/// The files of one job, at most one of each format. None is in place before the commit.
pub struct Outputs(Vec<(Format, StagedFile)>);

impl Outputs {
    /// Stages the files, so that a bad path fails before the work and not after it.
    /// Without files, or with `-` alone, the rows go to standard output.
    pub fn create(paths: &[PathBuf], accepted: &[Format], inputs: &[&Path]) -> Result<Self> {
        let mut outputs = Self(Vec::new());
        if matches!(paths, [only] if only.as_os_str() == "-") {
            return Ok(outputs);
        }
        for path in paths {
            let format = Format::of(path, accepted)?;
            if let Some(other) = outputs.get(format) {
                let (first, second) = (other.name().display(), path.display());
                bail!("--out names both {first} and {second}, but takes one file of each kind");
            }
            refuse_to_overwrite(path, inputs)?;
            outputs.0.push((format, StagedFile::create(path)?));
        }
        Ok(outputs)
    }

    pub fn get(&self, format: Format) -> Option<&StagedFile> {
        (self.0.iter()).find_map(|(held, file)| (*held == format).then_some(file))
    }

    /// Where the CSV goes: to its file, to standard output if there is no file at all, or nowhere.
    pub fn rows(&self, columns: &'static [&'static str]) -> Result<Option<Rows>> {
        match self.get(Format::Csv) {
            Some(file) => Rows::new(file.handle()?, file.failure(), columns).map(Some),
            None if self.0.is_empty() => {
                Rows::new(stdout::Stdout, stdout::FAILURE.to_owned(), columns).map(Some)
            }
            None => Ok(None),
        }
    }

    pub fn overlay(&self, format: VideoFormat) -> Result<Option<Overlay>> {
        (self
            .get(Format::Overlay)
            .map(|file| Overlay::new(file, format)))
        .transpose()
    }

    pub fn commit(self) -> Result<()> {
        self.0.into_iter().try_for_each(|(_, file)| file.commit())
    }
}

/// Refuses an output that would replace one of the job's inputs.
pub fn refuse_to_overwrite(output: &Path, inputs: &[&Path]) -> Result<()> {
    let Ok(target) = fs::canonicalize(output) else {
        return Ok(());
    };
    ensure!(
        !(inputs.iter()).any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)),
        "{} is an input, and would be overwritten",
        output.display()
    );
    Ok(())
}

/// Creates a folder for output, unless it exists.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

pub fn write_png(file: &StagedFile, image: &DynamicImage) -> Result<()> {
    file.fill(|out| {
        let encoder =
            PngEncoder::new_with_quality(out, CompressionType::Level(3), FilterType::Adaptive);
        Ok(image.write_with_encoder(encoder)?)
    })
}
