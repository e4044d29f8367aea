//! The recording level: mvflow's kernels on your device, in your command encoder.
//!
//! This is the only module with wgpu's types in it, and it re-exports the [`wgpu`] that it is built
//! on. A [`Recorder`] compiles pipelines as they are first needed. From it come [`Pyramid`]s, which
//! hold frames, and plans, which own the buffers of one job at one size and record it as often as you
//! like. Results stay in a plan's buffers, in the layout that its documentation gives, until it is
//! recorded again.
//!
//! Recording never submits, polls, maps, writes through the queue or installs a callback.
//!
//! # Long work
//!
//! Drivers reset a GPU whose submission runs for about two seconds. Each dispatch that a plan
//! records is short enough for a slow GPU, but you choose how many share a submission. At video sizes
//! one call is far from that limit. A wide exhaustive search of a very large frame, or the tracking of
//! some hundred thousand points, can reach it: use a [`context`](Recorder::context) for those, which
//! spreads a call over several submissions, and also checks that each of them ran to its end.

pub use wgpu;

pub use crate::analysis::AnalysisPlan;
pub use crate::corners::{CornerPlan, SubpixelPlan};
pub use crate::device::{DeviceOptions, Frame, LevelLayout, Pyramid, Recorder};
pub use crate::flow::{FlowBuffers, FlowPlan};
pub use crate::lookahead::LookaheadPlan;
pub use crate::search::{CompensationPlan, MeasurePlan, SearchPlan};
pub use crate::track::TrackPlan;
pub use crate::video_track::{VideoTrackInput, VideoTrackPlan};
pub use crate::warp::WarpPlan;
