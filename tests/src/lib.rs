//! mvflow's integration tests.
