//! When each output frame is shown, and which moment of the input it shows.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::video_format::{Ratio, VideoFormat};

/// The most frames that are made between two of the input's. They are all in memory at once.
const MAX_PHASES: u32 = mvflow::InterpolationSettings::MAX_FRAMES;

/// The phase of the picture that is held through a pause: the frame before it, as good as unchanged.
const HELD_PHASE: f64 = 1.0 / 1024.0;

/// An output frame this near to an input frame is that frame. Matroska rounds times to milliseconds.
const SAME_MOMENT: Duration = Duration::from_millis(1);

/// How many frames are made.
#[derive(Clone, Copy, Debug)]
pub enum Rate {
    /// So many from each frame to the next, however far apart they are.
    Factor(u32),
    /// So many for each second of the input.
    Fps(Ratio),
}

#[derive(Clone, Copy, Debug)]
pub struct Retiming {
    pub rate: Rate,
    /// Whether they are played at the input's rate, so that the video lasts longer.
    pub is_slow: bool,
}

impl Retiming {
    pub const NONE: Self = Self {
        rate: Rate::Factor(1),
        is_slow: false,
    };

    /// The output's frames for each of an input's, at `frame_rate`.
    pub fn gain(self, frame_rate: Ratio) -> f64 {
        match self.rate {
            Rate::Factor(factor) => factor.into(),
            Rate::Fps(rate) => rate.to_f64() / frame_rate.to_f64(),
        }
    }
}

/// Reads a frame rate such as `60`, `12.5` or `60000/1001`. `59.94` and its kin are NTSC's rates.
pub fn parse_rate(text: &str) -> Result<Ratio, &'static str> {
    let decimal = || {
        let rate = (text.parse().ok()).filter(|rate: &f64| (0.001..=1e6).contains(rate))?;
        let whole = rate.round();
        if [24.0, 30.0, 48.0, 60.0, 120.0, 240.0].contains(&whole)
            && (rate - whole / 1.001).abs() < 0.005
        {
            return Ratio::reduced(1000 * whole as u64, 1001);
        }
        Ratio::reduced((rate * 1000.0).round() as u64, 1000)
    };
    (Ratio::parse(text).flatten())
        .and_then(|rate| rate.times(Ratio::ONE))
        .or_else(decimal)
        .ok_or("expected frames a second above 0, such as 60, 59.94 or 60000/1001")
}

/// The times at which one made frame is shown: once, unless it is held through a pause.
#[derive(Clone, Debug)]
pub struct Times {
    start: Duration,
    interval: Ratio,
    /// Counted in intervals from the start.
    ticks: Range<u64>,
}

impl Iterator for Times {
    type Item = Duration;

    fn next(&mut self) -> Option<Duration> {
        let since = self.interval.seconds_times(self.ticks.next()?);
        Some(self.start.saturating_add(since))
    }
}

/// Follows the input's timestamps, and keeps the times of the frames that are being made.
pub struct Schedule {
    rate: Rate,
    /// The output's length over the input's.
    slowdown: Ratio,
    /// The seconds between the output's frames, at its nominal rate.
    interval: Ratio,
    /// The times of the input's first frame and of its latest.
    seen: Option<[Duration; 2]>,
    /// The output frames that a fixed rate has called for so far.
    made: u64,
    waiting: VecDeque<Times>,
}

impl Schedule {
    /// Turns `format` from the input's into the output's.
    pub fn new(retiming: Retiming, format: &mut VideoFormat) -> Result<Self> {
        let input = format.frame_rate;
        let too_fine = || format!("the new frame rate does not go with {}", input.spelled('/'));
        let gain = match retiming.rate {
            Rate::Factor(factor) => {
                ensure!(
                    (1..=MAX_PHASES).contains(&factor),
                    "--factor is {factor}, but must be 1 to {MAX_PHASES}"
                );
                Ratio::whole(factor)
            }
            Rate::Fps(rate) => {
                let most = input.to_f64() * f64::from(MAX_PHASES);
                ensure!(
                    rate.to_f64() <= most,
                    "--fps is {}, but must be at most {most:.3}: {MAX_PHASES} times the video's rate",
                    rate.to_f64()
                );
                rate.times(input.inverse()).with_context(too_fine)?
            }
        };
        let (slowdown, speedup) = match retiming.is_slow {
            true => (gain, Ratio::ONE),
            false => (Ratio::ONE, gain),
        };
        if speedup != Ratio::ONE {
            format.frame_rate = input.times(speedup).with_context(too_fine)?;
        }
        format.time_base = match retiming.rate {
            Rate::Factor(_) => {
                (format.time_base.times(speedup.inverse())).with_context(too_fine)?
            }
            Rate::Fps(_) => format.frame_rate.inverse(),
        };
        if let Some(audio) = &mut format.audio {
            audio.slowdown = slowdown;
        }
        Ok(Self {
            rate: retiming.rate,
            slowdown,
            interval: format.frame_rate.inverse(),
            seen: None,
            made: 0,
            waiting: VecDeque::new(),
        })
    }

    /// Takes the next input frame's time, and gives the phases that are due with that frame.
    pub fn advance(&mut self, time: Duration) -> Vec<f64> {
        let [first, previous] = self.seen.unwrap_or([time; 2]);
        let is_first = self.seen.replace([first, time]).is_none();
        match self.rate {
            Rate::Factor(_) if is_first => self.divide([time; 2], 1),
            Rate::Factor(factor) => self.divide([previous, time], factor),
            Rate::Fps(rate) => self.sample(rate, first, [previous, time]),
        }
    }

