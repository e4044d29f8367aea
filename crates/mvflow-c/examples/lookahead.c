// An encoder's lookahead: reads raw 8-bit 4:2:0 frames, and prints what each costs as an I, P or B frame.
//
//     cc lookahead.c $(pkg-config --cflags --libs mvflow) -o lookahead
//     ffmpeg -i clip.mp4 -s 640x360 -f rawvideo -pix_fmt yuv420p - | ./lookahead 640 360

#include <mvflow.h>
#include <stdio.h>
#include <stdlib.h>

static void check(MvflowStatus status) {
    if (status != MVFLOW_STATUS_OK) {
        fprintf(stderr, "lookahead: %s\n", mvflow_last_error());
        exit(1);
    }
}

static double number(const MvflowResult *result, const char *path) {
    double value;
    check(mvflow_result_number(result, path, &value));
    return value;
}

// Takes the result. The first frame has no frame before it, and the last none after.
static void report(MvflowResult *costs) {
    printf("frame %.0f: I %.0f", number(costs, "frame"), number(costs, "intra_total"));
    if (number(costs, "references") > 0 && number(costs, "references/0/distance") == -1)
        printf(", P %.0f", number(costs, "references/0/total"));
    if (mvflow_result_has(costs, "pairs/0"))
        printf(", B %.0f", number(costs, "pairs/0/total"));
    printf("\n");
    mvflow_result_free(costs);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: lookahead WIDTH HEIGHT < FRAMES.yuv\n");
        return 2;
    }
    // Only luma is read, so it is passed as a grey frame.
    MvflowFormat format = {.width = atoi(argv[1]), .height = atoi(argv[2]), .layout = MVFLOW_LAYOUT_GREY, .bits = 8};
    MvflowLookaheadSettings settings;
    check(mvflow_lookahead_defaults(&settings, sizeof settings));
    settings.references[1] = 1;

    MvflowContext *context;
    MvflowStream *stream;
    check(mvflow_context_open(MVFLOW_BACKEND_AUTO, NULL, &context));
    check(mvflow_lookahead_stream(context, &format, &settings, &stream));

    size_t width = format.width, height = format.height;
    size_t bytes = width * height + 2 * ((width + 1) / 2) * ((height + 1) / 2);
    uint8_t *pixels = malloc(bytes);
    MvflowFrame frame = {.format = format, .planes = {pixels}, .strides = {width}};
    MvflowResult *costs;
    while (pixels && fread(pixels, bytes, 1, stdin) == 1) {
        check(mvflow_stream_push(stream, &frame, &costs));
        if (costs)
            report(costs);
    }
    check(mvflow_stream_close(stream));
    for (check(mvflow_stream_receive(stream, &costs)); costs; check(mvflow_stream_receive(stream, &costs)))
        report(costs);

    int has_failed = !pixels || ferror(stdin);
    free(pixels);
    mvflow_stream_free(stream);
    mvflow_context_free(context);
    return has_failed;
}
