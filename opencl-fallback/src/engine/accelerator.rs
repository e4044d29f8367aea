//! Intel's accelerator objects, which carry the built-in kernel's settings.
//!
//! `cl3` wraps these functions too, but looks for them among the loader's symbols, where they are not.

use std::ffi::{CStr, c_void};
use std::mem::transmute;

use cl3::ext::{
    CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL, cl_accelerator_intel,
    cl_motion_estimation_desc_intel,
};
use mvflow_core::Result;
use opencl3::context::Context;
use opencl3::error_codes::{CL_SUCCESS, ClError};
use opencl3::platform::Platform;
use opencl3::types::cl_context;

use crate::error::{failed, unavailable};

type Create = unsafe extern "system" fn(
    context: cl_context,
    kind: u32,
    descriptor_size: usize,
    descriptor: *const cl_motion_estimation_desc_intel,
    status: *mut i32,
) -> cl_accelerator_intel;
type Release = unsafe extern "system" fn(cl_accelerator_intel) -> i32;

/// One platform's functions for accelerators.
pub(super) struct Accelerators {
    create: Create,
    release: Release,
}

/// An accelerator, released when dropped.
pub(super) struct Accelerator {
    pub handle: cl_accelerator_intel,
    release: Release,
}

impl Accelerators {
    pub fn load(platform: Platform) -> Result<Self> {
        let create = function(platform, c"clCreateAcceleratorINTEL")?;
        let release = function(platform, c"clReleaseAcceleratorINTEL")?;
        // SAFETY: neither is null, and the types are the signatures of `cl_intel_accelerator`.
        unsafe {
            Ok(Self {
                create: transmute::<*mut c_void, Create>(create),
                release: transmute::<*mut c_void, Release>(release),
            })
        }
    }

    pub fn create(
        &self,
        context: &Context,
        descriptor: &cl_motion_estimation_desc_intel,
    ) -> Result<Accelerator> {
        let kind = CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL;
        let size = size_of_val(descriptor);
        let mut status = CL_SUCCESS;
        // SAFETY: the context is live, and the descriptor has the size and the type that are stated.
        let handle = unsafe { (self.create)(context.get(), kind, size, descriptor, &mut status) };
        if status != CL_SUCCESS {
            return Err(failed("create an accelerator")(ClError(status)));
        }
        Ok(Accelerator {
            handle,
            release: self.release,
        })
    }
}

impl Drop for Accelerator {
    fn drop(&mut self) {
        // SAFETY: the handle came from the same platform, and this is its only release.
        unsafe { (self.release)(self.handle) };
    }
}

fn function(platform: Platform, name: &CStr) -> Result<*mut c_void> {
    let loader = cl3::load_library().as_ref().ok();
    loader
        .and_then(|cl| cl.clGetExtensionFunctionAddressForPlatform(platform.id(), name.as_ptr()))
        .filter(|address| !address.is_null())
        .ok_or_else(|| unavailable(format!("the driver lists VME, but lacks {name:?}")))
}
