#include "body/host.h"

#include "core/convert.h"
#include "core/region.h"
#include "pipeline/results.h"

#include <string.h>

enum { SAMPLES_IN_A_TASK = 1 << 16, MOST_PREFETCHED = 4096 };

/* What a body finds if it reads an input that is not connected. */
static const double NO_VOXELS[VXG_BODY_PITCH];

void *arena_take(arena *self, double bytes)
{
    void *taken = self->start ? self->start + (size_t)self->used : NULL;
    self->used += ceil(bytes / CACHE_LINE) * CACHE_LINE;
    return taken;
}

vxg_status host_run_tasks(host_work *work, int64_t count, const arena *counted, vxg_task *task,
                          void *data)
{
    if (counted->used > (double)(SIZE_MAX / 4))
        return error_no_memory();
    TRY(vxg_job_parallel(work->run->job, count, (size_t)counted->used, task, data));
    TRY(checker_report(work->body, work->line, work->fault));
    return work->failure ? vxg_fail(VXG_ERROR_ARGUMENT, "%s", work->failure) : VXG_OK;
}

void host_task_begin(host_task *self, const host_work *work, arena *scratch, int64_t length)
{
    vxg_body_row *row = &self->row;
    *row = work->row;
    self->interleaved =
        arena_take(scratch, (double)length * work->most_components * sizeof(double));
    row->failures = arena_take(scratch, VXG_BODY_PITCH * sizeof *row->failures);
    row->checker = work->checks ? arena_take(scratch, sizeof *row->checker) : NULL;
    if (row->failures && work->body->source.can_fail)
        memset((void *)row->failures, 0, VXG_BODY_PITCH * sizeof *row->failures);
    if (row->checker)
        checker_init(row->checker, work->body);
}

void host_task_end(const host_task *self, host_work *work, int count)
{
    const vxg_body_checker *checker = self->row.checker;
    const char *failure = NULL;
    for (int lane = 0; work->body->source.can_fail && !failure && lane < count; lane++)
        failure = self->row.failures[lane];
    if ((!failure && !(checker && checker->line)) || atomic_exchange(&work->has_stopped, true))
        return;
    work->failure = failure;
    if (checker && (work->line = checker->line))
        memcpy(work->fault, checker->fault, sizeof work->fault);
}

/* ---- Rows ---- */

#define DEFINE_MOVES(T)                                                                            \
    static inline void move_##T(T *restrict planes, T *restrict mixed, int64_t count,              \
                                int components, int64_t step, bool to_planes)                      \
    {                                                                                              \
        for (int component = 0; component < components; component++)                               \
            _Pragma("omp simd") for (int64_t x = 0; x < count; x++)                                \
            {                                                                                      \
                if (to_planes)                                                                     \
                    planes[component * step + x] = mixed[x * components + component];              \
                else                                                                               \
                    mixed[x * components + component] = planes[component * step + x];              \
            }                                                                                      \
    }
/* Three components, or a power of two, can be shuffled in vector registers. */
#define DEFINE_SHUFFLE(T, N)                                                                       \
    VXG_VECTORIZED static void shuffle_##N##_##T(T *restrict planes, T *restrict mixed,            \
                                                 int64_t count, int64_t step, bool to_planes)      \
    {                                                                                              \
        if (to_planes)                                                                             \
            _Pragma("omp simd") for (int64_t x = 0; x < count; x++)                                \
                _Pragma("GCC unroll 8") for (int i = 0; i < (N); i++) planes[i * step + x] =       \
                    mixed[x * (N) + i];                                                            \
        else                                                                                       \
            _Pragma("omp simd") for (int64_t x = 0; x < count; x++)                                \
                _Pragma("GCC unroll 8") for (int i = 0; i < (N); i++) mixed[x * (N) + i] =         \
                    planes[i * step + x];                                                          \
    }
typedef uint32_t __attribute__((may_alias)) word;
typedef uint64_t __attribute__((may_alias)) long_word;
DEFINE_MOVES(word)
DEFINE_MOVES(long_word)
DEFINE_SHUFFLE(word, 2)
DEFINE_SHUFFLE(word, 3)
DEFINE_SHUFFLE(word, 4)
DEFINE_SHUFFLE(word, 8)
DEFINE_SHUFFLE(long_word, 2)
DEFINE_SHUFFLE(long_word, 3)

