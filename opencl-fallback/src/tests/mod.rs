//! Tests that need an OpenCL driver.
