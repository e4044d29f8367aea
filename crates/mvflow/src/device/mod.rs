//! What every job's plan is made of: a wgpu device, its kernels, and frames on it.
//!
//! Nothing here submits or waits; that is the engine's work. [`crate::gpu`] shows the public parts.

mod adapter;
mod commands;
mod counter;
mod errors;
mod frame;
mod kernel;
mod load;
mod pipeline;
mod planes;
mod pyramid;
mod recorder;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use adapter::{DeviceOptions, PassedOver};
pub use frame::Frame;
pub use pyramid::{LevelLayout, Pyramid};
pub use recorder::Recorder;

pub(crate) use adapter::{adapters, describe, open_hardware};
pub(crate) use commands::{Commands, Submissions, linear_groups};
pub(crate) use counter::PassCounter;
pub(crate) use errors::{catch_errors, lost};
pub(crate) use frame::check_storage;
pub(crate) use kernel::{Kernel, KernelLog};
pub(crate) use planes::{Planes, tile_groups};
pub(crate) use pyramid::level_layout;

/// Our locks guard caches, which a panic elsewhere leaves whole.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
