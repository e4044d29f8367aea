/*
 * An OpenCL layer that gives any device with images a software model of Intel's VME. For tests only.
 *
 * Build it with -DMODEL_DIR='"<this folder>"' and name it in OPENCL_LAYERS. The device then lists the
 * extensions in VME_MODEL_EXTENSIONS, and no others.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define BUILT_IN_NAME "block_motion_estimate_intel"
#define INCLUDE(file) "#include \"" MODEL_DIR "/" file "\"\n"

static const cl_icd_dispatch *driver;

/* Answers a query, as every clGet...Info does. */
static cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *size_out)
{
    if (out && room < size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

/* Fails a call that returns an object. */
static void *refuse(cl_int error, cl_int *status)
{
    if (status)
        *status = error;
    return NULL;
}

static const char *extensions(void)
{
    const char *list = getenv("VME_MODEL_EXTENSIONS");
    return list ? list : "";
}

static cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, size_t room,
                                          void *out, size_t *size_out)
{
    const cl_uint version = CL_AVC_ME_VERSION_1_INTEL;
    if (name == CL_DEVICE_EXTENSIONS)
        return answer(extensions(), strlen(extensions()) + 1, room, out, size_out);
    if (name == CL_DEVICE_AVC_ME_VERSION_INTEL)
        return answer(&version, sizeof version, room, out, size_out);
    return driver->clGetDeviceInfo(device, name, room, out, size_out);
}

/* An accelerator is a copy of its descriptor. */
static cl_accelerator_intel CL_API_CALL create_accelerator(cl_context context, cl_uint type,
                                                           size_t size, const void *descriptor,
                                                           cl_int *status)
{
    const cl_motion_estimation_desc_intel *asked = descriptor;
    if (!context)
        return refuse(CL_INVALID_CONTEXT, status);
    if (type != CL_ACCELERATOR_TYPE_MOTION_ESTIMATION_INTEL)
        return refuse(CL_INVALID_ACCELERATOR_TYPE_INTEL, status);
    if (size != sizeof *asked || asked->mb_block_type > 2 || asked->subpixel_mode > 2 ||
        asked->sad_adjust_mode > 1 || (asked->search_path_type > 1 && asked->search_path_type != 5))
        return refuse(CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL, status);
    void *copy = malloc(size);
    if (!copy)
        return refuse(CL_OUT_OF_HOST_MEMORY, status);
    if (status)
        *status = CL_SUCCESS;
    return memcpy(copy, descriptor, size);
}

static cl_int CL_API_CALL release_accelerator(cl_accelerator_intel accelerator)
{
    free(accelerator);
    return CL_SUCCESS;
}

static void *CL_API_CALL get_function(cl_platform_id platform, const char *name)
{
    if (strcmp(name, "clCreateAcceleratorINTEL") == 0)
        return (void *)create_accelerator;
    if (strcmp(name, "clReleaseAcceleratorINTEL") == 0)
        return (void *)release_accelerator;
    return driver->clGetExtensionFunctionAddressForPlatform(platform, name);
}

/* Puts the model of the device-side functions before the caller's one source string. */
static cl_program CL_API_CALL create_program(cl_context context, cl_uint count,
                                             const char **strings, const size_t *lengths,
                                             cl_int *status)
{
    if (count != 1 || !strstr(extensions(), "cl_intel_device_side_avc_motion_estimation"))
        return driver->clCreateProgramWithSource(context, count, strings, lengths, status);
    const char *all[] = {INCLUDE("device_side.cl"), strings[0]};
    const size_t all_lengths[] = {0, lengths ? lengths[0] : 0};
    return driver->clCreateProgramWithSource(context, 2, all, all_lengths, status);
}

static cl_program CL_API_CALL create_built_in(cl_context context, cl_uint count,
                                              const cl_device_id *devices, const char *names,
                                              cl_int *status)
{
    const char *source = INCLUDE("built_in.cl");
    if (strcmp(names, BUILT_IN_NAME) != 0)
        return refuse(CL_INVALID_VALUE, status);
    cl_program program = driver->clCreateProgramWithSource(context, 1, &source, NULL, status);
    if (!program)
        return NULL;
    const cl_int built = driver->clBuildProgram(program, count, devices, "", NULL, NULL);
    if (built == CL_SUCCESS)
        return program;
    driver->clReleaseProgram(program);
    return refuse(built, status);
}

static bool is_built_in(cl_kernel kernel)
{
    char name[sizeof BUILT_IN_NAME] = "";
    driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return strcmp(name, BUILT_IN_NAME) == 0;
}

/* The model of the built-in kernel takes the descriptor in place of the accelerator. */
static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value)
{
    if (index != 0 || !is_built_in(kernel))
        return driver->clSetKernelArg(kernel, index, size, value);
    if (size != sizeof(cl_accelerator_intel))
        return CL_INVALID_ARG_SIZE;
    const cl_accelerator_intel *accelerator = value;
    return driver->clSetKernelArg(kernel, 0, sizeof(cl_motion_estimation_desc_intel), *accelerator);
}

/* The built-in kernel's grid is in pixels, and its model's is 16 lanes for each macroblock. */
static cl_int CL_API_CALL enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                  const size_t *origin, const size_t *global, const size_t *local,
                                  cl_uint waits, const cl_event *wait_list, cl_event *event)
{
    if (!is_built_in(kernel))
        return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, origin, global, local,
                                              waits, wait_list, event);
    if (dimensions != 2)
        return CL_INVALID_WORK_DIMENSION;
    if (local)
        return CL_INVALID_WORK_GROUP_SIZE;
    if (origin)
        return CL_INVALID_GLOBAL_OFFSET; /* Allowed by the extension, but not modelled. */
    const size_t lanes[] = {(global[0] + 15) / 16 * 16, (global[1] + 15) / 16};
    const size_t group[] = {16, 1};
    return driver->clEnqueueNDRangeKernel(queue, kernel, 2, NULL, lanes, group, waits, wait_list,
                                          event);
}

CL_API_ENTRY cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t room, void *out,
                                               size_t *size_out)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    return answer(&version, sizeof version, room, out, size_out);
}

CL_API_ENTRY cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch *target,
                                            cl_uint *entries_out, const cl_icd_dispatch **layer_out)
{
    /* The entries left null pass straight through. */
    static const cl_icd_dispatch layer = {
        .clGetDeviceInfo = get_device_info,
        .clGetExtensionFunctionAddressForPlatform = get_function,
        .clCreateProgramWithSource = create_program,
        .clCreateProgramWithBuiltInKernels = create_built_in,
        .clSetKernelArg = set_argument,
        .clEnqueueNDRangeKernel = enqueue,
    };
    *entries_out = sizeof layer / sizeof(void *);
    if (entries < *entries_out)
        return CL_INVALID_VALUE;
    driver = target;
    *layer_out = &layer;
    return CL_SUCCESS;
}
