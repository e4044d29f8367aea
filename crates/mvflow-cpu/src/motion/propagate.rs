//! One pass in which every cell tries the vectors that its surroundings suggest.

use mvflow_core::motion::schedule::Stage;
use mvflow_core::motion::tuning::{
    CONFIRMED_WEIGHT, GRADIENT_BITS, MAX_DISAGREEMENT, MAX_ROUND_TRIP, REPEAT_PULL, SAME_MATCH,
    SETTLED_DISAGREEMENT, VECTOR_BITS,
};
use mvflow_core::search::MotionVector;

use super::affine::Gradient;
use super::field::{Field, View, centre};
use super::repeats::Repeats;
use super::window::Window;
use super::xy::{AROUND, Xy};

/// The caller's predictors.
#[derive(Clone, Copy)]
pub(super) struct Predictors<'a> {
    pub vectors: &'a [MotionVector],
    /// The stage on whose grid they lie.
    pub blocks: &'a Stage,
}

impl Predictors<'_> {
    /// The predictor of the block in the middle of `cell`, in whole pixels of the view's level.
    pub fn at(&self, view: &View, cell: Xy) -> Xy {
        let stage = &view.field.stage;
        let shift = self.blocks.shift_to(stage);
        let block = cell.map(|at| (at << shift) + (1 << shift >> 1));
        let MotionVector { x, y } = self.vectors[block.index_in(self.blocks.grid())];
        view.oriented(Xy::new(x.into(), y.into()).round_off(2 + stage.level))
    }
}

/// What one pass draws on, besides the fields.
#[derive(Clone, Copy)]
pub(super) struct Hints<'a> {
    /// Over how many cells slopes are extrapolated.
    pub stride: i32,
    pub predictors: Option<Predictors<'a>>,
    /// Repeats that were found since the last propagation.
    pub repeats: Option<&'a Repeats>,
}

pub(super) fn propagate(view: &View, hints: Hints) -> Field<Xy> {
    let stage = &view.field.stage;
    let confirmed = Field::from_fn(stage, |cell| view.round_trip(cell) <= MAX_ROUND_TRIP);
    match stage.window() {
        8 => Field::from_fn(stage, |cell| improve::<8>(view, &confirmed, &hints, cell)),
        _ => Field::from_fn(stage, |cell| improve::<32>(view, &confirmed, &hints, cell)),
    }
}

/// The vectors that pull on a cell, and what a pixel of disagreement with each costs.
struct Neighbours {
    x: [i32; 8],
    y: [i32; 8],
    weights: [u32; 8],
}

impl Neighbours {
    /// The eight cells around, each carried to this one along its gradient.
    #[inline(always)]
    fn around(view: &View, confirmed: &Field<bool>, cell: Xy, gradient: Gradient) -> Self {
        let stage = &view.field.stage;
        let mut neighbours = Self::all(Xy::default(), stage.smoothness());
        for (index, step) in AROUND.into_iter().enumerate() {
            let change = gradient
                .over(step * stage.cell as i32)
                .round_off(GRADIENT_BITS);
            Xy {
                x: neighbours.x[index],
                y: neighbours.y[index],
            } = view.field.at(cell + step) - change;
            if confirmed.at(cell + step) {
                neighbours.weights[index] = CONFIRMED_WEIGHT * stage.smoothness();
            }
        }
        neighbours
    }

    #[inline(always)]
    fn all(vector: Xy, weight: u32) -> Self {
        Self {
            x: [vector.x; 8],
            y: [vector.y; 8],
            weights: [weight; 8],
        }
    }

    #[inline(always)]
    fn vector(&self, index: usize) -> Xy {
        Xy::new(self.x[index], self.y[index])
    }

    #[inline(always)]
    fn pull(&self, vector: Xy) -> u32 {
        let mut cost = 0u32;
        for index in 0..8 {
            let disagreement = (vector - self.vector(index)).length().min(MAX_DISAGREEMENT);
            cost = cost.wrapping_add(self.weights[index].wrapping_mul(disagreement));
        }
        cost
    }

    /// Whether all are confirmed, and near to `own`.
    #[inline(always)]
    fn agree_with(&self, own: Xy, unconfirmed_weight: u32) -> bool {
        let mut agree = true;
        for index in 0..8 {
            agree &= self.weights[index] > unconfirmed_weight;
            agree &= (self.vector(index) - own).length() <= SETTLED_DISAGREEMENT;
        }
        agree
    }
}

/// Room for a cell's 19 candidates, in whole vector registers.
const CANDIDATES: usize = 24;

