//! Everything that the program writes: rows, vector fields, pictures, overlays and plots.

pub mod chart;
mod commit;
mod field;
mod inputs;
mod overlay;
mod plot;
mod queue;
mod rows;
mod staged;
mod stdout;
mod video;
mod yuv;

use std::cell::{OnceCell, RefCell};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use image::DynamicImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::cleanup;
use crate::video_format::VideoFormat;
use queue::WriteQueue;

pub use commit::commit_together;
pub use field::{Array, NpyStack, write_array, write_dense_flo, write_flo, write_npy};
pub use inputs::refuse_to_overwrite;
pub use overlay::Overlay;
pub use plot::write_plot;
pub use rows::{RowText, Rows};
pub use staged::StagedFile;
pub use stdout::{is_closed_pipe, print};
pub use video::{EncodingArgs, VideoWriter};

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

    fn of(flag: &str, path: &Path, accepted: &[Self]) -> Result<Self> {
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
                format!("{flag} is {path}, but for this job and input it must end in .{names}")
            })
    }
}

/// About the most text that one frame's rows take: 1080p in blocks of 4 pixels.
const ROW_BYTES_PER_FRAME: usize = 1 << 23;

/// The files of one job, at most one of each format. None is in place before the commit.
#[derive(Default)]
pub struct Outputs {
    row_queue: OnceCell<Rc<RefCell<WriteQueue>>>,
    files: Vec<(Format, StagedFile)>,
}

impl Outputs {
    /// Stages the files, so that a bad path fails before the work and not after it.
    /// Without files, or with `-` alone, the rows go to standard output.
    pub fn create(paths: &[PathBuf], accepted: &[Format], inputs: &[&Path]) -> Result<Self> {
        if paths.is_empty() || matches!(paths, [only] if only.as_os_str() == "-") {
            inputs::refuse_standard_output(inputs)?;
            return Ok(Self::default());
        }
        let [outputs] = Self::for_flags([("--out", paths, accepted)], inputs)?;
        Ok(outputs)
    }

    /// Stages the files of several flags, each given with its name and the formats that it accepts.
    pub fn for_flags<const N: usize>(
        flags: [(&str, &[PathBuf], &[Format]); N],
        inputs: &[&Path],
    ) -> Result<[Self; N]> {
        let mut all: [Self; N] = std::array::from_fn(|_| Self::default());
        for (index, (flag, paths, accepted)) in flags.into_iter().enumerate() {
            for path in paths {
                let format = Format::of(flag, path, accepted)?;
                if let Some(other) = all[index].get(format) {
                    let (first, second) = (other.name().display(), path.display());
                    bail!(
                        "{flag} names both {first} and {second}, but takes one file of each kind"
                    );
                }
                refuse_to_overwrite(path, inputs)?;
                let file = StagedFile::create(path)?;
                for (_, other) in all.iter().flat_map(|outputs| &outputs.files) {
                    let (first, second) = (other.name().display(), path.display());
                    ensure!(
                        file.destination().is_none() || file.destination() != other.destination(),
                        "{first} and {second} are the same file"
                    );
                }
                all[index].files.push((format, file));
            }
        }
        Ok(all)
    }

    pub fn get(&self, format: Format) -> Option<&StagedFile> {
        (self.files.iter()).find_map(|(held, file)| (*held == format).then_some(file))
    }

    /// Where the CSV goes: to its file, to standard output if there is no file at all, or nowhere.
    /// A job asks once.
    pub fn rows(&self, columns: &'static [&'static str]) -> Result<Option<Rows>> {
        let queue = match self.get(Format::Csv) {
            Some(file) => WriteQueue::new(file.handle()?, ROW_BYTES_PER_FRAME, file.failure())?,
            None if self.files.is_empty() => {
                let failure = stdout::FAILURE.to_owned();
                WriteQueue::new(stdout::Stdout, ROW_BYTES_PER_FRAME, failure)?
            }
            None => return Ok(None),
        };
        let queue = self.row_queue.get_or_init(|| Rc::new(queue.into()));
        Rows::new(Rc::clone(queue), columns).map(Some)
    }

    /// The overlay for a video of format `source`, if one was asked for.
    pub fn overlay(&self, source: &VideoFormat) -> Result<Option<Overlay>> {
        let file = self.get(Format::Overlay);
        file.map(|file| Overlay::new(file, source)).transpose()
    }

    /// Waits for the rows, and puts every file in its place or none.
    pub fn commit(self) -> Result<()> {
        Self::commit_all([self])
    }

    /// The same for the files of several flags together.
    pub fn commit_all<const N: usize>(all: [Self; N]) -> Result<()> {
        for queue in all.iter().filter_map(|outputs| outputs.row_queue.get()) {
            queue.borrow_mut().finish()?;
        }
        let files = all.into_iter().flat_map(|outputs| outputs.files);
        commit_together(files.map(|(_, file)| file).collect())
    }
}

/// Creates a folder for output, unless it exists. If it stays empty, it is removed at the end.
pub fn create_folder(path: &Path) -> Result<()> {
    let mut leftovers = cleanup::leftovers();
    let mut missing: Vec<_> = (path.ancestors().take_while(|folder| !folder.exists())).collect();
    missing.reverse();
    (leftovers.folders).extend(missing.into_iter().map(Path::to_owned));
    fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))
}

pub fn write_png(file: &StagedFile, image: &DynamicImage) -> Result<()> {
    file.fill(|out| {
        let encoder =
            PngEncoder::new_with_quality(out, CompressionType::Level(3), FilterType::Adaptive);
        Ok(image.write_with_encoder(encoder)?)
    })
}
