//! A video's format as the first line of a Y4M stream.
//!
//! It is parsed here because the y4m crate knows only half of the layouts that FFmpeg writes, and
//! cannot skip a frame's chroma.

use anyhow::{Context, Result};
use mvflow::{ChromaSiting, Size};

use super::{FirstField, Planes, Ratio, VideoFormat};

/// The first bytes of every Y4M stream.
pub const Y4M_MAGIC: &str = "YUV4MPEG2 ";

const PLANES: [(&str, Planes); 6] = [
    ("mono", Planes::Mono),
    ("411", Planes::Yuv411),
    ("420", Planes::Yuv420),
    ("422", Planes::Yuv422),
    ("444alpha", Planes::Yuva444),
    ("444", Planes::Yuv444),
];
/// What may follow `420`. Y4M has no place for the siting of deeper video.
const SITINGS: [(&str, ChromaSiting); 3] = [
    ("jpeg", ChromaSiting::Centre),
    ("mpeg2", ChromaSiting::Left),
    ("paldv", ChromaSiting::TopLeft),
];
const FIELDS: [(&str, FirstField); 2] = [("t", FirstField::Top), ("b", FirstField::Bottom)];
const RANGES: [(&str, bool); 2] = [("FULL", true), ("LIMITED", false)];

impl VideoFormat {
    pub fn from_y4m_header(header: &str) -> Result<Self> {
        // Of a tag that is given twice, the last counts.
        let tag = |name: &str| (header.rsplit([' ', '\n'])).find_map(|tag| tag.strip_prefix(name));
        let side = |name: &str| {
            let value = tag(name).with_context(|| format!("its Y4M header has no {name} tag"))?;
            value.parse().ok().with_context(|| {
                let most = mvflow::limits::MAX_SIDE;
                format!("its Y4M header's {name} tag is {value:?}, but must be 1 to {most}")
            })
        };
        let ratio = |name: &str| {
            tag(name).map_or(Ok(None), |value| {
                Ratio::parse(value).with_context(|| {
                    format!("its Y4M header is malformed: the {name} tag is {value:?}, not a ratio")
                })
            })
        };
        let size = Size::new(side("W")?, side("H")?);
        size.validate_frame()?;

        let mut format = Self::untagged(size);
        // XYSCSS is the older spelling of C.
        if let Some(name) = tag("C").or(tag("XYSCSS=")) {
            (format.planes, format.bits, format.colour.siting) = colour_space(&name.to_lowercase())
                .with_context(|| {
                    format!(
                        "the Y4M colour space {name:?} is not supported: use mono, 411, 420, 422, \
                         444 or 444alpha, with 8 to 16 bits"
                    )
                })?;
        }
        format.frame_rate = ratio("F")?.unwrap_or(Self::USUAL_RATE);
        format.time_base = format.frame_rate.inverse();
        format.pixel_aspect = ratio("A")?.unwrap_or(Ratio::ONE);
        format.interlacing = tag("I").and_then(|name| value_of(&FIELDS, name));
        format.colour.full_range = tag("XCOLORRANGE=").and_then(|name| value_of(&RANGES, name));
        Ok(format)
    }

    /// With its line end.
    pub fn to_y4m_header(&self) -> String {
        let Size { width, height } = self.size;
        let rate = self.frame_rate.spelled(':');
        let mut header = format!("{Y4M_MAGIC}W{width} H{height} F{rate}");
        if let Some(field) = self.interlacing {
            header += &format!(" I{}", name_of(&FIELDS, field));
        } else if self.states_defaults {
            header += " Ip";
        }
        if self.pixel_aspect != Ratio::ONE || self.states_defaults {
            header += &format!(" A{}", self.pixel_aspect.spelled(':'));
        }
        let siting = self.colour.siting.unwrap_or(ChromaSiting::Centre);
        let suffix = match (self.planes, self.bits) {
            (Planes::Yuv420, 8) => name_of(&SITINGS, siting).to_owned(),
            (_, 8) => String::new(),
            (Planes::Mono, bits) => bits.to_string(),
            (_, bits) => format!("p{bits}"),
        };
        header += &format!(" C{}{suffix}", name_of(&PLANES, self.planes));
        if let Some(is_full) = self.colour.full_range {
            header += &format!(" XCOLORRANGE={}", name_of(&RANGES, is_full));
        }
        header + "\n"
    }
}

/// The planes, bits and siting that a name such as `420mpeg2`, `422p10` or `mono16` stands for.
fn colour_space(name: &str) -> Option<(Planes, u8, Option<ChromaSiting>)> {
    let (suffix, planes) =
        (PLANES.iter()).find_map(|&(start, planes)| Some((name.strip_prefix(start)?, planes)))?;
    let siting = value_of(&SITINGS, suffix);
    let bits = match suffix {
        _ if suffix.is_empty() || siting.is_some() => 8,
        _ if planes == Planes::Mono => suffix.parse().ok()?,
        _ => suffix.strip_prefix('p')?.parse().ok()?,
    };
    (8..=16).contains(&bits).then_some((planes, bits, siting))
}

fn value_of<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    (table.iter()).find_map(|&(listed, value)| (listed == name).then_some(value))
}

fn name_of<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    let found = table.iter().find(|(_, listed)| *listed == value);
    found.expect("the table lists every value").0
}
