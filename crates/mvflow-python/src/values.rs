//! Results as Python's objects, and lists of points from them.

use mvflow::Point;
use mvflow_values::{Elements, Value};
use numpy::{Element, IntoPyArray, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;

use crate::error::raise;
use crate::process;

/// Runs `work` without the GIL, and gives its result to Python.
pub fn detached<'py>(
    py: Python<'py>,
    work: impl FnOnce() -> mvflow::Result<Value> + Send,
) -> PyResult<Bound<'py, PyAny>> {
    process::check()?;
    object(py, py.detach(work).map_err(raise)?)
}

/// A record becomes the class of its kind's name in `mvflow._results`.
fn object(py: Python<'_>, value: Value) -> PyResult<Bound<'_, PyAny>> {
    static CLASSES: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    match value {
        Value::None => Ok(py.None().into_bound(py)),
        Value::Flag(flag) => flag.into_bound_py_any(py),
        Value::Whole(number) => number.into_bound_py_any(py),
        Value::Real(number) => number.into_bound_py_any(py),
        Value::Array(shape, elements) => match elements {
            Elements::Bool(all) => array(py, shape, all),
            Elements::U8(all) => array(py, shape, all),
            Elements::U16(all) => array(py, shape, all),
            Elements::I32(all) => array(py, shape, all),
            Elements::U32(all) => array(py, shape, all),
            Elements::U64(all) => array(py, shape, all),
            Elements::F32(all) => array(py, shape, all),
            Elements::F64(all) => array(py, shape, all),
        },
        Value::List(items) => {
            let items = items.into_iter().map(|item| object(py, item));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Value::Record(kind, parts) => {
            let keywords = PyDict::new(py);
            for (name, part) in parts {
                keywords.set_item(name, object(py, part)?)?;
            }
            let classes =
                CLASSES.get_or_try_init(py, || py.import("mvflow._results").map(Bound::unbind))?;
            classes.bind(py).getattr(kind)?.call((), Some(&keywords))
        }
    }
}

fn array<T: Element>(
    py: Python<'_>,
    shape: Vec<usize>,
    elements: Vec<T>,
) -> PyResult<Bound<'_, PyAny>> {
    Ok(elements.into_pyarray(py).reshape(shape)?.into_any())
}

/// A contiguous array whose last axis has x and y, as `mvflow._arrays.pairs` makes.
pub type Pairs<'py> = PyReadonlyArrayDyn<'py, f32>;

pub fn pairs<'a>(array: &'a Pairs<'_>) -> PyResult<&'a [[f32; 2]]> {
    Ok(array.as_slice()?.as_chunks().0)
}

pub fn points<'a>(array: &'a Pairs<'_>) -> PyResult<&'a [Point]> {
    Ok(bytemuck::cast_slice(pairs(array)?))
}
