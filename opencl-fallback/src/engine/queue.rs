//! The OpenCL calls that both interfaces share.

use std::ptr;

use bytemuck::Pod;
use mvflow_core::{Result, Size};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::kernel::Kernel;
use opencl3::memory::{
    Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, CL_R,
    CL_UNORM_INT8, Image,
};
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use crate::error::{failed, unsupported};

/// A context on one device, and its in-order queue.
pub(super) struct Queue {
    queue: CommandQueue,
    pub context: Context,
    max_image: [usize; 2],
}

/// A device buffer, and the host memory that it is read back to.
pub(super) struct Output<T> {
    pub buffer: Buffer<T>,
    values: Vec<T>,
}

impl Queue {
    pub fn open(device: Device) -> Result<Self> {
        let open = || {
            let context = Context::from_device(&device)?;
            Ok(Self {
                queue: CommandQueue::create_default(&context, 0)?,
                context,
                max_image: [device.image2d_max_width()?, device.image2d_max_height()?],
            })
        };
        open().map_err(failed("open the device"))
    }

    /// An 8-bit image whose row y is `row(y)`, lengthened with its last pixel.
    pub fn image<'a>(&self, size: Size, row: impl Fn(u32) -> &'a [u8]) -> Result<Image> {
        let (width, height) = (size.width as usize, size.height as usize);
        let [max_width, max_height] = self.max_image;
        if width > max_width || height > max_height {
            return Err(unsupported(format!(
                "frames that are {size} with their padding: this device's images end at \
                 {max_width}x{max_height}"
            )));
        }
        let mut pixels = Vec::with_capacity(size.area());
        for y in 0..size.height {
            let row = row(y);
            pixels.extend_from_slice(row);
            pixels.resize((y as usize + 1) * width, row[row.len() - 1]);
        }
        let format = cl_image_format {
            image_channel_order: CL_R,
            image_channel_data_type: CL_UNORM_INT8,
        };
        // VME needs a tiled image, so it must be a copy and not a view of a buffer.
        let description = cl_image_desc {
            image_type: CL_MEM_OBJECT_IMAGE2D,
            image_width: width,
            image_height: height,
            image_depth: 1,
            image_array_size: 1,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: ptr::null_mut(),
        };
        let flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
        let pixels = pixels.as_mut_ptr().cast();
        // SAFETY: `pixels` holds width x height bytes, which the call copies before it returns.
        unsafe { Image::create(&self.context, flags, &format, &description, pixels) }
            .map_err(failed("create an image"))
    }

    /// A buffer holding a copy of `values`.
    pub fn buffer<T: Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
        let host = values.as_ptr().cast_mut().cast();
        // SAFETY: the call only reads the `values.len()` values, and copies them before it returns.
        unsafe { Buffer::create(&self.context, flags, values.len(), host) }
            .map_err(failed("create a buffer"))
    }

    /// A buffer of `len` zeros for a kernel to write.
    pub fn output<T: Pod>(&self, len: usize) -> Result<Output<T>> {
        let values = bytemuck::zeroed_vec(len);
        let buffer = self.buffer(&values)?;
        Ok(Output { buffer, values })
    }

    /// Waits for the kernels launched so far, and returns what they wrote.
    pub fn read<T: Pod>(&self, Output { buffer, mut values }: Output<T>) -> Result<Vec<T>> {
        let queue = &self.queue;
        // SAFETY: `values` is as long as the buffer, takes any bits, and outlives the blocking call.
        unsafe { queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut values, &[]) }
            .map_err(failed("read the results"))?;
        Ok(values)
    }

    /// Starts `kernel` on a grid of `global` work-items, in groups of `local` or the driver's choice.
    ///
    /// # Safety
    /// The kernel's arguments must be live, and large enough for that grid.
    pub unsafe fn launch(&self, kernel: &Kernel, global: Size, local: Option<Size>) -> Result<()> {
        let sides = |size: Size| [size.width as usize, size.height as usize];
        let (global, local) = (sides(global), local.map(sides));
        let local = local.as_ref().map_or(ptr::null(), |sides| sides.as_ptr());
        let (queue, origin) = (&self.queue, ptr::null());
        // SAFETY: both sizes have two entries, and the caller answers for the arguments.
        unsafe {
            queue.enqueue_nd_range_kernel(kernel.get(), 2, origin, global.as_ptr(), local, &[])
        }
        .map(drop)
        .map_err(failed("start the search"))
    }
}

/// Sets the first arguments of `kernel` to `handles`.
///
/// # Safety
/// Each handle must be a live object of the type that the kernel declares in that place.
pub(super) unsafe fn bind(kernel: &Kernel, handles: &[*mut std::ffi::c_void]) -> Result<()> {
    (0..).zip(handles).try_for_each(|(index, handle)| {
        // SAFETY: the caller answers for the handle.
        unsafe { kernel.set_arg(index, handle) }.map_err(failed("set a kernel's argument"))
    })
}
