//! The true-motion search, which block search, the robust tracker and dense flow build on.

mod codes;
mod passes;
mod plan;

pub(crate) use plan::MotionPlan;

/// A size as a shader's `vec2<i32>`.
pub(crate) fn signed(size: mvflow_core::Size) -> [i32; 2] {
    [size.width as i32, size.height as i32]
}
