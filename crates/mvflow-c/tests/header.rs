//! The header is the one that cbindgen writes. `UPDATE=1` rewrites it.

use std::path::Path;

#[test]
fn the_header_is_in_step() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"));
    let (mut written, path) = (Vec::new(), folder.join("include/mvflow.h"));
    builder.generate().unwrap().write(&mut written);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&path, &written).unwrap();
    }
    let text = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        text.as_bytes() == written,
        "the header is out of date: run this test with UPDATE=1"
    );
}