/// The vectors that a cell may jump to. They are sifted side by side, which takes about a sixth
/// off the pass.
struct Candidates {
    x: [i32; CANDIDATES],
    y: [i32; CANDIDATES],
    /// All bits, or none.
    dropped: [u32; CANDIDATES],
}

impl Candidates {
    #[inline(always)]
    fn all(vector: Xy) -> Self {
        Self {
            x: [vector.x; CANDIDATES],
            y: [vector.y; CANDIDATES],
            dropped: [0; CANDIDATES],
        }
    }

    #[inline(always)]
    fn at(&self, index: usize) -> Xy {
        Xy::new(self.x[index], self.y[index])
    }

    #[inline(always)]
    fn set(&mut self, index: usize, vector: Xy) {
        (self.x[index], self.y[index]) = (vector.x, vector.y);
    }

    /// Drops those that pass `test`, and gives the first that is left.
    #[inline(always)]
    fn drop_all(&mut self, test: impl Fn(Xy) -> bool) -> Option<Xy> {
        let mut first = u32::MAX;
        for index in 0..CANDIDATES {
            self.dropped[index] |= u32::from(test(self.at(index))).wrapping_neg();
            first = first.min(index as u32 | self.dropped[index]);
        }
        (first != u32::MAX).then(|| self.at(first as usize))
    }
}

/// A cell's search: the cheapest vector so far. Ties go to the one tried first.
struct Search<'a, const RUNS: usize> {
    view: &'a View<'a>,
    window: Window<RUNS>,
    neighbours: Neighbours,
    best: Xy,
    least_cost: u32,
}

impl<const RUNS: usize> Search<'_, RUNS> {
    #[inline(always)]
    fn consider(&mut self, vector: Xy) {
        let pull = self.neighbours.pull(vector);
        if pull >= self.least_cost {
            return;
        }
        let cost = pull.wrapping_add(self.window.mismatch(self.view.target, vector));
        if cost < self.least_cost {
            (self.best, self.least_cost) = (vector, cost);
        }
    }
}

/// Jumps to the cheapest candidate, then steps to the cheapest vector next to that.
fn improve<const RUNS: usize>(view: &View, confirmed: &Field<bool>, hints: &Hints, cell: Xy) -> Xy {
    let (field, stage) = (view.field, &view.field.stage);
    let (own, centre, longest) = (field.at(cell), centre(stage, cell), stage.longest());
    let model = view.models.model_for(stage, cell);
    let shortest = hints
        .repeats
        .and_then(|repeats| repeats.shortest_near(stage, centre));
    let shortest = shortest.map(|vector| view.oriented(vector));
    let is_shortest = shortest.is_some_and(|shortest| (shortest - own).length() <= SAME_MATCH);
    let neighbours = match shortest {
        Some(shortest) if !is_shortest => Neighbours::all(shortest, REPEAT_PULL),
        _ => Neighbours::around(view, confirmed, cell, model.gradient),
    };
    // No later level would bring back a cell that left the shortest match for another repeat.
    let may_jump = !is_shortest || stage.height > 0;

    let mut candidates = Candidates::all(own);
    for index in 0..8 {
        candidates.set(index, neighbours.vector(index));
    }
    if !(confirmed.at(cell) && neighbours.agree_with(own, stage.smoothness())) {
        for (index, step) in (8..).zip(AROUND) {
            // Continuing a slope carries vectors across ground planes and zooms.
            let stride = step * hints.stride;
            candidates.set(
                index,
                field.at(cell + stride) * 2 - field.at(cell + stride * 2),
            );
        }
    }
    candidates.set(16, view.opposite.at_pixel(centre + own) * -1);
    candidates.set(17, model.vector.round_off(VECTOR_BITS));
    if let Some(predictors) = hints.predictors {
        candidates.set(18, predictors.at(view, cell));
    }

    let mut search = Search {
        view,
        window: Window::<RUNS>::new(view.source, centre, model.gradient.slant()),
        neighbours,
        best: own,
        least_cost: u32::MAX,
    };
    search.consider(own);
    // What lies next to the cell's own vector is left to the step.
    let mut next = candidates.drop_all(|vector| (vector - own).reach() <= 1);
    while let Some(vector) = next.filter(|_| may_jump) {
        search.consider(vector.limited(longest));
        next = candidates.drop_all(|other| (other.x == vector.x) & (other.y == vector.y));
    }
    let jump = search.best;
    for step in AROUND {
        search.consider((jump + step).limited(longest));
    }
    search.best
}
