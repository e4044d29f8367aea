// One pass of Intel's motion-estimation hardware: integer search, shape decision and refinement.
//
// A sub-group of 16 lanes takes one macroblock, and all lanes must reach every call. Build with
// -D WINDOW=<a CLK_AVC_ME_SEARCH_WINDOW constant>: the hardware needs it at compile time.

// The driver searches the source for this exact text, spaces included, to choose a binary format.
#pragma OPENCL EXTENSION cl_intel_device_side_avc_motion_estimation : enable

// The reference must be the parameter straight after the source.
__attribute__((reqd_work_group_size(16, 1, 1)))
__attribute__((intel_reqd_sub_group_size(16)))
kernel void search(
    read_only image2d_t source,
    read_only image2d_t reference,
    global const short2 *centres, // One a macroblock, in whole pixels.
    global uint2 *lanes,          // Out, one a lane: the vector; the score, major and minor shapes.
    ulong shape_penalties,
    ulong cost_table,
    uint cost_centre,
    uint cost_precision,
    uint has_cost, // A table of zeros still charges for distances past its end.
    uint forbidden_shapes,
    uint subpel,
    uint metric)
{
    const sampler_t vme = CLK_AVC_ME_INITIALIZE_INTEL;
    const uint macroblock = get_group_id(1) * get_num_groups(0) + get_group_id(0);
    const ushort2 corner = (ushort2)(16 * get_group_id(0), 16 * get_group_id(1));

    intel_sub_group_avc_ime_payload_t search =
        intel_sub_group_avc_ime_initialize(corner, (uchar)forbidden_shapes, (uchar)metric);
    search = intel_sub_group_avc_ime_set_single_reference(centres[macroblock], WINDOW, search);
    if (has_cost) {
        search = intel_sub_group_avc_ime_set_motion_vector_cost_function(
            (ulong)cost_centre, as_uint2(cost_table), (uchar)cost_precision, search);
    }
    search = intel_sub_group_avc_ime_set_inter_shape_penalty(shape_penalties, search);
    const intel_sub_group_avc_ime_result_t found =
        intel_sub_group_avc_ime_evaluate_with_single_reference(source, reference, vme, search);

    ulong vectors = intel_sub_group_avc_ime_get_motion_vectors(found);
    ushort score = intel_sub_group_avc_ime_get_inter_distortions(found);
    uchar major = intel_sub_group_avc_ime_get_inter_major_shape(found);
    uchar minor = intel_sub_group_avc_ime_get_inter_minor_shapes(found);

    if (subpel != CLK_AVC_ME_SUBPIXEL_MODE_INTEGER_INTEL) {
        const uchar directions = intel_sub_group_avc_ime_get_inter_directions(found);
        intel_sub_group_avc_ref_payload_t refine = intel_sub_group_avc_fme_initialize(
            corner, vectors, major, minor, directions, (uchar)subpel, (uchar)metric);
        // A new payload starts without costs.
        if (has_cost) {
            refine = intel_sub_group_avc_ref_set_motion_vector_cost_function(
                (ulong)cost_centre, as_uint2(cost_table), (uchar)cost_precision, refine);
        }
        refine = intel_sub_group_avc_ref_set_inter_shape_penalty(shape_penalties, refine);
        // The rest of mvflow measures and compensates bilinearly; the default has four taps.
        refine = intel_sub_group_avc_ref_set_bilinear_filter_enable(refine);
        const intel_sub_group_avc_ref_result_t refined =
            intel_sub_group_avc_ref_evaluate_with_single_reference(source, reference, vme, refine);

        vectors = intel_sub_group_avc_ref_get_motion_vectors(refined);
        score = intel_sub_group_avc_ref_get_inter_distortions(refined);
        major = intel_sub_group_avc_ref_get_inter_major_shape(refined);
        minor = intel_sub_group_avc_ref_get_inter_minor_shapes(refined);
    }

    // The upper half of `vectors` is the backward vector, which one reference leaves undefined.
    lanes[16 * macroblock + get_local_id(0)] =
        (uint2)((uint)vectors, score | (uint)major << 16 | (uint)minor << 24);
}
