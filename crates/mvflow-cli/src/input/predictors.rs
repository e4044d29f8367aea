//! Predictors for block search, from the CSV that `blocks` writes.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mvflow::{MotionVector, SearchSettings, Size};

use super::table::{Row, Schema, Table};
use crate::columns::{BLOCK_COLUMNS, BLOCK_COLUMNS_WITH_CONFIDENCE};

const SCHEMA: Schema = Schema {
    required: &["x", "y", "dx", "dy"],
    headerless: |row| {
        [BLOCK_COLUMNS, BLOCK_COLUMNS_WITH_CONFIDENCE]
            .into_iter()
            .find(|all| all.len() == row.len())
    },
};

/// A frame and its reference.
type FramePair = (u64, u64);

/// A file of vector fields, read one field at a time so that a long video's file need not fit in
/// memory. Each block takes the vector of the row that covers its centre, so the file's blocks may
/// have any size.
pub struct PredictorFile {
    failure: String,
    table: Table,
    columns: Columns,
    frame: Size,
    grid: Size,
    /// The side of the blocks that need a predictor.
    side: u32,
    /// The first row that is not yet in a field.
    next: Option<Entry>,
}

struct Columns {
    pair: Option<(usize, usize)>,
    corner: [usize; 2],
    size: [Option<usize>; 2],
    vector: [usize; 2],
}

struct Entry {
    line: u64,
    pair: Option<FramePair>,
    /// The pixels covered, across and down.
    spans: [Range<u64>; 2],
    vector: MotionVector,
}

impl PredictorFile {
    /// Opens predictors for searching frames of size `frame` with `settings`.
    pub fn open(path: &Path, frame: Size, settings: &SearchSettings) -> Result<Self> {
        let failure = format!("cannot read the predictors in {}", path.display());
        let open = || Self::new(File::open(path)?, failure.clone(), frame, settings);
        open().with_context(|| failure.clone())
    }

    pub(super) fn new(
        bytes: impl Read + 'static,
        failure: String,
        frame: Size,
        settings: &SearchSettings,
    ) -> Result<Self> {
        let table = Table::new(bytes, &SCHEMA)?;
        let columns = Columns {
            pair: table.column("frame")?.zip(table.column("reference")?),
            corner: [table.required("x")?, table.required("y")?],
            size: [table.column("width")?, table.column("height")?],
            vector: [table.required("dx")?, table.required("dy")?],
        };
        let mut file = Self {
            failure,
            table,
            columns,
            frame,
            grid: settings.predictor_grid(frame),
            side: settings.partitions.map_or(settings.block.side(), |_| 16),
            next: None,
        };
        file.next = file.read_entry()?;
        Ok(file)
    }

    /// The file's one field, whatever its frame numbers.
    pub fn only_field(mut self) -> Result<Vec<MotionVector>> {
        let mut read = || {
            let field = self.read_field()?;
            if let Some(Entry { line, .. }) = self.next {
                bail!("line {line} starts another frame's rows, but two images take one frame's");
            }
            Ok(field)
        };
        read().context(self.failure)
    }

    /// The field of `frame` in `reference`. Fields must be asked for in the file's order.
    pub fn field_of(&mut self, frame: u64, reference: u64) -> Result<Vec<MotionVector>> {
        let mut read = || loop {
            match &self.next {
                Some(entry) if entry.pair == Some((frame, reference)) => return self.read_field(),
                Some(_) => self.next = self.read_entry()?,
                None => bail!("there are no rows with frame {frame} and reference {reference}"),
            }
        };
        read().with_context(|| self.failure.clone())
    }

    fn read_field(&mut self) -> Result<Vec<MotionVector>> {
        let pair = self.next.as_ref().context("there are no rows")?.pair;
        let (columns, side) = (self.grid.width as usize, self.side as usize);
        let mut field = vec![None; self.grid.area()];
        while let Some(entry) = self.next.take_if(|entry| entry.pair == pair) {
            for row in self.cells_within(&entry.spans[1], self.frame.height) {
                for column in self.cells_within(&entry.spans[0], self.frame.width) {
                    let earlier = field[row * columns + column].replace(entry.vector);
                    ensure!(
                        earlier.is_none_or(|earlier| earlier == entry.vector),
                        "line {}: the block at {},{} already has another vector",
                        entry.line,
                        column * side,
                        row * side
                    );
                }
            }
            self.next = self.read_entry()?;
        }
        (field.into_iter().enumerate())
            .map(|(index, vector)| {
                vector.with_context(|| {
                    let (x, y) = (index % columns * side, index / columns * side);
                    format!(
                        "no row covers the block at {x},{y} of the {} frame",
                        self.frame
                    )
                })
            })
            .collect()
    }

    /// The cells, along an axis of `length` pixels, whose centres lie in `span`.
    fn cells_within(&self, span: &Range<u64>, length: u32) -> impl Iterator<Item = usize> {
        let (side, length) = (u64::from(self.side), u64::from(length));
        let centre = move |cell: u64| (cell * side + length.min(cell * side + side)) / 2;
        (span.start / side..span.end.min(length).div_ceil(side))
            .filter(move |&cell| span.contains(&centre(cell)))
            .map(|cell| cell as usize)
    }

    fn read_entry(&mut self) -> Result<Option<Entry>> {
        let Some(row) = self.table.next_row()? else {
            return Ok(None);
        };
        let columns = &self.columns;
        let span = |axis: usize, length: u32| {
            let start = row.whole(columns.corner[axis])?;
            if start >= u64::from(length) {
                let reason = format!("is outside the {} frame", self.frame);
                return Err(row.refuse(columns.corner[axis], &reason));
            }
            let size = columns.size[axis].map_or(Ok(self.side.into()), |size| row.whole(size))?;
            Ok(start..start + size)
        };
        let [dx, dy] = columns.vector.map(|column| displacement(&row, column));
        Ok(Some(Entry {
            line: row.line,
            pair: match columns.pair {
                Some((frame, reference)) => Some((row.whole(frame)?, row.whole(reference)?)),
                None => None,
            },
            spans: [span(0, self.frame.width)?, span(1, self.frame.height)?],
            vector: MotionVector::from_pixels(dx?, dy?),
        }))
    }
}

fn displacement(row: &Row<'_>, column: usize) -> Result<f32> {
    let [least, most] = MotionVector::new(i16::MIN, i16::MAX).to_pixels();
    let pixels = row.number(column)? as f32;
    if !(least..=most).contains(&pixels) {
        return Err(row.refuse(column, &format!("must be {least} to {most}")));
    }
    Ok(pixels)
}
