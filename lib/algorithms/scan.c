/* Prefix sums, and compaction, which is a prefix sum of its mask. A first pass sums each span of
 * the samples, so that in the second every span knows where it starts. */
#include "algorithms/common.h"

#include "kernels/common/scan.cu.h"
#include "kernels/common/scan.h"

#include <stdalign.h>

typedef union sum {
    uint64_t integer;
    double real;
} sum;

typedef union tile {
    alignas(64) uint64_t integers[SCAN_TILE];
    double reals[SCAN_TILE];
    float singles[SCAN_TILE];
    uint8_t bytes[SCAN_TILE];
} tile;

typedef struct scanning {
    const vxg_view *in, *out, *total;
    const vxg_view *values; /* of a compaction */
    bool compacts, is_inclusive;
    vxg_type type; /* of the sums */
    int64_t span, spans;
    const vxg_view *of_spans;
} scanning;

/* ---- On the host ---- */

static int64_t end_of_span(const scanning *self, int64_t span)
{
    return min_i64((span + 1) * self->span, self->in->samples);
}

/* These two take one tile. They add its sum to `within`, which is that of the span so far, and with
 * `stores` replace its terms by their prefix sums. */

INLINED void add_integers(uint64_t *terms, int count, uint64_t before_span, uint64_t *within,
                          bool stores, bool is_inclusive)
{
    uint64_t running = before_span + *within;
    if (stores) {
        for (int i = 0; i < count; i++) {
            uint64_t before = running;
            running += terms[i];
            terms[i] = is_inclusive ? running : before;
        }
    } else {
#pragma omp simd reduction(+ : running)
        for (int i = 0; i < count; i++)
            running += terms[i];
    }
    *within = running - before_span;
}

INLINED void add_reals(double *terms, int count, double before_span, double *within, bool stores,
                       bool is_inclusive)
{
    double before_tile = *within, before_run = 0;
    for (int i = count; i % SCAN_RUN; i++)
        terms[i] = 0;
    for (double *run = terms; run < terms + count; run += SCAN_RUN) {
        double through = 0;
#pragma GCC unroll 8
        for (int i = 0; i < SCAN_RUN; i++) {
            double before = through;
            through += run[i];
            if (stores)
                run[i] = is_inclusive ? through : before;
        }
#pragma omp simd
        for (int i = 0; i < (stores ? SCAN_RUN : 0); i++)
            run[i] = before_span + (before_tile + (before_run + run[i]));
        before_run += through;
    }
    *within = before_tile + before_run;
}

INLINED void add_span(const scanning *self, int64_t span, tile *terms, bool stores)
{
    sum *of_span = (sum *)self->of_spans->write + span;
    sum before = stores ? *of_span : (sum){0}, within = {0};
    for (int64_t first = span * self->span; first < end_of_span(self, span); first += SCAN_TILE) {
        int count = (int)min_i64(end_of_span(self, span) - first, SCAN_TILE);
        vxg_load(self->in, first, count, self->type, terms);
        if (self->type == VXG_F64)
            add_reals(terms->reals, count, before.real, &within.real, stores, self->is_inclusive);
        else
            add_integers(terms->integers, count, before.integer, &within.integer, stores,
                         self->is_inclusive);
        if (stores)
            vxg_store(self->out, first, count, self->type, terms);
    }
    *of_span = within;
}

VXG_VECTORIZED static void sum_span(void *data, int64_t span, void *scratch)
{
    add_span(data, span, scratch, false);
}

VXG_VECTORIZED static void scan_span(void *data, int64_t span, void *scratch)
{
    add_span(data, span, scratch, true);
}

