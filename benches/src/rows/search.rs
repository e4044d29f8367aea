//! The search rows.

use super::Row;

pub const ROWS: &[Row] = &[];
