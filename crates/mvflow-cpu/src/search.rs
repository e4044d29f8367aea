//! The search twin.
