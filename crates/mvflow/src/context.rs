//! Choosing a back end.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use mvflow_core::{Backend, DeviceInfo, DeviceKind, Error, Result};

use crate::device::{self as gpu, Recorder};
use crate::engine::{Engine, GpuEngine, lock};

/// An open device, on which every blocking call and stream runs.
///
/// Opening one is slow and its first call of each kind compiles shaders, so keep it. Clones are
/// cheap and share the device, and any number of threads may call at once.
#[derive(Clone)]
pub struct Context(Arc<(DeviceInfo, Engine)>);

impl Context {
    /// Opens a back end. [`device`](Self::device) tells what was found.
    pub fn new(backend: Backend) -> Result<Self> {
        if cfg!(target_family = "wasm") && matches!(backend, Backend::Auto | Backend::Wgpu) {
            let reason =
                "a browser cannot block; use Recorder::open and Recorder::context".to_owned();
            return Err(Error::Unavailable { backend, reason });
        }
        match backend {
            Backend::Auto => {
                let recorder = pollster::block_on(gpu::open_hardware_device());
                recorder.map_or_else(
                    || Self::new(Backend::Cpu),
                    |recorder| Ok(recorder.context()),
                )
            }
            Backend::Wgpu => Ok(pollster::block_on(Recorder::open(&Default::default()))?.context()),
            Backend::Cpu => Ok(Self(Arc::new((cpu_device(), Engine::Cpu)))),
            #[cfg(feature = "opencl")]
            Backend::Vme => {
                use mvflow_core::search::BlockSearch;

                let vme = mvflow_opencl::Vme::open()?;
                Ok(Self(Arc::new((
                    vme.device().clone(),
                    Engine::Vme(Arc::new(vme)),
                ))))
            }
            _ => {
                let reason = "this build lacks the cargo feature `opencl`".to_owned();
                Err(Error::Unavailable { backend, reason })
            }
        }
    }

    /// The back end and the device that do the work.
    pub fn device(&self) -> &DeviceInfo {
        &self.0.0
    }

    /// Has the GPU time its kernels from now on, or stop; see [`last_gpu_time`](Self::last_gpu_time).
    /// That makes each call some microseconds slower. Devices without timestamps refuse.
    pub fn set_gpu_timing(&self, on: bool) -> Result<()> {
        match self.engine() {
            Engine::Gpu(gpu)
                if gpu
                    .recorder
                    .device()
                    .features()
                    .contains(wgpu::Features::TIMESTAMP_QUERY) =>
            {
                gpu.timing.store(on, Ordering::Relaxed);
                *lock(&gpu.last_time) = None;
                Ok(())
            }
            _ if !on => Ok(()),
            _ => {
                let what = "GPU timing on this device".to_owned();
                Err(Error::Unsupported {
                    backend: self.device().backend,
                    what,
                })
            }
        }
    }

    /// While timing is on, the time from the first dispatch to the last of the latest call or
    /// stream result, on any thread. Uploads and readback are not part of it.
    pub fn last_gpu_time(&self) -> Option<Duration> {
        match self.engine() {
            Engine::Gpu(gpu) => *lock(&gpu.last_time),
            Engine::Cpu | Engine::Vme(_) => None,
        }
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.0.1
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(self.device()).finish()
    }
}

impl Recorder {
    /// Blocking calls and streams on this device. Unlike recording, they submit to its queue and
    /// poll it.
    pub fn context(&self) -> Context {
        let info = gpu::describe(&self.device().adapter_info());
        let engine = GpuEngine::new(self.clone(), info.kind == DeviceKind::Gpu);
        Context(Arc::new((info, Engine::Gpu(Arc::new(engine)))))
    }
}

/// Every device that some back end can use: wgpu's adapters, best first, then VME's, then the CPU.
pub fn devices() -> Vec<DeviceInfo> {
    let mut devices = Vec::new();
    if !cfg!(target_family = "wasm") {
        let adapters = pollster::block_on(gpu::adapters());
        devices.extend(
            adapters
                .iter()
                .map(|adapter| gpu::describe(&adapter.get_info())),
        );
    }
    #[cfg(feature = "opencl")]
    devices.extend(mvflow_opencl::devices());
    devices.push(cpu_device());
    devices
}

fn cpu_device() -> DeviceInfo {
    DeviceInfo::new(
        Backend::Cpu,
        DeviceKind::Cpu,
        "CPU".to_owned(),
        std::env::consts::ARCH.to_owned(),
    )
}
