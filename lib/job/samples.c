/* Loading and storing through views on the host, which also runs what is fused into them. */
#include "core/convert.h"
#include "core/region.h"
#include "job/job.h"

#include <stdalign.h>
#include <string.h>

enum { CHUNK = 1024 };

vxg_type vxg_stencil_type(vxg_type input, vxg_type output)
{
    bool fits_f32 = input == VXG_F32 || vxg_type_size(input) <= 2;
    return fits_f32 && output != VXG_F64 ? VXG_F32 : VXG_F64;
}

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
        interpret(&lent->fused, offset, count, NULL, values);
        return;
    }
    alignas(64) sample chunk[CHUNK];
    for (int64_t done = 0; done < count; done += CHUNK) {
        int64_t length = min_i64(CHUNK, count - done);
        interpret(&lent->fused, offset + done, length, NULL, chunk);
        convert_samples(type, sample_at(values, type, done), view->type, chunk, length);
    }
}

void vxg_store(const vxg_view *view, int64_t offset, int64_t count, vxg_type type,
               const void *values)
{
    const lease *lent = (const lease *)view;
    if (!allows(lent, offset, count, type, true))
        return;
    if (!lent->fused.program) {
        convert_samples(view->type, sample_at(lent->memory, view->type, offset), type, values,
                        count);
        return;
    }
    const item_layout *result = &lent->fused.program->result;
    alignas(64) sample chunk[CHUNK];
    for (int64_t done = 0; done < count; done += CHUNK) {
        int64_t length = min_i64(CHUNK, count - done), first = offset + done;
        given_values given = {.samples = sample_at(values, type, done), .strides = {1}};
        if (type != view->type) {
            convert_samples(view->type, chunk, type, given.samples, length);
            given.samples = chunk;
        }
        interpret(&lent->fused, first, length, &given,
                  sample_at(lent->memory, result->type, first * result->components));
    }
}

void vxg_load_row(const vxg_view *view, const int64_t index[VXG_AXES], int64_t count, vxg_type type,
                  void *values)
{
    if (!view || count < 1)
        return;
    vxg_region row = {{index[0], index[1], index[2], index[3]}, {count, 1, 1, 1}};
    vxg_region inside = region_clamp(&row, &view->region);
    int64_t components = view->info->components, length = inside.size[0];
    int64_t before = min_i64(max_i64(inside.index[0] - index[0], 0), count - length);
    size_t voxel = (size_t)components * vxg_type_size(type);
    char *first = (char *)values + (size_t)before * voxel, *end = first + (size_t)length * voxel;
    vxg_load(view, vxg_offset(view, inside.index), length * components, type, first);
    copy_samples(voxel, values, 1, first, 0, before);
    copy_samples(voxel, end, 1, end - voxel, 0, count - before - length);
}
