/* On the host, the passes work in place: a task copies a few bundles out of the image first. */
#include "transform.h"

#include <string.h>

enum {
    LANES = 16,
    BUNDLES_IN_A_TASK = 8,
    SEGMENT = 8,
    PROBES = 4,
    ROWS_AHEAD = 6,
    VOXELS_IN_A_TASK = 1 << 15
};

/* The window grows by a RING at a time, up to NEAR. Where that was too little, a CHUNK of the
 * line is left to the anchors. */
enum { RING = 6, NEAR = 3 * RING, CHUNK = 4 * SEGMENT };

#define FOR_EACH_LANE(lane)                                                                        \
    _Pragma("omp simd simdlen(16)") for (int lane = 0; (lane) < LANES; (lane)++)

typedef struct host_pass {
    distance_pass pass;
    const uint8_t *places;
    float *image;
} host_pass;

/* ---- The first pass ---- */

static int64_t rows_in_a_task(const distance_pass *pass)
{
    return parts(VOXELS_IN_A_TASK, pass->length);
}

VXG_VECTORIZED static void measure_rows(void *data, int64_t task, void *scratch)
{
    const host_pass *self = data;
    const distance_pass pass = self->pass;
    const int64_t rows = rows_in_a_task(&pass);
    int *behind = scratch, *ahead = behind + pass.length;
    for (int64_t row = task * rows; row < smaller((task + 1) * rows, pass.outer); row++) {
        const uint8_t *places = self->places + row * pass.length;
        float *out = self->image + row * pass.length;
        int previous = -LONGEST_AXIS, next = 2 * LONGEST_AXIS;
        for (int x = 0, mirrored = pass.length - 1; x < pass.length; x++, mirrored--) {
            behind[x] = previous = places[x] == ON_CONTOUR ? x : previous;
            ahead[mirrored] = next = places[mirrored] == ON_CONTOUR ? mirrored : next;
        }
#pragma omp simd
        for (int x = 0; x < pass.length; x++) {
            int steps = x - behind[x] < ahead[x] - x ? x - behind[x] : ahead[x] - x;
            out[x] = square_in_row(&pass, steps, places[x]);
        }
        for (int x = 0; pass.ending != NOT_LAST && x < pass.length; x++)
            out[x] = stored_distance(pass.ending, fabsf(out[x]), out[x]);
    }
}

/* ---- The later passes ---- */

typedef float lanes[LANES];

typedef struct bundle {
    const lanes *in; /* squares without their signs, between margins of infinities */
    lanes *out;
    const float *squared_lengths; /* of each number of steps, forwards and backwards */
} bundle;

VXG_INLINE void try_source(const bundle *lines, int anchor, int candidate, float *best, int *source)
{
    const float way = lines->squared_lengths[anchor - candidate];
    FOR_EACH_LANE (lane) {
        float square = lines->in[candidate][lane] + way;
        /* A conditional would become a masked store, which is slow. */
        source[lane] ^= (source[lane] ^ candidate) & -(square < best[lane]);
        best[lane] = square < best[lane] ? square : best[lane];
    }
}

VXG_INLINE bool may_improve(const float *best, float way)
{
    int improves = 0;
    for (int lane = 0; lane < LANES; lane++)
        improves |= way < best[lane];
    return improves;
}

/* Searches outwards, until the way alone is longer than the best distance of every line. */
VXG_VECTORIZED static sources sources_of(const bundle *lines, int anchor, sources range)
{
    if (range.first > range.last)
        return range;
    float best[LANES];
    int source[LANES], up = (int)clamped(anchor, range.first, range.last), down = up - 1;
    FOR_EACH_LANE (lane) {
        best[lane] = INFINITY, source[lane] = -1;
    }
    for (int reach = PROBES; up <= range.last || down >= range.first; reach += reach / 2) {
        for (int stop = (int)smaller(up + reach, range.last + 1); up < stop; up++)
            try_source(lines, anchor, up, best, source);
        for (int stop = (int)larger(down - reach, range.first - 1); down > stop; down--)
            try_source(lines, anchor, down, best, source);
        int nearest = (int)smaller(up <= range.last ? up - anchor : LONGEST_AXIS,
                                   down >= range.first ? anchor - down : LONGEST_AXIS);
        if (nearest == LONGEST_AXIS || !may_improve(best, lines->squared_lengths[nearest]))
            break;
    }
    /* As an unsigned number, the -1 of a line without a source is never the least. */
    unsigned first = LONGEST_AXIS;
    int last = -1;
    for (int lane = 0; lane < LANES; lane++) {
        first = (unsigned)source[lane] < first ? (unsigned)source[lane] : first;
        last = source[lane] > last ? source[lane] : last;
    }
    return (sources){(int)first, last};
}

