//! The integration tests, in one binary so that they share a device and its compiled shaders.

mod analysis;
mod conformance;
mod corners;
mod engine;
mod faults;
mod filters;
mod flow;
mod frames;
mod golden;
mod lookahead;
mod pyramid;
mod recording;
mod search;
mod self_test;
mod track;
mod video_track;
#[cfg(feature = "opencl")]
mod vme;
