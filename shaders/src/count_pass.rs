//! The shader that ends each of the engine's compute passes.

use crate::shared::shared_struct;
use crate::{Binding, Shader};

shared_struct! {
    /// The parameters of [`count_pass`].
    CountParams {
        /// What a pass adds to the counter.
        step: u32,
    }
}

/// Raises a counter, so that the host can tell that the pass before it ran to its end.
pub fn count_pass() -> Shader {
    Shader {
        name: "count_pass",
        constants: Vec::new(),
        structs: vec![CountParams::LAYOUT],
        files: vec![include_str!("../wgsl/count_pass.wgsl")],
        bindings: vec![Binding::Write],
    }
}
