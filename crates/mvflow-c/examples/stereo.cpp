// The front end of a stereo SLAM system, on a made-up flight along a wall. In each frame it predicts the
// points, tracks and anchors them, matches them into the right camera, and removes those that break the
// geometry. CMakeLists.txt builds it.

#include <mvflow.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

namespace {

constexpr MvflowFormat FORMAT{376, 240, MVFLOW_LAYOUT_GREY, 8, 0, 0};
constexpr double SPEED = 6.5;    // Pixels that the wall moves to the right in each frame.
constexpr double DISPARITY = 14; // Pixels between the cameras' views of it.

template <class T> using Handle = std::unique_ptr<T, void (*)(T *)>;

void check(MvflowStatus status) {
    if (status != MVFLOW_STATUS_OK)
        throw std::runtime_error(mvflow_last_error());
}

std::vector<uint8_t> view(double shift) {
    std::vector<uint8_t> pixels;
    for (uint32_t v = 0; v < FORMAT.height; v++) {
        for (uint32_t x = 0; x < FORMAT.width; x++) {
            double u = x - shift;
            auto ripple = [&](double a, double b) { return std::sin(a * u + b * v + 2 * std::sin(b * u / 3 - a * v / 5)); };
            double fine = ripple(0.41, 0.09) * ripple(-0.11, 0.37);
            pixels.push_back(uint8_t(128 + 40 * (ripple(0.05, 0.07) + ripple(-0.19, 0.13) + fine)));
        }
    }
    return pixels;
}

template <class T> std::vector<T> column(const MvflowResult *result, const char *path, MvflowType type) {
    MvflowArray array;
    check(mvflow_result_array(result, path, type, &array));
    auto first = static_cast<const T *>(array.data);
    return {first, first + array.shape[0]};
}

Handle<MvflowStream> open_tracker() {
    MvflowTrackerSettings tracker;
    MvflowCornerSettings corners;
    MvflowTrackSettings stereo;
    check(mvflow_tracker_defaults(&tracker, sizeof tracker));
    check(mvflow_corner_defaults(&corners, sizeof corners));
    check(mvflow_track_defaults(&stereo, sizeof stereo, MVFLOW_TRACK_PRESET_STEREO));
    tracker.anchor = 1;
    corners.max_corners = 100;
    corners.margin = 20;

    MvflowContext *opened;
    check(mvflow_context_open(MVFLOW_BACKEND_AUTO, nullptr, &opened));
    Handle<MvflowContext> context(opened, mvflow_context_free);
    MvflowStream *stream;
    check(mvflow_track_stream(context.get(), &FORMAT, &tracker, &corners, nullptr, &stereo, &stream));
    return {stream, mvflow_stream_free};
}

} // namespace

int main() try {
    auto tracker = open_tracker();
    const double motion[9] = {1, 0, SPEED, 0, 1, 0, 0, 0, 1}; // A real system asks its gyroscope.
    std::vector<uint64_t> outliers;
    for (int frame = 0; frame < 10; frame++) {
        auto left_pixels = view(SPEED * frame), right_pixels = view(SPEED * frame - DISPARITY);
        MvflowFrame left{FORMAT, {left_pixels.data()}, {FORMAT.width}};
        MvflowFrame right{FORMAT, {right_pixels.data()}, {FORMAT.width}};
        MvflowTrackInput input{};
        input.struct_size = sizeof input;
        input.predictions.homography = motion;
        input.removed = outliers.data();
        input.removed_count = outliers.size();
        input.right = &right;

        // With one frame in flight, the push gives nothing, and the result is waited for.
        MvflowResult *received;
        check(mvflow_stream_push_input(tracker.get(), &left, &input, &received));
        check(mvflow_stream_receive(tracker.get(), &received));
        Handle<MvflowResult> tracks(received, mvflow_result_free);

        auto ids = column<uint64_t>(tracks.get(), "id", MVFLOW_TYPE_U64);
        auto places = column<MvflowPoint>(tracks.get(), "xy", MVFLOW_TYPE_F32);
        auto matches = column<MvflowPoint>(tracks.get(), "right/xy", MVFLOW_TYPE_F32);
        auto statuses = column<uint8_t>(tracks.get(), "right/status", MVFLOW_TYPE_U8);
        double sum = 0;
        int count = 0;
        outliers.clear();
        for (size_t at = 0; at < ids.size(); at++) {
            if (statuses[at] != MVFLOW_POINT_STATUS_TRACKED)
                continue;
            // The cameras are rectified, so a match lies on its point's row.
            if (std::abs(matches[at].y - places[at].y) > 1) {
                outliers.push_back(ids[at]);
            } else {
                sum += places[at].x - matches[at].x;
                count++;
            }
        }
        std::printf("frame %d: %d points with a depth, mean disparity %.1f\n", frame, count, sum / count);
    }
} catch (const std::exception &error) {
    std::fprintf(stderr, "stereo: %s\n", error.what());
    return 1;
}
