//! Errors and panics as status codes, and the checks of pointers.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mvflow::{Error, Result};

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum MvflowStatus {
    /// It succeeded.
    Ok = 0,
    /// An argument was refused, and nothing has changed.
    Invalid = 1,
    /// The back end lacks what was asked for.
    Unsupported = 2,
    /// No device was found.
    Unavailable = 3,
    /// The device has too little memory.
    OutOfMemory = 4,
    /// The device failed or was lost. Open a new context.
    DeviceFailed = 5,
    /// A fault in mvflow itself. Free the stream, if there is one, and please report it.
    Internal = 6,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last failure, which stays valid until its next.
#[unsafe(no_mangle)]
pub extern "C" fn mvflow_last_error() -> *const c_char {
    (LAST_ERROR.try_with(|message| message.borrow().as_ptr())).unwrap_or(c"".as_ptr())
}

/// Where a function writes a value. It may be uninitialised.
pub(crate) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub(crate) fn guarded(work: impl FnOnce() -> Result<()>) -> MvflowStatus {
    let (status, message) = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return MvflowStatus::Ok,
        Ok(Err(error)) => (status_of(&error), error.to_string()),
        Err(panic) => {
            let text = (panic.downcast_ref::<String>().map(String::as_str))
                .or(panic.downcast_ref().copied());
            (
                MvflowStatus::Internal,
                format!("a fault in mvflow: {}", text.unwrap_or("a panic")),
            )
        }
    };
    // While a thread ends, its message has no reader.
    let _ = LAST_ERROR
        .try_with(|last| last.replace(CString::new(message.replace('\0', "")).unwrap_or_default()));
    status
}

fn status_of(error: &Error) -> MvflowStatus {
    match error {
        Error::Unsupported { .. } => MvflowStatus::Unsupported,
        Error::Unavailable { .. } => MvflowStatus::Unavailable,
        Error::OutOfMemory(_) => MvflowStatus::OutOfMemory,
        Error::DeviceLost(_) | Error::Device(_) => MvflowStatus::DeviceFailed,
        _ => MvflowStatus::Invalid,
    }
}

/// Gives the caller a handle to what `make` makes, or null.
pub(crate) fn give<T>(
    out: Out<'_, *mut T>,
    make: impl FnOnce() -> Result<Option<T>>,
) -> MvflowStatus {
    guarded(|| {
        let out = required("the place for the handle", out)?.write(std::ptr::null_mut());
        if let Some(made) = make()? {
            *out = Box::into_raw(Box::new(made));
        }
        Ok(())
    })
}

/// Frees a handle. A lost device can panic even then.
pub(crate) fn free<T>(handle: Option<Box<T>>) {
    guarded(|| {
        drop(handle);
        Ok(())
    });
}

pub(crate) fn required<T>(name: &'static str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| Error::invalid(name, "NULL", "a valid pointer"))
}

/// `count` values at `first`, which may be null if there are none.
pub(crate) unsafe fn list<'a, T>(
    name: &'static str,
    first: *const T,
    count: usize,
) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required(name, (!first.is_null()).then_some(()))?;
    if !first.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        return Err(Error::invalid(
            name,
            format!("{count} values at {first:?}"),
            "aligned, and fit in memory",
        ));
    }
    // SAFETY: the caller has that many there.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

pub(crate) unsafe fn text<'a>(first: *const c_char) -> Option<std::borrow::Cow<'a, str>> {
    // SAFETY: a string that is not null ends with a zero.
    (!first.is_null()).then(|| unsafe { CStr::from_ptr(first) }.to_string_lossy())
}

/// The entry of `choices` that a C enum's value stands for.
pub(crate) fn choice<T: Clone>(name: &'static str, code: u32, choices: &[T]) -> Result<T> {
    let refusal = || Error::invalid(name, code, format!("0 to {}", choices.len() - 1));
    choices.get(code as usize).cloned().ok_or_else(refusal)
}