static void move_components(const plane_group *of, void *planes, void *mixed, int64_t count,
                            int64_t step, bool to_planes)
{
    static void (*const of_words[9])(word *, word *, int64_t, int64_t, bool) = {
        [2] = shuffle_2_word, [3] = shuffle_3_word, [4] = shuffle_4_word, [8] = shuffle_8_word};
    if (of->type == VXG_F32 && of->components <= 8 && of_words[of->components])
        of_words[of->components](planes, mixed, count, step, to_planes);
    else if (of->type == VXG_F32)
        move_word(planes, mixed, count, of->components, step, to_planes);
    else if (of->components == 2)
        shuffle_2_long_word(planes, mixed, count, step, to_planes);
    else if (of->components == 3)
        shuffle_3_long_word(planes, mixed, count, step, to_planes);
    else
        move_long_word(planes, mixed, count, of->components, step, to_planes);
}

static char *element(const plane_group *of, const void *planes, int64_t offset)
{
    return (char *)planes + offset * size_of(of);
}

static void load_run(const plane_group *from, int64_t offset, int64_t count, void *planes,
                     int64_t step, void *interleaved)
{
    vxg_load(from->view, offset, count * from->components, from->type,
             from->components == 1 ? planes : interleaved);
    if (from->components > 1)
        move_components(from, planes, interleaved, count, step, true);
}

/* The place in the view that stands for an index, or -1 beyond a border of zeros. Past the view,
 * which holds all that the body may read, the nearest voxel fills up a vector. */
static int64_t place_in(const host_work *work, const vxg_region *view, int axis, int64_t index)
{
    index = vxg_border_index(work->body->traversal.border, index, work->body->grid.size[axis]);
    return index < 0 ? -1 : min_i64(max_i64(index - view->index[axis], 0), view->size[axis] - 1);
}

/* With a negative `from`, zeros. */
static void copy_voxel(const plane_group *of, void *planes, int64_t step, int64_t to, int64_t from)
{
    for (int64_t plane = 0; plane < of->components * step; plane += step) {
        if (of->type == VXG_F32)
            ((word *)planes)[plane + to] = from < 0 ? 0 : ((word *)planes)[plane + from];
        else
            ((long_word *)planes)[plane + to] = from < 0 ? 0 : ((long_word *)planes)[plane + from];
    }
}

void load_planes(const host_work *work, const plane_group *from, const int64_t *index,
                 int64_t count, void *planes, int64_t step, void *interleaved)
{
    const vxg_region *view = &from->region;
    int64_t row = 0;
    for (int axis = VXG_AXES - 1; axis > 0 && row >= 0; axis--) {
        int64_t place = place_in(work, view, axis, index[axis]);
        row = place < 0 ? -1 : (row + place) * view->size[axis - 1];
    }
    /* Those from `first` to `end` lie in the view. */
    int64_t shift = index[0] - view->index[0];
    int64_t first = row < 0 ? 0 : max_i64(-shift, 0),
            end = row < 0 ? 0 : min_i64(view->size[0] - shift, count);
    if (first < end)
        load_run(from, (row + shift + first) * from->components, end - first,
                 element(from, planes, first), step, interleaved);
    for (int64_t x = first ? 0 : end; x < count; x = x + 1 == first ? end : x + 1) {
        int64_t place = row < 0 ? -1 : place_in(work, view, 0, index[0] + x);
        if (place < 0 || (place - shift >= first && place - shift < end))
            copy_voxel(from, planes, step, x, place < 0 ? -1 : place - shift);
        else
            load_run(from, (row + place) * from->components, 1, element(from, planes, x), step,
                     interleaved);
    }
}

/* The first sample of the view's nearest row, and `index` along x from there. */
static inline int64_t offset_in(const plane_group *of, const int64_t *index)
{
    const vxg_region *view = &of->region;
    int64_t row = 0;
    for (int axis = VXG_AXES - 1; axis > 0; axis--)
        row = (row + min_i64(max_i64(index[axis] - view->index[axis], 0), view->size[axis] - 1)) *
              view->size[axis - 1];
    return (row + index[0] - view->index[0]) * of->components;
}

const void *fetch_planes(const plane_group *from, const int64_t *index, int64_t count, void *planes,
                         int64_t step, void *interleaved)
{
    int64_t first = offset_in(from, index);
    if (from->memory && from->view->type == from->type && from->components == 1 &&
        count % VXG_BODY_VECTOR == 0)
        return from->memory + first * from->sample_size;
    load_run(from, first, count, planes, step, interleaved);
    for (int64_t x = count; x % VXG_BODY_VECTOR != 0; x++)
        copy_voxel(from, planes, step, x, count - 1);
    return planes;
}

void prefetch_voxels(const plane_group *from, const int64_t *index, int64_t count)
{
    if (!from->memory)
        return;
    const char *first = from->memory + offset_in(from, index) * from->sample_size;
    int64_t bytes = min_i64(count * from->components * from->sample_size, MOST_PREFETCHED);
    for (int64_t byte = 0; byte < bytes; byte += CACHE_LINE)
        __builtin_prefetch(first + byte, 0, 2);
}

