//! Writes every shader variant to a folder as a whole WGSL file, for other compilers to read.
//!
//! Usage: `cargo run -p mvflow-shaders --example write_variants FOLDER`

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).ok_or("name a folder to write to")?);
    fs::create_dir_all(&folder)?;
    for shader in mvflow_shaders::variants() {
        fs::write(folder.join(format!("{shader}.wgsl")), shader.source())?;
    }
    Ok(())
}
