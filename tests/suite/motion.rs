//! The motion tests.
