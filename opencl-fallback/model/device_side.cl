// The model of the device-side AVC functions that our kernel calls. For tests only.

#include "hardware.cl"

#define CLK_AVC_ME_INITIALIZE_INTEL 0
#define CLK_AVC_ME_SUBPIXEL_MODE_INTEGER_INTEL 0
#define CLK_AVC_ME_SEARCH_WINDOW_EXHAUSTIVE_INTEL 0
#define CLK_AVC_ME_SEARCH_WINDOW_SMALL_INTEL 1
#define CLK_AVC_ME_SEARCH_WINDOW_TINY_INTEL 2
#define CLK_AVC_ME_SEARCH_WINDOW_EXTRA_TINY_INTEL 3

constant int2 WINDOW_RADIUS[] = {{16, 12}, {6, 6}, {4, 4}, {2, 2}};

// The opaque types. A payload that was given a value which Intel does not define is not `valid`.
typedef struct {
    Job job;
    Found start;
    int valid;
} Payload;
#define intel_sub_group_avc_ime_payload_t Payload
#define intel_sub_group_avc_ref_payload_t Payload
#define intel_sub_group_avc_ime_result_t Found
#define intel_sub_group_avc_ref_result_t Found

int2 forward_vector(ulong vectors)
{
    return convert_int2(as_short2((uint)vectors));
}

Payload intel_sub_group_avc_ime_initialize(ushort2 corner, uchar forbidden, uchar metric)
{
    const Job job = {.corner = convert_int2(corner), .forbidden = forbidden, .haar = metric == 2};
    return (Payload){.job = job, .valid = (metric == 0 || metric == 2) && forbidden < 0x7F};
}

Payload intel_sub_group_avc_fme_initialize(ushort2 corner, ulong vectors, uchar major, uchar minor,
                                           uchar directions, uchar resolution, uchar metric)
{
    Payload payload = intel_sub_group_avc_ime_initialize(corner, 0, metric);
    payload.start = (Found){.vector = forward_vector(vectors), .major = major, .minor = minor};
    payload.job.step = resolution == 1 ? 2 : 1;
    payload.valid &= (resolution == 1 || resolution == 3) && directions == 0;
    return payload;
}

Payload intel_sub_group_avc_ime_set_single_reference(short2 centre, uchar window, Payload payload)
{
    payload.job.centre = convert_int2(centre);
    payload.job.radius = WINDOW_RADIUS[window];
    payload.job.spirals = true;
    return payload;
}

Payload set_cost(ulong centre, uint2 table, uchar precision, Payload payload)
{
    payload.job.has_cost = true;
    payload.job.cost_centre = forward_vector(centre);
    payload.job.cost_table = as_ulong(table);
    payload.job.cost_shift = precision;
    payload.valid &= centre >> 32 == 0 && precision < 4;
    return payload;
}
#define intel_sub_group_avc_ime_set_motion_vector_cost_function set_cost
#define intel_sub_group_avc_ref_set_motion_vector_cost_function set_cost

Payload set_penalties(ulong penalties, Payload payload)
{
    payload.job.penalties = penalties;
    payload.valid &= penalties >> 40 == 0;
    return payload;
}
#define intel_sub_group_avc_ime_set_inter_shape_penalty set_penalties
#define intel_sub_group_avc_ref_set_inter_shape_penalty set_penalties

Payload intel_sub_group_avc_ref_set_bilinear_filter_enable(Payload payload)
{
    payload.job.bilinear = true;
    return payload;
}

Found checked(Payload payload, Found found)
{
    if (!payload.valid)
        found.vector = UNDEFINED_VECTOR;
    return found;
}
#define intel_sub_group_avc_ime_evaluate_with_single_reference(source, reference, vme, payload) \
    checked(payload, estimate(payload.job, source, reference, get_local_id(0)))
#define intel_sub_group_avc_ref_evaluate_with_single_reference(source, reference, vme, payload) \
    checked(payload, refine_part(payload.job, payload.start, source, reference, get_local_id(0)))

ulong both_vectors(Found found)
{
    const uint backward = as_uint(convert_short2(UNDEFINED_VECTOR));
    return upsample(backward, as_uint(convert_short2(found.vector)));
}
#define intel_sub_group_avc_ime_get_motion_vectors both_vectors
#define intel_sub_group_avc_ref_get_motion_vectors both_vectors
#define intel_sub_group_avc_ime_get_inter_distortions(found) convert_ushort_sat(found.score)
#define intel_sub_group_avc_ref_get_inter_distortions(found) convert_ushort_sat(found.score)
#define intel_sub_group_avc_ime_get_inter_major_shape(found) ((uchar)found.major)
#define intel_sub_group_avc_ref_get_inter_major_shape(found) ((uchar)found.major)
#define intel_sub_group_avc_ime_get_inter_minor_shapes(found) ((uchar)found.minor)
#define intel_sub_group_avc_ref_get_inter_minor_shapes(found) ((uchar)found.minor)
#define intel_sub_group_avc_ime_get_inter_directions(found) ((uchar)0)
