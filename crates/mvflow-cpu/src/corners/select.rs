//! Greedy selection: each candidate in turn is taken unless it crowds one already taken.

use mvflow_core::corners::CornerRules;

use super::{Candidate, Occupancy, cells_near, region_of};

/// An empty cell. No corner is on the frame's edge.
const EMPTY: [u16; 2] = [0, 0];

/// The corners among `candidates`, which are sorted strongest first.
pub(super) fn select(
    candidates: &[Candidate],
    rules: &CornerRules,
    occupancy: Occupancy,
) -> impl Iterator<Item = Candidate> {
    let (side, reach) = (rules.cell_side(), rules.reach());
    let cells = rules.frame.cells(side);
    let index = move |column: u32, row: u32| (row * cells.width + column) as usize;
    let mut chosen = vec![EMPTY; cells.area()];
    let mut region_counts = occupancy.region_counts;

    let take = move |&Candidate { x, y, .. }: &Candidate| {
        let too_near = |other: [u16; 2]| {
            let [dx, dy] = [x.abs_diff(other[0].into()), y.abs_diff(other[1].into())];
            other != EMPTY && dx * dx + dy * dy < rules.spacing_squared
        };
        let columns = cells_near(x, reach, side, rules.frame.width);
        let is_crowded = cells_near(y, reach, side, rules.frame.height)
            .flat_map(|row| &chosen[index(columns.start, row)..index(columns.end, row)])
            .any(|&other| too_near(other));
        let count = &mut region_counts[region_of(rules, x, y)];
        if is_crowded || *count >= rules.quota {
            return false;
        }
        *count += 1;
        chosen[index(x / side, y / side)] = [x as u16, y as u16];
        true
    };
    let wanted = rules.max_corners.saturating_sub(occupancy.points);
    candidates
        .iter()
        .copied()
        .filter(take)
        .take(wanted as usize)
}