/* Sets a flag for each sample that is not 0, and gives their number. */
INLINED int load_flags(size_t size, const vxg_view *mask, int64_t first, int count, tile *loaded,
                       uint8_t *flags)
{
    /* No other number turns into 0 as an f32. */
    vxg_load(mask, first, count, size == 1 ? VXG_U8 : size == 8 ? VXG_F64 : VXG_F32, loaded);
    int kept = 0;
#pragma omp simd reduction(+ : kept)
    for (int i = 0; i < count; i++)
        kept += flags[i] = size == 1   ? loaded->bytes[i] != 0
                           : size == 8 ? loaded->reals[i] != 0
                                       : loaded->singles[i] != 0;
    return kept;
}

VXG_VECTORIZED static void count_span(void *data, int64_t span, void *scratch)
{
    const scanning *self = data;
    uint8_t flags[SCAN_TILE];
    int64_t kept = 0, end = end_of_span(self, span);
    for (int64_t first = span * self->span; first < end; first += SCAN_TILE)
        kept += WITH_SIZE(load_flags, vxg_type_size(self->in->type), self->in, first,
                          (int)min_i64(end - first, SCAN_TILE), scratch, flags);
    ((int64_t *)self->of_spans->write)[span] = kept;
}

/* Without a branch: the next sample covers one that is not kept. */
INLINED void pack(size_t size, void *samples, const uint8_t *flags, int count)
{
    for (int i = 0, kept = 0; i < count; kept += flags[i++])
        put_word(samples, size, kept, get_word(samples, size, i));
}

VXG_VECTORIZED static void compact_span(void *data, int64_t span, void *scratch)
{
    const scanning *self = data;
    tile *loaded = scratch;
    uint8_t flags[SCAN_TILE];
    vxg_type type = self->values ? self->values->type : VXG_I64;
    int64_t place = ((const int64_t *)self->of_spans->read)[span], end = end_of_span(self, span);
    for (int64_t first = span * self->span; first < end; first += SCAN_TILE) {
        int count = (int)min_i64(end - first, SCAN_TILE);
        int64_t kept = WITH_SIZE(load_flags, vxg_type_size(self->in->type), self->in, first, count,
                                 loaded, flags);
        kept = min_i64(kept, self->out->samples - place);
        if (kept <= 0)
            continue;
        if (self->values) {
            vxg_load(self->values, first, count, type, loaded);
            WITH_SIZE(pack, vxg_type_size(type), loaded, flags, count);
        } else {
            for (int i = 0, listed = 0; i < count; listed += flags[i++])
                loaded->integers[listed] = (uint64_t)(first + i);
        }
        vxg_store(self->out, place, kept, type, loaded);
        place += kept;
    }
}

static vxg_status scan_on_host(vxg_job *job, stage whole, scanning *self)
{
    enter_part(job, whole, 0, 0.3);
    TRY(vxg_job_parallel(job, self->spans, sizeof(tile), self->compacts ? count_span : sum_span,
                         self));
    sum running = {0}, *sums = self->of_spans->write;
    for (int64_t span = 0; span < self->spans; span++) {
        sum own = sums[span];
        sums[span] = running;
        if (self->type == VXG_F64)
            running.real += own.real;
        else
            running.integer += own.integer;
    }
    enter_part(job, whole, 0.3, 1);
    TRY(vxg_job_parallel(job, self->spans, sizeof(tile), self->compacts ? compact_span : scan_span,
                         self));
    vxg_store(self->total, 0, 1, self->type, &running);
    return VXG_OK;
}

/* ---- On the device ---- */

static vxg_kernel *begin(vxg_job *job, const scanning *self, const char *name)
{
    vxg_kernel *kernel = vxg_job_kernel(job, scan_cu, name);
    vxg_define_type(kernel, "sum", self->of_spans->type);
    vxg_define_type(kernel, "number", self->type);
    vxg_define(kernel, "COUNTS", self->compacts);
    vxg_pass_input(kernel, self->in);
    vxg_pass_integer(kernel, self->in->samples);
    vxg_pass_integer(kernel, self->span);
    vxg_pass_view(kernel, self->of_spans);
    return kernel;
}

