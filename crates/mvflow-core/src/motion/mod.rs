//! The schedule and the tuning of the true-motion search, which its twin and its shaders share.

pub mod schedule;
pub mod tuning;
