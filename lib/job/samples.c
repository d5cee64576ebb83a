/* Loading and storing through views on the host, which also runs what is fused into them. */
#include "core/convert.h"
#include "core/region.h"
#include "job/traversal.h"

#include <stdalign.h>
#include <string.h>

enum { CHUNK = 1024, LARGER_THAN_CACHES = 32 << 20, MOST_PREFETCHED = 4096, ROWS_AHEAD = 2 };

static bool allows(const lease *lent, int64_t offset, int64_t count, vxg_type type, bool writes)
{
    if (!lent)
        return false;
    bool is_readable = lent->role != OUTPUT_VIEW || lent->view.read;
    if (lent->job->side == ON_HOST && (writes ? lent->is_writable : is_readable) && offset >= 0 &&
        count >= 0 && count <= lent->view.samples - offset && type >= VXG_U8 && type <= VXG_F64)
        return true;
    lent->job->overran = true;
    return false;
}

static char *sample_at(const void *samples, vxg_type type, int64_t offset)
{
    return (char *)samples + (size_t)offset * vxg_type_size(type);
}

void vxg_load(const vxg_view *view, int64_t offset, int64_t count, vxg_type type, void *values)
{
    const lease *lent = (const lease *)view;
    if (!allows(lent, offset, count, type, false))
        return;
    if (!lent->fused.program) {
        convert_samples(type, values, view->type, sample_at(lent->memory, view->type, offset),
                        count);
        return;
    }
    if (type == view->type) {
        interpret(&lent->fused, offset, count, NULL, values, false);
        return;
    }
    alignas(64) sample chunk[CHUNK];
    for (int64_t done = 0; done < count; done += CHUNK) {
        int64_t length = min_i64(CHUNK, count - done);
        interpret(&lent->fused, offset + done, length, NULL, chunk, false);
        convert_samples(type, sample_at(values, type, done), view->type, chunk, length);
    }
}

/* Whether what is written would leave the cache before anything reads it. */
static bool streams(const lease *lent, int64_t bytes_in_a_sample)
{
    return lent->role == OUTPUT_VIEW && !lent->job->in_place &&
           lent->view.samples * bytes_in_a_sample >= LARGER_THAN_CACHES;
}

void compute_output(const lease *out, int64_t first, int64_t count, const given_values *given)
{
    const item_layout *result = &out->fused.program->result;
    int64_t size = (int64_t)vxg_type_size(result->type);
    interpret(&out->fused, first, count, given,
              (char *)out->memory + first * result->components * size, streams(out, size));
}

void vxg_store(const vxg_view *view, int64_t offset, int64_t count, vxg_type type,
               const void *values)
{
    const lease *lent = (const lease *)view;
    if (!allows(lent, offset, count, type, true))
        return;
    int64_t size = (int64_t)vxg_type_size(view->type);
    if (!lent->fused.program && !streams(lent, size)) {
        convert_samples(view->type, (char *)lent->memory + offset * size, type, values, count);
        return;
    }
    alignas(64) sample chunk[CHUNK];
    for (int64_t done = 0; done < count; done += CHUNK) {
        int64_t length = min_i64(CHUNK, count - done), first = offset + done;
        const void *samples = sample_at(values, type, done);
        if (type != view->type) {
            convert_samples(view->type, chunk, type, samples, length);
            samples = chunk;
        }
        if (lent->fused.program)
            compute_output(lent, first, length, &(given_values){&samples, .stride = 1});
        else
            stream_bytes((char *)lent->memory + first * size, samples, (size_t)(length * size));
    }
}

/* Rows are mostly read in order, and the memory can deliver one while the caller works. */
static void prefetch(const vxg_view *view, int64_t offset, int64_t count)
{
    const lease *lent = (const lease *)view;
    if (lent->fused.program || offset + count > view->samples)
        return;
    int64_t size = (int64_t)vxg_type_size(view->type);
    for (int64_t byte = 0; byte < min_i64(count * size, MOST_PREFETCHED); byte += CACHE_LINE)
        __builtin_prefetch((const char *)lent->memory + offset * size + byte, 0, 2);
}

void vxg_load_row(const vxg_view *view, const int64_t index[VXG_AXES], int64_t count, vxg_type type,
                  void *values)
{
    if (!view || count < 1)
        return;
    const int64_t *start = view->region.index, *size = view->region.size;
    int64_t components = view->info->components, offset = 0, x = 0;
    for (int axis = VXG_AXES - 1; axis >= 0; axis--) {
        x = min_i64(max_i64(index[axis] - start[axis], 0), size[axis] - 1);
        offset = offset * size[axis] + x;
    }
    int64_t length = max_i64(min_i64(index[0] - start[0] + count, size[0]) - x, 1);
    int64_t before = min_i64(max_i64(start[0] - index[0], 0), count - length);
    size_t voxel = (size_t)components * vxg_type_size(type);
    char *first = (char *)values + (size_t)before * voxel, *end = first + (size_t)length * voxel;
    vxg_load(view, offset * components, length * components, type, first);
    copy_samples(voxel, values, 1, first, 0, before);
    copy_samples(voxel, end, 1, end - voxel, 0, count - before - length);
    prefetch(view, (offset + ROWS_AHEAD * size[0]) * components, length * components);
}
