//! A search's settings and buffers, as its shaders see them.

use mvflow_core::Size;
use mvflow_core::search::pattern::ROUNDS;
use mvflow_core::search::schedule::{Kernel, Layer, MAX_PREDICTOR, Pass, QUADRANT_WINDOW};
use mvflow_core::search::{MotionVector, SearchSettings, SearchWindow, Shape, VectorCost};
use mvflow_shaders::search::{self as shaders, FORBIDDEN, FieldLayout, SearchParams};

use crate::device::level_layout;

/// Which vectors from outside a search it starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PredictorSource {
    None,
    /// The caller's predictors.
    Caller,
    /// Its own last result, which at first is zero.
    Temporal,
}

impl PredictorSource {
    /// Where these vectors lie in their buffer, and which of the shaders' roles they have.
    pub(super) fn layout(
        self,
        size: Size,
        settings: &SearchSettings,
    ) -> Option<(FieldLayout, u32)> {
        let (role, block) = match self {
            Self::None => return None,
            Self::Caller => (shaders::PREDICTORS_SET_COSTS, settings.predictor_block()),
            Self::Temporal => (shaders::PREDICTORS_ARE_CANDIDATES, settings.cell()),
        };
        let span = block.side();
        Some((
            FieldAllocator::default().place(size.cells(span), span, 1),
            role,
        ))
    }
}

/// Two small numbers in one word, as the shaders' `unpack_vector` reads them.
pub(crate) fn packed([x, y]: [i32; 2]) -> u32 {
    bytemuck::cast(MotionVector::new(x as i16, y as i16))
}

/// Fills the start of a table in a shader's parameters.
pub(crate) fn fill_table(table: &mut [[u32; 4]], values: impl IntoIterator<Item = u32>) {
    for (entry, value) in table.as_flattened_mut().iter_mut().zip(values) {
        *entry = value;
    }
}

/// Places fields one after another in a buffer.
#[derive(Default)]
pub(super) struct FieldAllocator {
    words: u32,
}

impl FieldAllocator {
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

/// The parameters that follow from the layer alone.
pub(super) fn layer_params(size: Size, layer: &Layer) -> SearchParams {
    let mut params = SearchParams {
        plane: level_layout(size, layer.level),
        level: layer.level,
        side: layer.side,
        reach: MAX_PREDICTOR as u32 >> layer.level,
        inner_size: [size.width, size.height].map(|side| (side >> layer.level) as i32),
        overhang: layer.overhang() as i32,
        ..SearchParams::default()
    };
    let tiles = |size: Size| packed([size.width, size.height].map(|side| side as i32 / 4));
    let shapes = Shape::ALL.iter().map(|shape| tiles(shape.size()));
    fill_table(&mut params.shape_tiles, shapes);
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
        Kernel::Diamond { poor_total } => {
            params.poor_total = poor_total;
            fill_table(
                &mut params.patterns,
                ROUNDS.into_iter().flatten().map(packed),
            );
        }
        Kernel::Exhaustive(window) => params.window = corners(window),
        Kernel::Partition(partitions, window) => {
            params.window = corners(window.unwrap_or(QUADRANT_WINDOW));
            let penalty = |&shape| partitions.penalty(shape).unwrap_or(FORBIDDEN);
            fill_table(&mut params.penalties, Shape::ALL.iter().map(penalty));
        }
    }
    params
}
