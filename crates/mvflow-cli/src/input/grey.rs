//! From a job's pictures to the 8-bit grey that motion is found on: `--stretch`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mvflow::{Frame, FrameFormat, GreyRange, PlaneBuf};

use super::image::read_picture;
use super::picture::Picture;
use crate::report::note;

/// The rows of a frame that are looked at to see whether a video's range has changed.
const SAMPLED_ROWS: u32 = 64;
/// An automatic range widens when a frame passes one of its ends by more than its span over this.
/// Raising it clips less, but changes the brightness from frame to frame more often.
const OVERSHOOT_DIVISOR: u16 = 4;

const LEVELS_DO_NOT_FIT: &str = "--stretch does not fit the input";

/// Which samples become black and white.
#[derive(Clone, Copy, Debug)]
pub enum Stretch {
    Auto,
    Levels(GreyRange),
}

/// Converts the pictures of one job alike.
pub struct GreyConverter {
    stretch: Option<Stretch>,
    /// What the samples have been seen to fill, for each depth: a sequence may mix them.
    filled: BTreeMap<u32, GreyRange>,
    has_widened: bool,
}

impl GreyConverter {
    pub fn new(stretch: Option<Stretch>) -> Self {
        Self {
            stretch,
            filled: BTreeMap::new(),
            has_widened: false,
        }
    }

    pub fn is_automatic(&self) -> bool {
        matches!(self.stretch, Some(Stretch::Auto))
    }

    /// Whether pictures of this depth must be looked at before they can be converted.
    fn is_measuring(&self, bits: u32) -> bool {
        match self.stretch {
            Some(Stretch::Auto) => true,
            Some(Stretch::Levels(_)) => false,
            // Samples that fill an ample range once will give no cause for a warning.
            None => {
                let is_ample = |range: &GreyRange| span(*range) >> (bits - 2) > 0;
                bits > 8 && !self.filled.get(&bits).is_some_and(is_ample)
            }
        }
    }

    /// Measures a job's first pictures together, before any is converted.
    pub fn begin<'a>(&mut self, pictures: impl Iterator<Item = &'a Picture> + Clone) {
        for bits in 8..=16 {
            let alike = pictures.clone().filter(|picture| picture.bits() == bits);
            let frames: Vec<_> = alike.map(Picture::frame).collect();
            if !frames.is_empty() && self.is_measuring(bits) {
                (self.filled).extend(GreyRange::measure(&frames).map(|range| (bits, range)));
            }
        }
    }

    /// Takes a later frame of a video into account.
    pub fn follow(&mut self, picture: &Picture) -> Result<()> {
        let bits = picture.bits();
        let measure = || GreyRange::measure(&[picture.sample(SAMPLED_ROWS)]);
        let Some(seen) = self.is_measuring(bits).then(measure).flatten() else {
            return Ok(());
        };
        let filled = self.filled.entry(bits).or_insert(seen);
        let (black, white) = (filled.black(), filled.white());
        let wider = GreyRange::new(black.min(seen.black()), white.max(seen.white()))?;
        let overshoot = (black - wider.black()).max(wider.white() - white);
        if self.stretch.is_none() || overshoot > span(*filled) / OVERSHOOT_DIVISOR {
            (*filled, self.has_widened) = (wider, true);
        }
        Ok(())
    }

    /// The range that is now stretched over the greys, for samples of `bits`.
    fn range(&self, bits: u32) -> Option<GreyRange> {
        match self.stretch? {
            Stretch::Auto => self.filled.get(&bits).copied(),
            Stretch::Levels(range) => Some(range),
        }
    }

    pub fn convert(&self, picture: Picture) -> Result<PlaneBuf> {
        let range = self.range(picture.bits());
        picture.into_grey(range).context(LEVELS_DO_NOT_FIT)
    }

    /// All of `picture`, with the stretch for the library to convert by.
    pub fn stretched<'a>(&self, picture: &'a Picture) -> Result<Frame<'a>> {
        match self.range(picture.bits()) {
            Some(range) => picture.frame().with_range(range).context(LEVELS_DO_NOT_FIT),
            None => Ok(picture.frame()),
        }
    }

    /// `format` with the stretch, for the library to convert by, once that can no longer change.
    pub fn settled(&self, format: FrameFormat) -> Result<Option<FrameFormat>> {
        match self.range(format.bits()) {
            _ if self.is_measuring(format.bits()) => Ok(None),
            Some(range) => Ok(Some(format.with_range(range).context(LEVELS_DO_NOT_FIT)?)),
            None => Ok(Some(format)),
        }
    }

    /// Tells the user, after the last picture, which levels were taken or should have been.
    pub fn report(&self) {
        for (&bits, &range) in &self.filled {
            let levels = format!("{}:{}", range.black(), range.white());
            match self.stretch {
                Some(_) if self.has_widened => note!(
                    "note: --stretch auto had to widen on the way, to {levels}; \
                     --stretch {levels} treats every frame alike"
                ),
                Some(_) => note!("note: --stretch auto took {levels}"),
                None if range.loses_detail(bits) => note!(
                    "warning: the {bits}-bit samples fill only {levels}, and lose most of their \
                     detail as 8 bits; add --stretch auto"
                ),
                None => {}
            }
        }
    }
}

fn span(range: GreyRange) -> u16 {
    range.white() - range.black()
}

/// Reads an image as grey.
pub fn read_grey(path: &Path, stretch: Option<Stretch>) -> Result<PlaneBuf> {
    let [grey] = convert_together([read_picture(path)?], stretch);
    grey
}

/// Reads two images that must have one size, as grey.
pub fn read_pair(
    first: &Path,
    second: &Path,
    stretch: Option<Stretch>,
) -> Result<(PlaneBuf, PlaneBuf)> {
    let (a, b) = rayon::join(|| read_picture(first), || read_picture(second));
    let (a, b) = (a?, b?);
    ensure!(
        a.size() == b.size(),
        "{} is {} and {} is {}, but they must have the same size",
        first.display(),
        a.size(),
        second.display(),
        b.size()
    );
    let [a, b] = convert_together([a, b], stretch);
    Ok((a?, b?))
}

fn convert_together<const N: usize>(
    pictures: [Picture; N],
    stretch: Option<Stretch>,
) -> [Result<PlaneBuf>; N] {
    let mut converter = GreyConverter::new(stretch);
    converter.begin(pictures.iter());
    converter.report();
    pictures.map(|picture| converter.convert(picture))
}
