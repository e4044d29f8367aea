//! Turns settings into the hardware's terms, or refuses them by name.

use mvflow_core::Result;
use mvflow_core::search::{
    BlockSize, Metric, Partitions, SearchMethod, SearchSettings, Shape, Subpel,
};

use crate::costs::{PackedShapes, PackedTable};
use crate::discovery::Interface;
use crate::error::unsupported;
use crate::window::{HardwareWindow, Offset};

/// What the hardware does in one pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Config {
    pub window: HardwareWindow,
    /// The cells of the result.
    pub cell: BlockSize,
    pub shapes: PackedShapes,
    pub subpel: Subpel,
    pub metric: Metric,
    pub cost: Option<PackedTable>,
}

impl Config {
    /// Also gives the centres, relative to a predictor, of the passes that cover the window.
    pub fn new(settings: &SearchSettings, interface: Interface) -> Result<(Self, Vec<Offset>)> {
        let SearchMethod::Exhaustive(asked) = settings.method else {
            return Err(unsupported(format!(
                "the search method {:?}: it has exhaustive search only",
                settings.method
            )));
        };
        refuse_what_only_shaders_do(settings)?;
        let cost = PackedTable::new(&settings.cost)?;
        if interface == Interface::BuiltIn {
            const WHY: &str = "on this device, whose driver has only the built-in kernel";
            if settings.partitions.is_some() {
                return Err(unsupported(format!("partitions {WHY}")));
            }
            if cost.is_some() {
                return Err(unsupported(format!("a vector cost {WHY}")));
            }
        }
        let (window, tiles) = HardwareWindow::tile(asked, interface)?;
        // The hardware picks a shape within one pass, without seeing the other tiles' vectors.
        if settings.partitions.is_some() && tiles.len() > 1 {
            return Err(unsupported(format!(
                "partitions in the window {:?} by {:?}: they need one of Intel's windows, of 32x24, \
                 12x12, 8x8 or 4x4 offsets",
                asked.x(),
                asked.y()
            )));
        }
        let fixed = Partitions::only(&[square(settings.block)]);
        let config = Self {
            window,
            cell: settings.cell(),
            shapes: PackedShapes::new(&settings.partitions.unwrap_or(fixed))?,
            subpel: settings.subpel,
            metric: settings.metric,
            cost,
        };
        Ok((config, tiles))
    }
}

fn refuse_what_only_shaders_do(settings: &SearchSettings) -> Result<()> {
    let side = settings.cell().side();
    let lacking = if side > 16 {
        format!("blocks of {side}x{side}: its largest are 16x16")
    } else if !matches!(settings.metric, Metric::Sad | Metric::Haar) {
        format!("the metric {:?}: it has Sad and Haar", settings.metric)
    } else if settings.max_overhang.is_some() {
        "max_overhang: it searches all of its window, wherever the frame ends".to_owned()
    } else if settings.report_costs {
        "report_costs: its totals are on a scale that depends on the driver".to_owned()
    } else {
        return Ok(());
    };
    Err(unsupported(lacking))
}

/// The shape of a block.
pub(crate) fn square(block: BlockSize) -> Shape {
    match block.side() {
        16 => Shape::S16x16,
        8 => Shape::S8x8,
        _ => Shape::S4x4,
    }
}
