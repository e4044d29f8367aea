//! Every variant translates for Vulkan, Metal and DX12, with the options that wgpu uses.
//! `scripts/check-shaders.sh` goes on to compile the results.

#[path = "../../examples/translate/targets.rs"]
mod targets;

use std::collections::HashSet;

use targets::{MSL_VERSIONS, SHADER_MODELS, Vulkan, to_hlsl, to_msl, to_spirv};

use crate::{Validated, validated_variants};

#[test]
fn every_variant_translates_to_spirv() {
    for Validated {
        shader,
        module,
        info,
    } in validated_variants()
    {
        for driver in [Vulkan::Oldest, Vulkan::Current] {
            let words = to_spirv(module, info, driver)
                .unwrap_or_else(|error| panic!("{shader}, {driver:?}: {error}"));
            assert_eq!(words[0], 0x0723_0203, "{shader}: SPIR-V's magic number");
        }
    }
}

#[test]
fn every_variant_translates_to_msl() {
    for Validated {
        shader,
        module,
        info,
    } in validated_variants()
    {
        for version in MSL_VERSIONS {
            let text = to_msl(module, info, version)
                .unwrap_or_else(|error| panic!("{shader}, {version:?}: {error}"));
            assert!(text.contains("kernel void main_("), "{shader}");
        }
    }
}

#[test]
fn every_variant_translates_to_hlsl() {
    for Validated {
        shader,
        module,
        info,
    } in validated_variants()
    {
        for model in SHADER_MODELS {
            let text = to_hlsl(module, info, model)
                .unwrap_or_else(|error| panic!("{shader}, {model:?}: {error}"));
            assert!(text.contains("void main("), "{shader}");
            // naga defines an array's constructor once for each spelling of its type.
            let mut defined = HashSet::new();
            for line in text.lines().filter(|line| line.starts_with("ret_")) {
                assert!(defined.insert(line), "{shader} repeats {line}");
            }
        }
    }
}
