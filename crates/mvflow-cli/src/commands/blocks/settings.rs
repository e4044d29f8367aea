//! The flags that make up a block search's settings.

use std::ops::RangeInclusive;

use anyhow::Result;
use clap::{Args, ValueEnum};
use mvflow::{
    BlockSize, CostPrecision, CostTable, Metric, MotionVector, Partitions, SearchSettings,
    SearchWindow, Shape, Subpel, VectorCost,
};

use crate::args::{named, numbers, one_of, refuse, set};

const DEFAULT_WINDOW: SearchWindow = SearchWindow::new(-16..=16, -12..=12);

const BLOCKS: &[(&str, BlockSize)] = &[
    ("4", BlockSize::B4),
    ("8", BlockSize::B8),
    ("16", BlockSize::B16),
    ("32", BlockSize::B32),
    ("64", BlockSize::B64),
];
const SUBPELS: &[(&str, Subpel)] = &[
    ("integer", Subpel::Integer),
    ("half", Subpel::Half),
    ("quarter", Subpel::Quarter),
];
const METRICS: &[(&str, Metric)] = &[
    ("sad", Metric::Sad),
    ("haar", Metric::Haar),
    ("satd", Metric::Satd),
];
const PRECISIONS: &[(&str, CostPrecision)] = &[
    ("quarter", CostPrecision::Quarter),
    ("half", CostPrecision::Half),
    ("pixel", CostPrecision::Pixel),
    ("two-pixels", CostPrecision::TwoPixels),
];
const SHAPES: &[(&str, Shape)] = &[
    ("16x16", Shape::S16x16),
    ("16x8", Shape::S16x8),
    ("8x16", Shape::S8x16),
    ("8x8", Shape::S8x8),
    ("8x4", Shape::S8x4),
    ("4x8", Shape::S4x8),
    ("4x4", Shape::S4x4),
];

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    Prediction,
    Motion,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Search {
    Diamond,
    Exhaustive,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct SearchArgs {
    /// prediction finds the vectors that code best; motion finds how things really moved, with a
    /// confidence
    #[arg(long, default_value = "prediction")]
    preset: Preset,
    /// The side of a block, in pixels [default: 8]
    #[arg(long, value_name = "SIDE", value_parser = one_of(BLOCKS))]
    block: Option<BlockSize>,
    /// How finely vectors are refined [default: quarter]
    #[arg(long, value_parser = one_of(SUBPELS))]
    subpel: Option<Subpel>,
    /// How the prediction preset searches [default: diamond]
    #[arg(long)]
    search: Option<Search>,
    /// The exhaustive search's window: 16,12 reaches that far each way, and -16:15,-12:11 gives
    /// both ends [default: 16,12]
    #[arg(long, value_name = "X,Y", value_parser = window, allow_hyphen_values = true)]
    range: Option<SearchWindow>,
    /// How distortion is measured [default: sad]
    #[arg(long, value_parser = one_of(METRICS))]
    metric: Option<Metric>,
    /// Search half-size frames, as an encoder's lookahead does
    #[arg(long)]
    half_size: bool,
    /// Let a block leave the frame by at most this many pixels [default: no limit]
    #[arg(long, value_name = "PX")]
    max_overhang: Option<u32>,

    /// Split each 16x16 macroblock into the shapes that suit it
    #[arg(long, help_heading = "Partitions")]
    partitions: bool,
    /// Allow only these shapes, such as 16x16,8x8 [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = one_of(SHAPES))]
    #[arg(requires = "partitions", help_heading = "Partitions")]
    shapes: Vec<Shape>,
    /// What shapes cost, in units of distortion, such as 8x8=64,4x4=200
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = penalty)]
    #[arg(requires = "partitions", help_heading = "Partitions")]
    penalties: Vec<(Shape, u32)>,

    /// Units of distortion that each bit of a vector costs [default: 2 for the diamond search,
    /// else 0]
    #[arg(long, value_name = "N", help_heading = "Vector cost")]
    #[arg(conflicts_with_all = ["cost_table", "cost_centre", "cost_precision"])]
    lambda: Option<u32>,
    /// Eight costs, for distances 0,1,2,4,8,16,32,64 from the centre along each axis
    #[arg(long, value_name = "LIST", value_parser = costs, help_heading = "Vector cost")]
    cost_table: Option<[u16; 8]>,
    /// The vector that the table measures from, in pixels [default: 0,0]
    #[arg(long, alias = "cost-center", value_name = "DX,DY", value_parser = vector)]
    #[arg(
        requires = "cost_table",
        allow_hyphen_values = true,
        help_heading = "Vector cost"
    )]
    cost_centre: Option<MotionVector>,
    /// The table's unit of distance [default: quarter]
    #[arg(long, value_name = "UNIT", value_parser = one_of(PRECISIONS))]
    #[arg(requires = "cost_table", help_heading = "Vector cost")]
    cost_precision: Option<CostPrecision>,
}

