//! The motion twin.
