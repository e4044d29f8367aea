//! What mvflow's integration tests share: one device, test pictures, and third-party data.

pub mod conformance;
pub mod data;
mod devices;
mod pictures;

pub use devices::{assert_twins, both, cpu, gpu, read_buffer, recorder, submit};
pub use pictures::{AWKWARD_SIZES, Padded, board, flat, hard_pairs, noise, scene, waves};
