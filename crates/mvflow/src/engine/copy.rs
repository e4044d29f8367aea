//! Large copies between host memory and mapped buffers, shared over the caller's rayon pool.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use mvflow_core::frame::{Frame, GreyMap};
use wgpu::WriteOnly;

use crate::device::lock;

pub(super) fn knob(name: &'static str, default: usize) -> usize {
    static KNOBS: std::sync::LazyLock<Vec<(String, usize)>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter(|(name, _)| name.starts_with("K_"))
            .map(|(name, value)| (name, value.parse().unwrap()))
            .collect()
    });
    KNOBS
        .iter()
        .find(|(known, _)| known == name)
        .map_or(default, |(_, value)| *value)
}

/// Bytes that a thread claims at a time. More leave the other threads idle at the end.
const TASK_BYTES: usize = 64 << 10;

/// Bytes that repay waking one more thread.
const BYTES_PER_HELPER: usize = 256 << 10;

/// Threads beside the caller's. More only wait for the bus.
const MAX_HELPERS: usize = 7;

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
        let task = knob("K_TASK", TASK_BYTES);
        Self {
            bytes: bytes.len(),
            ..Self::new(bytes.chunks(task), task)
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
        for rows in all
            .rows
            .chunks(knob("K_TASK", TASK_BYTES).div_ceil(all.stride))
        {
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
    let helpers = match bytes / knob("K_PER", BYTES_PER_HELPER) {
        // Asking for the pool's size would start its threads.
        0 => 0,
        wanted => wanted
            .min(knob("K_MAX", MAX_HELPERS))
            .min(rayon::current_num_threads() - 1),
    };
    if helpers == 0 {
        let value = meanwhile();
        work();
        return value;
    }
    let done = AtomicUsize::new(0);
    let work = &|| {
        work();
        done.fetch_add(1, Ordering::Relaxed);
    };
    rayon::in_place_scope(|scope| {
        if knob("K_TREE", 1) == 1 {
            recruit(scope, helpers, work);
        } else {
            for _ in 0..helpers {
                scope.spawn(|_| work());
            }
        }
        let value = meanwhile();
        work();
        let start = std::time::Instant::now();
        while done.load(Ordering::Relaxed) <= helpers
            && (start.elapsed().as_micros() as usize) < knob("K_SPIN", 200)
        {
            std::hint::spin_loop();
        }
        value
    })
}

/// Has `count` of the pool's threads run `work`. Each wakes two more, since a wake-up costs the thread
/// that asks for it some microseconds.
fn recruit<'a>(scope: &rayon::Scope<'a>, count: usize, work: &'a (impl Fn() + Sync)) {
    if let Some(others) = count.checked_sub(1) {
        scope.spawn(move |scope| {
            recruit(scope, others / 2, work);
            recruit(scope, others - others / 2, work);
            work();
        });
    }
}
