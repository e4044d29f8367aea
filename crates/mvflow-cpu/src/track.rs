//! The track twin.
