//! What a point is called in a table.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PointId {
    Number(u64),
    /// Anything else, such as `nose` or `007`, as the user wrote it.
    Name(Arc<str>),
}

impl PointId {
    /// The largest id that is a number. It leaves room for the ids of the corners that follow.
    const LARGEST_NUMBER: u64 = u64::MAX / 2;

    pub fn parse(text: &str) -> Self {
        // NumPy and pandas write whole numbers as 7.0 or 7.0e+00, and spreadsheets as 7,00.
        let as_float = || {
            let exact = 0.0..(1u64 << f64::MANTISSA_DIGITS) as f64;
            let is_decimal = text.contains('.') || text.ends_with(",0") || text.ends_with(",00");
            let value: f64 = text.replace(',', ".").parse().ok()?;
            (is_decimal && exact.contains(&value) && value.fract() == 0.0).then_some(value as u64)
        };
        let as_written = |number: &u64| number.to_string() == text;
        match text.parse().ok().filter(as_written).or_else(as_float) {
            Some(number) if number <= Self::LARGEST_NUMBER => Self::Number(number),
            _ => Self::Name(text.into()),
        }
    }

    /// The number that it reads as, if any: 7 for `007` too.
    pub fn number(&self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Name(name) => (name.parse().ok()).filter(|&n| n <= Self::LARGEST_NUMBER),
        }
    }
}

impl fmt::Display for PointId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl Serialize for PointId {
    /// A name that a spreadsheet would run as a formula gets an apostrophe, which our reader drops.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => serializer.serialize_u64(*number),
            Self::Name(name)
                if name.starts_with(['=', '+', '-', '@']) && name.parse::<f64>().is_err() =>
            {
                serializer.serialize_str(&format!("'{name}"))
            }
            Self::Name(name) => serializer.serialize_str(name),
        }
    }
}
