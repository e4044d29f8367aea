//! The flags that make up the tracker's settings.

use anyhow::Result;
use clap::Args;
use mvflow::{Size, TrackSettings};

use crate::args::{one_of, set, size};

const PRESETS: &[(&str, TrackSettings)] = &[
    ("classic", TrackSettings::classic()),
    ("robust", TrackSettings::robust()),
];

#[derive(Args)]
#[command(next_help_heading = "Tracker")]
pub struct TrackerArgs {
    /// classic is OpenCV's Lucas-Kanade; robust follows large motion and changing exposure, and
    /// checks each point by a round trip
    #[arg(long, default_value = "classic", value_parser = one_of(PRESETS))]
    preset: TrackSettings,
    /// The patch that is matched, 3 to 63 pixels a side [classic: 21]
    #[arg(long, value_name = "N|WxH", value_parser = size)]
    window: Option<Size>,
    /// The coarsest pyramid level; 0 is the frame itself [classic: 3]
    #[arg(long, value_name = "N")]
    max_level: Option<u32>,
    /// The most steps on one level [classic: 30]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// A level ends with a step this short [classic: 0.01]
    #[arg(long, value_name = "PX")]
    epsilon: Option<f32>,
    /// The texture that a window needs, as OpenCV's minEigThreshold [classic: 0.0001]
    #[arg(long, value_name = "VALUE")]
    min_eigenvalue: Option<f32>,
    /// Track each point back again, and lose it if it ends further than this from its start
    #[arg(long, value_name = "PX")]
    max_round_trip: Option<f32>,
    /// Leave out the robust preset's round trip
    #[arg(long, conflicts_with = "max_round_trip")]
    no_round_trip: bool,
}

impl TrackerArgs {
    pub fn settings(&self) -> Result<TrackSettings> {
        let mut settings = self.preset;
        set(&mut settings.window, self.window);
        set(&mut settings.max_level, self.max_level);
        set(&mut settings.iterations, self.iterations);
        set(&mut settings.epsilon, self.epsilon);
        set(&mut settings.min_eigenvalue, self.min_eigenvalue);
        set(&mut settings.max_round_trip, self.max_round_trip.map(Some));
        set(
            &mut settings.max_round_trip,
            self.no_round_trip.then_some(None),
        );
        settings.validate()?;
        Ok(settings)
    }
}
