//! The parameters of the search shaders.

use crate::pyramid::Level;
use crate::shared::shared_struct;

/// The penalty of a forbidden shape. It is above any real total, and four of it do not overflow.
pub const FORBIDDEN: u32 = 1 << 28;

/// [`SearchParams::predictor_role`]: none are given.
pub const PREDICTORS_NONE: u32 = 0;
/// [`SearchParams::predictor_role`]: they are candidates.
pub const PREDICTORS_ARE_CANDIDATES: u32 = 1;
/// [`SearchParams::predictor_role`]: they are also what costs are measured from.
pub const PREDICTORS_SET_COSTS: u32 = 2;

/// [`SearchParams::extra`]: the field has no third list.
pub const EXTRA_NONE: u32 = 0;
/// [`SearchParams::extra`]: its third list is shape numbers.
pub const EXTRA_SHAPES: u32 = 1;
/// [`SearchParams::extra`]: its third list is confidences.
pub const EXTRA_CONFIDENCES: u32 = 2;

shared_struct! {
    /// Where a field lies in its buffer: up to five lists of one word a cell, row after row.
    FieldLayout {
        /// Columns and rows. Zero where there is no field.
        grid: [u32; 2],
        /// The base-two logarithm of a cell's side in full-size pixels.
        span_bits: u32,
        /// Words before the packed vectors.
        vectors: u32,
        /// Words before the packed predictors, or in a result the distortions.
        second: u32,
        /// Words before the shapes or confidences.
        third: u32,
        /// Words before a result's total costs, or 0 if it has none.
        costs: u32,
        /// Words before the packed vectors that those were measured from.
        predictors: u32,
    }
}

shared_struct! {
    /// One pass of a search.
    SearchParams {
        /// The level of both pyramids that is searched.
        plane: Level,
        /// The field of the pass before.
        input: FieldLayout,
        /// The field to write.
        output: FieldLayout,
        /// The caller's predictors, or the result for the pair before.
        predictors: FieldLayout,
        /// Costs by distance.
        table: [[u32; 4]; 2],
        /// Penalties by shape number.
        penalties: [[u32; 4]; 2],
        /// Each shape's width and height in tiles, packed as vectors are.
        shape_tiles: [[u32; 4]; 2],
        /// The eight steps of each of a diamond pass's patterns, packed as vectors are.
        patterns: [[u32; 4]; 10],
        /// The first x and y offset of the window, then the last.
        window: [i32; 4],
        /// The vector that the table's distances are measured from.
        table_centre: [i32; 2],
        /// The size of `plane`, less a last column or row that half lies beyond the frame.
        inner_size: [i32; 2],
        /// How many pixels of this level a block may leave the frame by.
        overhang: i32,
        /// 1 if costs come from the table, 0 if from lambda.
        has_table: u32,
        /// The shift from quarter pixels to the table's unit.
        table_shift: u32,
        /// The cost of a bit.
        lambda: u32,
        /// The number of `plane`.
        level: u32,
        /// The side of a block on that level.
        side: u32,
        /// The longest predictor on that level, in pixels.
        reach: u32,
        /// The total from which a diamond pass tries its wider patterns.
        poor_total: u32,
        /// The row of workgroups at which this slice of the dispatch starts.
        first_row: u32,
        /// The finest step of refinement, in quarter pixels.
        finest_step: u32,
        /// One of the `PREDICTORS_` constants.
        predictor_role: u32,
        /// One of the `EXTRA_` constants.
        extra: u32,
        /// Words before the level as the result predicts it, in tight rows of whole blocks; 0 for none.
        prediction: u32,
    }
}

shared_struct! {
    /// Motion compensation of one frame.
    CompensateParams {
        /// The reference.
        plane: Level,
        /// Vectors in a row.
        columns: u32,
        /// The base-two logarithm of a cell's side.
        span_bits: u32,
        /// Words from one row of the prediction to the next.
        stride: u32,
    }
}
