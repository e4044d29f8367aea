//! Which back end and which device run the kernels.

use std::fmt;

/// A way to run the kernels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU through wgpu if there is one, else the CPU, which beats a software adapter.
    #[default]
    Auto,
    /// Any wgpu adapter, software ones included. Honours `WGPU_BACKEND` and `WGPU_ADAPTER_NAME`.
    Wgpu,
    /// The CPU, in the caller's rayon pool. Gives the same bits as [`Backend::Wgpu`].
    Cpu,
    /// Intel's motion-estimation hardware, for block search only. Needs the feature `opencl`.
    Vme,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Wgpu => "wgpu",
            Self::Cpu => "cpu",
            Self::Vme => "vme",
        })
    }
}

/// What kind of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A hardware GPU.
    Gpu,
    /// A GPU driver that runs on the CPU, such as lavapipe or WARP.
    Software,
    /// The CPU itself.
    Cpu,
}

/// A device that can run the kernels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The back end that drives it; never [`Backend::Auto`].
    pub backend: Backend,
    /// Hardware or software.
    pub kind: DeviceKind,
    /// The device's own name.
    pub name: String,
    /// The interface and driver, for people to read.
    pub driver: String,
}

impl DeviceInfo {
    /// Describes a device.
    pub fn new(backend: Backend, kind: DeviceKind, name: String, driver: String) -> Self {
        Self {
            backend,
            kind,
            name,
            driver,
        }
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}: {})", self.name, self.backend, self.driver)
    }
}
