//! CSV output.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::queue::WriteQueue;

/// A CSV file or stream. Rows are formatted on other threads, and committing the job's
/// [`Outputs`](super::Outputs) waits for them.
pub struct Rows(Rc<RefCell<WriteQueue>>);

impl Rows {
    /// Starts with the header.
    pub(super) fn new(
        queue: Rc<RefCell<WriteQueue>>,
        columns: &'static [&'static str],
    ) -> Result<Self> {
        let mut rows = Self(queue);
        rows.write([columns])?;
        Ok(rows)
    }

    /// Writes rows, each a tuple of its values.
    pub fn write(
        &mut self,
        rows: impl IntoIterator<Item: Serialize + Send + 'static>,
    ) -> Result<()> {
        let rows: Vec<_> = rows.into_iter().collect();
        self.write_with(move |text| text.add(rows))
    }

    /// Writes the rows that `add` adds. It runs on another thread, so working them out costs the
    /// job no time.
    pub fn write_with(
        &mut self,
        add: impl FnOnce(&mut RowText) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.0.borrow_mut().push(move || {
            let mut builder = csv::WriterBuilder::new();
            let mut text = RowText(builder.has_headers(false).from_writer(Vec::new()));
            add(&mut text)?;
            Ok(text.0.into_inner()?)
        })
    }
}

/// Rows being formatted.
pub struct RowText(csv::Writer<Vec<u8>>);

impl RowText {
    pub fn add(&mut self, rows: impl IntoIterator<Item: Serialize>) -> Result<()> {
        Ok(rows.into_iter().try_for_each(|row| self.0.serialize(row))?)
    }
}
