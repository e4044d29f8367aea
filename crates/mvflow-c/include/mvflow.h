// mvflow: motion estimation on any GPU. cbindgen writes this file from crates/mvflow-c/src.
//
// Errors    A function that can fail returns a status, and mvflow_last_error() then has the cause. It
//           sets any handle that it was to give to NULL. A NULL that is not allowed is such an error.
// Ownership What you pass is borrowed until the call returns. Every handle that you are given is yours
//           to free, once, in any order; freeing NULL does nothing.
// Threads   Any number may use one context, or read one result, at once. A stream takes one at a time.
//           Nothing may be used after fork() in the child.
// Settings  Fill them with their _defaults function, which takes their sizeof, and change what you
//           need. Later releases only add fields at the end. NULL stands for the defaults.
// Results   Read their numbers and arrays by the paths that docs/results.md lists.

#ifndef MVFLOW_H
#define MVFLOW_H

#include <stddef.h>
#include <stdint.h>

// How a call ended.
typedef enum MvflowStatus {
  // It succeeded.
  MVFLOW_STATUS_OK = 0,
  // An argument was refused, and nothing has changed.
  MVFLOW_STATUS_INVALID = 1,
  // The back end lacks what was asked for.
  MVFLOW_STATUS_UNSUPPORTED = 2,
  // No device was found.
  MVFLOW_STATUS_UNAVAILABLE = 3,
  // The device has too little memory.
  MVFLOW_STATUS_OUT_OF_MEMORY = 4,
  // The device failed or was lost. Open a new context.
  MVFLOW_STATUS_DEVICE_FAILED = 5,
  // A fault in mvflow itself. Free the stream, if there is one, and please report it.
  MVFLOW_STATUS_INTERNAL = 6,
} MvflowStatus;

// What runs the jobs. All give the same bits.
typedef enum MvflowBackend {
  // A hardware GPU if there is one, else the CPU.
  MVFLOW_BACKEND_AUTO = 0,
  // Any adapter, software ones included.
  MVFLOW_BACKEND_WGPU = 1,
  // The CPU.
  MVFLOW_BACKEND_CPU = 2,
} MvflowBackend;

// Which planes a frame has.
typedef enum MvflowLayout {
  // One of grey. For a job that gives no frames back, the luma of any YUV will do.
  MVFLOW_LAYOUT_GREY = 0,
  // Y, U and V, with chroma of half the width and half the height, rounded up.
  MVFLOW_LAYOUT_YUV420 = 1,
  // The same with half the width.
  MVFLOW_LAYOUT_YUV422 = 2,
  // The same at full size.
  MVFLOW_LAYOUT_YUV444 = 3,
  // Y, and 4:2:0 chroma in pairs.
  MVFLOW_LAYOUT_NV12 = 4,
  // The same with deep samples in their high bits.
  MVFLOW_LAYOUT_P010 = 5,
  // One of packed pixels.
  MVFLOW_LAYOUT_RGB = 6,
  // The same, in OpenCV's order.
  MVFLOW_LAYOUT_BGR = 7,
  // With alpha.
  MVFLOW_LAYOUT_RGBA = 8,
  // With alpha.
  MVFLOW_LAYOUT_BGRA = 9,
} MvflowLayout;

// The type of an array's elements.
typedef enum MvflowType {
  // uint8_t; also flags, as 0 or 1.
  MVFLOW_TYPE_U8 = 0,
  // uint16_t.
  MVFLOW_TYPE_U16 = 1,
  // int32_t.
  MVFLOW_TYPE_I32 = 2,
  // uint32_t.
  MVFLOW_TYPE_U32 = 3,
  // uint64_t.
  MVFLOW_TYPE_U64 = 4,
  // float.
  MVFLOW_TYPE_F32 = 5,
  // double.
  MVFLOW_TYPE_F64 = 6,
} MvflowType;

