//! A robust fit of a shift, a turn and a scale to pairs of points.
//!
//! The passes over the points are most of the analysis's time on the host. So they run in `f32`, in
//! [`LANES`] separate sums, which the compiler can vectorise without changing the order of any.

use num_complex::{Complex32, Complex64};

/// Pairs of points tried as starting fits. With a fifth of the points on the background, the chance
/// that none is a clean pair is 3e-5.
const HYPOTHESES: u64 = 256;

/// The choice among the starting fits, in rounds: on how many points each is scored, and how many
/// of them go on. More points only slow down the choice.
const ROUNDS: [(usize, usize); 2] = [(48, 32), (200, 1)];

/// Rounds of reweighting. The fit moves by under 0.001 px after these.
const REFINEMENTS: usize = 8;

/// A point further than this many pixels from the centre is left out, so that no square overflows.
const FURTHEST: f32 = 1e7;

const LANES: usize = 4;

/// One point in both frames, as x + iy from the frame's centre, in square pixels.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub from: Complex32,
    /// How far it moved.
    pub step: Complex32,
}

impl Pair {
    /// Fills up the last [`Lanes`]. No fit comes near it.
    const OUTLIER: Self = Self {
        from: Complex32::ZERO,
        step: Complex32::new(FURTHEST * FURTHEST, 0.0),
    };

    pub fn is_usable(&self) -> bool {
        self.from.l1_norm() + self.step.l1_norm() < FURTHEST
    }
}

/// Several pairs, by component.
struct Lanes([[f32; LANES]; 4]);

impl Lanes {
    fn split(pairs: &[Pair]) -> Vec<Self> {
        let lanes = pairs.chunks(LANES).map(|pairs| {
            let mut components = [[0.0; LANES]; 4];
            for lane in 0..LANES {
                let Pair { from, step } = pairs.get(lane).unwrap_or(&Pair::OUTLIER);
                for (component, value) in components
                    .iter_mut()
                    .zip([from.re, from.im, step.re, step.im])
                {
                    component[lane] = value;
                }
            }
            Self(components)
        });
        lanes.collect()
    }

    /// The sums of each of the `terms` over all the pairs.
    fn sum<const N: usize>(all: &[Self], terms: impl Fn(&Pair) -> [f32; N]) -> [f64; N] {
        let mut sums = [[0.0; LANES]; N];
        for Self([x, y, dx, dy]) in all {
            for lane in 0..LANES {
                let (from, step) = (
                    Complex32::new(x[lane], y[lane]),
                    Complex32::new(dx[lane], dy[lane]),
                );
                for (sum, term) in sums.iter_mut().zip(terms(&Pair { from, step })) {
                    sum[lane] += term;
                }
            }
        }
        sums.map(|lanes| lanes.map(f64::from).iter().sum())
    }
}

/// Moves p by `twist * p + shift`. Leaving the identity out of `twist` keeps a small turn precise.
#[derive(Clone, Copy)]
pub(super) struct Similarity {
    twist: Complex32,
    pub shift: Complex32,
}

/// The points that follow a fit.
pub(super) struct Support {
    pub count: u32,
    /// Their root mean square distance from their own centre.
    pub spread: f64,
}

impl Similarity {
    /// The one that most `pairs` follow to within `tolerance` pixels.
    pub fn fit(pairs: &[Pair], tolerance: f32) -> Option<(Self, Support)> {
        let falloff = (tolerance * tolerance).recip();
        let (mut fit, all) = (best_hypothesis(pairs, falloff)?, Lanes::split(pairs));
        for _ in 0..REFINEMENTS {
            fit = fit.refined(&all, falloff).unwrap_or(fit);
        }
        let [count, x, y, squares] = Lanes::sum(&all, |pair @ Pair { from, .. }| {
            let follows = if fit.weight(pair, falloff) > 0.0 {
                1.0
            } else {
                0.0
            };
            [1.0, from.re, from.im, from.norm_sqr()].map(|term| term * follows)
        });
        let spread = (squares / count - (x * x + y * y) / (count * count))
            .max(0.0)
            .sqrt();
        Some((
            fit,
            Support {
                count: count as u32,
                spread,
            },
        ))
    }