void store_planes(const plane_group *to, const int64_t *index, int64_t count, const void *planes,
                  int64_t step, void *interleaved)
{
    if (to->components > 1)
        move_components(to, (void *)planes, interleaved, count, step, false);
    vxg_store(to->view, offset_in(to, index), count * to->components, to->type,
              to->components == 1 ? planes : interleaved);
}

/* ---- Setting up ---- */

static vxg_body_function *choose_function(const body *self, bool checks)
{
    vxg_body_function *const *forms =
        self->real == VXG_F32 ? self->source.body->f32 : self->source.body->f64;
    int form = checks ? VXG_BODY_CHECKED : VXG_BODY_PORTABLE;
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool has_avx512 = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw");
    if (!checks && has_avx2 && forms[VXG_BODY_AVX2] &&
        (self->grid.dimension == 2 || self->grid.dimension == 3 || !self->source.counts_axes))
        form = has_avx512 ? VXG_BODY_AVX512 : VXG_BODY_AVX2;
#endif
    return forms[form];
}

typedef struct conversion {
    const vxg_view *from, *to;
} conversion;

static void convert_part(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const conversion *self = data;
    int64_t first = task * SAMPLES_IN_A_TASK;
    vxg_load(self->from, first, min_i64(SAMPLES_IN_A_TASK, self->from->samples - first),
             self->to->type,
             (char *)self->to->write + (size_t)first * vxg_type_size(self->to->type));
}

/* A body looks up reals, so an input of another type is converted first. */
static vxg_status open_sampled(vxg_job *job, const vxg_view *view, vxg_type real,
                               vxg_body_image *image)
{
    const lease *lent = (const lease *)view;
    *image = body_image_of(view);
    image->voxels = lent->memory;
    if (view->type == real && !lent->fused.program)
        return VXG_OK;
    conversion all = {view, vxg_job_scratch(job, real, view->samples)};
    image->voxels = all.to ? all.to->read : NULL;
    return vxg_job_parallel(job, divide_up(view->samples, SAMPLES_IN_A_TASK), 0, convert_part,
                            &all);
}

static void add_group(host_work *work, bool is_input, int which, vxg_type type)
{
    const vxg_view *view = is_input ? work->run->in[which] : work->run->out[which];
    int components =
        (is_input ? work->body->input_components : work->body->output_components)[which];
    plane_group *added = is_input ? &work->in[work->in_count++] : &work->out[work->out_count++];
    *added = (plane_group){view, which, type, .components = components};
    if (view) {
        const lease *lent = (const lease *)view;
        added->region = region_in_grid(work->body, view->region);
        added->memory = lent->fused.program ? NULL : lent->memory;
        added->sample_size = (int64_t)vxg_type_size(view->type);
    }
    work->in_planes += is_input ? components : 0;
    work->most_components = (int)max_i64(work->most_components, components);
}

static vxg_status prepare(host_work *work)
{
    const body *self = work->body;
    vxg_job *job = work->run->job;
    work->checks = job->queue->context->checks;
    work->function = choose_function(self, work->checks);
    work->row.grid = body_grid_of(self);
    work->row.dimension = self->grid.dimension;
    work->row.images = &work->images;
    for (int which = 0; which < VXG_BODY_IMAGES; which++) {
        work->row.in[which] = work->row.integers[which] = NO_VOXELS;
        work->images.of[which].voxels = NO_VOXELS;
        work->row.components[which] = self->input_components[which];
        if (has(self->read, which))
            add_group(work, true, which, self->real);
        if (has(self->read_as_integers, which))
            add_group(work, true, which, VXG_I64);
        if (has(self->written, which))
            add_group(work, false, which,
                      has(self->written_as_integers, which) ? VXG_I64 : self->real);
        if (has(self->sampled, which))
            TRY(open_sampled(job, work->run->in[which], self->real, &work->images.of[which]));
    }
    return VXG_OK;
}

vxg_status body_run_on_host(const body_run *run)
{
    const body *self = run->body;
    host_work work = {.run = run, .body = self};
    vxg_status status =
        body_bind_values(run->job, run->job->filter, &self->source, self->real, work.row.values);
    if (status == VXG_OK)
        status = prepare(&work);
    if (status == VXG_OK)
        status = self->source.is_line ? host_run_lines(&work) : host_run_bricks(&work);
    body_free_values(self, &self->source, work.row.values);
    return status;
}

/* ---- Merging ---- */

