//! The paths that cross each cell at one moment.

use mvflow_core::Size;
use mvflow_core::field::FIELD_BITS;
use mvflow_core::frame::POSITION_BITS;
use mvflow_core::interpolate::{
    BEND_BITS, BEND_SPACING, CANDIDATE_REACH, CANDIDATES, CELL_BITS, Moment, PHASE_BITS,
};

use crate::field::{Cells, Field, around};
use crate::motion::xy::Xy;

/// Positions in one step of a field's vector.
pub(super) const POSITIONS: i32 = 1 << (POSITION_BITS - FIELD_BITS);

/// For each direction, the vectors from a cell to its path's ends in the earlier and the later frame.
pub(super) struct Paths(pub Cells<[[Xy; 2]; 2]>);

impl Paths {
    pub fn new(
        frame: Size,
        [before, [forward, backward], after]: [&[Field; 2]; 3],
        moment: Moment,
    ) -> Self {
        let early = moment.phase as i32;
        let late = (1 << PHASE_BITS) - early;
        Self(Cells::from_fn(frame, CELL_BITS, |cell| {
            let centre = cell.map(|at| (((2 * at + 1) << CELL_BITS) - 1) << (POSITION_BITS - 1));
            let (onward, start) = crossing(forward, centre, early);
            let (back, end) = crossing(backward, centre, late);
            let [first_bend, second_bend] = moment.bends.map(|bend| bend as i32);
            let bend = acceleration([forward, &before[1]], start) * first_bend
                + acceleration([backward, &after[0]], end) * second_bend;
            let bend = bend.round_off(BEND_BITS);
            let ends = |vector: Xy| {
                [bend - part(vector, early), bend + part(vector, late)]
                    .map(|end| end.limited(i16::MAX.into()))
            };
            [ends(onward), ends(back * -1)]
        }))
    }

    /// The vectors from `cell` to both ends of a `candidate`'s path.
    #[inline(always)]
    pub fn ends(&self, candidate: usize, cell: Xy) -> [Xy; 2] {
        const STEPS: [Xy; 5] = [
            Xy::new(0, 0),
            Xy::new(1, 0),
            Xy::new(-1, 0),
            Xy::new(0, 1),
            Xy::new(0, -1),
        ];
        if candidate == CANDIDATES as usize - 1 {
            return [Xy::default(); 2];
        }
        let from = (cell + STEPS[candidate / 2] * CANDIDATE_REACH as i32).index_in(self.0.grid);
        self.0.values[from][candidate % 2]
    }
}

fn part(vector: Xy, phase: i32) -> Xy {
    (vector * phase).round_off(PHASE_BITS)
}

/// The vector of `field` that passes `position` after `phase` of its length, and where it starts.
fn crossing(field: &Field, position: Xy, phase: i32) -> (Xy, Xy) {
    let start = |vector: Xy| position - part(vector, phase) * POSITIONS;
    let vector = field.at(start(field.at(start(field.at(position)))));
    (vector, start(vector))
}

/// The sum of one frame's vectors to the frame before and the frame after, smoothed about `position`.
fn acceleration([one, other]: [&Field; 2], position: Xy) -> Xy {
    let weighted = around().map(|step| {
        let at = position + step * (BEND_SPACING << POSITION_BITS) as i32;
        (one.nearest(at) + other.nearest(at)) * (4 >> step.length())
    });
    weighted
        .fold(Xy::default(), |sum, part| sum + part)
        .round_off(4)
}
