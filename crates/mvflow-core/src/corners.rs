//! Corner detection: settings and results.
