//! The track calls.
