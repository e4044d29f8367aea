//! Eight neighbouring blocks of a row: their pixels, their bounds, and what their vectors cost.

use mvflow_core::search::VectorCost;
use mvflow_core::search::schedule::MAX_PREDICTOR;
use rayon::prelude::*;

use crate::motion::tuned::batch::store_first;
use crate::motion::tuned::xys::Xys;
use crate::motion::xy::Xy;
use crate::search::cost::vector_cost;
use crate::search::patch::{Patch, patch_of};
use crate::search::{Pair, Scene};
use crate::simd::{Ints, LANES, Mask, Simd};

/// Blocks in one parallel task, at least.
const BLOCKS_PER_TASK: usize = 64;

/// A number for each place of a pattern, by lane.
pub(super) type ByLane = [[u32; 8]; LANES];

pub(super) struct Batch<'a, const N: usize> {
    pub scene: &'a Scene<'a>,
    /// Columns and rows. Lanes past the row's end repeat its last block.
    pub blocks: Xys,
    pub origins: Xys,
    pub sources: &'a [Patch<N, N>; LANES],
}

/// Calls `each` in parallel with every batch, and lists its results in rows.
#[inline(always)]
pub(super) fn map_batches<const N: usize, T: Copy + Default + Send>(
    simd: Simd,
    scene: &Scene,
    each: impl Fn(&Batch<N>) -> [T; LANES] + Sync,
) -> Vec<T> {
    let grid = scene.blocks.grid();
    let mut all = vec![T::default(); grid.area()];
    let rows = all.par_chunks_mut(grid.width as usize).enumerate();
    (rows.with_min_len(BLOCKS_PER_TASK.div_ceil(grid.width as usize))).for_each(|(y, row)| {
        simd.run(
            #[inline(always)]
            || {
                let mut sources = [[[0; N]; N]; LANES];
                for (x, results) in (0..).step_by(LANES).zip(row.chunks_mut(LANES)) {
                    let blocks = Xys::row_from(simd, Xy::new(x, y as i32)).within(grid);
                    let origins = blocks * N as u32;
                    read_sources(scene, origins, &mut sources);
                    let found = each(&Batch {
                        scene,
                        blocks,
                        origins,
                        sources: &sources,
                    });
                    store_first(found, results);
                }
            },
        );
    });
    all
}

#[inline(always)]
fn read_sources<const N: usize>(scene: &Scene, origins: Xys, sources: &mut [Patch<N, N>; LANES]) {
    let (Xy { x, y }, size) = (origins.lane(0), scene.source.size());
    if x as usize + LANES * N > size.width as usize {
        for (lane, source) in sources.iter_mut().enumerate() {
            *source = patch_of(scene.source, lane_of(&origins, lane));
        }
        return;
    }
    for row in 0..N {
        let pixels = (scene.source).row((y as u32 + row as u32).min(size.height - 1));
        let runs = pixels[x as usize..][..LANES * N].as_chunks().0;
        for (source, run) in sources.iter_mut().zip(runs) {
            source[row] = *run;
        }
    }
}

#[inline(always)]
pub(super) fn lane_of(pairs: &Xys, lane: usize) -> Pair {
    [pairs.x.lane(lane), pairs.y.lane(lane)]
}

/// The pair that `of_lane` gives for each lane. Each number must fit 16 bits.
#[inline(always)]
pub(super) fn gather(simd: Simd, of_lane: impl Fn(usize) -> Pair) -> Xys {
    let mut pairs = [[0; 2]; LANES];
    for (lane, pair) in pairs.iter_mut().enumerate() {
        *pair = of_lane(lane);
    }
    Xys::widen(simd.short_pairs(pairs))
}

