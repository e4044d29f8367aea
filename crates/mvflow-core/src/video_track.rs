//! Tracking through video: settings and results.
