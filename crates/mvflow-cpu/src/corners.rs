//! The corners twin.
