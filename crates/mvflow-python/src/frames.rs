//! Arrays as frames, without a copy where their rows allow.

use mvflow::{Error, Frame, FrameFormat, GreyRange, Image, PixelLayout, Sample, Size};
use numpy::npyffi::_PyArray_GET_ITEM_DATA;
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::raise;
use crate::options::Options;

/// An array of rows x columns, or rows x columns x channels, each of whose rows is contiguous.
pub struct Rows<'py> {
    array: Bound<'py, PyUntypedArray>,
    pub size: Size,
    channels: usize,
    /// NumPy's letter for its kind of number, and its bytes.
    pub sample: (u8, usize),
}

impl<'py> Rows<'py> {
    pub fn new(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        let helper = |name| object.py().import("mvflow._arrays")?.getattr(name);
        let array = match object.cast::<PyUntypedArray>() {
            Ok(array) => array.clone(),
            Err(_) => helper("as_array")?.call1((object,))?.cast_into()?,
        };
        let (height, width, channels) = match *array.shape() {
            [height, width] => (height, width, 1),
            [height, width, channels @ 1..=4] => (height, width, channels),
            ref shape => {
                let accepted = "(rows, columns), or that and 1 to 4 channels";
                return Err(raise(Error::invalid(
                    "the frame's shape",
                    format!("{shape:?}"),
                    accepted,
                )));
            }
        };
        let [width, height] = [width, height].map(|side| side.try_into().unwrap_or(u32::MAX));
        let (size, dtype) = (Size::new(width, height), array.dtype());
        size.validate_frame().map_err(raise)?;
        let mut rows = Self {
            array,
            size,
            channels,
            sample: (dtype.kind(), dtype.itemsize()),
        };
        if !rows.can_be_borrowed() || dtype.is_native_byteorder() == Some(false) {
            rows.array = helper("packed")?.call1((&rows.array,))?.cast_into()?;
        }
        Ok(rows)
    }

    fn row_bytes(&self) -> usize {
        self.size.width as usize * self.channels * self.sample.1
    }

    fn can_be_borrowed(&self) -> bool {
        let (strides, sample) = (self.array.strides(), self.sample.1 as isize);
        let has_whole_rows = strides[0] >= self.row_bytes() as isize
            && strides[1] == self.channels as isize * sample
            && (self.channels == 1 || strides[2] == sample);
        self.array.is_aligned() && (self.array.is_c_contiguous() || has_whole_rows)
    }

    /// The bytes from its first sample to its last, and those from one row to the next.
    #[allow(unsafe_code)]
    fn bytes(&self) -> (&[u8], usize) {
        let is_packed = self.array.is_c_contiguous() || self.size.height == 1;
        let stride = if is_packed {
            self.row_bytes()
        } else {
            self.array.strides()[0] as usize
        };
        let length = (self.size.height as usize - 1) * stride + self.row_bytes();
        // SAFETY: the rows rise in memory, so these bytes lie between two elements of one array, which
        // `self` keeps alive. As with NumPy's own functions, no other thread may write it meanwhile.
        let bytes = unsafe {
            std::slice::from_raw_parts(
                (*_PyArray_GET_ITEM_DATA(self.array.as_array_ptr()))
                    .data
                    .cast(),
                length,
            )
        };
        (bytes, stride)
    }

    /// Its samples must be `T`.
    pub fn image<T: Sample>(&self) -> PyResult<Image<'_, T>> {
        let (bytes, stride) = self.bytes();
        let samples = bytemuck::cast_slice(bytes);
        Image::with_stride(
            samples,
            self.size,
            self.channels as u32,
            stride / size_of::<T>(),
        )
        .map_err(raise)
    }

    pub fn refuse_type(&self, accepted: &str) -> PyErr {
        PyTypeError::new_err(format!(
            "the frame's dtype is {}, but must be {accepted}",
            self.array.dtype()
        ))
    }
}

/// The keywords that say what a frame's samples mean.
#[derive(Clone, Copy, Default)]
pub struct Meaning {
    is_bgr: bool,
    bits: Option<u32>,
    range: Option<GreyRange>,
}

impl Meaning {
    pub fn new(options: &Options<'_>) -> PyResult<Self> {
        let range = options
            .take("stretch")?
            .map(|[black, white]: [u16; 2]| GreyRange::new(black, white));
        Ok(Self {
            is_bgr: options
                .choose("order", &[("rgb", false), ("bgr", true)])?
                .unwrap_or(false),
            bits: options.take("bits")?,
            range: range.transpose().map_err(raise)?,
        })
    }

    /// One array, or a tuple of Y, U and V.
    pub fn hold<'py>(self, object: &Bound<'py, PyAny>) -> PyResult<Held<'py>> {
        let planes = match object.cast::<PyTuple>() {
            Ok(planes) => {
                (planes.iter().map(|plane| Rows::new(&plane))).collect::<PyResult<_>>()?
            }
            Err(_) => vec![Rows::new(object)?],
        };
        let layout = self.layout(&planes)?;
        let stored = match planes[0].sample {
            (b'u' | b'b', 1) => 8,
            (b'u', 2) => 16,
            _ => return Err(planes[0].refuse_type("uint8 or uint16")),
        };
        let bits = self.bits.unwrap_or(stored);
        if (bits > 8) != (stored > 8) {
            return Err(raise(Error::invalid(
                "bits",
                bits,
                "8 for uint8, and 9 to 16 for uint16",
            )));
        }
        let format = FrameFormat::new(layout, bits).and_then(|format| {
            self.range
                .map_or(Ok(format), |range| format.with_range(range))
        });
        Ok(Held {
            planes,
            format: format.map_err(raise)?,
        })
    }

    fn layout(self, planes: &[Rows<'_>]) -> PyResult<PixelLayout> {
        use PixelLayout::*;

        let found = match planes {
            [packed] if self.is_bgr => Some([Grey, GreyAlpha, Bgr, Bgra][packed.channels - 1]),
            [packed] => Some([Grey, GreyAlpha, Rgb, Rgba][packed.channels - 1]),
            [y, u, v]
                if u.size == v.size
                    && planes
                        .iter()
                        .all(|plane| (plane.channels, plane.sample) == (1, y.sample)) =>
            {
                let half = y.size.at_level(1);
                let layouts = [
                    (y.size, Yuv444),
                    (Size::new(half.width, y.size.height), Yuv422),
                    (half, Yuv420),
                ];
                layouts
                    .into_iter()
                    .find_map(|(size, layout)| (size == u.size).then_some(layout))
            }
            _ => None,
        };
        found.ok_or_else(|| {
            PyValueError::new_err(
                "a tuple must be the Y, U and V planes of 4:2:0, 4:2:2 or 4:4:4, with one dtype",
            )
        })
    }
}

/// The arrays of one frame.
pub struct Held<'py> {
    planes: Vec<Rows<'py>>,
    format: FrameFormat,
}

impl Held<'_> {
    pub fn frame(&self) -> PyResult<Frame<'_>> {
        let planes: Vec<_> = self.planes.iter().map(Rows::bytes).collect();
        Frame::with_strides(&planes, self.planes[0].size, self.format).map_err(raise)
    }
}
