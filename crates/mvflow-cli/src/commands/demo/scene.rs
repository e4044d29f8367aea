//! The demo's scene: a spinning planet and two moons, before stars that the camera flies towards.
//!
//! Every texture is a function of real coordinates, so the second frame is exact, not resampled.

use image::RgbImage;
use mvflow::{Point, Size};
use rayon::prelude::*;

pub const SIZE: Size = Size::new(768, 480);

type Vector = [f32; 2];
type Tint = [f32; 3];

/// A flat layer that moves as a whole.
struct Layer {
    centre: Vector,
    /// The layer is a disc of this many pixels; the sky's is infinite.
    radius: f32,
    /// From the first frame to the second: pixels, degrees clockwise, and a factor.
    shift: Vector,
    turn: f32,
    zoom: f32,
    /// The colour at an offset from the centre, before any shading.
    texture: fn(Vector) -> Tint,
}

/// From the back to the front.
const LAYERS: [Layer; 4] = [
    Layer {
        centre: [420.0, 230.0],
        radius: f32::INFINITY,
        shift: [0.0, 0.0],
        turn: 0.0,
        zoom: 1.018,
        texture: sky,
    },
    Layer {
        centre: [270.0, 250.0],
        radius: 165.0,
        shift: [0.0, 0.0],
        turn: 3.2,
        zoom: 1.0,
        texture: planet,
    },
    Layer {
        centre: [590.0, 140.0],
        radius: 72.0,
        shift: [-8.25, 4.5],
        turn: 0.0,
        zoom: 1.0,
        texture: grey_moon,
    },
    Layer {
        centre: [570.0, 360.0],
        radius: 52.0,
        shift: [2.5, -8.75],
        turn: -1.5,
        zoom: 1.0,
        texture: red_moon,
    },
];

impl Layer {
    /// Where `point` is in the layer's own coordinates at `time`: 0 for the first frame, 1 for the second.
    fn offset_of(&self, point: Vector, time: f32) -> Vector {
        let from_centre =
            [0, 1].map(|axis| point[axis] - self.centre[axis] - time * self.shift[axis]);
        spin(from_centre, -time * self.turn, self.zoom.powf(-time))
    }

    fn colour(&self, offset: Vector) -> Tint {
        let colour = (self.texture)(offset);
        if self.radius.is_infinite() {
            return colour;
        }
        let [x, y] = offset.map(|part| part / self.radius);
        let z = (1.0 - x * x - y * y).max(0.0).sqrt();
        let light = (0.45 - 0.3 * x - 0.3 * y + 0.55 * z).max(0.25);
        colour.map(|channel| channel * light)
    }
}

/// Frame 0 or 1.
pub fn render(frame: u8) -> RgbImage {
    let mut image = RgbImage::new(SIZE.width, SIZE.height);
    let rows = image.par_chunks_mut(3 * SIZE.width as usize).enumerate();
    rows.for_each(|(y, row)| {
        for (x, pixel) in row.as_chunks_mut().0.iter_mut().enumerate() {
            let colour = LAYERS.iter().fold([0.0; 3], |behind, layer| {
                let offset = layer.offset_of([x as f32, y as f32], frame.into());
                match (layer.radius - length(offset) + 0.5).min(1.0) {
                    cover if cover > 0.0 => mix(behind, layer.colour(offset), cover),
                    _ => behind,
                }
            });
            *pixel = colour.map(|channel| channel.round() as u8);
        }
    });
    image
}

/// Where `point` of the first frame is in the second, unless it is hidden or outside there.
pub fn true_position(point: Point) -> Option<Point> {
    let front_layer = |point, time| {
        (LAYERS.iter()).rposition(|layer| length(layer.offset_of(point, time)) < layer.radius)
    };
    let index = front_layer([point.x, point.y], 0.0)?;
    let layer = &LAYERS[index];
    let offset = spin(
        layer.offset_of([point.x, point.y], 0.0),
        layer.turn,
        layer.zoom,
    );
    let [x, y] = [0, 1].map(|axis| layer.centre[axis] + layer.shift[axis] + offset[axis]);
    let inside = |value: f32, side: u32| (0.0..=side as f32 - 1.0).contains(&value);
    let is_seen =
        inside(x, SIZE.width) && inside(y, SIZE.height) && front_layer([x, y], 1.0) == Some(index);
    is_seen.then_some(Point::new(x, y))
}

