//! Recording motion compensation.

use mvflow_core::search::BlockSize;
use mvflow_core::{Error, Result, Size};
use mvflow_shaders::search::{self as shaders, CompensateParams, GROUP_TILES};

use crate::device::{Commands, Kernel, Pyramid, Recorder, check_storage, level_layout};

/// Predicts frames of one size from a reference and vectors.
#[derive(Debug)]
pub struct CompensationPlan {
    size: Size,
    cell: BlockSize,
    kernel: Kernel,
    prediction: wgpu::Buffer,
}

impl CompensationPlan {
    /// For frames of `size` with one vector for each `cell`, which with partitions is 4x4.
    pub fn new(recorder: &Recorder, size: Size, cell: BlockSize) -> Result<Self> {
        size.validate_frame()?;
        let params = CompensateParams {
            plane: level_layout(size, 0),
            columns: size.cells(cell.side()).width,
            span_bits: cell.side().ilog2(),
            stride: stride(size) / 4,
        };
        Ok(Self {
            size,
            cell,
            kernel: recorder.kernel(shaders::compensate(), &params)?,
            prediction: recorder.buffer("prediction", u64::from(stride(size) * size.height))?,
        })
    }

    /// The reductions that its pyramid must have: none.
    pub fn reductions(&self) -> u32 {
        0
    }

    /// A storage buffer of grey bytes in rows that are [`stride`](Self::stride) apart, ready to be
    /// copied to an `R8Unorm` texture. The bytes between rows are undefined.
    pub fn results(&self) -> &wgpu::Buffer {
        &self.prediction
    }

    /// Bytes from one row of the prediction to the next: the width, rounded up to a multiple of 256.
    pub fn stride(&self) -> u32 {
        stride(self.size)
    }

    /// Records the prediction. `vectors` is a storage buffer that starts with one packed vector a
    /// cell, such as [`SearchPlan::results`](super::SearchPlan::results).
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        reference: &Pyramid,
        vectors: &wgpu::Buffer,
    ) -> Result<()> {
        reference.check("the reference", self.size, 0)?;
        let cells = self.size.cells(self.cell.side()).area();
        check_storage("the buffer of vectors", vectors, 4 * cells as u64)?;
        if *vectors == self.prediction {
            return Err(Error::invalid(
                "the buffer of vectors",
                "the plan's own prediction",
                "another buffer",
            ));
        }
        self.encode(&mut Commands::new(encoder), reference, vectors)
    }

    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        reference: &Pyramid,
        vectors: &wgpu::Buffer,
    ) -> Result<()> {
        let Size { width, height } = self.size;
        commands.dispatch(
            &self.kernel,
            &[reference.buffer(), vectors, &self.prediction],
            [width.div_ceil(4 * GROUP_TILES), height.div_ceil(16)],
        )
    }
}

fn stride(size: Size) -> u32 {
    size.width
        .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
