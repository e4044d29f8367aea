//! The corners rows.

use super::Row;

pub const ROWS: &[Row] = &[];
