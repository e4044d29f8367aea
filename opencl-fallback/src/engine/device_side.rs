//! The host side of our own kernel, `device_side.cl`.

use std::collections::hash_map::{Entry, HashMap};

use cl3::ext::{
    CL_AVC_ME_SAD_ADJUST_MODE_HAAR_INTEL, CL_AVC_ME_SAD_ADJUST_MODE_NONE_INTEL,
    CL_AVC_ME_SUBPIXEL_MODE_HPEL_INTEL, CL_AVC_ME_SUBPIXEL_MODE_INTEGER_INTEL,
    CL_AVC_ME_SUBPIXEL_MODE_QPEL_INTEL,
};
use mvflow_core::search::{Metric, MotionVector, Subpel};
use mvflow_core::{Error, Result, Size};
use opencl3::kernel::Kernel;
use opencl3::memory::ClMem;
use opencl3::program::Program;

use super::lanes::{self, LANES};
use super::queue::{Queue, bind};
use super::{Match, Pass};
use crate::config::Config;
use crate::error::{failed, unsupported};
use crate::window::HardwareWindow;

/// One element of the kernel's `lanes`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Lane {
    vector: MotionVector,
    score: u16,
    major: u8,
    minor: u8,
}

/// The kernel of each window, compiled on first use.
#[derive(Default)]
pub(super) struct DeviceSide(HashMap<HardwareWindow, Kernel>);

impl DeviceSide {
    pub fn run(&mut self, queue: &Queue, pass: &Pass<'_>) -> Result<Vec<Match>> {
        let kernel = match self.0.entry(pass.config.window) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(compile(queue, pass.config.window)?),
        };
        let grid = pass.macroblocks();
        let centres = queue.buffer(pass.centres)?;
        let output = queue.output::<Lane>(grid.area() * LANES as usize)?;
        let (source, reference) = (pass.source.get(), pass.reference.get());
        let handles = [source, reference, centres.get(), output.buffer.get()];
        let (longs, words) = scalars(&pass.config)?;
        let global = Size::new(grid.width * LANES, grid.height);
        // SAFETY: the arguments have the order and types of the kernel's parameters. The buffers
        // hold a centre for each group and a `Lane` for each work-item, and outlive the read.
        unsafe {
            bind(kernel, &handles)?;
            let mut index = handles.len() as u32..;
            let longs = (longs.iter().zip(&mut index)).try_for_each(|(v, i)| kernel.set_arg(i, v));
            let words = (words.iter().zip(&mut index)).try_for_each(|(v, i)| kernel.set_arg(i, v));
            longs
                .and(words)
                .map_err(failed("set the search's settings"))?;
            queue.launch(kernel, global, Some(Size::new(LANES, 1)))?;
        }
        let results = queue.read(output)?;

        let lanes_across = 4 / pass.cells_across();
        Ok(pass.collect(|[column, row], cell| {
            let results = &results[((row * grid.width + column) * LANES) as usize..];
            let Lane { major, minor, .. } = results[0];
            let (shape, lane) = lanes::part(major, minor, cell.map(|n| n * lanes_across));
            let Lane { vector, score, .. } = results[lane as usize];
            Match {
                vector,
                score,
                shape,
            }
        }))
    }
}

fn compile(queue: &Queue, window: HardwareWindow) -> Result<Kernel> {
    let name = match window {
        HardwareWindow::Radius16x12 => "EXHAUSTIVE",
        HardwareWindow::Radius6 => "SMALL",
        HardwareWindow::Radius4 => "TINY",
        HardwareWindow::Radius2 => "EXTRA_TINY",
    };
    let options = format!("-D WINDOW=CLK_AVC_ME_SEARCH_WINDOW_{name}_INTEL");
    let source = include_str!("device_side.cl");
    let program = Program::create_and_build_from_source(&queue.context, source, &options)
        .map_err(|log| Error::Device(format!("OpenCL could not build the VME kernel: {log}")))?;
    Kernel::create(&program, "search").map_err(failed("create the VME kernel"))
}

/// The kernel's `ulong` parameters, then its `uint` ones.
fn scalars(config: &Config) -> Result<([u64; 2], [u32; 6])> {
    let subpel = match config.subpel {
        Subpel::Integer => CL_AVC_ME_SUBPIXEL_MODE_INTEGER_INTEL,
        Subpel::Half => CL_AVC_ME_SUBPIXEL_MODE_HPEL_INTEL,
        Subpel::Quarter => CL_AVC_ME_SUBPIXEL_MODE_QPEL_INTEL,
        other => return Err(unsupported(format!("the sub-pixel mode {other:?}"))),
    };
    let metric = match config.metric {
        Metric::Sad => CL_AVC_ME_SAD_ADJUST_MODE_NONE_INTEL,
        Metric::Haar => CL_AVC_ME_SAD_ADJUST_MODE_HAAR_INTEL,
        other => return Err(unsupported(format!("the metric {other:?}"))),
    };
    let cost = config.cost.unwrap_or_default();
    let words = [
        bytemuck::cast(cost.centre),
        cost.precision,
        config.cost.is_some().into(),
        config.shapes.forbidden,
        subpel,
        metric,
    ];
    Ok(([config.shapes.penalties, cost.costs], words))
}
