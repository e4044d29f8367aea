//! What a block search finds.

use super::{BlockSize, Shape};
use crate::{Result, Size, check_length};

/// A displacement in quarter pixels: what is at p in the source is at p + v in the reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct MotionVector {
    /// Quarter pixels to the right.
    pub x: i16,
    /// Quarter pixels down.
    pub y: i16,
}

impl MotionVector {
    /// No motion.
    pub const ZERO: Self = Self::new(0, 0);

    /// A vector of `x` and `y` quarter pixels.
    pub const fn new(x: i16, y: i16) -> Self {
        Self { x, y }
    }

    /// The nearest vector to `x` and `y` pixels, saturating at the ends of its range.
    pub fn from_pixels(x: f32, y: f32) -> Self {
        Self::new((x * 4.0).round() as i16, (y * 4.0).round() as i16)
    }

    /// The displacement in pixels, x then y.
    pub fn to_pixels(self) -> [f32; 2] {
        [f32::from(self.x) / 4.0, f32::from(self.y) / 4.0]
    }
}

/// One block of the source frame, or one part of a macroblock, and where it went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Block {
    /// The column of the top-left pixel.
    pub x: u32,
    /// The row of the top-left pixel.
    pub y: u32,
    /// The size, clipped to the frame.
    pub size: Size,
    /// Where the block is in the reference.
    pub vector: MotionVector,
    /// The metric at that vector, without any cost. It covers the unclipped block, with the edge
    /// pixels repeated beyond the frame.
    pub distortion: u32,
    /// How far to trust the vector, from 0 to 1, if the method says.
    pub confidence: Option<f32>,
    /// The distortion plus the vector's cost, if [costs](BlockField::costs) were asked for.
    pub cost: Option<u32>,
    /// The vector that this cost was measured from.
    pub predictor: Option<MotionVector>,
}

/// Vectors and distortions on a grid that is rounded up to cover the frame.
///
/// The slices have one entry a cell, row after row. A cell is a block; with partitions it is 4x4
/// pixels, and repeats the values of the part that it lies in. [`blocks`](Self::blocks) gives each
/// block or part once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockField {
    frame: Size,
    cell: BlockSize,
    vectors: Vec<MotionVector>,
    distortions: Vec<u32>,
    confidences: Option<Vec<u8>>,
    shapes: Option<Vec<Shape>>,
    costs: Option<Vec<u32>>,
    predictors: Option<Vec<MotionVector>>,
}

impl BlockField {
    /// A field with one vector and one distortion for each cell that covers `frame`.
    pub fn new(
        frame: Size,
        cell: BlockSize,
        vectors: Vec<MotionVector>,
        distortions: Vec<u32>,
    ) -> Result<Self> {
        frame.validate_frame()?;
        let cells = frame.cells(cell.side()).area();
        check_length("the list of vectors", vectors.len(), cells)?;
        check_length("the list of distortions", distortions.len(), cells)?;
        Ok(Self {
            frame,
            cell,
            vectors,
            distortions,
            confidences: None,
            shapes: None,
            costs: None,
            predictors: None,
        })
    }

    /// Adds a confidence for each cell, from 0 to 255.
    pub fn with_confidences(self, confidences: Vec<u8>) -> Result<Self> {
        check_length(
            "the list of confidences",
            confidences.len(),
            self.vectors.len(),
        )?;
        Ok(Self {
            confidences: Some(confidences),
            ..self
        })
    }

    /// Adds the shape of the part that each cell lies in.
    pub fn with_shapes(self, shapes: Vec<Shape>) -> Result<Self> {
        check_length("the list of shapes", shapes.len(), self.vectors.len())?;
        Ok(Self {
            shapes: Some(shapes),
            ..self
        })
    }

    /// Adds each cell's total cost, and the vector that it was measured from.
    pub fn with_costs(self, costs: Vec<u32>, predictors: Vec<MotionVector>) -> Result<Self> {
        let cells = self.vectors.len();
        check_length("the list of costs", costs.len(), cells)?;
        check_length("the list of predictors", predictors.len(), cells)?;
        Ok(Self {
            costs: Some(costs),
            predictors: Some(predictors),
            ..self
        })
    }

    /// The size of the frames that were searched.
    pub fn frame_size(&self) -> Size {
        self.frame
    }

    /// The size of one cell.
    pub fn cell(&self) -> BlockSize {
        self.cell
    }

    /// Columns and rows of cells.
    pub fn grid(&self) -> Size {
        self.frame.cells(self.cell.side())
    }

    /// Each cell's vector.
    pub fn vectors(&self) -> &[MotionVector] {
        &self.vectors
    }

    /// Each cell's distortion, without any cost. Intel's documents call these residuals.
    pub fn distortions(&self) -> &[u32] {
        &self.distortions
    }

    /// Each cell's confidence from 0 to 255, if the method gives one.
    pub fn confidences(&self) -> Option<&[u8]> {
        self.confidences.as_deref()
    }

    /// The shape of the part that each cell lies in, if partitions were chosen.
    pub fn shapes(&self) -> Option<&[Shape]> {
        self.shapes.as_deref()
    }

    /// Each cell's distortion plus its vector's cost, if
    /// [`report_costs`](super::SearchSettings::report_costs) was on. A shape's penalty is left out.
    pub fn costs(&self) -> Option<&[u32]> {
        self.costs.as_deref()
    }

    /// The vector that each of the [`costs`](Self::costs) was measured from. With a cost table that
    /// is its centre. With lambda it is the caller's predictor; without one, zero in an exhaustive
    /// search, and in a diamond search the median of three vectors of the pass before.
    pub fn predictors(&self) -> Option<&[MotionVector]> {
        self.predictors.as_deref()
    }

    /// The vector of the pixel at `x`, `y`, or `None` outside the frame.
    pub fn vector_at(&self, x: u32, y: u32) -> Option<MotionVector> {
        let side = self.cell.side();
        (x < self.frame.width && y < self.frame.height)
            .then(|| self.vectors[(y / side * self.grid().width + x / side) as usize])
    }

    /// Every block or part once, in the reading order of their top-left corners.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        let (side, columns) = (self.cell.side(), self.grid().width);
        (0..self.vectors.len()).filter_map(move |index| {
            let (x, y) = (index as u32 % columns * side, index as u32 / columns * side);
            let whole = self
                .shapes()
                .map_or(Size::new(side, side), |shapes| shapes[index].size());
            (x % whole.width == 0 && y % whole.height == 0).then(|| Block {
                x,
                y,
                size: Size::new(
                    whole.width.min(self.frame.width - x),
                    whole.height.min(self.frame.height - y),
                ),
                vector: self.vectors[index],
                distortion: self.distortions[index],
                confidence: self.confidences().map(|all| f32::from(all[index]) / 255.0),
                cost: self.costs().map(|all| all[index]),
                predictor: self.predictors().map(|all| all[index]),
            })
        })
    }
}
