//! Finds the devices that have VME, or says what is missing.

use std::sync::Mutex;

use cl3::ext::{CL_AVC_ME_VERSION_1_INTEL, CL_DEVICE_AVC_ME_VERSION_INTEL};
use mvflow_core::{Backend, DeviceInfo, DeviceKind, Result};
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError};
use opencl3::platform::{Platform, get_platforms};

use crate::error::unavailable;

/// A way to reach the hardware, the more capable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Interface {
    /// Our own kernel, on Intel's device-side AVC functions.
    DeviceSide,
    /// The driver's `block_motion_estimate_intel`.
    BuiltIn,
}

impl Interface {
    const fn extension(self) -> &'static str {
        match self {
            Self::DeviceSide => "cl_intel_device_side_avc_motion_estimation",
            Self::BuiltIn => "cl_intel_motion_estimation",
        }
    }

    /// Only a whole token in the list of extensions is proof: drivers list `cl_intel_accelerator`,
    /// and even enqueue the built-in kernel, on GPUs that have no VME.
    fn is_listed(self, extensions: &str) -> bool {
        extensions
            .split_whitespace()
            .any(|token| token == self.extension())
    }

    pub fn is_offered_by(self, device: Device) -> bool {
        let listed = device.extensions().is_ok_and(|list| self.is_listed(&list));
        listed && (self == Self::BuiltIn || has_whole_avc_interface(device))
    }
}

/// Beignet lists the extension, but searches its smallest window whichever is asked for.
fn has_whole_avc_interface(device: Device) -> bool {
    let version = device.get_data(CL_DEVICE_AVC_ME_VERSION_INTEL);
    version.is_ok_and(|bytes| bytes == CL_AVC_ME_VERSION_1_INTEL.to_ne_bytes())
        && device.version().is_ok_and(|name| !name.contains("beignet"))
}

/// A device with VME, and the interface to use on it.
#[derive(Clone, Debug)]
pub(crate) struct VmeDevice {
    pub platform: Platform,
    pub device: Device,
    pub interface: Interface,
    pub info: DeviceInfo,
}

impl VmeDevice {
    fn new(platform: Platform, device: Device) -> Option<Self> {
        let interface = [Interface::DeviceSide, Interface::BuiltIn]
            .into_iter()
            .find(|interface| interface.is_offered_by(device))?;
        let kind = match device.dev_type().ok()? & CL_DEVICE_TYPE_GPU {
            0 => DeviceKind::Software,
            _ => DeviceKind::Gpu,
        };
        let driver = format!(
            "OpenCL driver {}, {}",
            device.driver_version().ok()?,
            interface.extension()
        );
        Some(Self {
            platform,
            device,
            interface,
            info: DeviceInfo::new(Backend::Vme, kind, device.name().ok()?, driver),
        })
    }
}

/// One device or more, the most capable first.
pub(crate) fn find() -> Result<Vec<VmeDevice>> {
    // A driver starts on the first query. PoCL hands half-made devices to a second thread meanwhile.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let mut found = Vec::new();
    let mut others = Vec::new();
    for platform in platforms()? {
        // One broken driver must not hide the devices of another.
        for id in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            let device = Device::new(id);
            match VmeDevice::new(platform, device) {
                Some(device) => found.push(device),
                None => others.extend(device.name()),
            }
        }
    }
    if found.is_empty() {
        let seen = match others.as_slice() {
            [] => "no device at all".into(),
            names => names.join(", "),
        };
        return Err(unavailable(format!(
            "no OpenCL device has VME, which Intel's GPUs lost after Ice Lake (found {seen})"
        )));
    }
    found.sort_by_key(|device| device.interface);
    Ok(found)
}

fn platforms() -> Result<Vec<Platform>> {
    if let Err(cause) = cl3::load_library() {
        return Err(unavailable(format!(
            "the OpenCL loader could not be opened ({cause}); install it, or name it in \
             OPENCL_DYLIB_PATH"
        )));
    }
    match get_platforms() {
        Ok(platforms) if !platforms.is_empty() => Ok(platforms),
        Ok(_) | Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Err(unavailable(
            "the OpenCL loader found no platform; install Intel's OpenCL driver",
        )),
        Err(error) => Err(unavailable(format!(
            "the OpenCL loader could not list its platforms: {error}"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::Interface;

    #[test]
    fn only_a_whole_token_counts_as_an_extension() {
        let others = "cl_intel_accelerator cl_intel_motion_estimation_2 cl_khr_icd";
        assert!(!Interface::BuiltIn.is_listed(others));
        assert!(Interface::BuiltIn.is_listed("cl_khr_icd cl_intel_motion_estimation "));
        assert!(!Interface::DeviceSide.is_listed("cl_intel_motion_estimation"));
    }
}
