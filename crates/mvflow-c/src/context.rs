//! Opening a device.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use mvflow::{Backend, Context, ContextOptions};

use crate::status::{MvflowStatus, choice, free, give, text};

/// What runs the jobs. All give the same bits.
#[repr(C)]
pub enum MvflowBackend {
    /// A hardware GPU if there is one, else the CPU.
    Auto = 0,
    /// Any adapter, software ones included.
    Wgpu = 1,
    /// The CPU.
    Cpu = 2,
}

/// An open device. Opening one is slow, so keep it.
pub struct MvflowContext {
    pub(crate) context: Context,
    device: CString,
}

/// Opens an MvflowBackend. `adapter` is a part of an adapter's name, or NULL for the best.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mvflow_context_open(
    backend: u32,
    adapter: *const c_char,
    context: Option<&mut MaybeUninit<*mut MvflowContext>>,
) -> MvflowStatus {
    give(context, || {
        let backends = [Backend::Auto, Backend::Wgpu, Backend::Cpu];
        let mut options = ContextOptions::new(choice("the back end", backend, &backends)?);
        // SAFETY: the header's contract.
        options.adapter = unsafe { text(adapter) }.map(String::from);
        let context = Context::with_options(&options)?;
        let device = CString::new(context.device().to_string()).unwrap_or_default();
        Ok(Some(MvflowContext { context, device }))
    })
}

/// The device and its driver, for people to read. It lives as long as the context; NULL gives "".
#[unsafe(no_mangle)]
pub extern "C" fn mvflow_context_device(context: Option<&MvflowContext>) -> *const c_char {
    context.map_or(c"".as_ptr(), |context| context.device.as_ptr())
}

/// Its streams and results stay valid.
#[unsafe(no_mangle)]
pub extern "C" fn mvflow_context_free(context: Option<Box<MvflowContext>>) {
    free(context);
}
