//! The analysis calls.
