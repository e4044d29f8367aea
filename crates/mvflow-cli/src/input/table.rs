//! Tables of numbers, as programs, spreadsheets and people save them.

use std::io::{BufRead, BufReader, Cursor, Read};

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::lines::Lines;
use crate::report::{count, note};

/// In the order they are tried: commas may also be decimal marks, and spaces padding.
const DELIMITERS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

const SIGNS: [char; 3] = ['+', '-', '\u{2212}'];

/// What marks a row that sums up the others, wherever it stands.
const TOTALS: [&str; 8] = [
    "total", "totals", "subtotal", "sum", "summe", "gesamt", "totaal", "totale",
];
/// What marks such a row only as its first value, since a note on a point might read the same.
const STATISTICS: [&str; 8] = [
    "mean", "average", "avg", "median", "count", "sd", "std", "stdev",
];

/// The columns that a kind of table has.
pub struct Schema {
    /// The names that make a line the header.
    pub required: &'static [&'static str],
    /// The columns of a table that has no header, if its first row leaves no doubt.
    pub headerless: fn(&[String]) -> Option<&'static [&'static str]>,
}

/// A table being read row by row.
pub struct Table {
    reader: csv::Reader<Box<dyn Read>>,
    delimiter: u8,
    columns: Vec<String>,
    /// Lines that `reader` never saw.
    skipped_lines: u64,
    record: StringRecord,
}

/// One row, with at least one value.
pub struct Row<'a> {
    fields: Vec<&'a str>,
    columns: &'a [String],
    /// The line of the file, from 1.
    pub line: u64,
}

impl Table {
    /// Reads up to the first row. Titles and comments may stand above a header.
    pub fn new(bytes: impl Read + 'static, schema: &Schema) -> Result<Self> {
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(bytes);
        let mut text = BufReader::new(Lines::new(text));
        let (mut skipped_lines, mut title) = (0, None);
        let mut first_row = Vec::new();
        let (delimiter, columns) = loop {
            text.read_until(b'\n', &mut first_row)?;
            let line = String::from_utf8_lossy(&first_row).into_owned();
            let number = skipped_lines + 1;
            if let Some(header) = as_header(&line, schema) {
                skipped_lines = number;
                first_row.clear();
                break header;
            }
            let (delimiter, fields) = as_headerless(&line);
            let is_data = !fields.is_empty() && fields.iter().take(2).all(|f| looks_numeric(f));
            if is_data || line.is_empty() {
                if let Some((number, title)) = title {
                    let names = schema.required.join(", ");
                    bail!("line {number}: {title:?} is not a header with the columns {names}");
                }
                ensure!(is_data, "it is empty, without even a header");
                break (delimiter, headerless_columns(&fields, number, schema)?);
            }
            if fields.first().is_some_and(|first| !is_comment(first)) {
                title = Some((number, excerpt(line.trim())));
            }
            skipped_lines = number;
            first_row.clear();
        };
        let rows = Cursor::new(first_row).chain(text);
        Ok(Self {
            reader: dialect(delimiter).from_reader(Box::new(rows)),
            delimiter,
            columns,
            skipped_lines,
            record: StringRecord::new(),
        })
    }

