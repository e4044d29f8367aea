// The model of the driver's built-in kernel, with the layout of Intel's driver. For tests only.

#include "hardware.cl"

// The layer passes the accelerator's descriptor, and starts 16 lanes for each macroblock.
kernel void block_motion_estimate_intel(
    uint4 descriptor,
    read_only image2d_t source,
    read_only image2d_t reference,
    global const short2 *predictors,
    global short2 *vectors,
    global ushort *residuals)
{
    const int2 macroblock = (int2)(get_group_id(0), get_group_id(1));
    const int columns = get_num_groups(0), lane = get_local_id(0);
    const int across = 1 << descriptor.x, lanes = 16 / (across * across);
    if (lane % lanes != 0)
        return;
    const int shape = across == 1 ? S16X16 : across == 2 ? S8X8 : S4X4;
    const Job job = {
        .corner = 16 * macroblock,
        .centre = convert_int2(predictors[macroblock.y * columns + macroblock.x]) / 4,
        .radius = descriptor.w == 0 ? (int2)2 : descriptor.w == 1 ? (int2)4 : (int2)(16, 12),
        .forbidden = 0x7F ^ 1 << shape,
        .step = 4 >> descriptor.y,
        .haar = descriptor.z,
    };
    Found found = estimate(job, source, reference, lane);
    if (job.step < 4)
        found = refine_part(job, found, source, reference, lane);

    // Results fill the macroblock's tile in the order of the lanes, which is not reading order.
    const int result = lane / lanes;
    const int2 cell = across * macroblock + (int2)(result % across, result / across);
    vectors[cell.y * columns * across + cell.x] = convert_short2(found.vector);
    residuals[cell.y * columns * across + cell.x] = found.score;
}
