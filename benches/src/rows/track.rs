//! The track rows.

use super::Row;

pub const ROWS: &[Row] = &[];
