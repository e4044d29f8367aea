//! A search's settings and buffers, as its shaders see them.

use mvflow_core::Size;
use mvflow_core::search::schedule::{Kernel, Layer, MAX_PREDICTOR, Pass, QUADRANT_WINDOW};
use mvflow_core::search::{Metric, SearchSettings, SearchWindow, Shape, VectorCost};
use mvflow_shaders::search::{self as shaders, FORBIDDEN, FieldLayout, SearchParams};

use crate::device::level_layout;

/// Which vectors from outside a search it starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Guidance {
    None,
    /// The caller's predictors.
    Predictors,
    /// Its own last result, which at first is zero.
    Temporal,
}

impl Guidance {
    pub(super) fn role(self) -> u32 {
        match self {
            Self::None => shaders::GUIDE_NONE,
            Self::Predictors => shaders::GUIDE_PREDICTS,
            Self::Temporal => shaders::GUIDE_SUGGESTS,
        }
    }

    pub(super) fn layout(self, size: Size, settings: &SearchSettings) -> FieldLayout {
        let span = match self {
            Self::Predictors => settings.predictor_block().side(),
            Self::None | Self::Temporal => settings.cell().side(),
        };
        Shelf::default().place(size.cells(span), span, 1)
    }
}

/// Places fields one after another in a buffer.
#[derive(Default)]
pub(super) struct Shelf {
    words: u32,
}

impl Shelf {
    /// Room for `lists` lists, on a grid whose cells are `span` full-size pixels wide.
    pub(super) fn place(&mut self, grid: Size, span: u32, lists: u32) -> FieldLayout {
        let (start, cells) = (self.words, grid.area() as u32);
        self.words += lists * cells;
        FieldLayout {
            grid: [grid.width, grid.height],
            span_bits: span.ilog2(),
            vectors: start,
            second: start + cells,
            third: start + 2 * cells,
            ..FieldLayout::default()
        }
    }

    /// Room for what `pass` finds in a frame of `size`.
    pub(super) fn place_pass(&mut self, size: Size, pass: &Pass) -> FieldLayout {
        let grid = pass.layer.grid(size);
        match pass.kernel {
            // Whole macroblocks, since the distortion of a part includes its cells beyond the frame.
            Kernel::Partition(..) => self.place(Size::new(4 * grid.width, 4 * grid.height), 4, 3),
            Kernel::Diamond { .. } | Kernel::Exhaustive(_) => {
                self.place(grid, pass.layer.span(), 2)
            }
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        4 * u64::from(self.words)
    }
}

pub(super) fn metric_of(layer: &Layer) -> shaders::Metric {
    if layer.metric == Metric::Sad {
        shaders::Metric::Sad
    } else {
        shaders::Metric::Haar
    }
}

/// The parameters that follow from the layer alone.
pub(super) fn layer_params(size: Size, layer: &Layer) -> SearchParams {
    let mut params = SearchParams {
        plane: level_layout(size, layer.level),
        level: layer.level,
        side: layer.side,
        reach: MAX_PREDICTOR as u32 >> layer.level,
        ..SearchParams::default()
    };
    if let VectorCost::Lambda(lambda) = layer.cost {
        params.lambda = lambda;
    }
    if let VectorCost::Table(table) = layer.cost {
        params.has_table = 1;
        params.table = bytemuck::cast(table.costs.map(u32::from));
        params.table_centre = [table.centre.x.into(), table.centre.y.into()];
        params.table_shift = table.precision.shift();
    }
    params
}

/// The parameters that follow from the pass alone.
pub(super) fn pass_params(size: Size, pass: &Pass) -> SearchParams {
    let corners = |window: SearchWindow| {
        let (x, y) = (window.x(), window.y());
        [*x.start(), *y.start(), *x.end(), *y.end()]
    };
    let mut params = layer_params(size, &pass.layer);
    match pass.kernel {
        Kernel::Diamond { steps } => params.steps = steps,
        Kernel::Exhaustive(window) => params.window = corners(window),
        Kernel::Partition(partitions, window) => {
            params.window = corners(window.unwrap_or(QUADRANT_WINDOW));
            for (penalty, &shape) in params
                .penalties
                .as_flattened_mut()
                .iter_mut()
                .zip(Shape::ALL)
            {
                *penalty = partitions.penalty(shape).unwrap_or(FORBIDDEN);
            }
        }
    }
    params
}
