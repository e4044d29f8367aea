//! The motion plan.
