//! The commands, each with its flags.

mod analyze;
mod blocks;
mod corners;
mod demo;
mod denoise;
mod devices;
mod flow;
mod interpolate;
mod lookahead;
mod pyramid;
mod selftest;
mod stabilise;
mod track;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::output;

const EXAMPLES: &str = "\
Examples:
  mvflow demo                                   See it work, with no files
  mvflow blocks a.png b.png --out arrows.png    Block vectors, as a picture
  mvflow track clip.mp4 --out tracks.csv        Follow corners through a video
  mvflow analyze clip.mp4 --out shake.svg       Plot cuts and camera motion
  mvflow stabilise clip.mp4 --out steady.mp4    Remove shake

Each command's --help has more.";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  mvflow completions bash > ~/.local/share/bash-completion/completions/mvflow
  mvflow completions fish > ~/.config/fish/completions/mvflow.fish";

/// Motion estimation for images and video, on any GPU
#[derive(Parser)]
#[command(name = "mvflow", version, after_help = EXAMPLES)]
#[command(mut_subcommands = |command| command.allow_negative_numbers(true))]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices that can run the jobs
    Devices,
    /// Render a scene with known motion, measure it, and draw the results
    Demo(demo::Demo),
    /// Reduce an image to a Gaussian pyramid
    Pyramid(pyramid::Pyramid),
    /// Find a motion vector for every block
    Blocks(blocks::Blocks),
    /// Find a motion vector for every pixel
    Flow(flow::DenseFlow),
    /// Follow points from frame to frame
    Track(track::Track),
    /// Find corners that are good to track
    Corners(corners::Corners),
    /// Find a video's scene cuts and the camera's motion
    Analyze(analyze::Analyze),
    /// Estimate what each frame of a video costs to encode
    Lookahead(lookahead::Lookahead),
    /// Raise a video's frame rate, or slow its motion
    Interpolate(interpolate::Interpolate),
    /// Remove a video's noise
    Denoise(denoise::Denoise),
    /// Remove a video's shake
    #[command(visible_alias = "stabilize")]
    Stabilise(stabilise::Stabilise),
    /// Check a device against the CPU, and print a report fit for a bug ticket
    Selftest(selftest::Selftest),
    /// Print a script that completes mvflow's commands in a shell
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions {
        /// The shell to write it for
        shell: Shell,
    },
}

impl Cli {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Devices => devices::run(),
            Command::Demo(demo) => demo.run(),
            Command::Pyramid(pyramid) => pyramid.run(),
            Command::Blocks(blocks) => blocks.run(),
            Command::Flow(flow) => flow.run(),
            Command::Track(track) => track.run(),
            Command::Corners(corners) => corners.run(),
            Command::Analyze(analyze) => analyze.run(),
            Command::Lookahead(lookahead) => lookahead.run(),
            Command::Interpolate(interpolate) => interpolate.run(),
            Command::Denoise(denoise) => denoise.run(),
            Command::Stabilise(stabilise) => stabilise.run(),
            Command::Selftest(selftest) => selftest.run(),
            Command::Completions { shell } => {
                // Into memory first, since the generator panics on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "mvflow", &mut script);
                output::print(String::from_utf8_lossy(&script))
            }
        }
    }
}
