//! Finding an adapter and opening a device, for callers that bring none.

use std::fmt;
use std::sync::OnceLock;

use mvflow_core::{Backend, DeviceInfo, DeviceKind, Error, Result};

use super::Recorder;

const NAME_VARIABLE: &str = "WGPU_ADAPTER_NAME";

/// Memory blocks that buffers are cut from. wgpu's default would reserve 192 MB for the first frame.
const MEMORY_BLOCK_BYTES: std::ops::Range<u64> = (4 << 20)..(8 << 20);

/// How [`Recorder::open`] opens a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceOptions {
    /// Ask for no optional feature and only wgpu's downlevel limits, as the weakest device
    /// offers. The results are the same. The default is whether `MVFLOW_BASELINE` is `1`.
    pub baseline: bool,
    /// A part of the adapter's name, in any letter case. Without one, `WGPU_ADAPTER_NAME` is taken.
    pub adapter: Option<String>,
}

impl Default for DeviceOptions {
    fn default() -> Self {
        Self {
            baseline: std::env::var_os("MVFLOW_BASELINE").is_some_and(|value| value == "1"),
            adapter: None,
        }
    }
}

/// A GPU that [`Backend::Auto`] did not take. Its `Display` is a sentence for users.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassedOver {
    /// The GPU.
    pub device: DeviceInfo,
    /// Why it was not taken.
    pub reason: String,
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} was passed over: {}", self.device, self.reason)
    }
}

impl Recorder {
    /// Opens the device that [`Backend::Wgpu`] would use, without blocking, as a browser requires.
    ///
    /// That is the fastest kind of adapter that `WGPU_BACKEND` allows and whose name contains
    /// [`adapter`](DeviceOptions::adapter).
    pub async fn open(options: &DeviceOptions) -> Result<Self> {
        let (setting, wanted) = match &options.adapter {
            Some(name) => ("the adapter asked for", name.clone()),
            None => (
                NAME_VARIABLE,
                std::env::var(NAME_VARIABLE).unwrap_or_default(),
            ),
        };
        let adapters = adapters().await;
        if let Some(adapter) = adapters.iter().find(|adapter| is_named(adapter, &wanted)) {
            return open(adapter, options).await;
        }
        let names: Vec<_> = adapters
            .iter()
            .map(|adapter| adapter.get_info().name)
            .collect();
        Err(unavailable(if names.is_empty() {
            "no adapter can run compute shaders; install a GPU driver or a software one such as \
             lavapipe, and check WGPU_BACKEND"
                .to_owned()
        } else {
            format!("{setting} is {wanted:?}, but the adapters are {names:?}")
        }))
    }
}

/// Opens the best hardware adapter that opens, if there is one, and notes those before it.
pub(crate) async fn open_hardware(passed_over: &mut Vec<PassedOver>) -> Option<Recorder> {
    let wanted = std::env::var(NAME_VARIABLE).unwrap_or_default();
    for adapter in all_adapters().await {
        let device = describe(&adapter.get_info());
        let reason = if device.kind != DeviceKind::Gpu {
            continue;
        } else if !can_compute(&adapter) {
            "it cannot run compute shaders".to_owned()
        } else if !is_named(&adapter, &wanted) {
            format!("{NAME_VARIABLE} is {wanted:?}")
        } else {
            match open(&adapter, &DeviceOptions::default()).await {
                Ok(recorder) => return Some(recorder),
                Err(Error::Unavailable { reason, .. }) => format!("it did not open: {reason}"),
                Err(error) => error.to_string(),
            }
        };
        passed_over.push(PassedOver { device, reason });
    }
    None
}

/// The adapters that can run the kernels, best first.
pub(crate) async fn adapters() -> Vec<wgpu::Adapter> {
    all_adapters()
        .await
        .into_iter()
        .filter(can_compute)
        .collect()
}

fn can_compute(adapter: &wgpu::Adapter) -> bool {
    (adapter.get_downlevel_capabilities().flags).contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
}

async fn all_adapters() -> Vec<wgpu::Adapter> {
    // One instance, never dropped: NVIDIA's driver crashes when instances come and go in parallel.
    static INSTANCE: OnceLock<wgpu::Instance> = OnceLock::new();
    let instance = INSTANCE.get_or_init(|| {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // A debug build's default flags would turn FXC's optimiser off. The environment can ask.
        descriptor.flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(descriptor.with_env())
    });
    let list = |backends| one_at_a_time(|| instance.enumerate_adapters(backends));
    let mut adapters = list(wgpu::Backends::all() - wgpu::Backends::GL).await;
    // OpenGL's are listed once, and never dropped. Every listing would make another lock for the same
    // context, and wgpu panics when two threads take that together. A browser's cannot compute.
    static OF_GL: OnceLock<Vec<wgpu::Adapter>> = OnceLock::new();
    if !cfg!(target_family = "wasm") {
        adapters
            .extend_from_slice(OF_GL.get_or_init(|| pollster::block_on(list(wgpu::Backends::GL))));
    }
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let speed = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => 0,
            wgpu::DeviceType::IntegratedGpu => 1,
            wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
            wgpu::DeviceType::Cpu => 3,
        };
        (speed, info.backend == wgpu::Backend::Gl)
    });
    adapters
}

pub(crate) fn describe(info: &wgpu::AdapterInfo) -> DeviceInfo {
    let software = info.device_type == wgpu::DeviceType::Cpu;
    let kind = if software {
        DeviceKind::Software
    } else {
        DeviceKind::Gpu
    };
    let parts = [info.backend.to_str(), &info.driver, &info.driver_info];
    let driver = parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(", ");
    DeviceInfo::new(Backend::Wgpu, kind, info.name.clone(), driver)
}

fn is_named(adapter: &wgpu::Adapter, wanted: &str) -> bool {
    adapter
        .get_info()
        .name
        .to_lowercase()
        .contains(&wanted.to_lowercase())
}

async fn open(adapter: &wgpu::Adapter, options: &DeviceOptions) -> Result<Recorder> {
    // No kernel needs these. The formats are for callers who make a decoder's textures on our device.
    let useful = wgpu::Features::TIMESTAMP_QUERY
        | wgpu::Features::TEXTURE_FORMAT_NV12
        | wgpu::Features::TEXTURE_FORMAT_P010
        | wgpu::Features::TEXTURE_FORMAT_16BIT_NORM;
    let (required_features, required_limits) = if options.baseline {
        (wgpu::Features::empty(), wgpu::Limits::downlevel_defaults())
    } else {
        (adapter.features() & useful, adapter.limits())
    };
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("mvflow"),
        required_features,
        required_limits,
        memory_hints: wgpu::MemoryHints::Manual {
            suballocated_device_memory_block_size: MEMORY_BLOCK_BYTES,
        },
        ..Default::default()
    };
    let opened = one_at_a_time(|| adapter.request_device(&descriptor)).await;
    let (device, queue) = opened.map_err(|error| unavailable(error.to_string()))?;
    Recorder::new(&device, &queue)
}

/// NVIDIA's driver crashes on parallel set-up. Native wgpu does the work before it returns the
/// future, so the lock is never held across an await.
fn one_at_a_time<F>(start: impl FnOnce() -> F) -> F {
    static SET_UP: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = super::lock(&SET_UP);
    start()
}

fn unavailable(reason: String) -> Error {
    Error::Unavailable {
        backend: Backend::Wgpu,
        reason,
    }
}
