//! The list of variants is whole and unambiguous, so that checking it checks everything.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use mvflow_shaders::variants;

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path];
    }
    let entries = fs::read_dir(path).unwrap();
    entries
        .flat_map(|entry| files_under(entry.unwrap().path()))
        .collect()
}

fn wgsl_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("wgsl")
}

#[test]
fn every_wgsl_file_is_part_of_a_variant() {
    let used: HashSet<_> = variants()
        .into_iter()
        .flat_map(|shader| shader.files)
        .collect();
    let mut files = files_under(wgsl_folder());
    files.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "wgsl")
    });
    assert!(!files.is_empty());
    files.retain(|path| !used.contains(&*fs::read_to_string(path).unwrap()));
    assert!(files.is_empty(), "no variant uses {files:?}");
}

#[test]
fn variants_have_distinct_names() {
    let mut names = HashSet::new();
    for shader in variants() {
        assert!(names.insert(shader.to_string()), "{shader} is listed twice");
    }
}

/// Layouts are compared by name when pipelines are cached.
#[test]
fn shared_structs_have_distinct_names() {
    let mut declarations = HashMap::new();
    for layout in variants().into_iter().flat_map(|shader| shader.structs) {
        let first = declarations.entry(layout.name).or_insert(layout);
        assert_eq!(first.to_string(), layout.to_string());
    }
}

/// naga's GLSL leaves these out, so that the fields after them move.
#[test]
fn padding_is_spelled_out() {
    for shader in variants() {
        let source = shader.source();
        assert!(
            !source.contains("@align") && !source.contains("@size"),
            "{shader}"
        );
    }
}

/// Called anywhere else, they can give MSL that does not compile: see the wrappers' file.
#[test]
fn only_their_wrappers_call_the_packed_dot_products() {
    let mut callers = files_under(wgsl_folder());
    callers.retain(|path| {
        let text = fs::read_to_string(path).unwrap();
        text.contains("dot4U8Packed") || text.contains("dot4I8Packed")
    });
    assert_eq!(callers, [wgsl_folder().join("common/packed_dot.wgsl")]);
}
