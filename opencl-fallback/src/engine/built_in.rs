//! The driver's own kernel, `block_motion_estimate_intel`.

use cl3::ext::{
    CL_ME_MB_TYPE_4x4_INTEL, CL_ME_MB_TYPE_8x8_INTEL, CL_ME_MB_TYPE_16x16_INTEL,
    CL_ME_SAD_ADJUST_MODE_HAAR_INTEL, CL_ME_SAD_ADJUST_MODE_NONE_INTEL,
    CL_ME_SEARCH_PATH_RADIUS_2_2_INTEL, CL_ME_SEARCH_PATH_RADIUS_4_4_INTEL,
    CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL, CL_ME_SUBPIXEL_MODE_HPEL_INTEL,
    CL_ME_SUBPIXEL_MODE_INTEGER_INTEL, CL_ME_SUBPIXEL_MODE_QPEL_INTEL,
    cl_motion_estimation_desc_intel,
};
use mvflow_core::Result;
use mvflow_core::search::{BlockSize, Metric, MotionVector, Subpel};
use opencl3::kernel::Kernel;
use opencl3::memory::ClMem;
use opencl3::platform::Platform;
use opencl3::program::Program;

use super::accelerator::Accelerators;
use super::queue::{Queue, bind};
use super::{Match, Pass, lanes};
use crate::config::{Config, square};
use crate::error::{failed, unsupported};
use crate::window::HardwareWindow;

const NAME: &str = "block_motion_estimate_intel";

pub(super) struct BuiltIn {
    kernel: Kernel,
    accelerators: Accelerators,
}

impl BuiltIn {
    pub fn new(queue: &Queue, platform: Platform) -> Result<Self> {
        let context = &queue.context;
        // SAFETY: the devices are the context's own.
        let kernel =
            unsafe { Program::create_from_builtin_kernels(context, context.devices(), NAME) }
                .and_then(|program| Kernel::create(&program, NAME))
                .map_err(failed("create the built-in VME kernel"))?;
        Ok(Self {
            kernel,
            accelerators: Accelerators::load(platform)?,
        })
    }

    pub fn run(&self, queue: &Queue, pass: &Pass<'_>) -> Result<Vec<Match>> {
        let accelerator = (self.accelerators).create(&queue.context, &descriptor(&pass.config)?)?;
        let (grid, across) = (pass.macroblocks(), pass.cells_across());
        let cells = grid.area() * (across * across) as usize;
        let quarter_pixels: Vec<_> = (pass.centres.iter())
            .map(|&[x, y]| MotionVector::new(4 * x, 4 * y))
            .collect();
        let predictors = queue.buffer(&quarter_pixels)?;
        let vectors = queue.output::<MotionVector>(cells)?;
        let scores = queue.output::<u16>(cells)?;
        let handles = [
            accelerator.handle,
            pass.source.get(),
            pass.reference.get(),
            predictors.get(),
            vectors.buffer.get(),
            scores.buffer.get(),
        ];
        // SAFETY: these are the extension's six arguments, with a predictor for each macroblock and
        // results for each cell, and they outlive the reads. This kernel's grid is in pixels.
        unsafe {
            bind(&self.kernel, &handles)?;
            queue.launch(&self.kernel, pass.size, None)?;
        }
        let (vectors, scores) = (queue.read(vectors)?, queue.read(scores)?);

        let shape = square(pass.config.cell);
        Ok(pass.collect(|[column, row], cell| {
            // The specification promises reading order, but Intel's driver fills a macroblock's 4x4
            // results in the order of the lanes.
            let [x, y] = match pass.config.cell {
                BlockSize::B4 => [lanes::lane(cell) % 4, lanes::lane(cell) / 4],
                _ => cell,
            };
            let index = (((row * across + y) * grid.width + column) * across + x) as usize;
            Match {
                vector: vectors[index],
                score: scores[index],
                shape,
            }
        }))
    }
}

/// These numbers are not those of the device-side interface.
fn descriptor(config: &Config) -> Result<cl_motion_estimation_desc_intel> {
    Ok(cl_motion_estimation_desc_intel {
        mb_block_type: match config.cell {
            BlockSize::B16 => CL_ME_MB_TYPE_16x16_INTEL,
            BlockSize::B8 => CL_ME_MB_TYPE_8x8_INTEL,
            BlockSize::B4 => CL_ME_MB_TYPE_4x4_INTEL,
            other => return Err(unsupported(format!("the block size {other:?}"))),
        },
        subpixel_mode: match config.subpel {
            Subpel::Integer => CL_ME_SUBPIXEL_MODE_INTEGER_INTEL,
            Subpel::Half => CL_ME_SUBPIXEL_MODE_HPEL_INTEL,
            Subpel::Quarter => CL_ME_SUBPIXEL_MODE_QPEL_INTEL,
            other => return Err(unsupported(format!("the sub-pixel mode {other:?}"))),
        },
        sad_adjust_mode: match config.metric {
            Metric::Sad => CL_ME_SAD_ADJUST_MODE_NONE_INTEL,
            Metric::Haar => CL_ME_SAD_ADJUST_MODE_HAAR_INTEL,
            other => return Err(unsupported(format!("the metric {other:?}"))),
        },
        search_path_type: match config.window {
            HardwareWindow::Radius16x12 => CL_ME_SEARCH_PATH_RADIUS_16_12_INTEL,
            HardwareWindow::Radius4 => CL_ME_SEARCH_PATH_RADIUS_4_4_INTEL,
            HardwareWindow::Radius2 => CL_ME_SEARCH_PATH_RADIUS_2_2_INTEL,
            HardwareWindow::Radius6 => return Err(unsupported("radius 6 in the built-in kernel")),
        },
    })
}
