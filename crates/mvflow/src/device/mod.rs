//! The recording level: mvflow's kernels on your device, in your command encoder.
//!
//! This is the only module with wgpu's types in it, and it re-exports the [`wgpu`] that it is built
//! on. A [`Recorder`] compiles pipelines as they are first needed. From it come [`Pyramid`]s, which
//! hold frames, and plans, which own the buffers of one job at one size and record it as often as you
//! like. Results stay in a plan's buffers, in the layout that its documentation gives, until it is
//! recorded again.
//!
//! Recording never submits, polls, maps, writes through the queue or installs a callback.

mod analysis;
mod commands;
mod corners;
mod device;
mod kernel;
mod load;
mod motion;
mod pyramid;
mod recorder;
mod reduce;
mod search;
mod track;
mod video_track;

pub use analysis::AnalysisPlan;
pub use corners::CornerPlan;
pub use device::DeviceOptions;
pub use pyramid::Pyramid;
pub use recorder::Recorder;
pub use search::{CompensationPlan, SearchPlan};
pub use track::TrackPlan;
pub use video_track::VideoTrackPlan;
pub use wgpu;

pub(crate) use commands::{Commands, Timestamps, linear_groups};
pub(crate) use device::{adapters, describe, open_hardware_device};
pub(crate) use kernel::Kernel;
pub(crate) use load::check_storage;
pub(crate) use motion::MotionPlan;
pub(crate) use pyramid::level_layout;
pub(crate) use recorder::{catch_errors, lost};
pub(crate) use reduce::Reduction;
pub(crate) use search::Guidance;
pub(crate) use video_track::guess_bytes;
