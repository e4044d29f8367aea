//! The diamond pass and refinement with AVX2 or NEON, where the metric is SAD. Each equals the plain
//! twin of its name, which says what is computed and why.
//!
//! Vectors, bounds and costs are worked out for a `batch` of eight neighbouring blocks at once, a lane
//! for each. Pixels are compared a block at a time.
//!
//! With AVX2 at 1080p, that takes a third off a whole search, beside the twins with the same SAD kernels.

mod batch;
mod diamond;
mod refine;
mod ring;

pub(super) use self::diamond::search as diamond;
pub(super) use self::refine::refine;

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use mvflow_core::search::schedule::{Kernel, passes};
    use mvflow_core::search::{
        BlockSize, CostTable, MotionVector, SearchSettings, Subpel, VectorCost,
    };

    use crate::motion::tuned::pictures::{pairs, scattered_vectors};
    use crate::pyramid::Pyramid;
    use crate::search::{Predictors, Scene, diamond, exhaustive, refine};
    use crate::simd::Simd;

    fn assert_passes_equal(
        [a, b]: [&Pyramid; 2],
        settings: &SearchSettings,
        predictors: Option<Predictors>,
        name: &str,
    ) {
        let simd = Simd::detect().expect("this test needs AVX2 or NEON");
        let mut before = None;
        for pass in passes(a.size(), settings) {
            let scene = Scene::new(a, b, pass.layer);
            let given = predictors.filter(|_| pass.takes_predictors);
            let found = match (pass.kernel, &before) {
                (Kernel::Exhaustive(window), _) => exhaustive::search(&scene, window, given),
                (Kernel::Diamond { poor_total }, Some(parents)) => {
                    let plain = diamond::search(&scene, parents, poor_total, given);
                    let tuned = super::diamond(simd, &scene, parents, poor_total, given);
                    assert!(tuned.cells == plain.cells, "{name}, {pass:?}");
                    plain
                }
                _ => panic!("{pass:?} is no pass of a diamond search"),
            };
            let plain = refine::refine_parts(&scene, &found, Subpel::Quarter);
            let tuned = super::refine(simd, &scene, &found, Subpel::Quarter);
            assert!(tuned == plain, "{name}, refining {pass:?}");
            before = Some(found);
        }
    }

    #[test]
    fn the_tuned_passes_equal_the_plain() {
        let mut table = CostTable::new([0, 3, 9, 20, 45, 80, 200, 300]);
        table.centre = MotionVector::new(-9, 14);
        let (table, steep) = (VectorCost::Table(table), VectorCost::Lambda(4095));
        // Predictors keep this many of their 16 bits.
        let cases = [
            (BlockSize::B4, false, VectorCost::NONE, None, None),
            (BlockSize::B8, false, VectorCost::Lambda(4), None, None),
            (BlockSize::B8, false, steep, None, Some(16)),
            (BlockSize::B8, true, table, Some(3), Some(7)),
            (BlockSize::B16, false, VectorCost::Lambda(1), None, Some(6)),
            (BlockSize::B16, false, table, Some(0), None),
            (BlockSize::B32, true, VectorCost::NONE, Some(9), Some(16)),
            (BlockSize::B64, false, VectorCost::Lambda(4), None, None),
        ];
        for (name, frames) in pairs() {
            let [a, b] = frames.map(Pyramid::owning);
            for (block, half_size, cost, max_overhang, bits) in cases {
                let mut settings = SearchSettings::default();
                (settings.block, settings.half_size) = (block, half_size);
                (settings.cost, settings.max_overhang) = (cost, max_overhang);
                let grid = a.size().cells(block.side());
                let vectors = bits.map(|bits| scattered_vectors(grid, bits));
                for kind in [Predictors::given, Predictors::temporal] {
                    let given = (vectors.as_deref()).map(|all| kind(all, a.size(), &settings));
                    assert_passes_equal([&a, &b], &settings, given, &name);
                }
            }
        }
    }
}
