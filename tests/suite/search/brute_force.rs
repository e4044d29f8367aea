//! Exhaustive search against the plainest code that follows the documentation.

use mvflow::{
    Block, Metric, MotionVector, PlaneBuf, SearchMethod, SearchSettings, SearchWindow, Shape, Size,
    Subpel, VectorCost,
};
use mvflow_tests::{board, noise, scene};

use super::{
    METRICS, agreed, random_block, random_cost, random_partitions, random_vectors, random_window,
    settings,
};

fn pixel(frame: &PlaneBuf, x: i32, y: i32) -> f64 {
    let Size { width, height } = frame.size();
    frame.as_plane().row(y.clamp(0, height as i32 - 1) as u32)
        [x.clamp(0, width as i32 - 1) as usize]
        .into()
}

/// The sixteen orthonormal basis pictures, one by one.
fn haar(difference: impl Fn(i32, i32) -> f64) -> f64 {
    let mut total = 0.0;
    for (left, top, side) in [(0, 0, 4), (0, 0, 2), (2, 0, 2), (0, 2, 2), (2, 2, 2)] {
        for (across, down) in [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)] {
            let sign = |at: i32, flipped: f64| if at < side / 2 { 1.0 } else { flipped };
            let products = (0..side * side)
                .map(|index| (index % side, index / side))
                .map(|(x, y)| sign(x, across) * sign(y, down) * difference(left + x, top + y));
            if side == 4 || (across, down) != (1.0, 1.0) {
                total += (products.sum::<f64>() / f64::from(side)).abs();
            }
        }
    }
    total
}

/// Half the summed magnitudes of the products with the sixteen pictures of plus and minus one.
fn satd(difference: impl Fn(i32, i32) -> f64) -> f64 {
    let coefficient = |picture: i32| {
        let sign = |index: i32| f64::from(1 - 2 * ((picture & index).count_ones() as i32 % 2));
        (0..16)
            .map(|index| sign(index) * difference(index % 4, index / 4))
            .sum::<f64>()
    };
    (0..16)
        .map(|picture| coefficient(picture).abs())
        .sum::<f64>()
        / 2.0
}

pub(super) fn vector_cost(cost: &VectorCost, vector: MotionVector, predictor: MotionVector) -> u32 {
    match cost {
        VectorCost::Lambda(lambda) => {
            let code = |value: i16| if value > 0 { 2 * value - 1 } else { -2 * value };
            let bits = |value: i16| 2 * (code(value) + 1).ilog2() + 1;
            lambda * (bits(vector.x - predictor.x) + bits(vector.y - predictor.y))
        }
        VectorCost::Table(table) => {
            const DISTANCES: [f64; 8] = [0.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0];
            let axis = |quarters: i16| {
                let distance = f64::from(quarters.abs() >> table.precision as u32).min(64.0);
                let upper = (1..8).find(|&entry| DISTANCES[entry] >= distance).unwrap();
                let share =
                    (distance - DISTANCES[upper - 1]) / (DISTANCES[upper] - DISTANCES[upper - 1]);
                let [low, high] = [upper - 1, upper].map(|entry| f64::from(table.costs[entry]));
                (low + share * (high - low)) as u32
            };
            axis(vector.x - table.centre.x) + axis(vector.y - table.centre.y)
        }
        _ => unreachable!("there are two costs"),
    }
}

struct Problem<'a> {
    frames: [&'a PlaneBuf; 2],
    settings: &'a SearchSettings,
    window: SearchWindow,
    predictor: MotionVector,
    /// The offsets across and down that keep the block or macroblock within the overhang.
    allowed: [(i32, i32); 2],
}

