//! The corners tests.
