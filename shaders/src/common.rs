//! The WGSL files and constants that several kernels use.

use mvflow_core::track::TrackStatus;

/// `mirror`.
pub(crate) const MIRROR: &str = include_str!("../wgsl/common/mirror.wgsl");
/// `frame_word`, for a kernel that samples no frame.
pub(crate) const NO_FRAMES: &str = include_str!("../wgsl/common/no_frames.wgsl");
/// `frame_word`, for the frames at bindings 1 and 2.
pub(crate) const TWO_FRAMES: &str = include_str!("../wgsl/common/two_frames.wgsl");
/// `dot_u8` and `dot_i8`.
pub(crate) const PACKED_DOT: &str = include_str!("../wgsl/common/packed_dot.wgsl");
/// `realign` and `realign_rows`.
pub(crate) const REALIGN: &str = include_str!("../wgsl/common/realign.wgsl");
/// Sets of threads. It needs the constant `SET_COUNT`.
pub(crate) const THREAD_SET: &str = include_str!("../wgsl/common/thread_set.wgsl");
/// `pack_vector` and `unpack_vector`.
pub(crate) const VECTOR: &str = include_str!("../wgsl/common/vector.wgsl");

/// A shader's constant, with its name in WGSL.
pub(crate) type Constant = (&'static str, u32);

/// The constants of `$module` with these names, under the same names in WGSL.
macro_rules! constants {
    ($module:ident: $($name:ident),* $(,)?) => { [$((stringify!($name), $module::$name)),*] };
}
pub(crate) use constants;

pub(crate) const TRACKED: Constant = ("TRACKED", TrackStatus::Tracked as u32);
pub(crate) const OUT_OF_FRAME: Constant = ("OUT_OF_FRAME", TrackStatus::OutOfFrame as u32);
pub(crate) const TEXTURELESS: Constant = ("TEXTURELESS", TrackStatus::Textureless as u32);
pub(crate) const INCONSISTENT: Constant = ("INCONSISTENT", TrackStatus::Inconsistent as u32);
pub(crate) const REMOVED: Constant = ("REMOVED", TrackStatus::Removed as u32);
pub(crate) const MASKED: Constant = ("MASKED", TrackStatus::Masked as u32);
pub(crate) const CROWDED: Constant = ("CROWDED", TrackStatus::Crowded as u32);
