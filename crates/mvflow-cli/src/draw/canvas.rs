//! Anti-aliased strokes and dots over a frame.

use image::RgbImage;
use mvflow::{PlaneBuf, Size};
use zeno::{Cap, Command, Fill, Join, Mask, PathBuilder, Scratch, Stroke, Style};

/// Red, green and blue.
pub type Colour = [u8; 3];

/// The brightness, in 256ths, that a frame keeps, so that marks stand out even on white.
const BACKGROUND_GAIN: u16 = 160;

/// A picture to draw on. Coordinates are the library's: pixel centres are whole numbers.
pub struct Canvas {
    image: RgbImage,
    scratch: Scratch,
    coverage: Vec<u8>,
}

impl Canvas {
    pub(super) fn new(image: RgbImage) -> Self {
        Self {
            image,
            scratch: Scratch::new(),
            coverage: Vec::new(),
        }
    }

    /// A canvas that shows `frame`, dimmed.
    pub fn over(frame: &PlaneBuf) -> Self {
        let mut image = RgbImage::new(frame.size().width, frame.size().height);
        for (pixel, &grey) in image.as_chunks_mut().0.iter_mut().zip(frame.pixels()) {
            *pixel = [dim(grey); 3];
        }
        Self::new(image)
    }

    /// A canvas that shows a colour `frame`, dimmed.
    pub fn over_colour(frame: &RgbImage) -> Self {
        let mut image = frame.clone();
        image.iter_mut().for_each(|sample| *sample = dim(*sample));
        Self::new(image)
    }

    pub fn into_image(self) -> RgbImage {
        self.image
    }

    pub fn size(&self) -> Size {
        Size::new(self.image.width(), self.image.height())
    }

    /// The width of a line: marks grow with the frame, since a large one is viewed scaled down.
    pub fn pen(&self) -> f32 {
        (self.image.width().max(self.image.height()) as f32 / 900.0).max(1.25)
    }

    /// Mixes `colour` into a pixel, from not at all to wholly at an `opacity` of 255.
    pub fn blend(&mut self, x: u32, y: u32, colour: Colour, opacity: u8) {
        if let Some(pixel) = self.image.get_pixel_mut_checked(x, y) {
            let (new, old) = (u32::from(opacity), u32::from(255 - opacity));
            for (channel, value) in pixel.0.iter_mut().zip(colour) {
                *channel = ((u32::from(value) * new + u32::from(*channel) * old + 127) / 255) as u8;
            }
        }
    }

    /// Strokes each list of points as one connected line.
    pub fn lines(&mut self, lines: &[&[[f32; 2]]], colour: Colour) {
        if !lines
            .iter()
            .copied()
            .flatten()
            .all(|&point| self.is_near(point))
        {
            return;
        }
        let mut path = Vec::new();
        for line in lines {
            for (index, &point) in line.iter().enumerate() {
                let command = if index == 0 {
                    Command::MoveTo
                } else {
                    Command::LineTo
                };
                path.push(command(point.into()));
            }
        }
        self.paint(&path, self.stroke(), colour);
    }

    /// Fills a circle whose radius is `pens` line widths.
    pub fn dot(&mut self, centre: [f32; 2], pens: f32, colour: Colour) {
        self.circle(centre, pens, Fill::NonZero.into(), colour);
    }

    /// Strokes a circle whose radius is `pens` line widths.
    pub fn ring(&mut self, centre: [f32; 2], pens: f32, colour: Colour) {
        self.circle(centre, pens, self.stroke(), colour);
    }

    fn circle(&mut self, centre: [f32; 2], pens: f32, style: Style<'_>, colour: Colour) {
        if self.is_near(centre) {
            let mut path = Vec::new();
            path.add_circle(centre, pens * self.pen());
            self.paint(&path, style, colour);
        }
    }

    fn stroke(&self) -> Style<'static> {
        let mut stroke = Stroke::new(self.pen());
        stroke.cap(Cap::Round).join(Join::Bevel);
        stroke.into()
    }

    /// A shape costs memory for its whole bounding box, so one that strays far is not drawn.
    fn is_near(&self, [x, y]: [f32; 2]) -> bool {
        let near = |value: f32, length: u32| (-128.0..length as f32 + 128.0).contains(&value);
        near(x, self.image.width()) && near(y, self.image.height())
    }

    fn paint(&mut self, path: &[Command], style: Style<'_>, colour: Colour) {
        let mut coverage = std::mem::take(&mut self.coverage);
        let area = Mask::with_scratch(path, &mut self.scratch)
            .style(style)
            .transform(Some(zeno::Transform::translation(0.5, 0.5)))
            .inspect(|format, width, height| {
                coverage.clear();
                coverage.resize(format.buffer_size(width, height), 0);
            })
            .render_into(&mut coverage, None);
        for (row, y) in coverage.chunks(area.width.max(1) as usize).zip(area.top..) {
            for (&opacity, x) in row.iter().zip(area.left..) {
                if opacity > 0 && x >= 0 && y >= 0 {
                    self.blend(x as u32, y as u32, colour, opacity);
                }
            }
        }
        self.coverage = coverage;
    }
}

fn dim(sample: u8) -> u8 {
    (u16::from(sample) * BACKGROUND_GAIN / 256) as u8
}

/// The colour of a direction: red is right, yellow-green down, cyan left and violet up.
/// A `saturation` of 0 gives white, and 1 the pure hue.
pub fn direction_colour([dx, dy]: [f32; 2], saturation: f32) -> Colour {
    let sector = dy.atan2(dx).to_degrees() / 60.0;
    [5.0, 3.0, 1.0].map(|offset: f32| {
        let phase = (sector + offset).rem_euclid(6.0);
        let dip = phase.min(4.0 - phase).clamp(0.0, 1.0);
        (255.0 * (1.0 - saturation.min(1.0) * dip)).round() as u8
    })
}

/// A direction's colour, pale enough to show on a dark frame.
pub fn mark_colour(motion: [f32; 2]) -> Colour {
    direction_colour(motion, 0.7)
}
