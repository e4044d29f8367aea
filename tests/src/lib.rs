//! What mvflow's integration tests share: one device, test pictures, and third-party data.

pub mod conformance;
pub mod data;
mod devices;
mod encoded;
mod pictures;

pub use devices::{
    assert_twins, both, buffer, cpu, gpu, load_pyramid, play, read_buffer, recorder,
    storage_buffer, submit,
};
pub use encoded::{Encoded, formats, texture};
pub use pictures::{AWKWARD_SIZES, Padded, board, flat, hard_pairs, noise, scene, waves};

/// Makes the manual's examples doctests. They run in this crate's folder, which has `frames/`.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/encoders.md")]
#[doc = include_str!("../../docs/flow.md")]
#[doc = include_str!("../../docs/frames.md")]
#[doc = include_str!("../../docs/from-opencv.md")]
#[doc = include_str!("../../docs/intel-vme.md")]
#[doc = include_str!("../../docs/platforms.md")]
#[doc = include_str!("../../docs/slam.md")]
struct Manual;
