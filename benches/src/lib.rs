//! mvflow's benchmarks.
