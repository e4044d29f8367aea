//! Keeping a job from writing over what it reads.

use std::path::Path;

use anyhow::{Result, ensure};
use same_file::Handle;

use crate::input::Sequence;

/// Refuses an output that is one of the job's inputs, by whatever name.
pub fn refuse_to_overwrite(output: &Path, inputs: &[&Path]) -> Result<()> {
    ensure!(
        !regular_file(output).is_some_and(|file| is_among(&file, inputs)),
        "{} is an input, and would be overwritten",
        output.display()
    );
    Ok(())
}

/// Refuses a standard output that the shell has pointed at one of the job's inputs.
pub fn refuse_standard_output(inputs: &[&Path]) -> Result<()> {
    let is_regular = |out: &Handle| out.as_file().metadata().is_ok_and(|file| file.is_file());
    ensure!(
        !Handle::stdout().is_ok_and(|out| is_regular(&out) && is_among(&out, inputs)),
        "standard output is an input, and would be overwritten"
    );
    Ok(())
}

fn is_among(file: &Handle, inputs: &[&Path]) -> bool {
    let is_same = |path: &Path| regular_file(path).is_some_and(|input| input == *file);
    inputs.iter().any(|input| match Sequence::find(input) {
        Ok(Some(sequence)) => sequence.files().any(|path| is_same(&path)),
        _ if input.as_os_str() == "-" => Handle::stdin().is_ok_and(|input| input == *file),
        _ => is_same(input),
    })
}

/// Nothing else is opened: a named pipe would wait for its other end.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}
