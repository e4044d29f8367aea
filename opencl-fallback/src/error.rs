//! This back end's errors, as mvflow's.

use mvflow_core::{Backend, Error};
use opencl3::error_codes::{
    CL_DEVICE_NOT_AVAILABLE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, ClError,
};

pub(crate) fn unsupported(what: impl Into<String>) -> Error {
    Error::Unsupported {
        backend: Backend::Vme,
        what: what.into(),
    }
}

pub(crate) fn unavailable(reason: impl Into<String>) -> Error {
    Error::Unavailable {
        backend: Backend::Vme,
        reason: reason.into(),
    }
}

/// Converts the failure of an OpenCL call, saying what it was meant `to` do.
pub(crate) fn failed(to: &'static str) -> impl Fn(ClError) -> Error {
    move |error| {
        let message = format!("OpenCL could not {to}: {error} ({})", error.0);
        match error.0 {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => Error::OutOfMemory(message),
            CL_DEVICE_NOT_AVAILABLE => Error::DeviceLost(message),
            _ => Error::Device(message),
        }
    }
}
