//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::cleanup::{self, Leftovers};

/// A file that is written beside its destination, and takes its place when it is
/// [committed](super::commit_together). Dropped before that, it leaves the destination as it was.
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
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            // Any other error, such as a name that is too long, would come back at the commit.
            found => Some(found?),
        };
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            let file = File::options().write(true).open(path)?;
            return Ok(Self {
                name,
                file,
                rename: None,
            });
        }
        let destination = resolve(path)?;
        let (file, temporary) = create_temporary(&destination, path, &mut cleanup::leftovers())?;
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

    /// The file that it will replace or become, unless it is written in place.
    pub fn destination(&self) -> Option<&Path> {
        self.rename.as_ref().map(|(_, path)| path.as_path())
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

    /// Closes the file, and gives its temporary path and its destination if it has them.
    pub(super) fn close(self) -> Result<Option<(TempPath, PathBuf)>> {
        // Some disks report a failure only when the bytes reach them. That wait is worth it where
        // a good file is about to be lost.
        if self.destination().is_some_and(Path::exists) {
            self.file.sync_data().with_context(|| self.failure())?;
        }
        Ok(self.rename)
    }
}

pub(super) fn failure(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Creates a hidden file beside `destination` with the extension of `name`, and lists it for removal.
pub(super) fn create_temporary(
    destination: &Path,
    name: &Path,
    leftovers: &mut Leftovers,
) -> io::Result<(File, TempPath)> {
    let suffix = format!(".{}", name.extension().unwrap_or_default().display());
    // `make_in`, since the crate's own files are private to their owner.
    let (file, path) = (tempfile::Builder::new().prefix(".mvflow-").suffix(&suffix))
        .make_in(destination.with_file_name(""), |path| {
            File::create_new(path)
        })?
        .into_parts();
    leftovers.files.push(path.to_path_buf());
    Ok((file, path))
}

/// Where writing to `path` would put the bytes. A symbolic link stays, and its target is replaced
/// or created. The caller has ruled out a loop of links.
fn resolve(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while let Ok(target) = fs::read_link(&path) {
        path = path.with_file_name(target);
    }
    let (folder, name) = (path.parent().zip(path.file_name())).context("it names no file")?;
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    Ok(fs::canonicalize(folder)?.join(name))
}
