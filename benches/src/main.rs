//! `gpu-bench`: checks each kernel's answer on real frames, then times it.

mod bench;
mod input;
mod rows;

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::Parser;
use serde_json::{Map, json};

use bench::Bench;
use input::Input;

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
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut rows = rows::all();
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

    let input = Input::load(&arguments.data, arguments.height, arguments.points)?;
    let mut report = Map::new();
    for (name, row) in rows {
        let bench = Bench::new(arguments.cpu, &input, arguments.runs, arguments.frames)?;
        if report.is_empty() {
            let adapter = bench.context.device();
            report.insert("adapter".to_owned(), json!(adapter.name));
            eprintln!("{adapter}, {}", input.a.size());
        }
        let timing = row(&bench).with_context(|| format!("row {name}"))?;
        if !arguments.json {
            println!("{name:18}{timing}");
        }
        report.insert(name.to_owned(), serde_json::to_value(timing)?);
    }
    if arguments.json {
        println!("{}", serde_json::Value::Object(report));
    }
    Ok(())
}
