//! Putting a job's files in their places, all of them or none.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::staged::{StagedFile, create_temporary, failure};
use crate::cleanup::{self, Leftovers};
use crate::report::note;

/// A destination that has been changed, and where the file that it held is kept.
struct Change {
    destination: PathBuf,
    earlier: Option<TempPath>,
}

pub fn commit_together(files: Vec<StagedFile>) -> Result<()> {
    let mut moves = Vec::new();
    for file in files {
        let failure = failure(file.name());
        moves.extend(file.close()?.map(|paths| (paths, failure)));
    }
    // A signal now waits until the end. One that came before may have ended our input early too.
    let mut leftovers = cleanup::leftovers();
    ensure!(!cleanup::is_interrupted(), "interrupted");
    let (count, mut changes) = (moves.len(), Vec::new());
    let outcome = (moves.into_iter().zip(1..)).try_for_each(|((paths, failure), number)| {
        let (temporary, destination) = paths;
        let replace = || {
            // The last move has none after it that could fail.
            if number < count {
                changes.push(set_aside(&destination, &mut leftovers)?);
            }
            temporary.persist(&destination).map_err(|error| error.error)
        };
        replace().context(failure)
    });
    if outcome.is_err() {
        (changes.into_iter().rev()).for_each(|change| change.undo(&mut leftovers));
    }
    outcome
}

fn set_aside(destination: &Path, leftovers: &mut Leftovers) -> io::Result<Change> {
    let mut earlier = None;
    if destination.try_exists()? {
        let (_, path) = create_temporary(destination, Path::new("earlier.old"), leftovers)?;
        fs::rename(destination, &path)?;
        earlier = Some(path);
    }
    Ok(Change {
        destination: destination.to_owned(),
        earlier,
    })
}

impl Change {
    fn undo(self, leftovers: &mut Leftovers) {
        let Some(earlier) = self.earlier else {
            fs::remove_file(&self.destination).ok();
            return;
        };
        if let Err(mut failed) = earlier.persist(&self.destination) {
            failed.path.disable_cleanup(true);
            leftovers.files.retain(|path| **path != *failed.path);
            let (name, kept) = (self.destination.display(), failed.path.display());
            note!("warning: the earlier {name} could not be put back, and is now {kept}");
        }
    }
}
