//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

/// Every temporary file so far, for an interrupt to remove: it runs no destructors.
static TEMPORARY_FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn temporary_files() -> MutexGuard<'static, Vec<PathBuf>> {
    (TEMPORARY_FILES.lock()).unwrap_or_else(PoisonError::into_inner)
}

/// A file that is written beside its destination, and takes its place on
/// [`commit`](Self::commit). Dropped before that, it leaves the destination as it was.
pub struct StagedFile {
    /// The path as the user gave it.
    name: PathBuf,
    file: File,
    /// The temporary file and its destination. A named pipe or a device is written in place.
    rename: Option<(TempPath, PathBuf)>,
}

impl StagedFile {
    pub fn create(path: &Path) -> Result<Self> {
        Self::stage(path).with_context(|| failure(path))
    }

    fn stage(path: &Path) -> Result<Self> {
        let name = path.to_owned();
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            let file = File::options().write(true).open(path)?;
            return Ok(Self {
                name,
                file,
                rename: None,
            });
        }
        // Following a symbolic link replaces what it points to, and keeps the link.
        let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = destination.parent().unwrap_or(&destination);
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        let suffix = format!(".{}", path.extension().unwrap_or_default().display());
        let mut registry = temporary_files();
        // `make_in`, since the crate's own files are private to their owner.
        let (file, temporary) = (tempfile::Builder::new().prefix(".mvflow-").suffix(&suffix))
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        registry.push(temporary.to_path_buf());
        if let Some(existing) = existing {
            ensure!(!existing.permissions().readonly(), "it is read-only");
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self {
            name,
            file,
            rename: Some((temporary, destination)),
        })
    }

    /// The path that the user gave.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Where the bytes go for now.
    pub fn working_path(&self) -> &Path {
        self.rename.as_ref().map_or(&self.name, |(path, _)| path)
    }

    /// A handle to write through. Flush any buffer around it before the commit.
    pub fn handle(&self) -> Result<File> {
        self.file.try_clone().with_context(|| self.failure())
    }

    /// Writes the contents in one go.
    pub fn fill(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let mut buffered = BufWriter::new(&self.file);
        (write(&mut buffered).and_then(|()| Ok(buffered.flush()?))).with_context(|| self.failure())
    }

    /// How a message about this file starts.
    pub fn failure(&self) -> String {
        failure(&self.name)
    }

    pub fn commit(self) -> Result<()> {
        drop(self.file);
        match self.rename {
            Some((temporary, destination)) => (temporary.persist(destination))
                .map_err(|error| error.error)
                .with_context(|| failure(&self.name)),
            None => Ok(()),
        }
    }
}

fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Makes an interrupt remove the temporary files before it ends the program.
#[cfg(unix)]
pub fn clean_up_on_interrupt() -> Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let registry = temporary_files();
            for path in registry.iter() {
                // Those already committed or dropped are gone.
                fs::remove_file(path).ok();
            }
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    });
    Ok(())
}
