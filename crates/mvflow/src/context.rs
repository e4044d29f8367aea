//! Opening a back end.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use mvflow_core::frame::FrameFormat;
use mvflow_core::{Backend, DeviceInfo, DeviceKind, Error, Result, Size};

use crate::device::{self, DeviceOptions, PassedOver, Recorder};
use crate::engine::{Engine, Gpu, IntoFrame, Pyramid, StagingFrame};

/// What [`Context::with_options`] opens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContextOptions {
    /// The back end.
    pub backend: Backend,
    /// A part of the name of one of wgpu's adapters among the [`devices`], in any letter case.
    ///
    /// It takes the place of `WGPU_ADAPTER_NAME`. With [`Backend::Auto`] too, the adapter is taken even
    /// if it is a software one, and its absence is an error.
    pub adapter: Option<String>,
}

impl ContextOptions {
    /// `backend`, on its best device.
    pub fn new(backend: Backend) -> Self {
        Self {
            backend,
            adapter: None,
        }
    }
}

/// An open device, on which every blocking call and stream runs.
///
/// Opening one is slow and its first call of each kind compiles shaders, so keep it. Clones are
/// cheap and share the device, and any number of threads may call at once.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    device: DeviceInfo,
    engine: Engine,
    passed_over: Vec<PassedOver>,
}

impl Context {
    /// Opens a back end. [`device`](Self::device) tells what was found.
    pub fn new(backend: Backend) -> Result<Self> {
        Self::with_options(&ContextOptions::new(backend))
    }

    /// The same, with a choice of adapter.
    ///
    /// ```
    /// let mut options = mvflow::ContextOptions::default();
    /// options.adapter = Some("no such GPU".to_owned());
    /// let refusal = mvflow::Context::with_options(&options).unwrap_err();
    /// assert!(refusal.to_string().contains("no such GPU"));
    /// ```
    pub fn with_options(options: &ContextOptions) -> Result<Self> {
        let ContextOptions { backend, adapter } = options.clone();
        let unavailable = |reason: &str| Error::Unavailable {
            backend,
            reason: reason.to_owned(),
        };
        let mut passed_over = Vec::new();
        let (device, engine) = match (backend, adapter) {
            (Backend::Auto | Backend::Wgpu, _) if cfg!(target_family = "wasm") => {
                return Err(unavailable(
                    "a browser cannot block; use Recorder::open and Recorder::context",
                ));
            }
            (Backend::Auto, None) => {
                let recorder = pollster::block_on(device::open_hardware(&mut passed_over));
                recorder.map_or_else(on_cpu, on_gpu)
            }
            (Backend::Auto | Backend::Wgpu, adapter) => {
                let options = DeviceOptions {
                    adapter,
                    ..DeviceOptions::default()
                };
                on_gpu(pollster::block_on(Recorder::open(&options))?)
            }
            (_, Some(adapter)) => {
                let accepted = format!("left out for the {backend} back end");
                return Err(Error::invalid(
                    "the adapter",
                    format!("{adapter:?}"),
                    accepted,
                ));
            }
            (Backend::Cpu, None) => on_cpu(),
            #[cfg(feature = "opencl")]
            (Backend::Vme, None) => {
                let vme = mvflow_opencl::Vme::open()?;
                (
                    mvflow_core::search::BlockSearch::device(&vme).clone(),
                    Engine::Host(Some(Arc::new(vme))),
                )
            }
            (_, None) => return Err(unavailable("this build lacks the cargo feature `opencl`")),
        };
        Ok(Self(Arc::new(Shared {
            device,
            engine,
            passed_over,
        })))
    }

    /// The back end and the device that do the work.
    pub fn device(&self) -> &DeviceInfo {
        &self.0.device
    }

    /// The hardware GPUs that [`Backend::Auto`] tried before this device, each with why it was not taken.
    pub fn passed_over(&self) -> &[PassedOver] {
        &self.0.passed_over
    }

    /// The recording level on this context's device, if that is one of wgpu's.
    pub fn recorder(&self) -> Option<&Recorder> {
        self.engine().gpu().map(|gpu| &gpu.queue.recorder)
    }

