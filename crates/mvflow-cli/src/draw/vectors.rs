//! Pictures of block vectors and of dense flow.

use image::RgbImage;
use mvflow::{BlockField, Flow, Size};
use rayon::prelude::*;

use super::canvas::{Canvas, Colour, direction_colour, mark_colour};

/// The least distance between arrows, in line widths. Less shows more vectors, but shorter.
const ARROW_SPACING: f32 = 12.0;
const STILL: Colour = [170, 170, 170];
const WHITE: Colour = [255, 255, 255];

/// How a field is shown.
#[derive(Clone, Copy)]
pub struct FieldStyle {
    /// Fill every block with the colour of its vector, instead of drawing arrows.
    pub wheel: bool,
    /// The motion, in pixels, that gets a full-length arrow or a pure hue.
    pub full_scale: f32,
    /// The vectors point back in time. They are turned round, to show where things are heading.
    pub backward: bool,
}

/// A full scale that suits `field`.
pub fn typical_motion(field: &BlockField) -> f32 {
    typical_length(field.vectors().iter().map(|vector| vector.to_pixels()))
}

/// The motion that all but the few longest of `vectors` stay within, and at least a pixel.
pub fn typical_length(vectors: impl Iterator<Item = [f32; 2]>) -> f32 {
    let mut lengths: Vec<f32> = vectors.map(length).collect();
    let rank = lengths.len() * 95 / 100;
    lengths
        .select_nth_unstable_by(rank, f32::total_cmp)
        .1
        .max(1.0)
}

/// Every pixel in the colour of its vector. A negative `full_scale` turns the vectors round.
pub fn flow_picture(flow: &Flow, full_scale: f32) -> RgbImage {
    let mut image = RgbImage::new(flow.size().width, flow.size().height);
    let pixels = image.as_chunks_mut().0.par_iter_mut().zip(flow.vectors());
    pixels.for_each(|(pixel, vector)| {
        let motion = vector.map(|pixels| pixels / full_scale);
        *pixel = direction_colour(motion, length(motion));
    });
    let mut canvas = Canvas::new(image);
    draw_key(&mut canvas);
    canvas.into_image()
}

pub fn draw_field(canvas: &mut Canvas, field: &BlockField, style: FieldStyle) {
    let scale = if style.backward { -1.0 } else { 1.0 } / style.full_scale;
    let motion_at = |x, y| {
        let vector = field.vector_at(x, y).unwrap_or_default();
        vector.to_pixels().map(|pixels| pixels * scale)
    };
    if style.wheel {
        for block in field.blocks() {
            let motion = motion_at(block.x, block.y);
            let colour = direction_colour(motion, length(motion));
            for y in block.y..block.y + block.size.height {
                (block.x..block.x + block.size.width).for_each(|x| canvas.blend(x, y, colour, 255));
            }
        }
        draw_key(canvas);
    }
    if field.shapes().is_some() {
        draw_outlines(canvas, field, if style.wheel { [0; 3] } else { WHITE });
    }
    if !style.wheel {
        let Size { width, height } = canvas.size();
        let spacing = ((ARROW_SPACING * canvas.pen()) as u32).next_multiple_of(field.cell().side());
        let samples = |length: u32| (spacing.min(length) / 2..length).step_by(spacing as usize);
        for y in samples(height) {
            for x in samples(width) {
                let centre = [x as f32 - 0.5, y as f32 - 0.5];
                draw_arrow(canvas, centre, motion_at(x, y), spacing as f32);
            }
        }
    }
}

/// `motion` is a share of the full scale, at which an arrow nearly reaches its neighbour.
fn draw_arrow(canvas: &mut Canvas, centre: [f32; 2], motion: [f32; 2], spacing: f32) {
    let share = length(motion);
    let reach = share.min(1.25) * spacing * 0.9;
    if reach < canvas.pen() {
        return canvas.dot(centre, 0.7, STILL);
    }
    let [along_x, along_y] = motion.map(|part| part / share);
    let at = |along: f32, across: f32| {
        [
            centre[0] + along * along_x - across * along_y,
            centre[1] + along * along_y + across * along_x,
        ]
    };
    let (tip, head) = (reach / 2.0, (reach * 0.5).min(3.2 * canvas.pen()));
    let shaft = [at(-tip, 0.0), at(tip, 0.0)];
    let barbs = [
        at(tip - head, -0.55 * head),
        shaft[1],
        at(tip - head, 0.55 * head),
    ];
    canvas.lines(&[&shaft, &barbs], mark_colour(motion));
}

/// The top and left edge of every part.
fn draw_outlines(canvas: &mut Canvas, field: &BlockField, colour: Colour) {
    const OPACITY: u8 = 60;
    for part in field.blocks() {
        (part.x..part.x + part.size.width).for_each(|x| canvas.blend(x, part.y, colour, OPACITY));
        (part.y + 1..part.y + part.size.height)
            .for_each(|y| canvas.blend(part.x, y, colour, OPACITY));
    }
}

/// The colour wheel itself, in the bottom right corner of any frame with room for it.
fn draw_key(canvas: &mut Canvas) {
    const RADIUS_IN_PENS: f32 = 22.0;
    let Size { width, height } = canvas.size();
    let radius = RADIUS_IN_PENS * canvas.pen();
    if (width.min(height) as f32) < 8.0 * radius {
        return;
    }
    let centre = [width, height].map(|side| side as f32 - 1.4 * radius);
    let [xs, ys] = centre.map(|middle| (middle - radius) as u32..=(middle + radius) as u32);
    for y in ys {
        for x in xs.clone() {
            let motion = [x as f32 - centre[0], y as f32 - centre[1]].map(|part| part / radius);
            if length(motion) <= 1.0 {
                canvas.blend(x, y, direction_colour(motion, length(motion)), 255);
            }
        }
    }
    canvas.ring(centre, RADIUS_IN_PENS, [40, 40, 40]);
}

fn length([x, y]: [f32; 2]) -> f32 {
    x.hypot(y)
}
