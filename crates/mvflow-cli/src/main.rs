//! The `mvflow` program.

fn main() {}