// The values of a `status` array.
typedef enum MvflowPointStatus {
  // It was followed.
  MVFLOW_POINT_STATUS_TRACKED = 0,
  // It starts or ends outside the frame.
  MVFLOW_POINT_STATUS_OUT_OF_FRAME = 1,
  // Its window is flat, or holds only a straight edge.
  MVFLOW_POINT_STATUS_TEXTURELESS = 2,
  // Tracked back again, it did not return.
  MVFLOW_POINT_STATUS_INCONSISTENT = 3,
  // You removed it.
  MVFLOW_POINT_STATUS_REMOVED = 4,
  // It is where the mask is 0, or within the margin.
  MVFLOW_POINT_STATUS_MASKED = 5,
  // It came too near an older point.
  MVFLOW_POINT_STATUS_CROWDED = 6,
} MvflowPointStatus;

// How blocks are searched.
typedef enum MvflowMethod {
  // For encoders: the vector that predicts the block best.
  MVFLOW_METHOD_PREDICTION = 0,
  // How the block really moved, with a confidence.
  MVFLOW_METHOD_MOTION = 1,
  // Every offset within `reach` of the predictor.
  MVFLOW_METHOD_EXHAUSTIVE = 2,
} MvflowMethod;

// How distortion is measured.
typedef enum MvflowMetric {
  // The sum of absolute differences.
  MVFLOW_METRIC_SAD = 0,
  // That of their Haar transform, as in Intel's hardware.
  MVFLOW_METRIC_HAAR = 1,
  // That of their Hadamard transform.
  MVFLOW_METRIC_SATD = 2,
} MvflowMetric;

// Which way a stream looks.
typedef enum MvflowDirection {
  // From each frame to the one before, as an encoder does.
  MVFLOW_DIRECTION_BACKWARD = 0,
  // From the frame before to each frame, as optical flow usually does.
  MVFLOW_DIRECTION_FORWARD = 1,
  // Both.
  MVFLOW_DIRECTION_BOTH = 2,
} MvflowDirection;

// Where the settings of tracking start from.
typedef enum MvflowTrackPreset {
  // OpenCV's defaults.
  MVFLOW_TRACK_PRESET_CLASSIC = 0,
  // For large motion and changing exposure.
  MVFLOW_TRACK_PRESET_ROBUST = 1,
  // For matching into a second camera's frame.
  MVFLOW_TRACK_PRESET_STEREO = 2,
} MvflowTrackPreset;

// How much work dense flow does.
typedef enum MvflowFlowPreset {
  // The most.
  MVFLOW_FLOW_PRESET_ACCURATE = 0,
  // Under half of that.
  MVFLOW_FLOW_PRESET_FAST = 1,
} MvflowFlowPreset;

// Where subsampled chroma lies.
typedef enum MvflowSiting {
  // As in MPEG-2, H.264 and HEVC.
  MVFLOW_SITING_LEFT = 0,
  // As in JPEG.
  MVFLOW_SITING_CENTRE = 1,
  // As in BT.2020.
  MVFLOW_SITING_TOP_LEFT = 2,
} MvflowSiting;

// An open device. Opening one is slow, so keep it.
typedef struct MvflowContext MvflowContext;

// What a job found: numbers and arrays, by name.
typedef struct MvflowResult MvflowResult;

// Frames in, and one result a frame out, in order. The GPU works on while a push returns.
typedef struct MvflowStream MvflowStream;

// What all the frames of a video share. Zero the fields that you do not set.
typedef struct MvflowFormat {
  // In pixels.
  uint32_t width;
  // In pixels.
  uint32_t height;
  // An MvflowLayout.
  uint32_t layout;
  // 8 for uint8_t samples, or 9 to 16 for uint16_t.
  uint32_t bits;
  // Unless both are 0, the samples that become the darkest and the lightest of the 8-bit greys on
  // which motion is found.
  uint16_t black;
  // See `black`.
  uint16_t white;
} MvflowFormat;

