//! Runs one pass of the hardware, through either interface, and hands back its raw results.
#![allow(unsafe_code, reason = "OpenCL is a C interface")]

mod accelerator;
mod built_in;
mod device_side;
mod lanes;
mod queue;

use mvflow_core::search::{MotionVector, Shape};
use mvflow_core::{Plane, Result, Size};
use opencl3::memory::Image;

use self::built_in::BuiltIn;
use self::device_side::DeviceSide;
use self::queue::Queue;
use crate::config::Config;
use crate::discovery::{Interface, VmeDevice};

/// The side of a macroblock, in pixels.
pub(crate) const MACROBLOCK: u32 = 16;

/// The input of one pass.
pub(crate) struct Pass<'a> {
    pub source: &'a Image,
    pub reference: &'a Image,
    /// The size of both images.
    pub size: Size,
    pub config: Config,
    /// The centre of each macroblock's window, in whole pixels. Each y must be even, and each
    /// window must touch the image.
    pub centres: &'a [[i16; 2]],
}

impl Pass<'_> {
    fn macroblocks(&self) -> Size {
        self.size.cells(MACROBLOCK)
    }

    /// Cells along a macroblock's side.
    fn cells_across(&self) -> u32 {
        MACROBLOCK / self.config.cell.side()
    }

    /// Collects the result in its order, from `read(macroblock's column and row, cell's within it)`.
    fn collect(&self, read: impl Fn([u32; 2], [u32; 2]) -> Match) -> Vec<Match> {
        let (grid, across) = (self.macroblocks(), self.cells_across());
        positions(Size::new(grid.width * across, grid.height * across))
            .map(|cell| read(cell.map(|n| n / across), cell.map(|n| n % across)))
            .collect()
    }
}

/// Every column and row of a grid, in reading order.
pub(crate) fn positions(grid: Size) -> impl Iterator<Item = [u32; 2]> + Clone {
    (0..grid.height).flat_map(move |y| (0..grid.width).map(move |x| [x, y]))
}

/// What the hardware found for one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Match {
    pub vector: MotionVector,
    /// The hardware's distortion plus costs, on a scale of its own.
    pub score: u16,
    /// The shape of the part that the cell lies in.
    pub shape: Shape,
}

enum Kernels {
    DeviceSide(DeviceSide),
    BuiltIn(BuiltIn),
}

/// An open device.
pub(crate) struct Engine {
    // Before the queue, so that they are released before their context.
    kernels: Kernels,
    queue: Queue,
}

impl Engine {
    pub fn open(device: &VmeDevice) -> Result<Self> {
        let queue = Queue::open(device.device)?;
        let kernels = match device.interface {
            Interface::DeviceSide => Kernels::DeviceSide(DeviceSide::default()),
            Interface::BuiltIn => Kernels::BuiltIn(BuiltIn::new(&queue, device.platform)?),
        };
        Ok(Self { kernels, queue })
    }

    /// Copies `frame` into an image of `size`, starting at row `drop`, and repeats its edge pixels
    /// over the rest.
    pub fn upload(&self, frame: Plane<'_>, size: Size, drop: u32) -> Result<Image> {
        self.queue.image(size, |y| {
            frame.row(y.saturating_sub(drop).min(frame.size().height - 1))
        })
    }

    /// Returns a match for each cell of every macroblock, as one grid in reading order.
    pub fn run(&mut self, pass: &Pass<'_>) -> Result<Vec<Match>> {
        // The kernels read one centre a macroblock, so this guards their memory.
        assert_eq!(pass.centres.len(), pass.macroblocks().area());
        match &mut self.kernels {
            Kernels::DeviceSide(kernels) => kernels.run(&self.queue, pass),
            Kernels::BuiltIn(kernel) => kernel.run(&self.queue, pass),
        }
    }
}
