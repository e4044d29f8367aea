//! The WGSL compute shaders of mvflow, and the structs that host and shader share.
//!
//! A [`Shader`] is put together by concatenation alone: its constants, then the declarations of its
//! shared structs, then its files. So every constant and layout is defined once, in Rust, and there
//! is no preprocessor. This crate does not depend on wgpu, and its tests need no GPU.
//!
//! It is a part of `mvflow`; depend on that instead.

pub mod anchor;
mod common;
pub mod corners;
pub mod count_pass;
pub mod denoise;
pub mod field;
pub mod flow;
pub mod frame;
pub mod interpolate;
pub mod lookahead;
pub mod motion;
pub mod pyramid;
pub mod search;
mod shader;
mod shared;
pub mod track;
pub mod video_track;
pub mod warp;

pub use shader::{Binding, Shader};
pub use shared::{Field, Layout, WgslType};

/// The width of a dispatch that stands for a line of workgroups, since one axis ends at 65,535.
/// Its shader numbers a workgroup `id.y * GROUPS_PER_ROW + id.x`, and ignores those past the end.
pub const GROUPS_PER_ROW: u32 = 256;

/// Every variant of every shader that settings can reach. The checks with other platforms' compilers
/// take theirs from this list.
pub fn variants() -> Vec<Shader> {
    [
        vec![count_pass::count_pass()],
        pyramid::variants(),
        search::variants(),
        lookahead::variants(),
        motion::variants(),
        flow::variants(),
        vec![warp::warp(), warp::transform(), field::smooth_field()],
        interpolate::variants(),
        denoise::variants(),
        track::variants(),
        corners::variants(),
        video_track::variants(),
        anchor::variants(),
    ]
    .concat()
}