// A frame in your memory.
typedef struct MvflowFrame {
  // Its size and kind.
  struct MvflowFormat format;
  // The first sample of each plane that the layout has.
  const void *planes[3];
  // The bytes from each row to the next.
  size_t strides[3];
} MvflowFrame;

// Corners, with the meanings of OpenCV's goodFeaturesToTrack.
typedef struct MvflowCornerSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // The most corners.
  uint32_t max_corners;
  // A corner must score more than this share of the best.
  float quality;
  // Between corners.
  float min_distance;
  // Columns and rows over which to spread them evenly, or zeros.
  uint32_t grid[2];
  // The most in each cell of the grid, or 0 for an equal share.
  uint32_t cell_quota;
  // Pixels to keep from the frame's edge.
  uint32_t margin;
  // How far the window reaches that moves them to their sub-pixel places, such as 5; or 0.
  uint32_t subpixel_radius;
} MvflowCornerSettings;

// Pixel centres are at whole coordinates. It is laid out as OpenCV's Point2f.
typedef struct MvflowPoint {
  // To the right.
  float x;
  // Down.
  float y;
} MvflowPoint;

// Tracking, with the meanings of OpenCV's calcOpticalFlowPyrLK.
typedef struct MvflowTrackSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // Whether points start from a block search, and ignore exposure.
  uint32_t robust;
  // Its width and height: 3 to 63.
  uint32_t window[2];
  // The coarsest pyramid level.
  uint32_t max_level;
  // The most steps on a level.
  uint32_t iterations;
  // A step this short ends a level.
  float epsilon;
  // The texture that a window needs.
  float min_eigenvalue;
  // Track back again, and lose a point that ends further than this from its start; or -1.
  float max_round_trip;
  // Whether to look both with a guess and without, so that a wrong one does no harm.
  uint32_t both_starts;
} MvflowTrackSettings;

// Block search.
typedef struct MvflowBlockSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // An MvflowMethod.
  uint32_t method;
  // The side of a block: 4, 8, 16, 32 or 64.
  uint32_t block;
  // 1, 2 or 4: how finely vectors are refined.
  uint32_t steps_per_pixel;
  // An MvflowMetric.
  uint32_t metric;
  // The distortion that a bit of a vector's code is worth.
  uint32_t lambda;
  // Pixels each way along x and y, for the exhaustive method.
  uint16_t reach[2];
  // Whether to search half-size frames.
  uint32_t half_size;
  // How far a block may leave the frame, or -1 for no limit.
  int32_t max_overhang;
  // Whether to give each block's cost and predictor too.
  uint32_t report_costs;
  // For a stream, an MvflowDirection.
  uint32_t direction;
  // For a stream, whether to try each block's vector from the pair before too.
  uint32_t temporal;
} MvflowBlockSettings;

// Dense flow.
typedef struct MvflowFlowSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // An MvflowFlowPreset.
  uint32_t preset;
  // For a stream, an MvflowDirection.
  uint32_t direction;
} MvflowFlowSettings;

// An array in a result, which lives as long as that.
typedef struct MvflowArray {
  // Its elements, without padding.
  const void *data;
  // Its axes, outermost first, and 1 for those that it lacks.
  size_t shape[3];
} MvflowArray;

// An encoder's costs.
typedef struct MvflowLookaheadSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // Their distances, up to the first 0: -1 is the frame before, and 1 the next.
  int32_t references[4];
  // A block's side in the frame's pixels: 8, 16 or 32; or 0 to suit the frame.
  uint32_t block;
  // What a bit costs, in units of SATD.
  uint32_t lambda;
  // 1, 2 or 4: how finely vectors are refined.
  uint32_t steps_per_pixel;
} MvflowLookaheadSettings;

