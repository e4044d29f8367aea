//! CSV output.

use std::io::Write;

use anyhow::{Context, Result};
use serde::Serialize;

/// The columns of `blocks` with a preset that gives a confidence.
pub const BLOCK_COLUMNS_WITH_CONFIDENCE: &[&str] = &[
    "frame",
    "reference",
    "x",
    "y",
    "width",
    "height",
    "dx",
    "dy",
    "distortion",
    "confidence",
];
/// The columns of `blocks`.
pub const BLOCK_COLUMNS: &[&str] = BLOCK_COLUMNS_WITH_CONFIDENCE.split_at(9).0;
/// The columns of `corners`.
pub const CORNER_COLUMNS: &[&str] = &["x", "y", "score"];
/// The columns of `track`.
pub const TRACK_COLUMNS: &[&str] = &["frame", "id", "x", "y", "status", "error"];

/// A CSV file or stream.
pub struct Rows {
    writer: csv::Writer<Box<dyn Write>>,
    failure: String,
}

impl Rows {
    /// Starts with the header. `failure` starts any error's message.
    pub fn new(out: impl Write + 'static, failure: String, columns: &[&str]) -> Result<Self> {
        let writer = csv::WriterBuilder::new()
            .has_headers(false)
            .buffer_capacity(1 << 16)
            .from_writer(Box::new(out) as Box<dyn Write>);
        let mut rows = Self { writer, failure };
        rows.write([columns])?;
        Ok(rows)
    }

    /// Writes rows and sends them on at once, so that a live reader never waits for a buffer.
    pub fn write(&mut self, rows: impl IntoIterator<Item: Serialize>) -> Result<()> {
        (rows.into_iter())
            .try_for_each(|row| self.writer.serialize(row))
            .and_then(|()| Ok(self.writer.flush()?))
            .with_context(|| self.failure.clone())
    }
}
