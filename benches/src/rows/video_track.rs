//! The video_track rows.

use super::Row;

pub const ROWS: &[Row] = &[];