// What a track stream does beside finding and following points.
typedef struct MvflowTrackerSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // Whether to look for new corners in every frame.
  uint32_t top_up;
  // Whether to refine each point against the patch that it was born with.
  uint32_t anchor;
  // Of two points nearer than this, the younger is lost; or 0.
  float crowding;
  // The most points that you add in one frame.
  uint32_t max_added;
} MvflowTrackerSettings;

// Cuts and the camera's motion.
typedef struct MvflowAnalysisSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // About how many points to follow.
  uint32_t points;
  // From -1, which finds no cuts, to 1.
  float cut_correlation;
  // A pixel's width over its height.
  float pixel_aspect;
  // Whether to judge each frame at once, and not 100 later. A flash is then two cuts.
  uint32_t live;
} MvflowAnalysisSettings;

// Frame interpolation.
typedef struct MvflowInterpolationSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // How many frames each step of the input becomes: 1 to 64.
  uint32_t factor;
} MvflowInterpolationSettings;

// Denoising.
typedef struct MvflowDenoiseSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // The noise on the 8-bit scale, or -1 to estimate it.
  float sigma;
  // Frames each way: 1 to 7.
  uint32_t radius;
} MvflowDenoiseSettings;

// Stabilising.
typedef struct MvflowStabiliseSettings {
  // Set by its _defaults function.
  uint32_t struct_size;
  // The most magnification that may hide the edges: 1 to 2.
  float max_zoom;
  // Whether to hold the view still for as long as the zoom allows.
  uint32_t tripod;
  // Frames that are seen, and held, before one is given: 1 to 300.
  uint32_t look_ahead;
  // Frames a second.
  float frame_rate;
  // A pixel's width over its height.
  float pixel_aspect;
  // An MvflowSiting.
  uint32_t siting;
} MvflowStabiliseSettings;

// Where some points are expected. Zero what you do not set.
typedef struct MvflowPredictions {
  // Nine numbers, row after row, that predict every point; or NULL for the places by id.
  const double *homography;
  // `count` ids.
  const uint64_t *ids;
  // Their places.
  const struct MvflowPoint *places;
  // How many.
  size_t count;
} MvflowPredictions;

// What comes with one frame of a track stream. Zero it, and set `struct_size` to its sizeof.
typedef struct MvflowTrackInput {
  // Its sizeof.
  uint32_t struct_size;
  // Whether there is no mask from this frame on.
  uint32_t clear_mask;
  // From this frame on, points live only where this is not 0.
  const struct MvflowFrame *mask;
  // The ids of points to drop.
  const uint64_t *removed;
  // How many.
  size_t removed_count;
  // New points, at their places in this frame.
  const struct MvflowPoint *added;
  // How many.
  size_t added_count;
  // From the frame before to this one.
  struct MvflowPredictions predictions;
  // A second camera's frame, into which the live points are matched.
  const struct MvflowFrame *right;
  // From this frame to that one.
  struct MvflowPredictions right_predictions;
} MvflowTrackInput;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A list of `count` Gaussian reductions of the frame's first plane, as OpenCV's pyrDown makes them.
enum MvflowStatus mvflow_pyramid(const struct MvflowContext *context,
                                 const struct MvflowFrame *frame,
                                 uint32_t count,
                                 struct MvflowResult **result);

// The Corners of a frame, where `mask` is not 0. The mask may be NULL.
enum MvflowStatus mvflow_corners(const struct MvflowContext *context,
                                 const struct MvflowFrame *frame,
                                 const struct MvflowFrame *mask,
                                 const struct MvflowCornerSettings *settings,
                                 struct MvflowResult **result);

// An array of the sub-pixel places of the corners near `count` points, as OpenCV's cornerSubPix finds
// them with a window that reaches `radius` pixels.
enum MvflowStatus mvflow_refine_corners(const struct MvflowContext *context,
                                        const struct MvflowFrame *frame,
                                        const struct MvflowPoint *near,
                                        size_t count,
                                        uint32_t radius,
                                        struct MvflowResult **result);