/* Takes half a segment at a time, which fits the registers. */
VXG_VECTORIZED static void fill_segment(const bundle *lines, int first, sources range)
{
    for (int i = first; i < first + SEGMENT; i += SEGMENT / 2) {
        lanes best[SEGMENT / 2];
#pragma GCC unroll 4
        for (int k = 0; k < SEGMENT / 2; k++)
            FOR_EACH_LANE (lane) {
                best[k][lane] = INFINITY;
            }
        for (int candidate = range.first; candidate <= range.last; candidate++) {
            const float *in = lines->in[candidate], *ways = lines->squared_lengths + i - candidate;
#pragma GCC unroll 4
            for (int k = 0; k < SEGMENT / 2; k++)
                FOR_EACH_LANE (lane) {
                    float square = in[lane] + ways[k];
                    best[k][lane] = best[k][lane] < square ? best[k][lane] : square;
                }
        }
        memcpy(lines->out + i, best, sizeof best);
    }
}

/* Fills the positions from `first` up to `stop`, given the sources at both ends. */
static void fill(const bundle *lines, int first, int stop, sources left, sources right)
{
    while (stop - first > SEGMENT) {
        int anchor = first + (int)parts(stop - first, SEGMENT) / 2 * SEGMENT;
        sources middle = sources_of(lines, anchor, sources_between(left, right));
        fill(lines, first, anchor, left, middle);
        first = anchor, left = middle;
    }
    fill_segment(lines, first, sources_between(left, right));
}

/* Returns whether the window was large enough. */
VXG_VECTORIZED static bool fill_from_window(const bundle *lines, int first, int length)
{
    const lanes *in = lines->in + first;
    lanes *out = lines->out + first;
    for (int reach = RING; reach <= NEAR; reach += RING) {
        const float *ways = lines->squared_lengths + reach;
        const lanes *so_far = reach == RING ? in : (const lanes *)out;
        lanes longest = {0};
        for (int i = 0; i < smaller(SEGMENT, length - first); i++)
            FOR_EACH_LANE (lane) {
                float best = so_far[i][lane];
#pragma GCC unroll 8
                for (int k = 0; k < RING; k++) {
                    float before = in[i - reach + k][lane], after = in[i + reach - k][lane];
                    float square = (before < after ? before : after) + ways[-k];
                    best = best < square ? best : square;
                }
                out[i][lane] = best;
                longest[lane] = longest[lane] > best ? longest[lane] : best;
            }
        if (!may_improve(longest, ways[1]))
            return true;
    }
    return false;
}

static void fill_bundle(const bundle *lines, int length)
{
    const sources whole = {0, length - 1};
    for (int first = 0, stop = 0; first < length; first = stop + SEGMENT) {
        for (stop = first; stop < length && !fill_from_window(lines, stop, length);)
            stop += CHUNK;
        if (stop > first) {
            sources left = sources_of(lines, first, whole);
            sources onwards = {left.first, left.first > left.last ? -1 : whole.last};
            sources right = sources_of(lines, (int)smaller(stop, whole.last), onwards);
            fill(lines, first, (int)smaller(stop, length), left, right);
        }
    }
}

/* The spare lanes of a narrow bundle repeat its last line. */
VXG_INLINE void gather(float *to, const float *from, int64_t count)
{
    if (count >= LANES) {
        FOR_EACH_LANE (lane) {
            to[lane] = fabsf(from[lane]);
        }
    } else {
        for (int lane = 0; lane < LANES; lane++)
            to[lane] = fabsf(from[smaller(lane, count - 1)]);
    }
}

