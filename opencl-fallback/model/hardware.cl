// A software model of what VME computes for one macroblock. For tests only.
//
// Each lane works out its own result, so no sub-groups are needed. Where Intel leaves a result
// undefined, the model gives a wrong one, so that code which relies on it fails. Tie order, filter
// taps, Haar's scale and the cost curve are guesses: see "Open points" in docs/intel-vme.md.

#define UNDEFINED_VECTOR ((int2)(4444, -4444))
#define UNDEFINED_SCORE 1
// PoCL would copy the larger functions into each of their callers, and take far longer to compile.
#define NOT_INLINED __attribute__((noinline))

enum { S16X16, S16X8, S8X16, S8X8, S8X4, S4X8, S4X4 };
constant int2 SHAPE_SIZE[] = {{16, 16}, {16, 8}, {8, 16}, {8, 8}, {8, 4}, {4, 8}, {4, 4}};
constant int PENALTY_BYTE[] = {4, 0, 0, 1, 2, 2, 3};

typedef struct {
    int2 corner; // Of the macroblock.
    int2 centre; // Of the window, in whole pixels.
    int2 radius;
    int spirals;   // Whether the search starts in the middle of the window, and not at its corner.
    int forbidden; // Bit n forbids shape n.
    int step;      // The finest step of refinement, in quarter pixels.
    int haar;
    int bilinear;
    int has_cost;
    int2 cost_centre;
    int cost_shift;
    ulong cost_table;
    ulong penalties;
} Job;

// One lane's result.
typedef struct {
    int2 vector;
    int score;
    int major;
    int minor;
} Found;

// A rectangle of an image, with the edge pixels repeated beyond it.
typedef struct {
    int2 origin;
    int pixels[40][48];
} Patch;

typedef struct {
    Patch source;
    Patch reference;
} Patches;

NOT_INLINED void load(Patch *patch, read_only image2d_t image, int2 origin, int2 size)
{
    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    patch->origin = origin;
    for (int y = 0; y < size.y; y++)
        for (int x = 0; x < size.x; x++)
            patch->pixels[y][x] = read_imagef(image, edge, origin + (int2)(x, y)).x * 255 + 0.5f;
}

int4 four_pixels(const Patch *patch, int2 at)
{
    at -= patch->origin;
    return vload4(0, &patch->pixels[at.y][at.x]);
}

// Sixteenths of the pixels at -1, 0, 1 and 2, by filter and by quarter.
constant int TAPS[2][4][4] = {
    {{0, 16, 0, 0}, {-1, 13, 5, -1}, {-2, 10, 10, -2}, {-1, 5, 13, -1}},
    {{0, 16, 0, 0}, {0, 12, 4, 0}, {0, 8, 8, 0}, {0, 4, 12, 0}},
};

NOT_INLINED int4 four_filtered(const Patch *patch, int2 at, int2 quarters, int filter)
{
    int4 sum = 128;
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 4; x++)
            sum += TAPS[filter][quarters.x][x] * TAPS[filter][quarters.y][y] *
                   four_pixels(patch, at + (int2)(x, y) - 1);
    return clamp(sum >> 8, 0, 255);
}

int4 four_differences(const Job *job, const Patches *patches, int2 at, int2 vector)
{
    const int2 whole = at + (vector >> 2), quarters = vector & 3;
    const int4 source = four_pixels(&patches->source, at);
    if (quarters.x == 0 && quarters.y == 0)
        return source - four_pixels(&patches->reference, whole);
    return source - four_filtered(&patches->reference, whole, quarters, job->bilinear);
}

int total(uint4 values)
{
    return values.x + values.y + values.z + values.w;
}

int sad(const int4 rows[4])
{
    return total(abs(rows[0]) + abs(rows[1]) + abs(rows[2]) + abs(rows[3]));
}

// One level of the Haar transform on four 2x2 groups, not yet halved: the summed details.
uint4 details(int4 a, int4 b, int4 c, int4 d)
{
    return abs(a - b + c - d) + abs(a + b - c - d) + abs(a - b - c + d);
}

