//! Things that cost time to make, kept for the next call that needs one.

use std::sync::Mutex;

use crate::device::lock;

/// How many requests may pass a spare by before it is freed. Lowering it frees the memory of a burst
/// of threads sooner, and makes a caller whose needs alternate slowly pay for them again.
pub(super) const MAX_IDLE_REQUESTS: u32 = 256;

/// Each spare beside the number of requests that have passed it by, the longest idle first.
#[derive(Debug)]
pub(super) struct Spares<T> {
    items: Mutex<Vec<(T, u32)>>,
    most: usize,
}

impl<T> Spares<T> {
    pub(super) fn new(most: usize) -> Self {
        Self {
            items: Mutex::default(),
            most,
        }
    }

    /// The spare that was last put back among those that `suits` accepts.
    pub(super) fn take(&self, suits: impl Fn(&T) -> bool) -> Option<T> {
        let mut items = lock(&self.items);
        let found = items.iter().rposition(|(item, _)| suits(item));
        let taken = found.map(|index| items.remove(index).0);
        items.retain_mut(|(_, idle)| {
            *idle += 1;
            *idle <= MAX_IDLE_REQUESTS
        });
        taken
    }

    pub(super) fn put(&self, item: T) {
        let mut items = lock(&self.items);
        if items.len() == self.most {
            items.remove(0);
        }
        items.push((item, 0));
    }

    pub(super) fn clear(&self) {
        lock(&self.items).clear();
    }
}