// The Tracks of `count` points from one frame to another. `guesses` is NULL, or has as many.
enum MvflowStatus mvflow_track(const struct MvflowContext *context,
                               const struct MvflowFrame *first,
                               const struct MvflowFrame *second,
                               const struct MvflowPoint *from,
                               const struct MvflowPoint *guesses,
                               size_t count,
                               const struct MvflowTrackSettings *settings,
                               struct MvflowResult **result);

// The Blocks of `first` in `second`. `predictors` is NULL, or has x and y in quarter pixels for each
// block, row after row.
enum MvflowStatus mvflow_blocks(const struct MvflowContext *context,
                                const struct MvflowFrame *first,
                                const struct MvflowFrame *second,
                                const int16_t *predictors,
                                const struct MvflowBlockSettings *settings,
                                struct MvflowResult **result);

// The Flow from one frame to another.
enum MvflowStatus mvflow_flow(const struct MvflowContext *context,
                              const struct MvflowFrame *first,
                              const struct MvflowFrame *second,
                              const struct MvflowFlowSettings *settings,
                              struct MvflowResult **result);

// A list of the frame's planes, resampled along a flow that has a vector for each pixel.
enum MvflowStatus mvflow_warp(const struct MvflowContext *context,
                              const struct MvflowFrame *frame,
                              const struct MvflowPoint *flow,
                              struct MvflowResult **result);

// Opens an MvflowBackend. `adapter` is a part of an adapter's name, or NULL for the best.
enum MvflowStatus mvflow_context_open(uint32_t backend,
                                      const char *adapter,
                                      struct MvflowContext **context);

// The device and its driver, for people to read. It lives as long as the context; NULL gives "".
const char *mvflow_context_device(const struct MvflowContext *context);

// Its streams and results stay valid.
void mvflow_context_free(struct MvflowContext *context);

// 1 if the result has a part at `path`, else 0.
uint32_t mvflow_result_has(const struct MvflowResult *result, const char *path);

// The number at `path`, such as "cut" or "references/0/total". For a list, that is its length.
enum MvflowStatus mvflow_result_number(const struct MvflowResult *result,
                                       const char *path,
                                       double *number);

// The array at `path`, such as "xy" or "planes/0", whose elements must be of the MvflowType `type`.
enum MvflowStatus mvflow_result_array(const struct MvflowResult *result,
                                      const char *path,
                                      uint32_t type,
                                      struct MvflowArray *array);

// Its arrays go with it.
void mvflow_result_free(struct MvflowResult *result);

// The defaults of an MvflowMethod.
enum MvflowStatus mvflow_block_defaults(struct MvflowBlockSettings *settings,
                                        size_t size,
                                        uint32_t method);

// The defaults.
enum MvflowStatus mvflow_lookahead_defaults(struct MvflowLookaheadSettings *settings, size_t size);

// The defaults.
enum MvflowStatus mvflow_flow_defaults(struct MvflowFlowSettings *settings, size_t size);

// The defaults.
enum MvflowStatus mvflow_corner_defaults(struct MvflowCornerSettings *settings, size_t size);

// The defaults of an MvflowTrackPreset.
enum MvflowStatus mvflow_track_defaults(struct MvflowTrackSettings *settings,
                                        size_t size,
                                        uint32_t preset);

// The defaults.
enum MvflowStatus mvflow_tracker_defaults(struct MvflowTrackerSettings *settings, size_t size);

// The defaults.
enum MvflowStatus mvflow_analysis_defaults(struct MvflowAnalysisSettings *settings, size_t size);

// The defaults.
enum MvflowStatus mvflow_interpolation_defaults(struct MvflowInterpolationSettings *settings,
                                                size_t size);

// The defaults.
enum MvflowStatus mvflow_denoise_defaults(struct MvflowDenoiseSettings *settings, size_t size);

// The defaults.
enum MvflowStatus mvflow_stabilise_defaults(struct MvflowStabiliseSettings *settings, size_t size);

