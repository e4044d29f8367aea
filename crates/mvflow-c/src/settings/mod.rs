//! Each job's settings as a struct that can grow. Every field has four bytes, so there is no padding
//! that a later field could hide in. Flags are 0 or 1.

mod blocks;
mod points;
mod video;

pub use blocks::*;
pub use points::*;
pub use video::*;
