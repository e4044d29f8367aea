//! Checks every shader variant with naga, which needs no GPU.

mod interface;
mod reachable;
mod sources;
mod translation;

use std::sync::LazyLock;

use mvflow_shaders::Shader;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// A variant that naga has accepted.
struct Validated {
    shader: Shader,
    module: naga::Module,
    info: ModuleInfo,
}

/// Validates `shader`, allowing no optional capability.
fn validate(shader: Shader) -> Result<Validated, String> {
    let source = shader.source();
    let name = shader.to_string();
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| error.emit_to_string_with_path(&source, &name))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .map_err(|error| error.emit_to_string_with_path(&source, &name))?;
    Ok(Validated {
        shader,
        module,
        info,
    })
}

fn validated_variants() -> &'static [Validated] {
    static VARIANTS: LazyLock<Vec<Validated>> = LazyLock::new(|| {
        mvflow_shaders::variants()
            .into_iter()
            .map(|shader| validate(shader).unwrap_or_else(|report| panic!("{report}")))
            .collect()
    });
    &VARIANTS
}

#[test]
fn every_variant_is_valid_and_has_one_compute_entry_point() {
    for Validated { shader, module, .. } in validated_variants() {
        let entries = module.entry_points.iter();
        let entries: Vec<_> = entries.map(|entry| (&*entry.name, entry.stage)).collect();
        assert_eq!(entries, [("main", naga::ShaderStage::Compute)], "{shader}");
    }
}
