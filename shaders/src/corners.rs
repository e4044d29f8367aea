//! The corners shaders.

use crate::Shader;

pub(crate) fn variants() -> Vec<Shader> {
    Vec::new()
}
