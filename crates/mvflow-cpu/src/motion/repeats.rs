//! Finds tiles of repeating texture, and the shortest of their equal matches.
//!
//! Coarse levels blur a pattern away or alias it, so the vectors that descend from them land on any
//! repeat, and both directions confirm it. A tile therefore matches a sample of its codes at every
//! short vector. It repeats if two of those match equally, with a ridge between them, and if the
//! vectors that its cells already have are no better.

use mvflow_core::Size;
use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::{
    CHANCE_COST, EQUAL_SIXTEENTHS, MIN_CONTRAST, OUTSIDE_COST, REPEAT_LENGTH_COST,
    RIDGE_SIXTEENTHS, SAME_MATCH, SELECTION_BIAS, TILE_SAMPLES,
};
use rayon::prelude::*;

use super::affine::Gradient;
use super::census::Census;
use super::field::{Field, View, map_cells};
use super::tuned;
use super::window::Window;
use super::xy::{AROUND, Xy};
use crate::simd::Simd;

/// The most vectors along one side of a tile's search.
const MAX_SIDE: usize = 32;

/// A cost for each vector of that search, from the top left.
pub(super) type CostRows = [[u16; MAX_SIDE]; MAX_SIDE];

/// How a tile of the first frame repeats.
#[derive(Clone, Copy, Debug)]
struct Repeat {
    /// The shortest of its equal matches.
    shortest: Xy,
    /// From there to another.
    period: Xy,
}

/// The tiles of one level.
pub(super) struct Repeats {
    stage: Stage,
    /// Columns and rows of squares that have half of a tile's side.
    grid: Size,
    /// For each, the first repeat among its tile and the three others nearest to it. A tile that
    /// holds only the rim of a pattern does not repeat as a whole.
    squares: Vec<Option<Repeat>>,
}

impl Repeats {
    /// `field` is the first frame's. The opposite direction shares the tiles.
    pub fn find(simd: Option<Simd>, codes: &[Census; 2], field: &Field<Xy>) -> Self {
        let stage = field.stage;
        let tile_grid = stage.size.cells(stage.tile());
        let tiles: Vec<_> = (0..tile_grid.area() as u32)
            .into_par_iter()
            .map(|index| {
                Xy::new(
                    (index % tile_grid.width) as i32,
                    (index / tile_grid.width) as i32,
                )
            })
            .map(|tile| examine(simd, codes, field, tile))
            .collect();
        let grid = stage.size.cells(stage.tile() / 2);
        let squares = map_cells(grid, |square| {
            let offsets = [Xy::default(), AROUND[4], AROUND[5], AROUND[6], AROUND[7]];
            (offsets.into_iter())
                .find_map(|offset| tiles[(square + offset).map(|at| at >> 1).index_in(tile_grid)])
        });
        Self {
            stage,
            grid,
            squares,
        }
    }

    #[inline(always)]
    fn near(&self, pixel: Xy) -> Option<Repeat> {
        let square = pixel.map(|at| at >> (self.stage.tile() / 2).ilog2());
        self.squares[square.index_in(self.grid)]
    }

    /// The first frame's shortest match around a pixel of `stage`, in that stage's pixels.
    #[inline(always)]
    pub fn shortest_near(&self, stage: &Stage, pixel: Xy) -> Option<Xy> {
        let levels = self.stage.level - stage.level;
        Some(self.near(pixel.map(|at| at >> levels))?.shortest * (1 << levels))
    }

    /// Whether the window around a pixel of the view, on this level, matches one period away from
    /// `vector` too: nearer to the cost at `vector` than to chance.
    #[inline(always)]
    pub fn has_equal(&self, view: &View, pixel: Xy, vector: Xy) -> bool {
        let levels = self.stage.level - view.field.stage.level;
        let (pixel, vector) = (pixel.map(|at| at >> levels), vector.round_off(levels));
        let Some(Repeat { period, .. }) = self.near(pixel) else {
            return false;
        };
        let codes = &view.codes[self.stage.height as usize];
        let window = Window::<8>::new(&codes[view.direction], pixel, Gradient::ZERO);
        let cost = |vector| window.mismatch(&codes[1 - view.direction], vector);
        2 * cost(vector + period).min(cost(vector - period)) <= cost(vector) + CHANCE_COST
    }
}

fn examine(simd: Option<Simd>, codes: &[Census; 2], field: &Field<Xy>, tile: Xy) -> Option<Repeat> {
    let places = sample_places(&field.stage, tile);
    let radius = field.stage.repeat_radius() as i32;
    let rows = match simd {
        Some(simd) => tuned::tile_costs(simd, codes, &places, radius),
        None => tile_costs(codes, &places, radius),
    };
    let costs = Costs::new(rows, radius);
    if costs.contrast < MIN_CONTRAST {
        return None;
    }
    let shortest = costs.shortest_equal();
    let period = costs.rival_of(shortest)? - shortest;
    let (excess, samples) = excess_over_field(codes, field, &places, shortest);
    let allowed = SELECTION_BIAS + costs.contrast / 16 + costs.above_tip(shortest);
    // A few samples are mostly noise, so they are allowed as much as a quarter of the tile's.
    let is_as_good =
        excess * TILE_SAMPLES as i32 <= (samples.max(TILE_SAMPLES / 4) * allowed) as i32;
    is_as_good.then_some(Repeat { shortest, period })
}

