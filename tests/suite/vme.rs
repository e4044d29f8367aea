//! The vme tests.
