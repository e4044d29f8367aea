//! What describes a video apart from its samples. Readers fill it in, and writers keep it.

mod y4m_header;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use mvflow::{ChromaSiting, FrameFormat, PixelLayout, Size};

pub use y4m_header::Y4M_MAGIC;

/// A fraction of two numbers above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ratio {
    pub numerator: u32,
    pub denominator: u32,
}

impl Ratio {
    pub const ONE: Self = Self::whole(1);

    pub const fn whole(numerator: u32) -> Self {
        Self {
            numerator,
            denominator: 1,
        }
    }

    /// In its lowest terms, if those are above zero and fit ffmpeg's signed 32 bits.
    pub fn reduced(numerator: u64, denominator: u64) -> Option<Self> {
        let (mut divisor, mut rest) = (numerator, denominator);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        let term = |value: u64| {
            let term = i32::try_from(value.checked_div(divisor)?).ok()?;
            (term > 0).then_some(term.cast_unsigned())
        };
        Some(Self {
            numerator: term(numerator)?,
            denominator: term(denominator)?,
        })
    }

    /// The product, if it can be [reduced](Self::reduced).
    pub fn times(self, other: Self) -> Option<Self> {
        Self::reduced(
            u64::from(self.numerator) * u64::from(other.numerator),
            u64::from(self.denominator) * u64::from(other.denominator),
        )
    }

    /// Reads `N:D` or `N/D`. A zero in it means "unknown", and gives `Some(None)`.
    pub fn parse(text: &str) -> Option<Option<Self>> {
        let (numerator, denominator) = text.split_once([':', '/'])?;
        let (numerator, denominator) = (numerator.parse().ok()?, denominator.parse().ok()?);
        Some((numerator > 0 && denominator > 0).then_some(Self {
            numerator,
            denominator,
        }))
    }

    pub fn to_f64(self) -> f64 {
        f64::from(self.numerator) / f64::from(self.denominator)
    }

    pub fn inverse(self) -> Self {
        Self {
            numerator: self.denominator,
            denominator: self.numerator,
        }
    }

    /// This many seconds, `count` times over.
    pub fn seconds_times(self, count: u64) -> Duration {
        self.scale(Duration::from_secs(count))
    }

    /// This many times `duration`.
    pub fn scale(self, duration: Duration) -> Duration {
        let denominator = u128::from(self.denominator);
        let total = duration.as_nanos() * u128::from(self.numerator);
        let nanoseconds = (total + denominator / 2) / denominator;
        Duration::from_nanos(nanoseconds.try_into().unwrap_or(u64::MAX))
    }

    /// With `separator` between its two numbers.
    pub fn spelled(self, separator: char) -> String {
        format!("{}{separator}{}", self.numerator, self.denominator)
    }
}

/// A frame's planes, which follow each other: luma, two of chroma, and alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Planes {
    Mono,
    Yuv411,
    Yuv420,
    Yuv422,
    Yuv444,
    Yuva444,
}

/// Which field of an interlaced frame is shown first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstField {
    Top,
    Bottom,
}

/// How samples stand for colours. `None` is "not stated", and names are ffmpeg's.
#[derive(Clone, Debug, Default)]
pub struct ColourTags {
    pub full_range: Option<bool>,
    pub siting: Option<ChromaSiting>,
    pub matrix: Option<String>,
    pub primaries: Option<String>,
    pub transfer: Option<String>,
}

/// The sound that goes with a video.
#[derive(Clone, Debug)]
pub struct Audio {
    pub file: PathBuf,
    pub tracks: Vec<AudioTrack>,
    /// The timestamp in `file` that frames' times count from.
    pub origin: Duration,
    /// How many times longer it is to last, at the same pitch.
    pub slowdown: Ratio,
}

#[derive(Clone, Debug)]
pub struct AudioTrack {
    /// Its index among the file's streams.
    pub stream: u32,
    /// By ffmpeg's name.
    pub codec: String,
}

#[derive(Clone, Debug)]
pub struct VideoFormat {
    pub size: Size,
    pub planes: Planes,
    /// 8 to 16. Deeper than 8, a sample takes two bytes, the low one first.
    pub bits: u8,
    /// Frames a second: the nominal rate, where it varies.
    pub frame_rate: Ratio,
    /// The seconds that every frame's time is a multiple of.
    pub time_base: Ratio,
    /// A pixel's width over its height.
    pub pixel_aspect: Ratio,
    /// `None` for progressive video.
    pub interlacing: Option<FirstField>,
    pub colour: ColourTags,
    pub audio: Option<Audio>,
    /// Whether its Y4M header spells out that frames are progressive and pixels square.
    pub states_defaults: bool,
}

impl VideoFormat {
    /// The rate of a video that states none, as ffmpeg assumes it.
    pub const USUAL_RATE: Ratio = Ratio::whole(25);

    /// 8-bit 4:2:0 video of which nothing is known but its size.
    pub fn untagged(size: Size) -> Self {
        Self {
            size,
            planes: Planes::Yuv420,
            bits: 8,
            frame_rate: Self::USUAL_RATE,
            time_base: Self::USUAL_RATE.inverse(),
            pixel_aspect: Ratio::ONE,
            interlacing: None,
            colour: ColourTags::default(),
            audio: None,
            states_defaults: false,
        }
    }

    /// The time of frame `number`, at the nominal rate.
    pub fn time_of(&self, number: u64) -> Duration {
        self.frame_rate.inverse().seconds_times(number)
    }

    /// The luma plane alone, as the library describes it.
    pub fn luma_format(&self) -> mvflow::Result<FrameFormat> {
        FrameFormat::new(PixelLayout::Grey, self.bits.into())
    }

    /// All the planes, as the library describes them.
    pub fn frame_format(&self) -> Result<FrameFormat> {
        let layout = match self.planes {
            Planes::Mono => PixelLayout::Grey,
            Planes::Yuv420 => PixelLayout::Yuv420,
            Planes::Yuv422 => PixelLayout::Yuv422,
            Planes::Yuv444 => PixelLayout::Yuv444,
            Planes::Yuv411 | Planes::Yuva444 => bail!(
                "this job takes Y4M in grey, 4:2:0, 4:2:2 or 4:4:4, without alpha; \
                 ffmpeg's -pix_fmt yuv444p converts it"
            ),
        };
        Ok(FrameFormat::new(layout, self.bits.into())?)
    }

    /// ffmpeg's name for frames with these planes and `bits`.
    pub fn pixel_format(&self, bits: u8) -> String {
        let planes = match self.planes {
            Planes::Mono => "gray",
            Planes::Yuv411 => "yuv411p",
            Planes::Yuv420 => "yuv420p",
            Planes::Yuv422 => "yuv422p",
            Planes::Yuv444 => "yuv444p",
            Planes::Yuva444 => "yuva444p",
        };
        match bits {
            8 => planes.to_owned(),
            _ => format!("{planes}{bits}le"),
        }
    }

    pub fn frame_bytes(&self) -> usize {
        let (count, across, down) = match self.planes {
            Planes::Mono => (0, 1, 1),
            Planes::Yuv411 => (2, 4, 1),
            Planes::Yuv420 => (2, 2, 2),
            Planes::Yuv422 => (2, 2, 1),
            Planes::Yuv444 => (2, 1, 1),
            Planes::Yuva444 => (3, 1, 1),
        };
        let Size { width, height } = self.size;
        let plane = Size::new(width.div_ceil(across), height.div_ceil(down));
        (self.size.area() + count * plane.area()) * usize::from(self.bits.div_ceil(8))
    }
}
