//! A forked child has none of its parent's threads, so whatever waits for a driver's or for rayon's
//! would wait for ever.

use std::ops::Deref;
use std::sync::OnceLock;

use pyo3::PyResult;
use pyo3::exceptions::PyRuntimeError;

/// The process that first used the library.
static OWNER: OnceLock<u32> = OnceLock::new();

/// Refuses to work in a child of the process that has used the library.
pub fn check() -> PyResult<()> {
    let id = std::process::id();
    if *OWNER.get_or_init(|| id) == id {
        return Ok(());
    }
    Err(PyRuntimeError::new_err(
        "mvflow was used before this process was forked, and cannot be used after the fork. Start \
         workers with multiprocessing.get_context(\"spawn\"), or fork before the first call",
    ))
}

/// A value that a forked child leaks instead of dropping.
pub struct ParentOnly<T>(Option<T>);

impl<T> ParentOnly<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for ParentOnly<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("taken only when dropped")
    }
}

impl<T> Drop for ParentOnly<T> {
    fn drop(&mut self) {
        if OWNER.get() != Some(&std::process::id()) {
            std::mem::forget(self.0.take());
        }
    }
}