static vxg_status launch(vxg_kernel *kernel, const scanning *self)
{
    return vxg_launch(kernel, (int64_t[3]){self->spans}, (int[3]){SCAN_RUNS}, 0);
}

static vxg_status scan_on_device(vxg_job *job, const scanning *self)
{
    launch(begin(job, self, "sum_spans"), self);
    vxg_kernel *kernel = begin(job, self, self->compacts ? "compact" : "scan");
    vxg_pass_output(kernel, self->total);
    vxg_pass_output(kernel, self->out);
    if (self->compacts) {
        vxg_pass_integer(kernel, self->out->samples);
        vxg_pass_input(kernel, self->values ? self->values : self->in);
    }
    vxg_pass_integer(kernel, self->compacts ? !self->values : self->is_inclusive);
    return launch(kernel, self);
}

/* ---- On either ---- */

static vxg_status run(vxg_job *job, stage whole, scanning *self)
{
    int64_t tiles = max_i64(divide_up(self->in->samples, SCAN_TILE), 1);
    int64_t in_a_span = divide_up(tiles, MOST_SPANS);
    self->span = in_a_span * SCAN_TILE;
    self->spans = divide_up(tiles, in_a_span);
    self->of_spans = vxg_job_scratch(job, self->type == VXG_F64 ? VXG_F64 : VXG_U64, MOST_SPANS);
    if (!self->total)
        self->total = vxg_job_scratch(job, self->type, 1);
    TRY(vxg_job_status(job));
    return vxg_job_on_device(job) ? scan_on_device(job, self) : scan_on_host(job, whole, self);
}

static vxg_status scan(vxg_job *job, stage whole, vxg_scan_kind kind, scanning *self)
{
    if (kind != VXG_EXCLUSIVE && kind != VXG_INCLUSIVE)
        return REFUSE("there is no kind %d", (int)kind);
    TRY(check_view("terms", self->in, TO_LOAD, 0));
    TRY(check_view("sums", self->out, TO_STORE, self->in->samples));
    if (self->total)
        TRY(check_view("total", self->total, TO_STORE, 1));
    vxg_type type = self->out->type;
    self->type = !vxg_type_is_integer(type) ? VXG_F64 : type == VXG_U64 ? VXG_U64 : VXG_I64;
    self->is_inclusive = kind == VXG_INCLUSIVE;
    return run(job, whole, self);
}

vxg_status vxg_job_scan(vxg_job *job, vxg_scan_kind kind, const vxg_view *terms,
                        const vxg_view *sums, const vxg_view *total)
{
    stage whole;
    if (!algorithm_begin(job, __func__, &whole))
        return vxg_job_status(job);
    scanning self = {.in = terms, .out = sums, .total = total};
    return algorithm_end(job, __func__, whole, scan(job, whole, kind, &self));
}

static vxg_status compact(vxg_job *job, stage whole, scanning *self)
{
    TRY(check_view("mask", self->in, TO_LOAD, 0));
    if (self->values)
        TRY(check_view("values", self->values, TO_LOAD, self->in->samples));
    TRY(check_view("kept", self->out, TO_STORE, 0));
    TRY(check_view("count", self->total, TO_STORE, 1));
    if (self->out == self->in || self->out == self->values)
        return REFUSE("`kept` cannot be the mask or the values");
    if (!self->values)
        TRY(check_indices("kept", self->out, self->in->samples));
    return run(job, whole, self);
}

vxg_status vxg_job_compact(vxg_job *job, const vxg_view *mask, const vxg_view *values,
                           const vxg_view *kept, const vxg_view *count)
{
    stage whole;
    if (!algorithm_begin(job, __func__, &whole))
        return vxg_job_status(job);
    scanning self = {mask, kept, count, values, .compacts = true, .type = VXG_I64};
    return algorithm_end(job, __func__, whole, compact(job, whole, &self));
}
