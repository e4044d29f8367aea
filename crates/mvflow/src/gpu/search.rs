//! The search plan.
