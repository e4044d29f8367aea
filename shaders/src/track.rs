//! The track shaders.

use crate::Shader;

pub(crate) fn variants() -> Vec<Shader> {
    Vec::new()
}
