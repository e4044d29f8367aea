//! Motion estimation on any GPU, with the same bits everywhere.
//!
//! Open a [`Context`] once, and call it with frames: grey, YUV or RGB of 8 to 16 bits at any stride,
//! in host memory or on the GPU. [`IntoFrame`] lists them.
//!
//! ```
//! use mvflow::{Backend, Context, Plane, SearchSettings, Size};
//!
//! # let tiles = |left: u32| (0..64 * 80).map(|i| (((i % 80 + left) / 5 + 3u32).pow(2) * (i / 400 + 5) % 251) as u8).collect();
//! # let (luma, next_luma): (Vec<u8>, Vec<u8>) = (tiles(3), tiles(0));
//! let context = Context::new(Backend::Auto)?;
//! let (size, stride) = (Size::new(64, 64), 80);
//! let first = Plane::with_stride(&luma, size, stride)?;
//! let second = Plane::with_stride(&next_luma, size, stride)?;
//! let field = context.search_blocks(first, second, &SearchSettings::default())?;
//! assert_eq!(field.vector_at(32, 32).unwrap().to_pixels(), [3.0, 0.0]);
//! # Ok::<(), mvflow::Error>(())
//! ```
//!
//! # Jobs and levels
//!
//! | Job | Blocking | Streaming | Recording |
//! |---|---|---|---|
//! | Block vectors | [`search_blocks`](Context::search_blocks) | [`block_stream`](Context::block_stream) | [`gpu::SearchPlan`] |
//! | Dense optical flow | [`flow`](Context::flow) | [`flow_stream`](Context::flow_stream) | [`gpu::FlowPlan`] |
//! | Warping by a flow | [`warp`](Context::warp) | | [`gpu::WarpPlan`] |
//! | Point tracking | [`track_points`](Context::track_points) | [`track_stream`](Context::track_stream) | [`gpu::TrackPlan`], [`gpu::VideoTrackPlan`] |
//! | Corners | [`detect_corners`](Context::detect_corners) | [`corner_stream`](Context::corner_stream) | [`gpu::CornerPlan`] |
//! | Sub-pixel corners | [`refine_corners`](Context::refine_corners) | | [`gpu::SubpixelPlan`] |
//! | Cuts and camera motion | [`analyze`](Context::analyze) | [`analysis_stream`](Context::analysis_stream), [`shot_stream`](Context::shot_stream) | [`gpu::AnalysisPlan`] |
//! | An encoder's costs | [`estimate_costs`](Context::estimate_costs) | [`lookahead_stream`](Context::lookahead_stream) | [`gpu::LookaheadPlan`] |
//! | Frame interpolation | | [`interpolation_stream`](Context::interpolation_stream) | |
//! | Denoising | | [`denoise_stream`](Context::denoise_stream) | |
//! | Stabilising | | [`stabilise_stream`](Context::stabilise_stream) | |
//! | The costs of your vectors | [`measure_vectors`](Context::measure_vectors) | | [`gpu::MeasurePlan`] |
//! | Motion compensation | [`compensate`](Context::compensate) | | [`gpu::CompensationPlan`] |
//! | Gaussian pyramid | [`reduce`](Context::reduce), [`reduce_frame`](Context::reduce_frame) | | [`gpu::Pyramid`] |
//!
//! A blocking call returns its result. A frame that several calls use is best loaded once, with
//! [`Context::pyramid`]. A [`Stream`] overlaps each frame's upload with the work on the frames
//! before. The [`gpu`] module records into your own wgpu encoder, and leaves results on the GPU.
//!
//! Settings may gain fields, so start from a preset or the default and assign what you need:
//!
//! ```
//! let mut settings = mvflow::SearchSettings::motion();
//! settings.block = mvflow::BlockSize::B16;
//! ```
//!
//! # Conventions
//!
//! - Pixel centres are at whole coordinates, x to the right and y down. What is at p in the first
//!   frame is at p + v in the second.
//! - Motion is found on 8-bit grey; [`FrameFormat`] and [`grey_from_rgb`] say how a frame becomes that.
//! - Every GPU and the CPU back end give the same bits. The exceptions are `f32` pyramids and
//!   [`Backend::Vme`].
//! - Bad input, and anything past the [`limits`], gives an [`Error`] that names the value.
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `image` | On | The `image` crate's buffers as frames. Depend on `image` 0.25 yourself for its decoders. |
//! | `opencl` | Off | [`Backend::Vme`], for Intel's motion-estimation hardware. |

mod analysis;
mod context;
mod corners;
mod denoise;
mod device;
mod engine;
mod filter;
mod flow;
pub mod gpu;
mod interpolate;
mod lookahead;
mod motion;
mod reduce;
mod search;
mod self_test;
mod stabilise;
mod track;
mod video_track;
mod warp;

pub use analysis::{Analysis, AnalysisSettings, CameraMotion, FrameAnalysis};
pub use context::{Context, ContextOptions, devices};
pub use corners::{Corner, CornerSettings, SubpixelSettings};
pub use denoise::{DenoiseSettings, DenoisedFrame};
pub use device::PassedOver;
pub use engine::{AnyFrame, IntoFrame, Pyramid, StagingFrame, Stream};
pub use flow::{Flow, FlowPreset, FlowSettings, FrameFlow};
pub use interpolate::{InterpolatedFrames, InterpolationSettings};
pub use lookahead::{
    FrameCosts, IntraMode, LookaheadScale, LookaheadSettings, PairCosts, Prediction, ReferenceCosts,
};
pub use mvflow_core::frame::{ChromaSiting, Frame, FrameBuf, FrameFormat, GreyRange, PixelLayout};
pub use mvflow_core::pyramid::{Border, Image, ImageBuf, PyramidSettings, Sample};
pub use mvflow_core::{
    Backend, DeviceInfo, DeviceKind, Error, Plane, PlaneBuf, Point, Result, Size, grey_from_rgb,
    limits,
};
pub use search::{
    Block, BlockField, BlockSearch, BlockSize, BlockStreamSettings, CostPrecision, CostTable,
    Direction, FrameBlocks, Metric, MotionVector, Partitions, SearchMethod, SearchRequest,
    SearchSettings, SearchWindow, Shape, Subpel, VectorCost,
};
pub use self_test::{SelfTest, self_test};
pub use stabilise::{StabiliseSettings, StabilisedFrame};
pub use track::{Track, TrackMethod, TrackSettings, TrackStatus};
pub use video_track::{
    AnchorMatch, FrameTracks, PointChanges, Predictions, TrackInput, TrackStreamSettings,
    VideoTrack,
};
