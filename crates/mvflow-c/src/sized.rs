//! Structs that start with their own size, so that they can grow.

use bytemuck::Pod;
use mvflow::{Error, Result};

use crate::status::{MvflowStatus, guarded, required};

/// Refuses a size that no release has given `T`.
fn check<T>(size: usize) -> Result<()> {
    if (size_of::<u32>()..=size_of::<T>()).contains(&size) && size.is_multiple_of(align_of::<T>()) {
        return Ok(());
    }
    Err(Error::invalid(
        "struct_size",
        size,
        format!(
            "the struct's sizeof, which is {} in this release",
            size_of::<T>()
        ),
    ))
}

/// The caller's fields, and `defaults` for those that its header did not have, or if it is null.
pub(crate) unsafe fn read<T: Pod>(given: *const T, mut defaults: T) -> Result<T> {
    if !given.is_null() {
        // SAFETY: every such struct starts with its size.
        let size = unsafe { given.cast::<u32>().read_unaligned() } as usize;
        check::<T>(size)?;
        // SAFETY: the caller's struct has that many bytes, ours no fewer, and any bytes are a `T`.
        unsafe {
            given
                .cast::<u8>()
                .copy_to_nonoverlapping((&raw mut defaults).cast(), size)
        };
    }
    Ok(defaults)
}

/// Fills the caller's struct of `size` bytes.
pub(crate) unsafe fn write<T: Pod>(
    target: *mut T,
    size: usize,
    defaults: impl FnOnce() -> Result<T>,
) -> MvflowStatus {
    guarded(|| {
        required("the settings", (!target.is_null()).then_some(()))?;
        check::<T>(size)?;
        let mut defaults = defaults()?;
        let bytes = bytemuck::bytes_of_mut(&mut defaults);
        bytes[..size_of::<u32>()].copy_from_slice(&(size as u32).to_ne_bytes());
        // SAFETY: the caller's struct has that many bytes, and ours no fewer.
        unsafe {
            target
                .cast::<u8>()
                .copy_from_nonoverlapping(bytes.as_ptr(), size)
        };
        Ok(())
    })
}