    /// The index of the column `name`, if there is one.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut found = (0..self.columns.len()).filter(|&index| self.columns[index] == name);
        let first = found.next();
        ensure!(found.next().is_none(), "two columns are named {name}");
        Ok(first)
    }

    /// The index of one of the schema's required columns.
    pub fn required(&self, name: &str) -> Result<usize> {
        (self.column(name)?).with_context(|| format!("no column is named {name}"))
    }

    /// The next row, past blank lines, comments, repeats of the header, units and totals.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        let line = loop {
            let mut record = std::mem::take(&mut self.record).into_byte_record();
            if !self.reader.read_byte_record(&mut record)? {
                return Ok(None);
            }
            self.record = StringRecord::from_byte_record_lossy(record);
            let inner_lines = self.record.as_slice().matches('\n').count() as u64;
            // The reader stands at the start of the line after the record.
            let line = self.skipped_lines + self.reader.position().line() - inner_lines;
            ensure!(
                !self.record.as_slice().ends_with('\n'),
                "line {line}: a quotation mark is never closed"
            );
            if let Some(label) = self.summary_label() {
                note!("note: leaving out line {}, the row {label:?}", line - 1);
            } else if self.holds_values() {
                break line - 1;
            }
        };
        let fields: Vec<_> = fields(&self.record, self.delimiter).collect();
        ensure!(
            fields.iter().skip(self.columns.len()).all(|f| f.is_empty()),
            "line {line} has {} values, but the table has {} columns; {DECIMAL_COMMA_HINT}",
            fields.len(),
            self.columns.len()
        );
        Ok(Some(Row {
            fields,
            columns: &self.columns,
            line,
        }))
    }

    /// The label of a row that sums up the others, such as `Total`, `Grand total:` or `Mean`.
    fn summary_label(&self) -> Option<&str> {
        let labels = fields(&self.record, self.delimiter).filter(|field| !field.is_empty());
        labels.enumerate().find_map(|(index, label)| {
            let is_one_of = |names: &[&str], text: &str| {
                (names.iter()).any(|name| text.trim_end_matches(':').eq_ignore_ascii_case(name))
            };
            let is_summary = label.starts_with(char::is_alphabetic)
                && match index {
                    0 => {
                        label.split(' ').any(|word| is_one_of(&TOTALS, word))
                            || is_one_of(&STATISTICS, label)
                    }
                    _ => is_one_of(&TOTALS, label),
                };
            is_summary.then_some(label)
        })
    }

    fn holds_values(&self) -> bool {
        let fields = || fields(&self.record, self.delimiter);
        let is_unit = |field: &str| is_pixels(field.trim_matches(['(', ')', '[', ']']));
        let gives_units = || fields().any(is_unit) && !fields().any(looks_numeric);
        let repeats_header = || fields().map(column_name).eq(self.columns.iter().cloned());
        (fields().find(|field| !field.is_empty())).is_some_and(|first| {
            looks_numeric(first) || !(is_comment(first) || repeats_header() || gives_units())
        })
    }
}

const DECIMAL_COMMA_HINT: &str = "if the numbers have decimal commas, write them with points";

impl Row<'_> {
    /// The text in a column; empty if the row ends before it.
    pub fn text(&self, column: usize) -> &str {
        self.fields.get(column).copied().unwrap_or_default()
    }

    /// The number in a column. It may be NaN or infinite.
    pub fn number(&self, column: usize) -> Result<f64> {
        let text = self.text(column);
        if let Ok(number) = text.parse() {
            return Ok(number);
        }
        if could_be_thousands(text) {
            let advice = "has a comma that may mark decimals or thousands; use a decimal point";
            return Err(self.refuse(column, advice));
        }
        let plain = text.replace(',', ".").replace('\u{2212}', "-");
        (plain.parse()).map_err(|_| self.refuse(column, "is not a number"))
    }

    /// The whole number, zero or more, in a column.
    pub fn whole(&self, column: usize) -> Result<u64> {
        const LARGEST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        let number = self.number(column)?;
        if number.fract() != 0.0 || !(0.0..LARGEST_EXACT).contains(&number) {
            return Err(self.refuse(column, "must be a whole number, zero or more"));
        }
        Ok(number as u64)
    }

    /// An error that names the line, the column and the value.
    pub fn refuse(&self, column: usize, reason: &str) -> anyhow::Error {
        let (line, name) = (self.line, &self.columns[column]);
        match self.text(column) {
            "" => anyhow::anyhow!("line {line}: {name} is missing"),
            text => anyhow::anyhow!("line {line}: {name} is {:?}, which {reason}", excerpt(text)),
        }
    }
}

fn dialect(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true);
    builder
}

