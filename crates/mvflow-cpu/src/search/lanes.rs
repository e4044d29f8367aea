//! The eight candidates of a round, by component, so that the arithmetic on them vectorises.

use mvflow_core::search::pattern::Pattern;

use super::Pair;

/// The candidates in a round.
pub(super) const LANES: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Lanes {
    x: [i32; LANES],
    y: [i32; LANES],
}

impl Lanes {
    pub(super) const fn new(pattern: &Pattern) -> Self {
        let (mut x, mut y, mut lane) = ([0; LANES], [0; LANES], 0);
        while lane < LANES {
            [x[lane], y[lane]] = pattern[lane];
            lane += 1;
        }
        Self { x, y }
    }

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Pair {
        [self.x[lane % LANES], self.y[lane % LANES]]
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, pair: Pair) {
        [self.x[lane], self.y[lane]] = pair;
    }

    #[inline(always)]
    pub(super) fn map(mut self, change: impl Fn(Pair) -> Pair) -> Self {
        for lane in 0..LANES {
            self.set(lane, change(self.get(lane)));
        }
        self
    }

    #[inline(always)]
    pub(super) fn numbers(&self, number: impl Fn(Pair) -> u32) -> [u32; LANES] {
        let mut numbers = [0; LANES];
        for (lane, slot) in numbers.iter_mut().enumerate() {
            *slot = number(self.get(lane));
        }
        numbers
    }

    /// A bit for each lane that passes `test`.
    #[inline(always)]
    pub(super) fn mask(&self, mut test: impl FnMut(Pair) -> bool) -> u32 {
        let mut mask = 0;
        for lane in 0..LANES {
            mask |= u32::from(test(self.get(lane))) << lane;
        }
        mask
    }
}

/// The lanes whose bits are set.
#[inline(always)]
pub(super) fn lanes_of(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