int haar(const int4 rows[4])
{
    const int8 upper = (int8)(rows[0], rows[2]), lower = (int8)(rows[1], rows[3]);
    const int4 sums = upper.even + upper.odd + lower.even + lower.odd;
    const int fine = total(details(upper.even, upper.odd, lower.even, lower.odd));
    const int coarse = details(sums.xxxx, sums.yyyy, sums.zzzz, sums.wwww).x;
    return (2 * fine + coarse + abs(sums.x + sums.y + sums.z + sums.w) + 2) / 4;
}

int u4u4(ulong bytes, int index)
{
    const int byte = bytes >> 8 * index & 255;
    return (byte & 15) << (byte >> 4);
}

// The table's entries stand at distances 0, 1, 2, 4 ... 64.
int axis_cost(ulong table, int distance)
{
    if (distance >= 64)
        return max(u4u4(table, 7), min(u4u4(table, 7) + distance - 64, 255));
    if (distance == 0)
        return u4u4(table, 0);
    const int index = 32 - clz(distance), start = 1 << (index - 1);
    const int past = distance - start;
    return (u4u4(table, index) * (start - past) + u4u4(table, index + 1) * past) / start;
}

// The distortion and vector cost of the part at `corner`.
NOT_INLINED int score(const Job *job, const Patches *patches, int2 corner, int shape, int2 vector)
{
    int sum = 0;
    for (int y = 0; y < SHAPE_SIZE[shape].y; y += 4) {
        for (int x = 0; x < SHAPE_SIZE[shape].x; x += 4) {
            int4 rows[4];
            for (int row = 0; row < 4; row++)
                rows[row] = four_differences(job, patches, corner + (int2)(x, y + row), vector);
            sum += job->haar ? haar(rows) : sad(rows);
        }
    }
    if (job->has_cost) {
        const uint2 distance = abs(vector - job->cost_centre) >> job->cost_shift;
        sum += axis_cost(job->cost_table, distance.x) + axis_cost(job->cost_table, distance.y);
    }
    return sum;
}

// Tries a rectangle of offsets in reading order, counted from the window's corner. The first wins a tie.
NOT_INLINED Found search_offsets(const Job *job, const Patches *patches, int2 corner, int shape,
                                 int2 first, int2 size, Found best)
{
    for (int y = first.y; y < first.y + size.y; y++) {
        for (int x = first.x; x < first.x + size.x; x++) {
            const int2 vector = 4 * (job->centre - job->radius + (int2)(x, y));
            const int candidate = score(job, patches, corner, shape, vector);
            if (candidate < best.score)
                best = (Found){.vector = vector, .score = candidate};
        }
    }
    return best;
}

// The best whole-pixel vector of one part. The device-side specification takes search units of 4x4
// offsets in a spiral from the middle. Its first unit and its sense of turning are guesses.
NOT_INLINED Found search_part(const Job *job, const Patches *patches, int2 corner, int shape)
{
    Found best = {.score = INT_MAX};
    if (!job->spirals)
        return search_offsets(job, patches, corner, shape, 0, 2 * job->radius, best);

    const int2 units = job->radius / 2;
    int2 unit = units / 2, heading = (int2)(1, 0);
    for (int leg = 0, left = units.x * units.y; left > 0; leg++) {
        for (int step = 0; step <= leg / 2; step++, unit += heading) {
            if (all(unit >= 0) && all(unit < units)) {
                best = search_offsets(job, patches, corner, shape, 4 * unit, 4, best);
                left--;
            }
        }
        heading = (int2)(-heading.y, heading.x);
    }
    return best;
}

// The cheapest allowed shape from `first` to `last` for a square. Its cost goes to `least`.
NOT_INLINED int choose_shape(const Job *job, const Patches *patches, int2 corner, int first,
                             int last, int *least)
{
    const int side = SHAPE_SIZE[first].x;
    int chosen = first;
    *least = INT_MAX / 4;
    for (int shape = first; shape <= last; shape++) {
        if (job->forbidden >> shape & 1)
            continue;
        int sum = u4u4(job->penalties, PENALTY_BYTE[shape]);
        // One allowed shape needs no search to choose it.
        if (popcount(job->forbidden) < 6)
            for (int y = 0; y < side; y += SHAPE_SIZE[shape].y)
                for (int x = 0; x < side; x += SHAPE_SIZE[shape].x)
                    sum += search_part(job, patches, corner + (int2)(x, y), shape).score;
        if (sum < *least) {
            *least = sum;
            chosen = shape;
        }
    }
    return chosen;
}