impl Problem<'_> {
    fn distortion(&self, [left, top]: [i32; 2], size: Size, [dx, dy]: [i32; 2]) -> u32 {
        let [a, b] = self.frames;
        let mut total = 0.0;
        for y in (top..top + size.height as i32).step_by(4) {
            for x in (left..left + size.width as i32).step_by(4) {
                let difference = |i, j| pixel(a, x + i, y + j) - pixel(b, x + i + dx, y + j + dy);
                total += match self.settings.metric {
                    Metric::Haar => haar(difference),
                    Metric::Satd => satd(difference),
                    _ => (0..16)
                        .map(|index| difference(index % 4, index / 4).abs())
                        .sum(),
                };
            }
        }
        total.round() as u32
    }

    /// The total, vector and distortion of one rectangle's best offset.
    fn best(&self, corner: [i32; 2], size: Size) -> (u32, MotionVector, u32) {
        let centre = self
            .predictor
            .to_pixels()
            .map(|part| (part + 0.5).floor() as i32);
        let steps = self
            .window
            .y()
            .flat_map(|y| self.window.x().map(move |x| [x, y]));
        let tried = steps.map(|[x, y]| {
            let offset = [(0, x), (1, y)].map(|(axis, step)| {
                (centre[axis] + step).clamp(self.allowed[axis].0, self.allowed[axis].1)
            });
            let [x, y] = [offset[0] - centre[0], offset[1] - centre[1]];
            let vector = MotionVector::from_pixels(offset[0] as f32, offset[1] as f32);
            let distortion = self.distortion(corner, size, offset);
            let total = distortion + vector_cost(&self.settings.cost, vector, self.predictor);
            ((total, x.abs() + y.abs()), (total, vector, distortion))
        });
        tried.min_by_key(|(order, _)| *order).unwrap().1
    }

    /// The total of the square of `side` pixels at `corner` when cut into `shape`, if that is allowed.
    fn cut(&self, [left, top]: [i32; 2], side: i32, shape: Shape) -> Option<u32> {
        let mut total = self.settings.partitions?.penalty(shape)?;
        for y in (top..top + side).step_by(shape.size().height as usize) {
            for x in (left..left + side).step_by(shape.size().width as usize) {
                total += self.best([x, y], shape.size()).0;
            }
        }
        Some(total)
    }

    /// The shape of each quadrant of the macroblock at a corner.
    fn shapes(&self, [left, top]: [i32; 2]) -> [Shape; 4] {
        let cheapest = |shapes: &[Shape], corner, side| {
            let cuts = shapes
                .iter()
                .filter_map(|&shape| Some((self.cut(corner, side, shape)?, shape)));
            cuts.min_by_key(|cut| cut.0)
        };
        let whole = cheapest(&Shape::ALL[..3], [left, top], 16);
        let quadrants = [[0, 0], [8, 0], [0, 8], [8, 8]]
            .map(|[x, y]| cheapest(&Shape::ALL[3..], [left + x, top + y], 8));
        let split: Option<u32> = quadrants
            .iter()
            .map(|quadrant| Some(quadrant.as_ref()?.0))
            .sum();
        match whole {
            Some((total, shape)) if split.is_none_or(|split| total <= split) => [shape; 4],
            _ => quadrants.map(|quadrant| quadrant.unwrap().1),
        }
    }
}

#[test]
fn exhaustive_search_equals_a_brute_force() {
    let mut random = fastrand::Rng::with_seed(2);
    for case in 0..60 {
        let size = Size::new(random.u32(4..36), random.u32(4..24));
        let (a, b) = match case % 3 {
            0 => (noise(size, 1), noise(size, 2)),
            1 => (board(size, 2, 0), board(size, 2, 2)),
            _ => (
                scene(size, |x, y| (x, y)),
                scene(size, |x, y| (1.2 * x - 3.0, y + 1.0)),
            ),
        };
        let split = case % 4 == 3;
        let block = random_block(&mut random);
        let has_several_panes = case % 10 == 0 && block.side() < 64;
        let window = random_window(&mut random, if has_several_panes { 70 } else { 9 });
        let settings = settings(|settings| {
            (settings.method, settings.subpel) =
                (SearchMethod::Exhaustive(window), Subpel::Integer);
            settings.block = block;
            settings.metric = random.choice(METRICS).unwrap();
            settings.cost = random_cost(&mut random);
            settings.max_overhang = (case % 5 < 2).then(|| random.u32(..4));
            settings.report_costs = true;
            settings.partitions = split.then(|| random_partitions(&mut random));
        });
        // One pixel at most, which no block has to shorten.
        let grid = settings.predictor_grid(size);
        let predictors = random_vectors(&mut random, grid, 4);
        let field = agreed([&a, &b], Some(&predictors), &settings);

        let side = if split { 16 } else { settings.block.side() };
        for block @ Block { x, y, .. } in field.blocks() {
            let predictor = predictors[(y / side * grid.width + x / side) as usize];
            let overhang = settings.max_overhang.unwrap_or(1000) as i32;
            let allowed = [(x, size.width), (y, size.height)].map(|(at, length)| {
                let start = at / side * side;
                (
                    -(start as i32) - overhang,
                    length.saturating_sub(start + side) as i32 + overhang,
                )
            });
            let problem = Problem {
                frames: [&a, &b],
                settings: &settings,
                window,
                predictor,
                allowed,
            };
            let mut whole = Size::new(side, side);
            if let Some(shapes) = field.shapes() {
                let expected = problem.shapes([x as i32 & !15, y as i32 & !15]);
                let shape = shapes[(y / 4 * field.grid().width + x / 4) as usize];
                assert_eq!(
                    shape,
                    expected[(y / 8 % 2 * 2 + x / 8 % 2) as usize],
                    "{block:?}, {settings:?}"
                );
                whole = shape.size();
            }
            let (total, vector, distortion) = problem.best([x as i32, y as i32], whole);
            assert_eq!(
                (block.vector, block.distortion, block.cost),
                (vector, distortion, Some(total)),
                "{block:?}, {settings:?}"
            );
        }
    }
}