/* Merges `count` neighbouring sets of totals into as many others. Their totals lie `step` apart. */
VXG_VECTORIZED static void merge_sets(const body *self, double *own, const double *other, int count,
                                      int64_t step)
{
    for (int total = 0, words; total < self->totals; total += words) {
        double none = no_total(self, total), *to = own + total * step;
        const double *from = other + total * step;
        words = starts_moments(self, total) ? VXG_BODY_WORDS : 1;
        if (words > 1) {
#pragma omp simd
            for (int i = 0; i < count; i++)
                vxg_body_merge_moments(to + i, from + i, step);
        } else if (none == 0) {
#pragma omp simd
            for (int i = 0; i < count; i++)
                to[i] += from[i];
        } else {
#pragma omp simd
            for (int i = 0; i < count; i++)
                to[i] = (none > 0 ? from[i] < to[i] : from[i] > to[i]) ? from[i] : to[i];
        }
    }
}

void merge_totals(const body *self, double *totals, const double *others)
{
    merge_sets(self, totals, others, 1, 1);
    for (int total = self->first_moments; total < self->first_sum; total += VXG_BODY_WORDS)
        vxg_body_centre_moments(totals + total);
}

void merge_lanes(const body *self, double *totals, double *lanes, int count)
{
    for (; count > 1; count -= count / 2)
        merge_sets(self, lanes, lanes + count - count / 2, count / 2, VXG_BODY_PITCH);
    double merged[MOST_TOTALS];
    for (int64_t total = 0; total < self->totals; total++)
        merged[total] = lanes[total * VXG_BODY_PITCH];
    merge_totals(self, totals, merged);
}

static vxg_status finish(vxg_job *job, double *totals, double *measurements)
{
    vxg_filter *filter = job->filter;
    const body *self = filter->body;
    if (lists_totals(self))
        memcpy(measurements, totals, (size_t)self->totals * sizeof *totals);
    for (int i = 0; i < filter_measurement_count(filter); i++)
        measurements[i] = self->finish.body ? 0 : totals[body_measured_total(self, filter, i)];
    if (!self->finish.body)
        return VXG_OK;
    const char *failure = NULL;
    vxg_body_row row = {.failures = &failure};
    vxg_status status = body_bind_values(job, filter, &self->finish, VXG_F64, row.values);
    for (int i = 0; status == VXG_OK && i < self->finish.count; i++) {
        const declared *one = &self->finish.parameters[i];
        int total = body_find_total(self, one->name), position = 0;
        if (one->kind == A_RESULT && measurement_find(filter, one->name, &position) == VXG_OK)
            row.values[i].table = measurements + position;
        else if (total >= 0 && one->kind == DOUBLES)
            row.values[i].table = totals + total;
        else if (total >= 0)
            row.values[i].f64 = totals[total];
    }
    if (status == VXG_OK)
        self->finish.body->f64[0](&row);
    body_free_values(self, &self->finish, row.values);
    return failure ? vxg_fail(VXG_ERROR_ARGUMENT, "%s", failure) : status;
}

static void store_bins(const body_run *run, const vxg_view *bins)
{
    const body_partials *layout = &run->body->partials;
    double values[VXG_BODY_WIDTH];
    for (int64_t first = 0; first < layout->bins; first += VXG_BODY_WIDTH) {
        int64_t count = min_i64(VXG_BODY_WIDTH, layout->bins - first);
        for (int64_t i = 0; i < count; i++) {
            uint64_t sum = 0;
            for (int64_t row = 0; row < layout->rows; row++)
                sum += run->partials[row * layout->row_words + first + i];
            values[i] = (double)(int64_t)sum / layout->bin_scale;
        }
        vxg_store(bins, first, count, VXG_F64, values);
    }
}

vxg_status body_merge_on_host(const body_run *run, const vxg_view *bins,
                              const vxg_view *measurements)
{
    const body *self = run->body;
    if (bins)
        store_bins(run, bins);
    double totals[MOST_TOTALS];
    for (int total = 0; total < self->totals; total++)
        totals[total] = no_total(self, total);
    /* The host's tasks are large, and leave most slots empty. */
    uint64_t empty[MOST_TOTALS];
    size_t bytes = (size_t)self->totals * sizeof *totals;
    memcpy(empty, totals, bytes);
    for (int64_t slot = 0; self->totals && slot < self->partials.slots; slot++) {
        const uint64_t *own = run->partials + body_slot_offset(&self->partials, slot, self->totals);
        if (memcmp(own, empty, bytes) != 0)
            merge_totals(self, totals, (const double *)own);
    }
    for (int total = self->first_moments; total < self->first_sum; total += VXG_BODY_WORDS)
        vxg_body_finish_moments(totals + total);
    return measurements ? finish(run->job, totals, measurements->write) : VXG_OK;
}
