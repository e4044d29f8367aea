//! The corners plan.
