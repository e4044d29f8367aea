//! Whether a job is large enough to repay opening a GPU.

use mvflow::{SearchMethod, SearchSettings, Size, TrackMethod, TrackSettings};

/// What a GPU takes to open and to close, in seconds, with its shaders already cached.
const GPU_START: f64 = 0.4;
/// The CPU back end is taken to gain nothing from more threads, which holds for small frames.
const USEFUL_THREADS: usize = 4;

/// A rough estimate of a job's time on one core of the CPU back end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Workload {
    seconds: f64,
}

impl Workload {
    /// One frame of `size`, at so many nanoseconds a pixel. docs/performance.md has each job's time.
    pub fn of_frame(size: Size, nanoseconds: f64) -> Self {
        Self {
            seconds: size.area() as f64 * nanoseconds * 1e-9,
        }
    }

    /// One frame's true motion, which the robust tracker and the analysis start from too.
    pub fn of_motion(size: Size) -> Self {
        Self::of_frame(size, 40.0)
    }

    /// One frame's block search.
    pub fn of_search(size: Size, settings: &SearchSettings) -> Self {
        match settings.method {
            SearchMethod::Motion => Self::of_motion(size),
            SearchMethod::Exhaustive(window) => {
                let offsets = window.x().count() * window.y().count();
                Self::of_frame(size, 10.0 + 0.2 * offsets as f64)
            }
            _ => Self::of_frame(size, 15.0),
        }
    }

    /// One frame's corners.
    pub fn of_corners(size: Size) -> Self {
        Self::of_frame(size, 6.0)
    }

    /// Finding `count` points in one frame, and following them into the next.
    pub fn of_tracking(size: Size, settings: &TrackSettings, count: usize) -> Self {
        let frame = match settings.method {
            TrackMethod::Classic => Self::of_corners(size),
            _ => Self::of_motion(size),
        };
        let legs = 1 + usize::from(settings.max_round_trip.is_some());
        let windows = settings
            .window
            .area()
            .div_ceil(TrackSettings::classic().window.area());
        frame.with_points(count * legs * windows)
    }

    /// This, and `count` points to track.
    pub fn with_points(self, count: usize) -> Self {
        Self {
            seconds: self.seconds + count as f64 * 10e-6,
        }
    }

    /// This for each of a video's frames. One of unknown length is taken to be long.
    pub fn times(self, frames: Option<u64>) -> Self {
        Self {
            seconds: frames.map_or(f64::INFINITY, |frames| self.seconds * frames as f64),
        }
    }

    /// Whether so many threads would finish before a GPU had started.
    pub fn is_small(self, threads: usize) -> bool {
        self.seconds < GPU_START * threads.min(USEFUL_THREADS) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_is_small_and_a_film_a_pipe_or_a_wide_search_is_not() {
        let size = Size::new(1920, 1080);
        let pair = Workload::of_search(size, &SearchSettings::default());
        assert!(pair.is_small(1) && pair.times(Some(20)).is_small(4));
        assert!(!pair.times(Some(1000)).is_small(64) && !pair.times(None).is_small(64));
        assert!(!pair.with_points(1_000_000).is_small(64));
        let window = mvflow::SearchWindow::new(-64..=64, -64..=64);
        assert!(!Workload::of_search(size, &SearchSettings::exhaustive(window)).is_small(64));
    }
}