VXG_INLINE void scatter(float *to, const float *from, int64_t count, int ending)
{
    if (count >= LANES) {
        FOR_EACH_LANE (lane) {
            to[lane] = stored_distance(ending, from[lane], to[lane]);
        }
    } else {
        for (int lane = 0; lane < count; lane++)
            to[lane] = stored_distance(ending, from[lane], to[lane]);
    }
}

/* Whole segments, a margin, and an odd number of cache lines so that bundles do not compete for a
 * set. */
static int64_t padded_length(const distance_pass *pass)
{
    return parts(pass->length, SEGMENT) * SEGMENT + NEAR + 1;
}

static int64_t task_width(const distance_pass *pass)
{
    return smaller(pass->width, (int64_t)LANES * BUNDLES_IN_A_TASK);
}

/* Each bundle's results take the place of the bundle before it. */
static size_t scratch_of_lines(const distance_pass *pass)
{
    size_t rows = (size_t)padded_length(pass), bundles = (size_t)parts(task_width(pass), LANES);
    return rows * ((bundles + 1) * sizeof(lanes) + 2 * sizeof(float));
}

VXG_VECTORIZED static void measure_lines(void *data, int64_t task, void *scratch)
{
    const host_pass *self = data;
    const distance_pass pass = self->pass;
    const int64_t widest = task_width(&pass), across = parts(pass.width, widest);
    const int64_t runs = pass.inner / pass.width, run = task / across, x = task % across * widest;
    const int64_t width = smaller(widest, pass.width - x), bundles = parts(width, LANES);
    const int64_t rows = padded_length(&pass);
    float *image =
        self->image + run / runs * pass.length * pass.inner + run % runs * pass.width + x;
    lanes *slots = scratch;
    float *squared_lengths = (float *)(slots + (bundles + 1) * rows) + rows;
#pragma omp simd
    for (int steps = (int)-rows; steps < (int)rows; steps++)
        squared_lengths[steps] = squared_length(steps, pass.spacing);

    for (int64_t i = 0; i < pass.length; i++)
        for (int64_t b = 0; b < bundles; b++) {
            __builtin_prefetch(image + smaller(i + ROWS_AHEAD, pass.length - 1) * pass.inner +
                               b * LANES);
            gather(slots[(b + 1) * rows + i], image + i * pass.inner + b * LANES,
                   width - b * LANES);
        }
    for (int64_t b = 0; b < bundles; b++) {
        lanes *in = slots + (b + 1) * rows;
        for (int i = 0; i < NEAR; i++)
            FOR_EACH_LANE (lane) {
                in[-1 - i][lane] = in[pass.length + i][lane] = INFINITY;
            }
        fill_bundle(&(bundle){(const lanes *)in, in - rows, squared_lengths}, pass.length);
    }
    for (int64_t i = 0; i < pass.length; i++)
        for (int64_t b = 0; b < bundles; b++) {
            float *to = image + i * pass.inner + b * LANES;
            const float *from = slots[b * rows + i];
            __builtin_prefetch(to + smaller(ROWS_AHEAD, pass.length - 1 - i) * pass.inner);
            /* A constant ending lets the loop be vectorised. */
            if (pass.ending == LAST_ROOT)
                scatter(to, from, width - b * LANES, LAST_ROOT);
            else if (pass.ending == LAST_SQUARED)
                scatter(to, from, width - b * LANES, LAST_SQUARED);
            else
                scatter(to, from, width - b * LANES, NOT_LAST);
        }
}

vxg_status distance_on_host(vxg_job *job, const distance_work *work)
{
    for (int i = 0; i < work->count && vxg_job_status(job) == VXG_OK; i++) {
        const distance_pass *pass = work->passes + i;
        host_pass self = {*pass, work->places->read, work->out->write};
        vxg_job_stage(job, (double)i / work->count, (i + 1.0) / work->count);
        if (i == 0) {
            vxg_job_parallel(job, parts(pass->outer, rows_in_a_task(pass)),
                             2 * (size_t)pass->length * sizeof(int), measure_rows, &self);
        } else {
            int64_t runs = pass->outer * (pass->inner / pass->width);
            vxg_job_parallel(job, runs * parts(pass->width, task_width(pass)),
                             scratch_of_lines(pass), measure_lines, &self);
        }
    }
    return vxg_job_status(job);
}
