//! `variants()` lists exactly what settings can reach, for each job whose settings pick a shader.

mod motion;
mod search;
mod track;

use std::collections::BTreeSet;

use mvflow_shaders::{Shader, variants};

/// Checks that, of the kernels in `reached`, the variants there and those listed are the same.
#[track_caller]
fn assert_listed(reached: impl IntoIterator<Item = Shader>) {
    let (kernels, reached): (BTreeSet<_>, BTreeSet<_>) = (reached.into_iter())
        .map(|shader| (shader.name, shader.to_string()))
        .unzip();
    assert!(!kernels.is_empty());
    let listed: BTreeSet<_> = (variants().iter())
        .filter(|shader| kernels.contains(shader.name))
        .map(Shader::to_string)
        .collect();
    let missing: Vec<_> = reached.difference(&listed).collect();
    assert!(missing.is_empty(), "`variants()` lacks {missing:?}");
    let spare: Vec<_> = listed.difference(&reached).collect();
    assert!(spare.is_empty(), "no settings reach {spare:?}");
}
