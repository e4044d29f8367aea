//! Every variant translates for Vulkan, Metal and DX12, at the oldest version that would run it.

use naga::back::{hlsl, msl, spv};

use crate::validated_variants;

#[test]
fn every_variant_translates_to_spirv() {
    for variant in validated_variants() {
        let shader = &variant.shader;
        let options = spv::Options {
            lang_version: (1, 0),
            ..Default::default()
        };
        let words = spv::write_vec(&variant.module, &variant.info, &options, None)
            .unwrap_or_else(|error| panic!("{shader}: {error}"));
        assert_eq!(words[0], 0x0723_0203, "{shader}: SPIR-V's magic number");
    }
}

#[test]
fn every_variant_translates_to_msl() {
    for variant in validated_variants() {
        let shader = &variant.shader;
        let options = msl::Options {
            lang_version: (2, 0),
            ..Default::default()
        };
        let (text, translated) = msl::write_string(
            &variant.module,
            &variant.info,
            &options,
            &Default::default(),
        )
        .unwrap_or_else(|error| panic!("{shader}: {error}"));
        let entry = translated.entry_point_names[0].as_ref();
        let entry = entry.unwrap_or_else(|error| panic!("{shader}: {error}"));
        assert!(text.contains(&format!("kernel void {entry}(")), "{shader}");
    }
}

#[test]
fn every_variant_translates_to_hlsl() {
    for variant in validated_variants() {
        let shader = &variant.shader;
        let options = hlsl::Options {
            shader_model: hlsl::ShaderModel::V5_1,
            ..Default::default()
        };
        let mut text = String::new();
        let translated = hlsl::Writer::new(&mut text, &options, &Default::default())
            .write(&variant.module, &variant.info, None)
            .unwrap_or_else(|error| panic!("{shader}: {error}"));
        let entry = translated.entry_point_names[0].as_ref();
        let entry = entry.unwrap_or_else(|error| panic!("{shader}: {error}"));
        assert!(text.contains(&format!("void {entry}(")), "{shader}");
    }
}
