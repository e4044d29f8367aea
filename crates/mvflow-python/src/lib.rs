//! `mvflow._native`, which the Python package in `python/mvflow` gives its signatures and docstrings.
//!
//! It turns arrays into frames and keywords into settings, releases the GIL, and calls the library.

mod context;
mod error;
mod frames;
mod options;
mod process;
mod settings;
mod stream;
mod values;

use std::ffi::OsString;

use pyo3::prelude::*;

#[pyfunction]
fn devices(py: Python<'_>) -> PyResult<Vec<String>> {
    process::check()?;
    Ok(py
        .detach(mvflow::devices)
        .iter()
        .map(ToString::to_string)
        .collect())
}

#[pyfunction]
fn run_program(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mvflow_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<context::Context>()?;
    module.add_class::<stream::Stream>()?;
    module.add_function(wrap_pyfunction!(devices, module)?)?;
    module.add_function(wrap_pyfunction!(run_program, module)?)
}
