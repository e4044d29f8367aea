//! Y4M streams, decoded by the y4m crate.
//!
//! The crate allocates as soon as it has parsed a header, does not say which colour space it lacks,
//! and reports a cut-off frame as a clean end. This module closes those three gaps.

use std::cell::Cell;
use std::io::{self, BufRead, Cursor, Read};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use mvflow::{PlaneBuf, Size, grey_from_rgb};

/// The first bytes of every Y4M stream.
pub const MAGIC: &[u8] = b"YUV4MPEG2 ";
/// The longest header that the y4m crate reads.
const MAX_HEADER: u64 = 1024;

/// What an overlay must copy from its video.
#[derive(Clone, Copy, Debug)]
pub struct VideoFormat {
    pub size: Size,
    pub frame_rate: y4m::Ratio,
    pub pixel_aspect: y4m::Ratio,
}

/// What a stream's planes hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Planes {
    /// Luma first, as the format intends.
    Yuv,
    /// 8-bit green, blue and red in a 4:4:4 stream, which is how ffmpeg hands us RGB video.
    Gbr,
}

/// Reads a stream's frames as 8-bit grey.
pub struct Y4mReader {
    decoder: y4m::Decoder<CountingReader>,
    bytes_read: Rc<Cell<u64>>,
    planes: Planes,
    frame: PlaneBuf,
}

impl Y4mReader {
    pub fn new(mut stream: impl BufRead + 'static, planes: Planes) -> Result<Self> {
        let mut header = Vec::new();
        (&mut stream)
            .take(MAX_HEADER)
            .read_until(b'\n', &mut header)?;
        ensure!(!header.is_empty(), "it is empty");
        ensure!(header.starts_with(MAGIC), "it has no Y4M header");
        let text = String::from_utf8_lossy(&header).into_owned();
        let size = Size::new(side(&text, 'W')?, side(&text, 'H')?);
        size.validate_frame()?;

        let bytes_read = Rc::default();
        let decoder = y4m::decode(CountingReader {
            stream: Box::new(Cursor::new(header).chain(stream)),
            count: Rc::clone(&bytes_read),
        });
        let decoder = match decoder {
            Ok(decoder) => decoder,
            Err(y4m::Error::UnknownColorspace) => bail!(
                "the Y4M colour space {:?} is not supported: use mono, mono12, \
                 or 420, 422 or 444 with 8, 10 or 12 bits",
                tag(&text, 'C').unwrap_or_default()
            ),
            Err(_) => bail!("its Y4M header is malformed"),
        };
        Ok(Self {
            decoder,
            bytes_read,
            planes,
            frame: PlaneBuf::new(vec![0; size.area()], size)?,
        })
    }

    pub fn format(&self) -> VideoFormat {
        // A ratio with a zero in it means "unknown".
        let known = |ratio: y4m::Ratio, usual| match ratio.num.min(ratio.den) {
            0 => y4m::Ratio::new(usual, 1),
            _ => ratio,
        };
        VideoFormat {
            size: self.frame.size(),
            frame_rate: known(self.decoder.get_framerate(), 25),
            pixel_aspect: known(self.decoder.get_pixel_aspect(), 1),
        }
    }

    /// How far the stream has been read.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.get()
    }

    /// The frame that [`advance`](Self::advance) read last.
    pub fn frame(&self) -> &PlaneBuf {
        &self.frame
    }

    /// Reads the next frame, or returns false if the stream ends cleanly before it.
    pub fn advance(&mut self) -> Result<bool> {
        let start = self.bytes_read.get();
        let excess_bits = self.decoder.get_bit_depth() - 8;
        let frame = match self.decoder.read_frame() {
            Ok(frame) => frame,
            Err(y4m::Error::EOF) if self.bytes_read.get() == start => return Ok(false),
            Err(y4m::Error::EOF) => bail!("the video is truncated"),
            Err(y4m::Error::IoError(error)) => return Err(error.into()),
            Err(_) => bail!("its FRAME marker is missing"),
        };
        let (grey, first) = (self.frame.pixels_mut(), frame.get_y_plane());
        if self.planes == Planes::Gbr {
            let colours = (frame.get_v_plane().iter().zip(first)).zip(frame.get_u_plane());
            for (pixel, ((&red, &green), &blue)) in grey.iter_mut().zip(colours) {
                *pixel = grey_from_rgb([red, green, blue]);
            }
        } else if excess_bits == 0 {
            grey.copy_from_slice(first);
        } else {
            for (pixel, &sample) in grey.iter_mut().zip(first.as_chunks().0) {
                *pixel = (u16::from_le_bytes(sample) >> excess_bits).min(255) as u8;
            }
        }
        Ok(true)
    }
}

/// The value of a header's tag. Of several the last counts, as it does for the y4m crate.
fn tag(header: &str, name: char) -> Option<&str> {
    (header.rsplit([' ', '\n'])).find_map(|field| field.strip_prefix(name))
}

fn side(header: &str, name: char) -> Result<u32> {
    let value = tag(header, name).with_context(|| format!("its Y4M header has no {name} tag"))?;
    value.parse().ok().with_context(|| {
        let most = mvflow::limits::MAX_SIDE;
        format!("its Y4M header's {name} tag is {value:?}, but must be 1 to {most}")
    })
}

struct CountingReader {
    stream: Box<dyn Read>,
    count: Rc<Cell<u64>>,
}

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        self.count.set(self.count.get() + length as u64);
        Ok(length)
    }
}
