//! The CPU twins of mvflow's kernels.
//!
//! Each twin defines the right answer for the shader of the same name, which must equal it bit for
//! bit, and together they are the back end where there is no GPU. They take checked input, and run
//! in the caller's rayon pool. This crate is a part of `mvflow`; depend on that instead.

mod anchor;
pub mod corners;
pub mod denoise;
pub mod field;
pub mod flow;
pub mod interpolate;
pub mod lookahead;
pub mod motion;
pub mod pyramid;
pub mod reduce;
pub mod sample;
pub mod search;
mod simd;
pub mod track;
pub mod video_track;
pub mod warp;