impl SearchArgs {
    pub fn settings(&self) -> Result<SearchSettings> {
        let mut settings = self.preset()?;
        set(&mut settings.block, self.block);
        set(&mut settings.subpel, self.subpel);
        set(&mut settings.metric, self.metric);
        set(&mut settings.cost, self.cost());
        settings.half_size |= self.half_size;
        settings.max_overhang = self.max_overhang;
        if self.partitions {
            settings.partitions = Some(self.partitions()?);
        }
        settings.validate()?;
        Ok(settings)
    }

    fn preset(&self) -> Result<SearchSettings> {
        let range = ("--range", self.range.is_some());
        match self.preset {
            Preset::Motion => {
                let flags = [
                    ("--search", self.search.is_some()),
                    range,
                    ("--partitions", self.partitions),
                    ("--max-overhang", self.max_overhang.is_some()),
                    ("--lambda", self.lambda.is_some()),
                    ("--cost-table", self.cost_table.is_some()),
                ];
                refuse(&flags, "does not apply to --preset motion")?;
                Ok(SearchSettings::motion())
            }
            Preset::Prediction if self.search == Some(Search::Exhaustive) => Ok(
                SearchSettings::exhaustive(self.range.unwrap_or(DEFAULT_WINDOW)),
            ),
            Preset::Prediction => {
                refuse(&[range], "needs --search exhaustive")?;
                Ok(SearchSettings::prediction())
            }
        }
    }

    fn cost(&self) -> Option<VectorCost> {
        let table = self.cost_table.map(|costs| {
            let mut table = CostTable::new(costs);
            set(&mut table.centre, self.cost_centre);
            set(&mut table.precision, self.cost_precision);
            VectorCost::Table(table)
        });
        table.or(self.lambda.map(VectorCost::Lambda))
    }

    fn partitions(&self) -> Result<Partitions> {
        let other_block = self.block.is_some_and(|block| block != BlockSize::B16);
        refuse(&[("--block", other_block)], "must be 16 with --partitions")?;
        let is_allowed = |shape: &Shape| self.shapes.is_empty() || self.shapes.contains(shape);
        let stray = self.penalties.iter().any(|(shape, _)| !is_allowed(shape));
        refuse(
            &[("--penalties", stray)],
            "names a shape that --shapes leaves out",
        )?;
        let allowed = (Shape::ALL
            .iter()
            .copied()
            .filter(|shape| !is_allowed(shape)))
        .fold(Partitions::default(), Partitions::without);
        Ok((self.penalties.iter())
            .fold(allowed, |all, &(shape, cost)| all.with_penalty(shape, cost)))
    }
}

fn window(text: &str) -> Result<SearchWindow, &'static str> {
    fn axis(text: &str) -> Option<RangeInclusive<i32>> {
        let both_ways = || {
            numbers(text, ':').map(|[reach]: [u16; 1]| [-1, 1].map(|sign| sign * i32::from(reach)))
        };
        let [first, last] = numbers(text, ':').or_else(both_ways)?;
        Some(first..=last)
    }
    (text.split_once(','))
        .and_then(|(x, y)| Some(SearchWindow::new(axis(x)?, axis(y)?)))
        .ok_or("expected two reaches such as 16,12, or two spans such as -16:15,-12:11")
}

fn penalty(text: &str) -> Result<(Shape, u32), String> {
    let (shape, penalty) = (text.split_once('='))
        .and_then(|(shape, penalty)| Some((shape, penalty.parse().ok()?)))
        .ok_or("expected a shape and a whole number, such as 8x8=64")?;
    Ok((named(SHAPES, shape)?, penalty))
}

fn costs(text: &str) -> Result<[u16; 8], String> {
    let most = CostTable::MAX_COST;
    numbers(text, ',').ok_or(format!(
        "expected eight whole numbers from 0 to {most}, with commas"
    ))
}

fn vector(text: &str) -> Result<MotionVector, &'static str> {
    numbers(text, ',')
        .map(|pixels: [f32; 2]| (pixels, MotionVector::from_pixels(pixels[0], pixels[1])))
        .and_then(|(pixels, vector)| (vector.to_pixels() == pixels).then_some(vector))
        .ok_or("expected two multiples of 0.25 from -8192 to 8191.75, such as 2.5,-1")
}
