//! The one error type, and the checks that every setting shares.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::limits::{MAX_PIXELS, MAX_SIDE};
use crate::{Backend, Size};

/// The result of anything in mvflow that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, or failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A frame is empty, or past the [limits](crate::limits).
    #[error(
        "a frame of {size} is not accepted: each side must be 1 to {MAX_SIDE} pixels, \
         and the whole at most {MAX_PIXELS}"
    )]
    FrameSize {
        /// The size received.
        size: Size,
    },
    /// Two things that must have one size differ.
    #[error("{what} is {actual}, but must be {expected}")]
    SizeMismatch {
        /// What has the wrong size.
        what: &'static str,
        /// The size received.
        actual: Size,
        /// The size accepted.
        expected: Size,
    },
    /// A buffer ends before the last row does.
    #[error("{what} holds {actual} values, but its size and stride need {needed}")]
    ShortBuffer {
        /// Which buffer.
        what: &'static str,
        /// Its length.
        actual: u64,
        /// The least length accepted.
        needed: u64,
    },
    /// A list does not have one entry for each point or block.
    #[error("{what} has {actual} entries, but must have {expected}")]
    LengthMismatch {
        /// Which list.
        what: &'static str,
        /// Its length.
        actual: usize,
        /// The length accepted.
        expected: usize,
    },
    /// A setting or an argument has a value that no back end accepts.
    #[error("{name} is {value}, but must be {accepted}")]
    InvalidValue {
        /// The setting or argument.
        name: &'static str,
        /// The value received.
        value: String,
        /// The values accepted.
        accepted: String,
    },
    /// This back end lacks something that another has. None ever substitutes.
    #[error("the {backend} back end does not support {what}")]
    Unsupported {
        /// The back end that refused.
        backend: Backend,
        /// What it lacks.
        what: String,
    },
    /// The back end found no device that it can use.
    #[error("the {backend} back end is not available: {reason}")]
    Unavailable {
        /// The back end asked for.
        backend: Backend,
        /// What is missing.
        reason: String,
    },
    /// The device could not allocate memory, or a buffer would exceed its limits.
    #[error("out of device memory: {0}")]
    OutOfMemory(String),
    /// The device was lost or destroyed. Open a new context to go on.
    #[error("the device was lost: {0}")]
    DeviceLost(String),
    /// The driver reported some other failure.
    #[error("the device failed: {0}")]
    Device(String),
}

impl Error {
    /// An [`Error::InvalidValue`].
    #[doc(hidden)]
    pub fn invalid(name: &'static str, value: impl Display, accepted: impl Display) -> Self {
        Self::InvalidValue {
            name,
            value: value.to_string(),
            accepted: accepted.to_string(),
        }
    }
}

/// Refuses a value outside `range`. NaN is outside every range.
pub fn check_range<T: PartialOrd + Display>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(
        name,
        value,
        format!("{} to {}", range.start(), range.end()),
    ))
}

/// Refuses a list of the wrong length.
pub fn check_length(what: &'static str, actual: usize, expected: usize) -> Result<()> {
    if actual == expected {
        return Ok(());
    }
    Err(Error::LengthMismatch {
        what,
        actual,
        expected,
    })
}
