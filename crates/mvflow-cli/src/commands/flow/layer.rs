//! The three things that a flow says of each pixel, as arrays and as pictures.

use image::{DynamicImage, GrayImage};
use mvflow::{Direction, Flow, Size};

use crate::draw::flow_picture;
use crate::output::Array;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    Vectors,
    Confidence,
    Occlusion,
}

/// How vectors become colours.
#[derive(Clone, Copy)]
pub struct Wheel {
    /// The motion, in pixels, that gets a pure hue.
    pub full_scale: f32,
    /// Backward vectors are turned round, to show where things are heading.
    pub direction: Direction,
}

impl Layer {
    pub const ALL: [Self; 3] = [Self::Vectors, Self::Confidence, Self::Occlusion];

    /// The array of one pair of frames. Both directions add a leading axis.
    pub fn array(self, Size { width, height }: Size, direction: Direction) -> Array {
        let mut shape = vec![height, width];
        if direction == Direction::Both {
            shape.insert(0, 2);
        }
        match self {
            Self::Vectors => Array::of_vectors(&shape),
            Self::Confidence | Self::Occlusion => Array::of_bytes(&shape),
        }
    }

    /// What that array holds. Floats are little-endian.
    pub fn bytes(self, flows: &[Flow]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for flow in flows {
            match self {
                Self::Vectors => {
                    let parts = flow.vectors().as_flattened().iter();
                    bytes.extend(parts.flat_map(|part| part.to_le_bytes()));
                }
                Self::Confidence => bytes.extend(flow.confidences()),
                Self::Occlusion => bytes.extend(flow.occlusions()),
            }
        }
        bytes
    }

    pub fn picture(self, flow: &Flow, wheel: Wheel) -> DynamicImage {
        if self == Self::Vectors {
            let sign = if wheel.direction == Direction::Backward {
                -1.0
            } else {
                1.0
            };
            return flow_picture(flow, sign * wheel.full_scale).into();
        }
        let (Size { width, height }, greys) = (flow.size(), self.bytes(std::slice::from_ref(flow)));
        let picture = GrayImage::from_raw(width, height, greys);
        picture.expect("a mask has a byte for each pixel").into()
    }

    /// For the one frame of a video that has no flow: still, with no confidence and no match.
    pub fn blank(self, Size { width, height }: Size) -> DynamicImage {
        let grey = if self == Self::Confidence { 0 } else { u8::MAX };
        GrayImage::from_pixel(width, height, [grey].into()).into()
    }
}
