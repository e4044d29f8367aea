//! The motion rows.

use super::Row;

pub const ROWS: &[Row] = &[];
