//! Pictures of results.

mod canvas;
mod points;

pub use canvas::Canvas;
pub use points::{Trails, draw_corners, draw_moves};
