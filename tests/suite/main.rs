//! The integration tests, in one binary so that they share a device and its compiled shaders.

mod corners;
mod motion;
mod pyramid;
mod search;
mod track;
mod video_track;
#[cfg(feature = "opencl")]
mod vme;
