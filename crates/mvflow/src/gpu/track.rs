//! The track plan.
