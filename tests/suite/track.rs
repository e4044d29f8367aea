//! The track tests.
