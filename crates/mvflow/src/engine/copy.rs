//! Large copies between host memory and mapped buffers, shared over the caller's rayon pool.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use mvflow_core::frame::{Frame, GreyMap};
use wgpu::WriteOnly;

use crate::device::lock;

/// Bytes that a thread claims at a time. More leave the other threads idle at the end.
const TASK_BYTES: usize = 64 << 10;

/// Bytes that repay waking one more thread. That takes the caller 2 us, and these take 30 to copy.
const BYTES_PER_HELPER: usize = 192 << 10;

/// Threads beside the caller's. Four in all fill the bus: on an H100, 8 and 16 were no faster, and
/// they doubled the time of the slowest 1% of frames.
const MAX_HELPERS: usize = 3;

/// How long the calling thread watches for its helpers before it sleeps, which costs a call 40 us.
const SPIN_TIME: Duration = Duration::from_micros(200);

/// Rows to copy, and how they lie where they go.
pub(super) struct Rows<'a> {
    rows: Vec<&'a [u8]>,
    /// Bytes from one row to the next in the target. What lies between rows is left as it is.
    stride: usize,
    /// Makes them grey on the way.
    map: Option<GreyMap>,
    /// The target's length.
    pub(super) bytes: usize,
}

impl<'a> Rows<'a> {
    pub(super) fn new(rows: impl Iterator<Item = &'a [u8]>, stride: usize) -> Self {
        let rows: Vec<_> = rows.collect();
        Self {
            bytes: stride * rows.len(),
            rows,
            stride,
            map: None,
        }
    }

    pub(super) fn contiguous(bytes: &'a [u8]) -> Self {
        Self {
            bytes: bytes.len(),
            ..Self::new(bytes.chunks(TASK_BYTES), TASK_BYTES)
        }
    }

    /// A frame's grey, which is all that jobs read of it.
    pub(super) fn grey(frame: &Frame<'a>, stride: usize) -> Self {
        match frame.as_grey().map(|plane| plane.as_contiguous()) {
            Some(Some(pixels)) if stride == frame.size().width as usize => Self::contiguous(pixels),
            Some(_) => Self::new(frame.rows(0), stride),
            None => Self {
                map: Some(frame.format().grey_map()),
                ..Self::new(frame.rows(0), stride)
            },
        }
    }

    /// The rows one after another, copied by this thread alone.
    pub(super) fn concat<T: bytemuck::Pod>(&self) -> Vec<T> {
        let mut values = Vec::with_capacity(self.bytes / size_of::<T>());
        (self.rows.iter()).for_each(|row| values.extend_from_slice(bytemuck::cast_slice(row)));
        values
    }

    fn copy(&self, rows: &[&[u8]], mut target: WriteOnly<'_, [u8]>) {
        let mut grey = Vec::new();
        for (mut row, start) in rows.iter().copied().zip((0..).step_by(self.stride)) {
            if let Some(map) = &self.map {
                grey.resize(row.len() / (map.channels * map.sample_bytes) as usize, 0);
                map.convert_row(row, &mut grey);
                row = &grey;
            }
            target.slice(start..start + row.len()).copy_from_slice(row);
        }
    }
}

/// Copies each set of rows to its target. The pool starts on that while this thread runs `meanwhile`.
pub(super) fn copy_while<'a, R>(
    copies: impl IntoIterator<Item = (&'a Rows<'a>, WriteOnly<'a, [u8]>)>,
    meanwhile: impl FnOnce() -> R,
) -> R {
    let (mut tasks, mut bytes) = (Vec::new(), 0);
    for (all, mut target) in copies {
        bytes += all.bytes;
        for rows in all.rows.chunks(TASK_BYTES.div_ceil(all.stride)) {
            let length = target.len().min(rows.len() * all.stride);
            let (first, rest) = target.split_at(length);
            tasks.push((all, rows, first));
            target = rest;
        }
    }
    let tasks = Mutex::new(tasks.into_iter());
    let work = || {
        let claim = || lock(&tasks).next();
        while let Some((all, rows, target)) = claim() {
            all.copy(rows, target);
        }
    };
    let helpers = match bytes / BYTES_PER_HELPER {
        // Asking for the pool's size would start its threads.
        0 => 0,
        wanted => wanted
            .min(MAX_HELPERS)
            .min(rayon::current_num_threads() - 1),
    };
    let own_share = || {
        let value = meanwhile();
        work();
        value
    };
    if helpers == 0 {
        return own_share();
    }
    let finished = AtomicUsize::new(0);
    rayon::in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                work();
                finished.fetch_add(1, Ordering::Relaxed);
            });
        }
        let value = own_share();
        let start = Instant::now();
        while finished.load(Ordering::Relaxed) < helpers && start.elapsed() < SPIN_TIME {
            std::hint::spin_loop();
        }
        value
    })
}
