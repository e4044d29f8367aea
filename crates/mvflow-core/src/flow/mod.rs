//! Dense optical flow: a vector for every pixel.

mod field;
mod settings;
pub mod tuning;

pub use field::{Flow, FrameFlow};
pub use settings::{FlowPreset, FlowSettings, directions};
