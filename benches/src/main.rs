//! `gpu-bench`: checks each kernel's answer on real frames, then times it.

mod bench;
mod input;
mod rows;
mod sustained;
mod timing;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use clap::Parser;
use mvflow::{Backend, DeviceInfo, Size};
use serde_json::{Map, json};

use bench::Bench;
use input::Input;
use sustained::{Clip, Sustained};
use timing::Timing;

/// Checks each kernel against its CPU twin on real frames, then prints its median times in
/// microseconds.
#[derive(Parser)]
struct Arguments {
    /// The folder with a.png, b.png and points.csv.
    #[arg(long)]
    data: PathBuf,
    /// Print JSON, not a table.
    #[arg(long)]
    json: bool,
    /// Run these rows only.
    #[arg(long, value_delimiter = ',')]
    rows: Vec<String>,
    /// Time the CPU back end, not wgpu's.
    #[arg(long)]
    cpu: bool,
    /// Timed calls for each median.
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Frames through each stream.
    #[arg(long, default_value_t = 500, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Resize the frames to this many rows, keeping their shape.
    #[arg(long)]
    height: Option<u32>,
    /// Give track_10k this many points instead, repeating the file's if need be.
    #[arg(long)]
    points: Option<usize>,
    /// Measure as an application runs: one device for all rows, and at least 50 frames in turn.
    #[arg(long, conflicts_with_all = ["runs", "frames", "points"])]
    sustained: bool,
    /// A folder of a video's frames for the sustained rows. Without it, they pan over a.png and b.png.
    #[arg(long, requires = "sustained", conflicts_with = "height")]
    clip: Option<PathBuf>,
    /// How long each sustained row runs.
    #[arg(long, requires = "sustained", default_value_t = 10.0)]
    seconds: f64,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let input = Input::load(&arguments.data, arguments.height, arguments.points)?;
    if arguments.sustained {
        let clip = (arguments.clip.as_deref()).map_or_else(|| Clip::pan(&input), Clip::load)?;
        let backend = if arguments.cpu {
            Backend::Cpu
        } else {
            Backend::Wgpu
        };
        let bench = Sustained::new(
            backend,
            clip,
            Duration::try_from_secs_f64(arguments.seconds)?,
        )?;
        return report(&arguments, bench.clip.size(), sustained::rows(), |row| {
            Ok((bench.context.device().clone(), row(&bench)?))
        });
    }
    report(&arguments, input.a.size(), rows::all(), |row| {
        let bench = Bench::new(arguments.cpu, &input, arguments.runs, arguments.frames)?;
        Ok((bench.context.device().clone(), row(&bench)?))
    })
}

/// Runs the rows that were asked for, and prints their figures.
fn report<R>(
    arguments: &Arguments,
    size: Size,
    mut rows: Vec<(&str, R)>,
    run: impl Fn(R) -> Result<(DeviceInfo, Timing)>,
) -> Result<()> {
    let names: Vec<_> = rows.iter().map(|(name, _)| *name).collect();
    for name in &arguments.rows {
        ensure!(
            names.contains(&name.as_str()),
            "there is no row {name}; the rows are {names:?}"
        );
    }
    rows.retain(|(name, _)| {
        arguments.rows.is_empty() || arguments.rows.iter().any(|row| row == name)
    });

    let mut report = Map::new();
    for (name, row) in rows {
        let (adapter, timing) = run(row).with_context(|| format!("row {name}"))?;
        if report.is_empty() {
            report.insert("adapter".to_owned(), json!(adapter.name));
            eprintln!("{adapter}, {size}");
        }
        if !arguments.json {
            println!("{name:20}{timing}");
        }
        report.insert(name.to_owned(), serde_json::to_value(timing)?);
    }
    if arguments.json {
        println!("{}", serde_json::Value::Object(report));
    }
    Ok(())
}
