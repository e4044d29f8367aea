//! What dense flow finds.

use crate::{Result, Size, check_length};

/// Where each pixel of one frame is in another, and how far to trust that.
///
/// The slices have one entry a pixel, row after row, without padding.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    size: Size,
    vectors: Vec<[f32; 2]>,
    confidences: Vec<u8>,
    occlusions: Vec<u8>,
}

impl Flow {
    /// For back ends.
    #[doc(hidden)]
    pub fn new(
        size: Size,
        vectors: Vec<[f32; 2]>,
        confidences: Vec<u8>,
        occlusions: Vec<u8>,
    ) -> Result<Self> {
        check_length("the list of vectors", vectors.len(), size.area())?;
        check_length("the list of confidences", confidences.len(), size.area())?;
        check_length("the occlusion mask", occlusions.len(), size.area())?;
        Ok(Self {
            size,
            vectors,
            confidences,
            occlusions,
        })
    }

    /// The size of the frames.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Pixels to the right and down, in steps of 1/64: what is at p in this frame is at p + v in the
    /// other. The layout is that of OpenCV's `CV_32FC2`.
    pub fn vectors(&self) -> &[[f32; 2]] {
        &self.vectors
    }

    /// The vector of one pixel, or `None` outside the frame.
    pub fn vector_at(&self, x: u32, y: u32) -> Option<[f32; 2]> {
        let Size { width, height } = self.size;
        (x < width && y < height).then(|| self.vectors[y as usize * width as usize + x as usize])
    }

    /// How far to trust each vector, from 0 to 255. It ranks the errors, and is no probability.
    pub fn confidences(&self) -> &[u8] {
        &self.confidences
    }

    /// 255 where the pixel has no match in the other frame, else 0: it leaves the frame, or the flow
    /// from there does not lead back to it. Its vector is then a guess from its surroundings.
    pub fn occlusions(&self) -> &[u8] {
        &self.occlusions
    }

    /// Gives up the vectors, the confidences and the occlusion mask.
    pub fn into_parts(self) -> (Vec<[f32; 2]>, Vec<u8>, Vec<u8>) {
        (self.vectors, self.confidences, self.occlusions)
    }
}

/// What a stream finds between one frame and the frame before. Frame 0 has neither flow.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameFlow {
    /// The frame's number, from 0.
    pub frame: u64,
    /// From the frame before to this one, if that direction was asked for.
    pub forward: Option<Flow>,
    /// From this frame to the one before, if that direction was asked for.
    pub backward: Option<Flow>,
}

impl FrameFlow {
    /// For back ends.
    #[doc(hidden)]
    pub fn new(frame: u64, [forward, backward]: [Option<Flow>; 2]) -> Self {
        Self {
            frame,
            forward,
            backward,
        }
    }
}
