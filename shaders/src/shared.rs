//! Structs that are written once, in Rust, and declared in WGSL from that definition.

use std::fmt;

/// A Rust type that can be a field of a shared struct.
pub trait WgslType {
    /// How WGSL spells it.
    fn wgsl() -> String;
}

macro_rules! spelled {
    ($($rust:ty => $wgsl:literal),*) => {$(
        impl WgslType for $rust {
            fn wgsl() -> String {
                $wgsl.to_owned()
            }
        }
    )*};
}

spelled!(
    u32 => "u32", [u32; 2] => "vec2<u32>", [u32; 4] => "vec4<u32>",
    i32 => "i32", [i32; 2] => "vec2<i32>", [i32; 4] => "vec4<i32>",
    f32 => "f32", [f32; 2] => "vec2<f32>"
);

impl<const N: usize> WgslType for [[u32; 4]; N] {
    fn wgsl() -> String {
        format!("array<vec4<u32>, {N}>")
    }
}

/// One field of a shared struct.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name on both sides.
    pub name: &'static str,
    /// Its type in WGSL.
    pub wgsl: fn() -> String,
    /// Its offset in the Rust struct, in bytes.
    pub offset: usize,
}

/// How Rust lays out a shared struct. A test compares this with what naga makes of its declaration.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Its name on both sides, which no other shared struct has.
    pub name: &'static str,
    /// Its size in Rust, in bytes.
    pub size: usize,
    /// Its fields, in order.
    pub fields: &'static [Field],
}

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Layout {}

impl std::hash::Hash for Layout {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// The WGSL declaration.
impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "struct {} {{", self.name)?;
        for field in self.fields {
            writeln!(f, "    {}: {},", field.name, (field.wgsl)())?;
        }
        f.write_str("}")
    }
}

/// Defines a `#[repr(C)]` struct with public fields, and its [`Layout`] as `LAYOUT`.
///
/// WGSL aligns vectors to their size, and structs and arrays in a uniform to 16 bytes: put the
/// widest fields first.
macro_rules! shared_struct {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            /// How Rust lays this out.
            pub const LAYOUT: $crate::Layout = $crate::Layout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: &[$($crate::Field {
                    name: stringify!($field),
                    wgsl: <$type as $crate::WgslType>::wgsl,
                    offset: std::mem::offset_of!($name, $field),
                },)*],
            };
        }

        impl $crate::WgslType for $name {
            fn wgsl() -> String {
                stringify!($name).to_owned()
            }
        }
    };
}

pub(crate) use shared_struct;