    /// The times of the next frame that the job gives, if it is to give another.
    pub fn take_times(&mut self) -> Option<Times> {
        self.waiting.pop_front()
    }

    /// Whether every frame that was due has been given.
    pub fn is_done(&self) -> bool {
        self.waiting.is_empty()
    }

    fn divide(&mut self, [from, to]: [Duration; 2], parts: u32) -> Vec<f64> {
        let gap = to.saturating_sub(from);
        for part in 1..=parts {
            let time = to - (gap / parts) * (parts - part);
            self.waiting.push_back(Times {
                start: self.slowdown.scale(time),
                interval: self.interval,
                ticks: 0..1,
            });
        }
        even_phases(parts).collect()
    }

    /// The frames of a fixed `rate`, counted from the time `first`, that lie after `from` and up to `to`.
    fn sample(&mut self, rate: Ratio, first: Duration, span: [Duration; 2]) -> Vec<f64> {
        let in_frames = |time: Duration| time.as_secs_f64() * rate.to_f64();
        let [from, to] = span.map(|time| in_frames(time.saturating_sub(first)));
        let slack = in_frames(SAME_MOMENT).min((to - from).min(1.0) / 4.0);
        let due = self.made..self.made.max(((to + slack) as u64).saturating_add(1));
        self.made = due.end;

        let held = (due.end - due.start).saturating_sub(MAX_PHASES.into());
        let offset = in_frames(first).round() as u64;
        self.waiting
            .extend((due.start + held..due.end).map(|frame| Times {
                start: self.interval.seconds_times(offset),
                interval: self.interval,
                ticks: if frame == due.start + held {
                    due.start
                } else {
                    frame
                }..frame + 1,
            }));
        if held > 0 {
            let moving = even_phases(MAX_PHASES - 1);
            return [HELD_PHASE].into_iter().chain(moving).collect();
        }
        let phase = |frame: u64| match frame as f64 {
            at if at >= to - slack => 1.0,
            at => (at - from) / (to - from),
        };
        due.map(phase).collect()
    }
}

fn even_phases(parts: u32) -> impl Iterator<Item = f64> {
    (1..=parts).map(move |part| f64::from(part) / f64::from(parts))
}

#[cfg(test)]
mod tests {
    use mvflow::Size;

    use super::*;

    /// The phases of each input frame at 25 a second, the output's milliseconds, and its rate.
    fn play(rate: Rate, is_slow: bool, input: &[u64]) -> (Vec<Vec<f64>>, Vec<u64>, String) {
        let mut format = VideoFormat::untagged(Size::new(8, 8));
        let mut schedule = Schedule::new(Retiming { rate, is_slow }, &mut format).unwrap();
        let phases = input.iter().map(|&time| {
            let phases = schedule.advance(Duration::from_millis(time));
            Vec::from_iter(phases.iter().map(|phase| (phase * 1e3).round() / 1e3))
        });
        let phases = phases.collect();
        let times = std::iter::from_fn(|| schedule.take_times()).flatten();
        let times = times.map(|time| (time.as_secs_f64() * 1e3).round() as u64);
        (phases, times.collect(), format.frame_rate.spelled('/'))
    }

    fn fps(text: &str) -> Rate {
        Rate::Fps(parse_rate(text).unwrap())
    }

    #[test]
    fn a_factor_divides_each_gap_however_long() {
        let (phases, times, rate) = play(Rate::Factor(2), false, &[200, 240, 340]);
        assert_eq!(phases, [&[1.0][..], &[0.5, 1.0], &[0.5, 1.0]]);
        assert_eq!((times, &*rate), (vec![200, 220, 240, 290, 340], "50/1"));
        let (_, times, rate) = play(Rate::Factor(2), true, &[200, 240, 340]);
        assert_eq!((times, &*rate), (vec![400, 440, 480, 580, 680], "25/1"));
    }

    #[test]
    fn a_fixed_rate_follows_the_timestamps_and_forgives_their_rounding() {
        let (phases, times, rate) = play(fps("60"), false, &[0, 33, 73, 78, 100]);
        let expected = [
            &[1.0][..],
            &[0.505, 1.0],
            &[0.425, 0.842],
            &[],
            &[0.242, 1.0],
        ];
        assert_eq!(phases, expected);
        assert_eq!((times, &*rate), (vec![0, 17, 33, 50, 67, 83, 100], "60/1"));
        let (_, times, rate) = play(fps("75"), true, &[40, 80]);
        assert_eq!((times, &*rate), (vec![120, 160, 200, 240], "25/1"));
    }

    #[test]
    fn a_long_pause_holds_one_picture() {
        let (phases, times, _) = play(fps("50"), false, &[0, 60_000]);
        assert_eq!(phases[1].len(), MAX_PHASES as usize);
        assert_eq!((phases[1][0], phases[1][63]), (0.001, 1.0));
        assert_eq!(times, Vec::from_iter((0..=60_000).step_by(20)));
    }

    #[test]
    fn rates_are_read_as_people_write_them() {
        for (text, rate) in [
            ("60", "60/1"),
            ("12.5", "25/2"),
            ("23.976", "24000/1001"),
            ("23.98", "24000/1001"),
            ("59.94", "60000/1001"),
            ("120/2", "60/1"),
        ] {
            assert_eq!(parse_rate(text).unwrap().spelled('/'), rate);
        }
        for text in ["0", "-25", "25/0", "nan", "1e30", "fast"] {
            assert!(parse_rate(text).is_err(), "{text}");
        }
    }
}
