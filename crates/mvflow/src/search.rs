//! The search calls.
