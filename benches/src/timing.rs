//! What a row reports.

use std::fmt;
use std::time::Duration;

/// A row's figures. Those that the back end cannot measure are left out.
#[derive(Default, serde::Serialize)]
pub struct Timing {
    /// From the first dispatch to the last, by timestamps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu_us: Option<f64>,
    /// One blocking call, or one frame of a stream, without timestamps.
    pub wall_us: f64,
    /// In a sustained row, where `wall_us` is the median: what 99% of them are under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p99_us: Option<f64>,
    /// From the open device to the first result, compiling included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_ms: Option<f64>,
    /// Buffers on the GPU, staging included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu_mb: Option<f64>,
}

impl fmt::Display for Timing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = [
            (self.gpu_us, "us gpu"),
            (Some(self.wall_us), "us wall"),
            (self.p99_us, "us p99"),
            (self.first_ms, "ms first"),
            (self.gpu_mb, "MB"),
        ];
        figures.into_iter().try_for_each(|(figure, unit)| {
            figure.map_or(Ok(()), |figure| write!(f, "{figure:10.1} {unit}"))
        })
    }
}

/// The time, in microseconds, that `percent` of `times` are under. It is `None` if there are none.
pub fn percentile(times: &mut [Duration], percent: usize) -> Option<f64> {
    times.sort();
    times.get(times.len() * percent / 100).copied().map(micros)
}

pub fn micros(time: Duration) -> f64 {
    rounded(time.as_secs_f64() * 1e6)
}

pub fn rounded(figure: f64) -> f64 {
    (figure * 10.0).round() / 10.0
}
