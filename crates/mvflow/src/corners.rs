//! The corners calls.
