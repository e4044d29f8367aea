//! Point tracking: settings and results.