    /// Loads a frame that more than one call will use.
    ///
    /// ```
    /// # use mvflow::*;
    /// # let context = Context::new(Backend::Auto)?;
    /// let (luma, stride) = (vec![128; 704 * 480], 704);
    /// let pyramid = context.pyramid(Plane::with_stride(&luma, Size::new(640, 480), stride)?)?;
    /// assert_eq!(pyramid.size(), Size::new(640, 480));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pyramid<'a>(&self, frame: impl IntoFrame<'a>) -> Result<Pyramid> {
        self.engine().load(frame.into_frame()?)
    }

    /// Memory to read or decode a frame into, which any call or stream of this context then takes
    /// without a copy.
    ///
    /// ```
    /// # use mvflow::*;
    /// # use std::io::Read;
    /// # let context = Context::new(Backend::Auto)?;
    /// # let mut file = std::io::repeat(128);
    /// let size = Size::new(640, 480);
    /// let mut stream = context.block_stream(size, &BlockStreamSettings::default())?;
    /// let mut frame = context.staging_frame(size, FrameFormat::I420)?;
    /// for plane in frame.planes_mut() {
    ///     file.read_exact(plane)?;
    /// }
    /// stream.push(frame)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn staging_frame(&self, size: Size, format: FrameFormat) -> Result<StagingFrame> {
        self.engine().staging_frame(size, format)
    }

    /// Frees the plans and buffers that earlier calls left for later ones. Compiled shaders stay.
    ///
    /// A context frees by itself what some hundreds of calls in a row have not needed. This is for one
    /// that is about to stand idle.
    pub fn release_memory(&self) {
        self.engine().gpu().inspect(|gpu| gpu.release_memory());
    }

    /// Has the GPU time its kernels from now on, or stop; see [`last_gpu_time`](Self::last_gpu_time).
    /// That makes each call some microseconds slower. Devices without timestamps refuse.
    pub fn set_gpu_timing(&self, on: bool) -> Result<()> {
        let has_timestamps = |gpu: &&Gpu| {
            (gpu.queue.recorder.device().features()).contains(wgpu::Features::TIMESTAMP_QUERY)
        };
        match self.engine().gpu().filter(has_timestamps) {
            Some(gpu) => gpu.queue.set_timing(on),
            None if on => {
                let (backend, what) = (
                    self.device().backend,
                    "GPU timing on this device".to_owned(),
                );
                return Err(Error::Unsupported { backend, what });
            }
            None => {}
        }
        Ok(())
    }

    /// While timing is on, the time from the first dispatch to the last of the latest call or
    /// stream result, on any thread. Uploads and readback are not part of it. It is `None` if the
    /// driver's timestamps cannot be true.
    pub fn last_gpu_time(&self) -> Option<Duration> {
        self.engine().gpu()?.queue.last_time()
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.0.engine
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
        let (device, engine) = on_gpu(self.clone());
        Context(Arc::new(Shared {
            device,
            engine,
            passed_over: Vec::new(),
        }))
    }
}

/// Every device that some back end can use: wgpu's adapters, best first, then VME's, then the CPU.
pub fn devices() -> Vec<DeviceInfo> {
    let mut devices = Vec::new();
    if !cfg!(target_family = "wasm") {
        let adapters = pollster::block_on(device::adapters());
        devices.extend((adapters.iter()).map(|adapter| device::describe(&adapter.get_info())));
    }
    #[cfg(feature = "opencl")]
    devices.extend(mvflow_opencl::devices());
    devices.push(on_cpu().0);
    devices
}

fn on_gpu(recorder: Recorder) -> (DeviceInfo, Engine) {
    let device = device::describe(&recorder.device().adapter_info());
    let gpu = Gpu::new(recorder, device.kind == DeviceKind::Gpu);
    (device, Engine::Gpu(gpu))
}

fn on_cpu() -> (DeviceInfo, Engine) {
    let (name, driver) = ("CPU".to_owned(), std::env::consts::ARCH.to_owned());
    (
        DeviceInfo::new(Backend::Cpu, DeviceKind::Cpu, name, driver),
        Engine::Host(None),
    )
}