/// A record's trimmed fields. Spaces in a row count as one delimiter.
fn fields(record: &StringRecord, delimiter: u8) -> impl Iterator<Item = &str> {
    (record.iter())
        .map(|field| field.trim_matches(|c: char| c.is_whitespace() || "\"\u{feff}".contains(c)))
        // An apostrophe at the end alone belongs to a name, such as A'.
        .map(|field| match field.strip_prefix('\'') {
            Some(quoted) => quoted.trim_end_matches('\'').trim(),
            None => field,
        })
        .filter(move |field| delimiter != b' ' || !field.is_empty())
}

fn split(line: &str, delimiter: u8) -> Vec<String> {
    let mut reader = dialect(delimiter).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok);
    (fields(&record.unwrap_or_default(), delimiter).map(String::from)).collect()
}

/// The delimiter and column names, if `line` names every required column. NumPy writes its
/// header as a comment.
fn as_header(line: &str, schema: &Schema) -> Option<(u8, Vec<String>)> {
    let line = line.strip_prefix('#').unwrap_or(line);
    let is_word = |name: &String| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    DELIMITERS.into_iter().find_map(|delimiter| {
        let names: Vec<_> = split(line, delimiter)
            .iter()
            .map(|f| column_name(f))
            .collect();
        let has = |required: &&str| names.iter().any(|name| name == required);
        let is_prose = delimiter == b' ' && !names.iter().all(is_word);
        (schema.required.iter().all(has) && !is_prose).then_some((delimiter, names))
    })
}

/// A heading in lower case, without a unit of pixels: `X (px)` is `x`.
fn column_name(heading: &str) -> String {
    let heading = heading.to_lowercase();
    match heading.split_once(['(', '[']) {
        Some((name, unit)) if unit.starts_with("px") || unit.starts_with("pix") => name.trim(),
        _ => &heading,
    }
    .to_owned()
}

fn is_pixels(unit: &str) -> bool {
    (["px", "pix", "pixel", "pixels"].iter()).any(|name| unit.eq_ignore_ascii_case(name))
}

/// The delimiter of a line that is no header, and its fields up to the last that is not empty.
fn as_headerless(line: &str) -> (u8, Vec<String>) {
    let found = (DELIMITERS.into_iter()).find(|&byte| line.trim().contains(char::from(byte)));
    let delimiter = found.unwrap_or(b',');
    let mut fields = split(line, delimiter);
    while fields.pop_if(|last| last.is_empty()).is_some() {}
    (delimiter, fields)
}

fn headerless_columns(first_row: &[String], line: u64, schema: &Schema) -> Result<Vec<String>> {
    let layout = (schema.headerless)(first_row).with_context(|| {
        format!(
            "line {line} has {}, and without a header it is not clear what they are; \
             add a first line that names {}, and {DECIMAL_COMMA_HINT}",
            count(first_row.len(), "value"),
            schema.required.join(", ")
        )
    })?;
    Ok(layout.iter().map(|&name| name.to_owned()).collect())
}

fn is_comment(first_field: &str) -> bool {
    // A spreadsheet's #N/A is a missing value, and must not vanish.
    const SPREADSHEET_ERRORS: [&str; 6] = ["#N/A", "#DIV", "#VALUE", "#REF", "#NUM", "#NAME"];
    let starts_with = |start: &&str| first_field.starts_with(start);
    // Three backticks fence a table that was copied from Markdown.
    ["#", "```"].iter().any(starts_with) && !SPREADSHEET_ERRORS.iter().any(starts_with)
}

fn looks_numeric(field: &str) -> bool {
    let digits = field.trim_start_matches(SIGNS);
    digits.starts_with(|c: char| c.is_ascii_digit()) || digits.parse::<f64>().is_ok()
}

/// Whether `text` reads both ways, as `1,234` does. No frame is 100,000 pixels wide, so `123,456`
/// does not.
fn could_be_thousands(text: &str) -> bool {
    let digits = text.trim_start_matches(SIGNS);
    digits.split_once(',').is_some_and(|(whole, rest)| {
        let thousands = 1..=mvflow::limits::MAX_SIDE / 1000;
        rest.len() == 3 && whole.parse().is_ok_and(|n| thousands.contains(&n))
    })
}

/// The start of `text`, short enough for a message.
fn excerpt(text: &str) -> String {
    text.chars().take(60).collect()
}