    /// What it multiplies a point by, before the shift.
    pub fn turn(&self) -> Complex64 {
        Complex64::new(1.0 + f64::from(self.twist.re), self.twist.im.into())
    }

    /// `None` unless the two points lie a pixel apart.
    fn through(first: Pair, second: Pair) -> Option<Self> {
        let baseline = second.from - first.from;
        let twist = (second.step - first.step) / baseline;
        (baseline.norm_sqr() > 1.0).then(|| Self {
            twist,
            shift: first.step - twist * first.from,
        })
    }

    /// Adds the weighted least-squares fit of what this one misses. `None` unless two points with
    /// weight lie apart.
    fn refined(&self, all: &[Lanes], falloff: f32) -> Option<Self> {
        let [total, squares, x, y, miss_x, miss_y, product_re, product_im] =
            Lanes::sum(all, |pair @ Pair { from, .. }| {
                let weight = self.weight(pair, falloff);
                let (miss, weighted) = (self.miss(pair), from * weight);
                let product = miss * weighted.conj();
                [
                    weight,
                    from.norm_sqr() * weight,
                    weighted.re,
                    weighted.im,
                    miss.re * weight,
                    miss.im * weight,
                    product.re,
                    product.im,
                ]
            });
        let (from, miss) = (Complex64::new(x, y), Complex64::new(miss_x, miss_y));
        let spread = squares - from.norm_sqr() / total;
        let twist = (Complex64::new(product_re, product_im) - miss * from.conj() / total) / spread;
        let shift = (miss - twist * from) / total;
        let narrow = |value: Complex64| Complex32::new(value.re as f32, value.im as f32);
        // The second term is what rounding the sums may have added to the spread.
        (spread > 0.25 * total + 1e-5 * squares).then(|| Self {
            twist: self.twist + narrow(twist),
            shift: self.shift + narrow(shift),
        })
    }

    /// From where this takes a point to where it went.
    fn miss(&self, pair: &Pair) -> Complex32 {
        pair.step - (self.twist * pair.from + self.shift)
    }

    /// Tukey's biweight, which falls smoothly to zero at a squared distance of 1 / `falloff`.
    fn weight(&self, pair: &Pair, falloff: f32) -> f32 {
        let closeness = 1.0 - self.miss(pair).norm_sqr() * falloff;
        let closeness = if closeness > 0.0 { closeness } else { 0.0 };
        closeness * closeness
    }
}

/// The similarity through two points that the most others lie near.
fn best_hypothesis(pairs: &[Pair], falloff: f32) -> Option<Similarity> {
    if pairs.len() < 2 {
        return None;
    }
    // Multiples of irrational numbers spread evenly over the list, whatever its order.
    let pick = |number: u64, step: u64| {
        pairs[(((number.wrapping_mul(step) >> 32) * pairs.len() as u64) >> 32) as usize]
    };
    let (golden, silver) = (0x9e37_79b9_7f4a_7c15, 0x6a09_e667_f3bc_c909);
    let through = |number| Similarity::through(pick(number, golden), pick(number, silver));
    let mut fits: Vec<_> = (0..HYPOTHESES).filter_map(through).collect();
    for (points, survivors) in ROUNDS {
        let sample = if pairs.len() <= points {
            Lanes::split(pairs)
        } else {
            let picked = (HYPOTHESES..)
                .take(points)
                .map(|number| pick(number, golden));
            Lanes::split(&picked.collect::<Vec<_>>())
        };
        // The bits of a float that is not negative are ordered as it is. Ties go to the earlier fit.
        let rank = |fit: &Similarity| {
            let [score] = Lanes::sum(&sample, |pair| [fit.weight(pair, falloff)]);
            !score.to_bits()
        };
        let mut ranking: Vec<(u64, usize)> = fits.iter().map(rank).zip(0..).collect();
        if survivors < ranking.len() {
            ranking.select_nth_unstable(survivors);
            ranking.truncate(survivors);
        }
        ranking.sort_unstable();
        fits = ranking.iter().map(|&(_, index)| fits[index]).collect();
    }
    fits.first().copied()
}
