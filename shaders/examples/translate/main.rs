//! Translates WGSL files as wgpu would, for `scripts/check-shaders.sh` to compile.
//!
//! Usage: `cargo run -p mvflow-shaders --example translate FILE.wgsl...`
//!
//! Beside each `NAME.wgsl` it writes:
//!
//! | File | Holds |
//! |---|---|
//! | `NAME.2_1.metal` and so on | MSL, for each version whose text differs from the one before |
//! | `NAME.5_1.hlsl` and so on | HLSL, for each shader model |
//! | `NAME.oldest.spv`, `NAME.current.spv` | SPIR-V, for either kind of Vulkan driver |
//! | `NAME.bindings` | A letter for each binding: `u`niform, `s`torage or `t`exture |

mod targets;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use naga::AddressSpace;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use targets::{MSL_VERSIONS, SHADER_MODELS, Vulkan, bindings, to_hlsl, to_msl, to_spirv};

fn translate(path: &Path) -> Result<(), Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(&fs::read_to_string(path)?)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;
    let write = |extension: &str, bytes: &[u8]| fs::write(path.with_extension(extension), bytes);

    let mut previous = String::new();
    for version @ (major, minor) in MSL_VERSIONS {
        let text = to_msl(&module, &info, version)?;
        // The first line is a comment that names the version.
        if !text.lines().skip(1).eq(previous.lines().skip(1)) {
            write(&format!("{major}_{minor}.metal"), text.as_bytes())?;
        }
        previous = text;
    }
    for model in SHADER_MODELS {
        let text = to_hlsl(&module, &info, model)?;
        write(&format!("{}.hlsl", model.to_str()), text.as_bytes())?;
    }
    for (name, driver) in [("oldest", Vulkan::Oldest), ("current", Vulkan::Current)] {
        let words = to_spirv(&module, &info, driver)?;
        write(&format!("{name}.spv"), bytemuck::cast_slice(&words))?;
    }
    let letters = bindings(&module).into_iter().map(|(_, space)| match space {
        AddressSpace::Uniform => b'u',
        AddressSpace::Handle => b't',
        _ => b's',
    });
    Ok(write("bindings", &letters.collect::<Vec<_>>())?)
}

fn main() -> Result<(), Box<dyn Error>> {
    for path in env::args_os().skip(1).map(PathBuf::from) {
        translate(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(())
}
