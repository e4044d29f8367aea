//! One compute shader, ready to compile.

use std::fmt::{self, Write};

use crate::Layout;

/// What a shader takes at one binding of group 0, after its parameters at binding 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// `var<storage, read>`.
    Read,
    /// `var<storage, read_write>`.
    Write,
    /// `texture_2d<f32>`, which is loaded and never filtered.
    Texture,
}

/// One variant of one kernel. Its entry point is `main`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    /// The name of the kernel's file and of its CPU twin.
    pub name: &'static str,
    /// Declared as `const NAME: u32`. Each set of values is compiled apart, so keep them few.
    pub constants: Vec<(&'static str, u32)>,
    /// The shared structs that it uses, inner ones first.
    pub structs: Vec<Layout>,
    /// Its WGSL files, common ones first.
    pub files: Vec<&'static str>,
    /// Bindings 1 and up. At most four may be buffers, which is the downlevel limit.
    pub bindings: Vec<Binding>,
}

impl Shader {
    /// The whole WGSL text.
    pub fn source(&self) -> String {
        let mut source = String::new();
        // Writing to a `String` cannot fail.
        for (name, value) in &self.constants {
            let _ = writeln!(source, "const {name}: u32 = {value}u;");
        }
        for layout in &self.structs {
            let _ = writeln!(source, "{layout}");
        }
        source + &self.files.join("\n")
    }
}

/// A name that tells the variants apart and is fit for a file.
impl fmt::Display for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        (self.constants.iter()).try_for_each(|(_, value)| write!(f, "-{value}"))
    }
}
