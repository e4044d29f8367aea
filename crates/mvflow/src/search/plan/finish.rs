//! The last step of a search, which refines and measures its vectors, and the field that it writes.

use mvflow_core::search::schedule::Finish;
use mvflow_core::search::{BlockField, BlockSize, Shape};
use mvflow_core::{Error, Result, Size};
use mvflow_shaders::search::{
    self as shaders, EXTRA_CONFIDENCES, EXTRA_NONE, EXTRA_SHAPES, FieldLayout, SearchParams,
};

use super::params::{FieldAllocator, layer_params};
use crate::device::{Commands, Kernel, Pyramid, Recorder};

/// The kernel of the last step.
#[derive(Debug)]
pub(crate) struct Refinement {
    kernel: Kernel,
    groups: [u32; 2],
}

impl Refinement {
    /// Reads the field `input`, and writes `output`. `extra` says what their third lists are. Unless
    /// `prediction` is 0, the predicted level is written too, from that word on.
    pub(crate) fn new(
        recorder: &Recorder,
        size: Size,
        finish: &Finish,
        [input, output]: [FieldLayout; 2],
        extra: u32,
        prediction: u32,
    ) -> Result<Self> {
        let params = SearchParams {
            input,
            output,
            extra,
            prediction,
            finest_step: finish.subpel.step(),
            ..layer_params(size, &finish.layer)
        };
        let (shader, groups) = shaders::for_finish(finish, size);
        let kernel = recorder.kernel(shader, &params)?;
        Ok(Self { kernel, groups })
    }

    /// `pair` is the source, then the reference.
    pub(crate) fn encode(
        &self,
        commands: &mut Commands<'_>,
        pair: [&Pyramid; 2],
        [input, output]: [&wgpu::Buffer; 2],
    ) -> Result<()> {
        let [source, reference] = pair.map(Pyramid::buffer);
        commands.dispatch(
            &self.kernel,
            &[reference, source, input, output],
            self.groups,
        )
    }
}

/// The lists of a field that has a buffer to itself.
#[derive(Clone, Copy, Debug)]
pub(super) struct ResultFormat {
    size: Size,
    cell: BlockSize,
    /// One of the shaders' `EXTRA_` constants.
    extra: u32,
    has_costs: bool,
}

impl ResultFormat {
    pub(super) fn new(size: Size, cell: BlockSize, extra: u32, finish: &Finish) -> Self {
        Self {
            size,
            cell,
            extra,
            has_costs: finish.report_costs,
        }
    }

    pub(super) fn grid(&self) -> Size {
        self.size.cells(self.cell.side())
    }

    /// How many lists come before the costs.
    fn first_lists(&self) -> u32 {
        2 + u32::from(self.extra != EXTRA_NONE)
    }

    pub(super) fn bytes(&self) -> u64 {
        let lists = self.first_lists() + 2 * u32::from(self.has_costs);
        4 * u64::from(lists) * self.grid().area() as u64
    }

    pub(super) fn layout(&self) -> FieldLayout {
        let (lists, cells) = (self.first_lists(), self.grid().area() as u32);
        let mut layout = FieldAllocator::default().place(self.grid(), self.cell.side(), lists);
        if self.has_costs {
            (layout.costs, layout.predictors) = (lists * cells, (lists + 1) * cells);
        }
        layout
    }

    pub(super) fn decode(&self, words: &[u32]) -> Result<BlockField> {
        let layout = self.layout();
        let list = |start: u32| &words[start as usize..][..self.grid().area()];
        let vectors = |start| bytemuck::cast_slice(list(start)).to_vec();
        let distortions = list(layout.second).to_vec();
        let mut field =
            BlockField::new(self.size, self.cell, vectors(layout.vectors), distortions)?;
        if self.has_costs {
            field = field.with_costs(list(layout.costs).to_vec(), vectors(layout.predictors))?;
        }
        match self.extra {
            EXTRA_SHAPES => {
                let shape = |&number: &u32| Shape::ALL.get(number as usize).copied();
                let shapes = list(layout.third).iter().map(shape).collect::<Option<_>>();
                let unknown = || Error::Device("the search wrote an unknown shape".to_owned());
                field.with_shapes(shapes.ok_or_else(unknown)?)
            }
            EXTRA_CONFIDENCES => {
                field.with_confidences(list(layout.third).iter().map(|&word| word as u8).collect())
            }
            _ => Ok(field),
        }
    }
}
