//! Motion estimation on any GPU, with the same bits everywhere.

mod analysis;
mod context;
mod corners;
mod engine;
mod frame;
pub mod gpu;
mod reduce;
mod search;
mod stream;
mod track;
mod video_track;

pub use context::{Context, devices};
pub use frame::{IntoFrame, Pyramid};
pub use mvflow_core::pyramid::{Border, Image, ImageBuf, PyramidSettings, Sample};
pub use mvflow_core::{
    Backend, DeviceInfo, DeviceKind, Error, Plane, PlaneBuf, Point, Result, Size, grey_from_rgb,
    limits,
};
pub use stream::Stream;
#[allow(unused_imports)]
pub use {analysis::*, corners::*, search::*, track::*, video_track::*};
