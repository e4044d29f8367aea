//! mvflow's back end for Intel's motion-estimation hardware (VME), through OpenCL.
//!
//! **It has never run on VME hardware.** Intel's compiler builds its kernel, Intel's driver accepts
//! its calls, and its values are checked against a software model; see `docs/intel-vme.md`.
//!
//! The hardware does one thing: a *pass*, which searches one small window for each 16x16
//! macroblock. An *engine* runs passes, through our own kernel or the driver's built-in one. Around
//! that, the host turns a request into passes, so that windows and predictors mean what they mean on
//! every other back end, and measures the distortions itself, so that they never include a cost.
//!
//! OpenCL is loaded at run time. This crate is a part of `mvflow`; depend on that instead, with its
//! feature `opencl`.

mod config;
mod costs;
mod discovery;
mod engine;
mod error;
mod field;
mod passes;
#[cfg(test)]
mod tests;
mod window;

use std::fmt;
use std::sync::{Mutex, PoisonError};

use mvflow_core::search::{BlockField, BlockSearch, SearchRequest};
use mvflow_core::{DeviceInfo, Result};

use crate::config::Config;
use crate::discovery::{Interface, VmeDevice};
use crate::engine::Engine;

/// The devices that have VME, in the order in which [`Vme::open`] prefers them.
///
/// The list is empty if there are none, and [`Vme::open`] then says why.
pub fn devices() -> Vec<DeviceInfo> {
    let devices = discovery::find().unwrap_or_default();
    devices.into_iter().map(|device| device.info).collect()
}

/// An open device with VME. Threads may share it, and their searches take turns.
///
/// ```no_run
/// use mvflow_core::search::{BlockSearch, SearchRequest, SearchSettings};
/// use mvflow_core::{PlaneBuf, Size};
///
/// let frame = PlaneBuf::from_fn(Size::new(64, 48), |x, y| (x * y) as u8)?;
/// let settings = SearchSettings::portable();
/// let request = SearchRequest::new(frame.as_plane(), frame.as_plane(), &settings)?;
/// let field = mvflow_opencl::Vme::open()?.search(&request)?;
/// assert_eq!(field.grid(), Size::new(8, 6));
/// # Ok::<(), mvflow_core::Error>(())
/// ```
pub struct Vme {
    info: DeviceInfo,
    interface: Interface,
    /// A kernel's arguments are state, so only one thread at a time may use it.
    engine: Mutex<Engine>,
}

impl Vme {
    /// Opens the first of [`devices`].
    ///
    /// # Errors
    /// [`Error::Unavailable`](mvflow_core::Error::Unavailable), saying what is missing: the OpenCL
    /// loader, a driver, or a device with VME.
    pub fn open() -> Result<Self> {
        Self::on(discovery::find()?.swap_remove(0))
    }

    fn on(device: VmeDevice) -> Result<Self> {
        Ok(Self {
            engine: Mutex::new(Engine::open(&device)?),
            interface: device.interface,
            info: device.info,
        })
    }
}

impl BlockSearch for Vme {
    fn device(&self) -> &DeviceInfo {
        &self.info
    }

    fn search(&self, request: &SearchRequest<'_>) -> Result<BlockField> {
        let (config, tiles) = Config::new(request.settings(), self.interface)?;
        let centres = field::centres(request);
        let matches = {
            // Every pass sets all of its arguments, so a panic leaves nothing behind to mend.
            let mut engine = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
            passes::search(&mut engine, request, &config, &centres, &tiles)?
        };
        field::assemble(request, &matches, &centres)
    }
}

impl fmt::Debug for Vme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Vme").field(&self.info).finish()
    }
}
