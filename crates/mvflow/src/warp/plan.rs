//! Recording a warp.

use mvflow_core::frame::{ChromaSiting, FrameFormat, FrameLayout};
use mvflow_core::{Error, Result, Size, check_range};
use mvflow_shaders::Shader;
use mvflow_shaders::frame::PlaneParams;
use mvflow_shaders::warp as shaders;

use crate::device::{Commands, Frame, Kernel, Planes, Recorder, check_storage, tile_groups};
use crate::engine::GpuPlanes;

const VECTOR_BYTES: u32 = size_of::<[f32; 2]>() as u32;

/// [Warps](crate::Context::warp) frames of one size and format, by a flow that is on the GPU.
#[derive(Debug)]
pub struct WarpPlan {
    warp: Warp,
    source: Planes,
    /// The least that a buffer of vectors must hold.
    vector_bytes: u64,
}

impl WarpPlan {
    /// For flows whose rows are `vector_stride` bytes apart, which 8 must divide. Those of a
    /// [`FlowPlan`](crate::gpu::FlowPlan) state [theirs](crate::gpu::FlowBuffers::vector_stride).
    pub fn new(
        recorder: &Recorder,
        size: Size,
        format: FrameFormat,
        vector_stride: u32,
    ) -> Result<Self> {
        size.validate_frame()?;
        let row_bytes = VECTOR_BYTES * size.width;
        check_range("the vectors' stride", vector_stride, row_bytes..=u32::MAX)?;
        if !vector_stride.is_multiple_of(VECTOR_BYTES) {
            return Err(Error::invalid(
                "the vectors' stride",
                vector_stride,
                "a multiple of 8",
            ));
        }
        let layout = FrameLayout::new(size, format, ChromaSiting::default());
        Ok(Self {
            warp: Warp::by_flow(recorder, layout, vector_stride / VECTOR_BYTES)?,
            source: Planes::new(recorder, layout)?,
            vector_bytes: u64::from(vector_stride) * u64::from(size.height - 1)
                + u64::from(row_bytes),
        })
    }

    /// The warped frame, in a storage buffer that can also be copied from. Every channel has a plane
    /// of its own, even if the format packs them, and deep samples are `u16` with the low bits in use.
    pub fn results(&self) -> &wgpu::Buffer {
        self.warp.result.buffer()
    }

    /// The offset and the stride of each channel's plane, in bytes, in the format's order.
    pub fn planes(&self) -> Vec<(u32, u32)> {
        let planes = self.source.layout().planes().iter();
        planes
            .map(|plane| (4 * plane.offset, 4 * plane.stride))
            .collect()
    }

    /// Records the warp of `frame` by a storage buffer of `vec2<f32>`, such as
    /// [`FlowBuffers::vectors`](crate::gpu::FlowBuffers::vectors).
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        vectors: &wgpu::Buffer,
    ) -> Result<()> {
        let layout = self.source.layout();
        frame.size().check_equals("the frame", layout.size())?;
        frame.format().check_equals(layout.format())?;
        frame.check_whole()?;
        check_storage("the buffer of vectors", vectors, self.vector_bytes)?;
        if vectors == self.results() {
            return Err(Error::invalid(
                "the buffer of vectors",
                "the plan's own result",
                "another buffer",
            ));
        }
        let mut commands = Commands::new(encoder);
        self.source.load(&mut commands, frame)?;
        self.warp.encode(&mut commands, &self.source, vectors)
    }
}

/// The kernels and the result, which the blocking call and the stabiliser share.
#[derive(Debug)]
pub(crate) struct Warp {
    /// One for each plane.
    kernels: Vec<Kernel>,
    pub(crate) result: GpuPlanes,
}

impl Warp {
    /// `vector_stride` counts vectors.
    pub(super) fn by_flow(
        recorder: &Recorder,
        layout: FrameLayout,
        vector_stride: u32,
    ) -> Result<Self> {
        Self::new(recorder, layout, &shaders::warp(), vector_stride)
    }

    pub(crate) fn by_maps(recorder: &Recorder, layout: FrameLayout) -> Result<Self> {
        Self::new(recorder, layout, &shaders::transform(), 0)
    }

    fn new(
        recorder: &Recorder,
        layout: FrameLayout,
        shader: &Shader,
        vector_stride: u32,
    ) -> Result<Self> {
        let result = GpuPlanes::new(recorder, layout)?;
        let kernels = (0..layout.planes().len()).map(|index| {
            let params = PlaneParams {
                spacing: [1, vector_stride],
                ..PlaneParams::new(&layout, index)
            };
            recorder.kernel(shader.clone(), &params)
        });
        Ok(Self {
            kernels: kernels.collect::<Result<_>>()?,
            result,
        })
    }

    /// `places` holds the vectors, or the maps.
    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        source: &Planes,
        places: &wgpu::Buffer,
    ) -> Result<()> {
        for (kernel, plane) in self.kernels.iter().zip(self.result.layout().planes()) {
            let buffers = [source.buffer(), places, self.result.buffer()];
            commands.dispatch(
                kernel,
                &buffers,
                tile_groups(plane.stride, plane.size.height),
            )?;
        }
        Ok(())
    }
}