int lane_shape(Found found, int lane)
{
    return found.major < S8X8 ? found.major : S8X8 + (found.minor >> lane / 4 * 2 & 3);
}

// The corner, within the macroblock, of the part that a lane reports.
int2 lane_corner(int shape, int lane)
{
    const int half_of_macroblock = lane / 8, half_of_quadrant = lane / 2 % 2;
    const int2 quadrant = 8 * (int2)(lane / 4 % 2, lane / 8);
    switch (shape) {
    case S16X16: return 0;
    case S16X8: return (int2)(0, 8 * half_of_macroblock);
    case S8X16: return (int2)(8 * half_of_macroblock, 0);
    case S8X8: return quadrant;
    case S8X4: return quadrant + (int2)(0, 4 * half_of_quadrant);
    case S4X8: return quadrant + (int2)(4 * half_of_quadrant, 0);
    default: return quadrant + 4 * (int2)(lane % 2, half_of_quadrant);
    }
}

// Adds the shape's penalty. Only the first of a part's lanes gets its score.
Found finish(const Job *job, Found found, int lane)
{
    const int shape = lane_shape(found, lane);
    const int lanes = SHAPE_SIZE[shape].x * SHAPE_SIZE[shape].y / 16;
    found.score += u4u4(job->penalties, PENALTY_BYTE[shape]);
    if (lane % lanes != 0)
        found.score = UNDEFINED_SCORE;
    return found;
}

// Integer search and shape decision.
Found estimate(Job job, read_only image2d_t source, read_only image2d_t reference, int lane)
{
    // Intel's own kernels round an odd row down, and what the hardware would do with it is unknown.
    job.centre.y &= ~1;
    const int2 origin = job.corner + job.centre - job.radius, size = 16 + 2 * job.radius;
    if (any(origin + size <= 0) || any(origin >= get_image_dim(reference)))
        return (Found){.vector = UNDEFINED_VECTOR, .score = UNDEFINED_SCORE};
    Patches patches;
    load(&patches.source, source, job.corner, 16);
    load(&patches.reference, reference, origin, size);

    int whole, split = 0;
    Found found = {.major = choose_shape(&job, &patches, job.corner, S16X16, S8X16, &whole)};
    for (int quadrant = 0; quadrant < 4; quadrant++) {
        int least;
        const int2 corner = job.corner + lane_corner(S8X8, 4 * quadrant);
        const int shape = choose_shape(&job, &patches, corner, S8X8, S4X4, &least);
        found.minor |= (shape - S8X8) << 2 * quadrant;
        split += least;
    }
    if (split < whole)
        found.major = S8X8;
    else
        found.minor = 0xE4; // Undefined.

    const int shape = lane_shape(found, lane);
    const Found part = search_part(&job, &patches, job.corner + lane_corner(shape, lane), shape);
    found.vector = part.vector;
    found.score = part.score;
    return finish(&job, found, lane);
}

// Tries the eight neighbours at half a pixel, and then those at a quarter.
Found refine_part(Job job, Found found, read_only image2d_t source, read_only image2d_t reference,
                  int lane)
{
    const int shape = lane_shape(found, lane);
    const int2 corner = job.corner + lane_corner(shape, lane), size = SHAPE_SIZE[shape];
    Patches patches;
    load(&patches.source, source, corner, size);
    load(&patches.reference, reference, corner + (found.vector >> 2) - 2, size + 4);
    found.score = score(&job, &patches, corner, shape, found.vector);
    for (int step = 2; step >= job.step; step /= 2) {
        const int2 start = found.vector;
        for (int neighbour = 0; neighbour < 9; neighbour++) {
            const int2 vector = start + step * (int2)(neighbour % 3 - 1, neighbour / 3 - 1);
            const int candidate = score(&job, &patches, corner, shape, vector);
            if (candidate < found.score) {
                found.vector = vector;
                found.score = candidate;
            }
        }
    }
    return finish(&job, found, lane);
}
