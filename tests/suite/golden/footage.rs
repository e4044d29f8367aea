//! The fixed input. It is made of integers alone, and shares no code with the other tests' pictures,
//! so it is the same on every platform and in every version. Changing it would void every list.

use mvflow::{MotionVector, PlaneBuf, Point, Size};

/// Places in the texture are in 256ths of a pixel.
const ONE: i64 = 256;

/// Well-mixed bits for a lattice point.
pub fn random(x: i64, y: i64, seed: u32) -> u32 {
    let mixed = (x as u32).wrapping_mul(0x9e37_79b1)
        ^ (y as u32).wrapping_mul(0x85eb_ca6b)
        ^ seed.wrapping_mul(0xc2b2_ae35);
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d);
    mixed ^ (mixed >> 13)
}

/// A grey from 0 to 255, with detail at three scales.
fn texture(x: i64, y: i64, seed: u32) -> i64 {
    let octave = |pixels: i64| {
        let cell = pixels * ONE;
        let (column, right) = (x.div_euclid(cell), x.rem_euclid(cell));
        let (row, down) = (y.div_euclid(cell), y.rem_euclid(cell));
        let lattice = |column, row| i64::from(random(column, row, seed) >> 24);
        let across = |row| lattice(column, row) * (cell - right) + lattice(column + 1, row) * right;
        (across(row) * (cell - down) + across(row + 1) * down) / (cell * cell)
    };
    (octave(4) + octave(13) + octave(47)) / 3
}

/// Frame `time` of a shot. The background pans, turns, zooms and darkens under noise, and a square
/// crosses it the other way. A flat patch and a board make ties.
pub fn frame(size: Size, shot: u32, time: u32) -> PlaneBuf {
    let t = i64::from(time);
    let grey = |x: i64, y: i64| {
        let (square_x, square_y) = (x - 90 + 7 * t, y - 20 - 3 * t);
        if (0..40).contains(&square_x) && (0..40).contains(&square_y) {
            texture(square_x * ONE, square_y * ONE, 100 + shot)
        } else if x < 36 && y < 32 {
            90
        } else if x < 36 && y < 64 {
            40 + 170 * (((x + t) / 6 + y / 6) % 2)
        } else {
            let u = x * ONE + t * (x + y - 900);
            let v = y * ONE + t * (y - x + 500);
            let noise = i64::from(random(x, y, 200 + time) % 5);
            texture(u, v, shot) * (60 - t) / 64 + noise
        }
    };
    PlaneBuf::from_fn(size, |x, y| grey(x.into(), y.into()) as u8).unwrap()
}

/// The first `count` frames of a shot.
pub fn clip(size: Size, shot: u32, count: u32) -> Vec<PlaneBuf> {
    (0..count).map(|time| frame(size, shot, time)).collect()
}

/// Points at sixteenths of a pixel, which are exact as floats, up to four pixels outside the frame.
pub fn points(size: Size, count: u32) -> Vec<Point> {
    let along = |index: u32, axis, length: u32| {
        (random(index.into(), axis, 300) % (16 * (length + 8))) as f32 / 16.0 - 4.0
    };
    (0..count)
        .map(|index| Point::new(along(index, 0, size.width), along(index, 1, size.height)))
        .collect()
}

/// A vector of up to 12 pixels each way for every cell of `grid`.
pub fn vectors(grid: Size) -> Vec<MotionVector> {
    let component = |index, axis| (random(index, axis, 400) % 97) as i16 - 48;
    (0..grid.area() as i64)
        .map(|index| MotionVector::new(component(index, 0), component(index, 1)))
        .collect()
}
