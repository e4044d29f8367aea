//! Chooses an encoder's frame types from the lookahead's costs: I at cuts, and B where it pays.
//!
//! It prints each frame's number and type, which x264 and x265 read as a `--qpfile`.
//!
//! ```sh
//! ffmpeg -i clip.mp4 clip.y4m
//! cargo run --release --example frame_types -- clip.y4m > types.txt
//! x264 --qpfile types.txt --bframes 1 --no-scenecut -o clip.264 clip.y4m
//! ```

use std::fs::File;
use std::io::{self, BufReader, Write};

use anyhow::{Result, bail};
use mvflow::{
    Backend, Context, Frame, FrameCosts, FrameFormat, LookaheadSettings, PixelLayout, Size,
};

/// A frame starts a shot if the frame before saves it less than this share of its intra cost.
const CUT_SAVING: f64 = 0.15;
/// A B frame is quantised more coarsely, since nothing is predicted from it, and so its cost buys
/// fewer bits than a P frame's.
const B_WEIGHT: f64 = 0.75;

/// One frame's cost as each type. It is infinite where the references are missing.
struct Choices {
    intra: f64,
    /// As a P frame after a P or I frame, and after a B frame.
    predicted: [f64; 2],
    between: f64,
}

impl Choices {
    fn new(costs: FrameCosts) -> Self {
        let total = |distances: &[i32]| {
            costs
                .total(distances)
                .map_or(f64::INFINITY, |sum| sum as f64)
        };
        Self {
            intra: total(&[]),
            predicted: [total(&[-1]), total(&[-2])],
            between: B_WEIGHT * total(&[-1, 1]),
        }
    }

    fn starts_shot(&self) -> bool {
        self.predicted[0] > (1.0 - CUT_SAVING) * self.intra
    }
}

fn main() -> Result<()> {
    let [_, input] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: frame_types INPUT.y4m");
    };
    let mut video = y4m::decode(BufReader::new(File::open(input)?))?;
    let size = Size::new(
        video.get_width().try_into()?,
        video.get_height().try_into()?,
    );
    let luma = FrameFormat::new(PixelLayout::Grey, video.get_bit_depth().try_into()?)?;
    let settings = LookaheadSettings::new(&[-1, -2, 1]);
    let mut stream = Context::new(Backend::Auto)?.lookahead_stream(size, &settings)?;
    let mut frames = Vec::new();
    loop {
        let costs = match video.read_frame() {
            Ok(frame) => stream.push(Frame::new(frame.get_y_plane(), size, luma)?)?,
            Err(y4m::Error::EOF) => break,
            Err(error) => return Err(error.into()),
        };
        frames.extend(costs.map(Choices::new));
    }
    frames.extend(stream.finish()?.into_iter().map(Choices::new));

    let mut out = io::stdout().lock();
    let shots = frames.chunk_by(|_, next| !next.starts_shot());
    for (number, letter) in shots.flat_map(cheapest_types).enumerate() {
        writeln!(out, "{number} {letter}")?;
    }
    Ok(())
}

/// The types of a shot with the least total cost: `I`, then any mix of `P` and `bP`.
fn cheapest_types(shot: &[Choices]) -> Vec<char> {
    // For each frame, the least cost of the shot so far if it is a P frame, and whether the frame
    // before is then a B frame.
    let mut paths = vec![(shot[0].intra, false)];
    for (at, frame) in shot.iter().enumerate().skip(1) {
        let after_p = paths[at - 1].0 + frame.predicted[0];
        let after_b = at.checked_sub(2).map_or(f64::INFINITY, |anchor| {
            paths[anchor].0 + shot[at - 1].between + frame.predicted[1]
        });
        paths.push((after_p.min(after_b), after_b < after_p));
    }
    let mut types = vec!['b'; shot.len()];
    let mut at = shot.len() - 1;
    while at > 0 {
        types[at] = 'P';
        at -= 1 + usize::from(paths[at].1);
    }
    types[0] = 'I';
    types
}
