//! The true-motion search, which block search and the robust tracker build on.

mod plan;

pub(crate) use plan::MotionPlan;