/// Where a tile's words start. They are scattered, so that no period hides between them, and keep
/// far enough from the level's edges for every vector.
fn sample_places(stage: &Stage, tile: Xy) -> [Xy; TILE_SAMPLES as usize] {
    let (side, radius) = (stage.tile() as i32, stage.repeat_radius() as i32);
    let room =
        Xy::new(stage.size.width as i32, stage.size.height as i32).map(|at| (at - 2 * radius) & !3);
    let extent = room.map(|at| at.min(side));
    let start =
        |tile: i32, room: i32, extent: i32| (tile * side).clamp(radius, radius + room - extent);
    let corner = Xy::new(
        start(tile.x, room.x, extent.x),
        start(tile.y, room.y, extent.y),
    );
    std::array::from_fn(|index| {
        let index = index as i32;
        let scattered = (159 * index + index * index / 4) & 255;
        corner
            + Xy::new(
                ((scattered * extent.x) >> 8) & !3,
                index * extent.y / TILE_SAMPLES as i32,
            )
    })
}

/// How many more bits differ at `vector` than at the field's vectors, over the samples where those
/// are another match; and how many such samples there are.
fn excess_over_field(
    [source, target]: &[Census; 2],
    field: &Field<Xy>,
    places: &[Xy],
    vector: Xy,
) -> (i32, u32) {
    let (mut excess, mut samples) = (0, 0);
    for &place in places {
        let cost = |vector: Xy| match target.contains(place + vector) {
            true => (source.word(place) ^ target.word(place + vector)).count_ones(),
            false => OUTSIDE_COST / TILE_SAMPLES,
        };
        let present = field.at_pixel(place);
        if (present - vector).length() > SAME_MATCH {
            excess += cost(vector) as i32 - cost(present) as i32;
            samples += 1;
        }
    }
    (excess, samples)
}

/// The bits in which the words at `places` differ, at every short vector.
fn tile_costs([source, target]: &[Census; 2], places: &[Xy], radius: i32) -> CostRows {
    let mut rows = CostRows::default();
    for &place in places {
        let ours = source.word(place);
        for (y, row) in (-radius..radius).zip(&mut rows) {
            for (x, cost) in (-radius..radius).zip(row) {
                *cost += (ours ^ target.word(place + Xy::new(x, y))).count_ones() as u16;
            }
        }
    }
    rows
}

/// A tile's cost at every short vector.
struct Costs {
    radius: i32,
    rows: CostRows,
    least: u32,
    /// From the least cost up to the mean.
    contrast: u32,
}

impl Costs {
    fn new(rows: CostRows, radius: i32) -> Self {
        let side = 2 * radius as usize;
        let (mut least, mut total) = (u32::MAX, 0u32);
        for row in &rows[..side] {
            for &cost in &row[..side] {
                (least, total) = (least.min(cost.into()), total.wrapping_add(cost.into()));
            }
        }
        let contrast = total / (side * side) as u32 - least;
        Self {
            radius,
            rows,
            least,
            contrast,
        }
    }

    /// The cost at the nearest vector that was tried.
    #[inline(always)]
    fn at(&self, vector: Xy) -> u32 {
        let side = 2 * self.radius as u32;
        let Xy { x, y } = vector
            .map(|at| at + self.radius)
            .within(Size::new(side, side));
        self.rows[y as usize][x as usize].into()
    }

    /// The cost that lies this many sixteenths of the contrast above the least.
    fn level(&self, sixteenths: u32) -> u32 {
        self.least + self.contrast * sixteenths / 16
    }

    /// Of the vectors that `key` gives a number, the first in reading order with the least.
    #[inline(always)]
    fn least_by(&self, key: impl Fn(Xy) -> Option<u32>) -> Option<Xy> {
        let mut best = (u32::MAX, None);
        for y in -self.radius..self.radius {
            for x in -self.radius..self.radius {
                if let Some(key) = key(Xy::new(x, y)).filter(|&key| key < best.0) {
                    best = (key, Some(Xy::new(x, y)));
                }
            }
        }
        best.1
    }

    /// Only the floors of valleys count, as their sides would be shorter still. They are judged by
    /// their tips, or a repeat that falls on a whole pixel would beat a match between pixels.
    fn shortest_equal(&self) -> Xy {
        let with_length = |vector: Xy| {
            let beside = |step: usize| self.at(vector + AROUND[step]);
            let lowest = beside(0).min(beside(1)).min(beside(2)).min(beside(3));
            if lowest + self.contrast / 32 < self.at(vector) {
                return None;
            }
            let tip = self.at(vector).saturating_sub(self.above_tip(vector));
            (tip <= self.level(EQUAL_SIXTEENTHS))
                .then(|| tip + ((self.contrast * REPEAT_LENGTH_COST * vector.length()) >> 8))
        };
        self.least_by(with_length).unwrap_or_default()
    }

    /// The cheapest equal match that lies behind a ridge.
    fn rival_of(&self, shortest: Xy) -> Option<Xy> {
        self.least_by(|vector| {
            let halfway = (vector + shortest).map(|at| at >> 1);
            let is_rival = self.at(vector) <= self.level(EQUAL_SIXTEENTHS)
                && (vector - shortest).length() > SAME_MATCH
                && self.at(halfway) >= self.level(RIDGE_SIXTEENTHS);
            is_rival.then(|| self.at(vector))
        })
    }

    /// How much of the cost at `vector` is due to the true match lying between pixels.
    fn above_tip(&self, vector: Xy) -> u32 {
        let lean = |axis: Xy| self.at(vector - axis).abs_diff(self.at(vector + axis));
        (lean(Xy::new(1, 0)) + lean(Xy::new(0, 1))) / 2
    }
}
