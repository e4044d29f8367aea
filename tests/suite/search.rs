//! The search tests.
