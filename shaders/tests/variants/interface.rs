//! What the host believes about each variant is what the shader says, and fits the smallest device.

use mvflow_shaders::{Binding, Layout};
use naga::{AddressSpace, StorageAccess, TypeInner};

use crate::{Validated, validated_variants};

// wgpu's downlevel limits. This crate does not depend on wgpu; the suite's baseline run asks a
// device for the real ones.
const MAX_WORKGROUP_BYTES: u32 = 16_352;
const MAX_UNIFORM_BYTES: u32 = 16_384;
const MAX_THREADS: u32 = 256;
const MAX_THREADS_IN_DEPTH: u32 = 64;
const MAX_STORAGE_BUFFERS: usize = 4;

/// WebGPU rounds each workgroup variable up to this many bytes.
const WORKGROUP_GRANULE: u32 = 16;

impl Validated {
    /// The sizes in bytes of the variables in `space` that the entry point uses.
    fn sizes_in(&self, space: AddressSpace) -> impl Iterator<Item = u32> {
        let uses = self.info.get_entry_point(0);
        let variables = self.module.global_variables.iter();
        variables
            .filter(move |&(handle, variable)| variable.space == space && !uses[handle].is_empty())
            .map(|(_, variable)| {
                self.module.types[variable.ty]
                    .inner
                    .size(self.module.to_ctx())
            })
    }

    /// The members' names and offsets, and the size, that naga gives the struct.
    fn struct_layout(&self, name: &str) -> Option<(Vec<(&str, usize)>, usize)> {
        let mut types = self.module.types.iter();
        let (_, found) = types.find(|(_, ty)| ty.name.as_deref() == Some(name))?;
        let TypeInner::Struct { members, span } = &found.inner else {
            return None;
        };
        let offsets = members
            .iter()
            .map(|member| (member.name.as_deref().unwrap(), member.offset as usize));
        Some((offsets.collect(), *span as usize))
    }

    /// The struct at binding 0, which must be a uniform and a shared one.
    fn params(&self) -> Layout {
        let mut variables = self.module.global_variables.iter();
        let (_, params) = variables
            .find(|(_, variable)| variable.binding.is_some_and(|place| place.binding == 0))
            .unwrap_or_else(|| panic!("{} has no binding 0", self.shader));
        assert_eq!(params.space, AddressSpace::Uniform, "{}", self.shader);
        let name = self.module.types[params.ty].name.as_deref();
        let mut shared = self.shader.structs.iter();
        *shared
            .find(|layout| Some(layout.name) == name)
            .unwrap_or_else(|| panic!("{}: its parameters are not a shared struct", self.shader))
    }
}

#[test]
fn shared_structs_are_laid_out_alike_on_both_sides() {
    for variant in validated_variants() {
        let params = variant.params();
        for layout in &variant.shader.structs {
            let case = format!("{} in {}", layout.name, variant.shader);
            let (offsets, size) = variant.struct_layout(layout.name).expect(&case);
            let fields = layout.fields.iter().map(|field| (field.name, field.offset));
            assert_eq!(fields.collect::<Vec<_>>(), offsets, "{case}");
            if *layout == params {
                // The host rounds a uniform buffer up to 16 bytes, so its tail needs no padding.
                let accepted = layout.size..=layout.size.next_multiple_of(16);
                assert!(accepted.contains(&size), "{case}: {size} bytes");
            } else {
                assert_eq!(layout.size, size, "{case}");
            }
        }
    }
}

#[test]
fn declared_bindings_are_the_shaders() {
    for Validated { shader, module, .. } in validated_variants() {
        let mut found = Vec::new();
        for (_, variable) in module.global_variables.iter() {
            let Some(place) = variable.binding.filter(|place| place.binding != 0) else {
                continue;
            };
            let kind = match (variable.space, &module.types[variable.ty].inner) {
                (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => {
                    Binding::Write
                }
                (AddressSpace::Storage { .. }, _) => Binding::Read,
                (AddressSpace::Handle, TypeInner::Image { .. }) => Binding::Texture,
                other => panic!("{shader}: the host cannot bind {other:?}"),
            };
            found.push((place.group, place.binding, kind));
        }
        found.sort_by_key(|&(group, binding, _)| (group, binding));
        let declared = (1..).zip(&shader.bindings);
        let declared: Vec<_> = declared.map(|(at, &kind)| (0, at, kind)).collect();
        assert_eq!(declared, found, "{shader}");
    }
}

#[test]
fn every_variant_fits_the_downlevel_limits() {
    for variant in validated_variants() {
        let shader = &variant.shader;
        let shared = variant.sizes_in(AddressSpace::WorkGroup);
        let bytes: u32 = shared
            .map(|size| size.next_multiple_of(WORKGROUP_GRANULE))
            .sum();
        assert!(
            bytes <= MAX_WORKGROUP_BYTES,
            "{shader}: {bytes} workgroup bytes"
        );

        let bytes: u32 = variant.sizes_in(AddressSpace::Uniform).sum();
        assert!(
            bytes <= MAX_UNIFORM_BYTES,
            "{shader}: {bytes} uniform bytes"
        );

        let threads @ [x, y, z] = variant.module.entry_points[0].workgroup_size;
        let fits = x * y * z <= MAX_THREADS && z <= MAX_THREADS_IN_DEPTH;
        assert!(fits, "{shader}: {threads:?} threads");

        let bindings = shader.bindings.iter();
        let buffers = bindings.filter(|&&kind| kind != Binding::Texture).count();
        assert!(
            buffers <= MAX_STORAGE_BUFFERS,
            "{shader}: {buffers} buffers"
        );
    }
}