fn sky(at: Vector) -> Tint {
    let cloud = smoothstep(0.3, 0.8, fractal(at, 190.0, 1));
    let hue = mix(
        [96.0, 44.0, 130.0],
        [24.0, 96.0, 150.0],
        smoothstep(0.3, 0.7, noise(at, 260.0, 2)),
    );
    let dust = 0.5 + fractal(at, 14.0, 3);
    let nebula = mix([20.0, 24.0, 52.0], hue, cloud).map(|channel| channel * dust);
    let (distance, size) = nearest_spot(at, 19.0, 4);
    let star = size * size * (-(distance / (0.9 + 0.7 * size)).powi(2)).exp();
    mix(nebula, [255.0, 248.0, 235.0], star)
}

fn planet(at: Vector) -> Tint {
    let (height, grain) = (fractal(at, 110.0, 5), fractal(at, 9.0, 6));
    let sea = mix(
        [10.0, 44.0, 104.0],
        [30.0, 112.0, 168.0],
        smoothstep(0.3, 0.52, height),
    );
    let land = mix(
        [52.0, 116.0, 58.0],
        [186.0, 156.0, 100.0],
        smoothstep(0.52, 0.66, height),
    );
    let ground =
        mix(sea, land, smoothstep(0.5, 0.52, height)).map(|channel| channel * (0.65 + 0.7 * grain));
    mix(
        ground,
        [235.0; 3],
        0.8 * smoothstep(0.56, 0.72, fractal(at, 46.0, 7)),
    )
}

fn grey_moon(at: Vector) -> Tint {
    cratered(at, [150.0, 148.0, 146.0], 8)
}

fn red_moon(at: Vector) -> Tint {
    cratered(at, [180.0, 100.0, 62.0], 9)
}

fn cratered(at: Vector, rock: Tint, seed: u32) -> Tint {
    let (distance, size) = nearest_spot(at, 24.0, seed);
    let from_rim = distance - (1.5 + 4.0 * size);
    let crater = 0.2 * (-(from_rim / 1.2).powi(2)).exp() - 0.3 * smoothstep(0.5, -1.5, from_rim);
    rock.map(|channel| channel * (0.45 + fractal(at, 30.0, seed) + crater))
}

/// The distance to the one spot in this square of a grid, and the spot's size from 0 to 1.
fn nearest_spot(at: Vector, square: f32, seed: u32) -> (f32, f32) {
    let cell = at.map(|part| (part / square).floor());
    let random = |stream: u32| hash(cell[0], cell[1], seed + 100 * stream);
    let spot = [0, 1].map(|axis| (cell[axis] + 0.28 + 0.44 * random(axis as u32)) * square);
    (length([at[0] - spot[0], at[1] - spot[1]]), random(2))
}

/// Noise from 0 to 1 with detail from `period` pixels down to three, below which it would alias.
fn fractal(at: Vector, mut period: f32, seed: u32) -> f32 {
    let (mut at, mut weight, mut sum, mut total) = (at, 1.0, 0.0, 0.0);
    while period >= 3.0 {
        sum += weight * noise(at, period, seed);
        total += weight;
        // Turning each octave hides the lattice.
        at = [
            0.8 * at[0] - 0.6 * at[1] + 37.0,
            0.6 * at[0] + 0.8 * at[1] + 17.0,
        ];
        (period, weight) = (period / 2.0, weight * 0.62);
    }
    sum / total
}

fn noise(at: Vector, period: f32, seed: u32) -> f32 {
    let [x, y] = at.map(|part| part / period);
    let (left, top) = (x.floor(), y.floor());
    let across = smoothstep(0.0, 1.0, x - left);
    let edge = |row| lerp(hash(left, row, seed), hash(left + 1.0, row, seed), across);
    lerp(edge(top), edge(top + 1.0), smoothstep(0.0, 1.0, y - top))
}

/// A fixed random number from 0 to 1 for each point of a lattice.
fn hash(column: f32, row: f32, seed: u32) -> f32 {
    let stir = |state: u32, word: u32| {
        let state = (state ^ word).wrapping_mul(0x9E37_79B1);
        state ^ (state >> 15)
    };
    let words = [seed, column as i32 as u32, row as i32 as u32, 0];
    words.into_iter().fold(1, stir) as f32 / u32::MAX as f32
}

fn spin([x, y]: Vector, degrees: f32, zoom: f32) -> Vector {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    [
        zoom * (cosine * x - sine * y),
        zoom * (sine * x + cosine * y),
    ]
}

fn length([x, y]: Vector) -> f32 {
    (x * x + y * y).sqrt()
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

fn mix(from: Tint, to: Tint, share: f32) -> Tint {
    [0, 1, 2].map(|channel| lerp(from[channel], to[channel], share))
}
