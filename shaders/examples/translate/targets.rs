//! naga's back ends, set up as wgpu-hal 31 sets them up for mvflow's pipelines: bounds and division
//! checks on, loop bounding off, and workgroup memory not zeroed.
//!
//! After an upgrade of wgpu, compare with its `metal/device.rs`, `dx12/device.rs` and
//! `vulkan/adapter.rs`.

use std::error::Error;

use naga::back::{hlsl, msl, spv};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Module, ResourceBinding, ShaderStage, StorageAccess};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ENTRY_POINT: &str = "main";

/// wgpu takes the newest version that the system has: 1.2 on macOS 10.12, which is the oldest that
/// Rust supports, and 4.0 on macOS 26.
pub const MSL_VERSIONS: [(u8, u8); 10] = [
    (1, 2),
    (2, 0),
    (2, 1),
    (2, 2),
    (2, 3),
    (2, 4),
    (3, 0),
    (3, 1),
    (3, 2),
    (4, 0),
];

/// FXC's model, then DXC's oldest and a recent one. From 6.4, packed dot products are built in.
pub const SHADER_MODELS: [hlsl::ShaderModel; 3] = [
    hlsl::ShaderModel::V5_1,
    hlsl::ShaderModel::V6_0,
    hlsl::ShaderModel::V6_8,
];

/// What a Vulkan driver offers, as far as it changes the SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vulkan {
    /// Vulkan 1.0 with no extension.
    Oldest,
    /// Vulkan 1.3 with integer dot products, bytes, and its own bounds checks, as RADV is.
    Current,
}

/// Bindings with their address spaces, in the order of their numbers.
pub fn bindings(module: &Module) -> Vec<(ResourceBinding, AddressSpace)> {
    let variables = module.global_variables.iter();
    let mut bindings: Vec<_> = variables
        .filter_map(|(_, variable)| Some((variable.binding?, variable.space)))
        .collect();
    bindings.sort_by_key(|&(binding, _)| binding);
    bindings
}

fn bounds_checks(buffers_and_images: BoundsCheckPolicy) -> BoundsCheckPolicies {
    BoundsCheckPolicies {
        index: BoundsCheckPolicy::Restrict,
        buffer: buffers_and_images,
        image_load: buffers_and_images,
        binding_array: BoundsCheckPolicy::Unchecked,
    }
}

/// The text for Metal.
pub fn to_msl(module: &Module, info: &ModuleInfo, version: (u8, u8)) -> Result<String> {
    let mut resources = msl::EntryPointResources::default();
    for (binding, space) in bindings(module) {
        let (slot, is_texture) = (binding.binding as u8, space == AddressSpace::Handle);
        let target = msl::BindTarget {
            buffer: (!is_texture).then_some(slot),
            texture: is_texture.then_some(slot),
            mutable: space.access().contains(StorageAccess::STORE),
            ..Default::default()
        };
        resources.resources.insert(binding, target);
        resources.sizes_buffer = Some(slot + 1);
    }
    let options = msl::Options {
        lang_version: version,
        per_entry_point_map: [(ENTRY_POINT.to_owned(), resources)].into(),
        fake_missing_bindings: false,
        bounds_check_policies: bounds_checks(BoundsCheckPolicy::Restrict),
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        emit_int_div_checks: true,
        ..Default::default()
    };
    let pipeline = msl::PipelineOptions {
        entry_point: Some((ShaderStage::Compute, ENTRY_POINT.to_owned())),
        vertex_pulling_transform: true,
        ..Default::default()
    };
    let (text, translated) = msl::write_string(module, info, &options, &pipeline)?;
    translated.entry_point_names[0].clone()?;
    Ok(text)
}

/// The text for DX12. Its entry point is still `main`.
pub fn to_hlsl(module: &Module, info: &ModuleInfo, model: hlsl::ShaderModel) -> Result<String> {
    let with_register = |(binding, _): (ResourceBinding, _)| {
        let target = hlsl::BindTarget {
            register: binding.binding,
            ..Default::default()
        };
        (binding, target)
    };
    let options = hlsl::Options {
        shader_model: model,
        binding_map: bindings(module).into_iter().map(with_register).collect(),
        fake_missing_bindings: false,
        restrict_indexing: true,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let pipeline = hlsl::PipelineOptions {
        entry_point: Some((ShaderStage::Compute, ENTRY_POINT.to_owned())),
        multisampled: false,
    };
    let mut text = String::new();
    let translated = hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None)?;
    translated.entry_point_names[0].clone()?;
    Ok(text)
}

/// The words for Vulkan.
pub fn to_spirv(module: &Module, info: &ModuleInfo, driver: Vulkan) -> Result<Vec<u32>> {
    use spv::Capability;
    let mut capabilities = vec![Capability::Shader, Capability::ImageQuery];
    let (lang_version, own_checks) = match driver {
        Vulkan::Oldest => ((1, 0), BoundsCheckPolicy::Restrict),
        Vulkan::Current => {
            capabilities.extend([
                Capability::DotProduct,
                Capability::DotProductInputAll,
                Capability::DotProductInput4x8Bit,
                Capability::DotProductInput4x8BitPacked,
                Capability::Int8,
            ]);
            ((1, 6), BoundsCheckPolicy::Unchecked)
        }
    };
    let options = spv::Options {
        lang_version,
        flags: spv::WriterFlags::LABEL_VARYINGS | spv::WriterFlags::FORCE_POINT_SIZE,
        capabilities: Some(capabilities.into_iter().collect()),
        bounds_check_policies: bounds_checks(own_checks),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: true,
        ..Default::default()
    };
    let pipeline = spv::PipelineOptions {
        shader_stage: ShaderStage::Compute,
        entry_point: ENTRY_POINT.to_owned(),
    };
    Ok(spv::write_vec(module, info, &options, Some(&pipeline))?)
}
