//! Planes, settings, results and errors shared by mvflow's back ends.
//!
//! Input is validated here, once, so that a back end receives checked types and repeats no check.
//! This crate is a part of `mvflow`, which re-exports what users need; depend on that instead.

pub mod analysis;
pub mod anchor;
pub mod corners;
pub mod denoise;
mod device;
mod error;
pub mod field;
pub mod flow;
pub mod frame;
pub mod interpolate;
pub mod limits;
pub mod lookahead;
pub mod motion;
mod plane;
pub mod pyramid;
pub mod search;
pub mod stabilise;
pub mod subpixel;
pub mod track;
pub mod video_track;
pub mod warp;

pub use device::{Backend, DeviceInfo, DeviceKind};
pub use error::{Error, Result, check_length, check_range};
pub use plane::{Plane, PlaneBuf, Point, Size, grey_from_rgb};