/// The same numbers, with a register for each place.
#[inline(always)]
pub(super) fn by_place(simd: Simd, numbers: &ByLane) -> [Ints; 8] {
    let mut halves = [[[0; 4]; LANES]; 2];
    for (lane, &numbers) in numbers.iter().enumerate() {
        [halves[0][lane], halves[1][lane]] = bytemuck::cast(numbers);
    }
    let ([a, b, c, d], [e, f, g, h]) = (simd.transpose(halves[0]), simd.transpose(halves[1]));
    [a, b, c, d, e, f, g, h]
}

/// [`Bounds`](crate::search::blocks::Bounds) in each lane.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub low: Xys,
    pub high: Xys,
}

impl Bounds {
    #[inline(always)]
    pub fn clamp(&self, pairs: Xys) -> Xys {
        pairs.max(self.low).min(self.high)
    }

    #[inline(always)]
    pub fn contain(&self, pairs: Xys) -> Mask {
        let (over, under) = (pairs - self.low, self.high - pairs);
        (over.x | over.y | under.x | under.y).above(-1)
    }
}

/// The methods of [`Blocks`](crate::search::blocks::Blocks), for each lane.
impl<const N: usize> Batch<'_, N> {
    #[inline(always)]
    pub fn simd(&self) -> Simd {
        self.blocks.simd()
    }

    /// The bits of a vector that lie below a pixel of the level.
    #[inline(always)]
    fn fraction_bits(&self) -> u32 {
        2 + self.scene.blocks.layer.level
    }

    #[inline(always)]
    pub fn offsets_of(&self, vectors: Xys) -> Xys {
        vectors.round_off(self.fraction_bits())
    }

    #[inline(always)]
    pub fn vectors_of(&self, offsets: Xys) -> Xys {
        offsets << self.fraction_bits()
    }

    #[inline(always)]
    pub fn as_vectors(&self, offsets: Bounds) -> Bounds {
        Bounds {
            low: self.vectors_of(offsets.low),
            high: self.vectors_of(offsets.high),
        }
    }

    #[inline(always)]
    fn splat(&self, [x, y]: Pair) -> Xys {
        Xys::splat(self.simd(), Xy::new(x, y))
    }

    #[inline(always)]
    pub fn touching(&self) -> Bounds {
        let blocks = &self.scene.blocks;
        let size = [blocks.size.width as i32, blocks.size.height as i32];
        let most = MAX_PREDICTOR >> blocks.layer.level;
        Bounds {
            low: (self.splat([-(N as i32); 2]) - self.origins).limited(most),
            high: (self.splat(size) - self.origins).limited(most),
        }
    }

    #[inline(always)]
    pub fn allowed(&self) -> Bounds {
        let (blocks, zero) = (&self.scene.blocks, self.splat([0, 0]));
        let overhang = self.splat([blocks.layer.overhang() as i32; 2]);
        let gap = self.splat(blocks.inner_size) - self.origins - self.splat([N as i32; 2]);
        Bounds {
            low: zero - self.origins - overhang,
            high: gap.max(zero) + overhang,
        }
    }

    /// The [`vector_cost`] of each.
    #[inline(always)]
    pub fn costs(&self, vectors: Xys, predictors: Xys) -> Ints {
        let cost = &self.scene.blocks.layer.cost;
        let &VectorCost::Lambda(lambda) = cost else {
            return (self.simd()).ints(table_costs(
                cost,
                vectors.to_array(),
                predictors.to_array(),
            ));
        };
        // Each of the two codes has one bit more than twice this.
        let odd = ((vectors - predictors).abs() << 1) + Xy::new(1, 1);
        (odd.x.ilog2() + odd.y.ilog2() + 1) * (2 * lambda)
    }
}

#[inline(never)]
fn table_costs(cost: &VectorCost, vectors: [Xy; LANES], predictors: [Xy; LANES]) -> [i32; LANES] {
    let [vectors, predictors] = bytemuck::cast::<_, [[Pair; LANES]; 2]>([vectors, predictors]);
    std::array::from_fn(|lane| vector_cost(cost, vectors[lane], predictors[lane]) as i32)
}