// The message of this thread's last failure, which stays valid until its next.
const char *mvflow_last_error(void);

// A stream of Directions of Blocks, between each frame and the one before.
enum MvflowStatus mvflow_block_stream(const struct MvflowContext *context,
                                      const struct MvflowFormat *format,
                                      const struct MvflowBlockSettings *settings,
                                      struct MvflowStream **stream);

// A stream of Directions of Flow.
enum MvflowStatus mvflow_flow_stream(const struct MvflowContext *context,
                                     const struct MvflowFormat *format,
                                     const struct MvflowFlowSettings *settings,
                                     struct MvflowStream **stream);

// A stream of FrameCosts.
enum MvflowStatus mvflow_lookahead_stream(const struct MvflowContext *context,
                                          const struct MvflowFormat *format,
                                          const struct MvflowLookaheadSettings *settings,
                                          struct MvflowStream **stream);

// A stream of an Analysis of each frame.
enum MvflowStatus mvflow_analysis_stream(const struct MvflowContext *context,
                                         const struct MvflowFormat *format,
                                         const struct MvflowAnalysisSettings *settings,
                                         struct MvflowStream **stream);

// A stream of Interpolated frames.
enum MvflowStatus mvflow_interpolation_stream(const struct MvflowContext *context,
                                              const struct MvflowFormat *format,
                                              const struct MvflowInterpolationSettings *settings,
                                              struct MvflowStream **stream);

// A stream of Denoised frames.
enum MvflowStatus mvflow_denoise_stream(const struct MvflowContext *context,
                                        const struct MvflowFormat *format,
                                        const struct MvflowDenoiseSettings *settings,
                                        struct MvflowStream **stream);

// A stream of Stabilised frames.
enum MvflowStatus mvflow_stabilise_stream(const struct MvflowContext *context,
                                          const struct MvflowFormat *format,
                                          const struct MvflowStabiliseSettings *settings,
                                          struct MvflowStream **stream);

// Takes the next frame. If the stream was full, gives the oldest result, and else NULL.
enum MvflowStatus mvflow_stream_push(struct MvflowStream *stream,
                                     const struct MvflowFrame *frame,
                                     struct MvflowResult **result);

// The same for an interpolation stream, with the `count` moments to make in place of the factor's:
// above 0, which is the frame before, and up to 1, which is this frame.
enum MvflowStatus mvflow_stream_push_phases(struct MvflowStream *stream,
                                            const struct MvflowFrame *frame,
                                            const double *phases,
                                            size_t count,
                                            struct MvflowResult **result);

// Waits for the oldest result. NULL means that there is none to wait for.
enum MvflowStatus mvflow_stream_receive(struct MvflowStream *stream, struct MvflowResult **result);

// Says that the last frame has been pushed, so that every remaining result can be received.
enum MvflowStatus mvflow_stream_close(struct MvflowStream *stream);

// Frames in flight are abandoned.
void mvflow_stream_free(struct MvflowStream *stream);

// A stream of FrameTracks: it finds corners, follows them, and replaces those that it loses. `stereo`
// says how points are matched into a right frame; if it is NULL, such a frame is refused.
enum MvflowStatus mvflow_track_stream(const struct MvflowContext *context,
                                      const struct MvflowFormat *format,
                                      const struct MvflowTrackerSettings *tracker,
                                      const struct MvflowCornerSettings *corners,
                                      const struct MvflowTrackSettings *track,
                                      const struct MvflowTrackSettings *stereo,
                                      struct MvflowStream **stream);

// mvflow_stream_push for a track stream, with what steers it. A refusal leaves the stream as it was.
enum MvflowStatus mvflow_stream_push_input(struct MvflowStream *stream,
                                           const struct MvflowFrame *frame,
                                           const struct MvflowTrackInput *input,
                                           struct MvflowResult **result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MVFLOW_H */
