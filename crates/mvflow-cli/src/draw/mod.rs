//! Pictures of results.

mod canvas;
mod points;
mod vectors;

pub use canvas::Canvas;
pub use points::{Trails, draw_corners, draw_moves};
pub use vectors::{FieldStyle, draw_field, flow_picture, typical_length, typical_motion};
