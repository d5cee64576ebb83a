#include "transform/point_map.h"

#include "core/region.h"
#include "job/job.h"

#include <stdlib.h>

static void write_rows(double rows[12], const vxg_affine *map)
{
    for (int i = 0; i < 12; i++)
        rows[i] = i % 4 < 3 ? map->matrix[i / 4][i % 4] : map->offset[i / 4];
}

static vxg_point_map identity_map(void)
{
    return (vxg_point_map){.last = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
}

/* On the job's side, or without a job on the host. */
static const void *voxels_of(vxg_job *job, vxg_image *image)
{
    if (!job)
        return vxg_image_read(image, VXG_ANY_TYPE);
    /* The lease with the number 0 is that of vxg_job_view, which the next call takes away. */
    const vxg_view *view = lease_read_image(lease_new(job, ANY_IMAGE_VIEW, 1), image);
    return view ? view->read : NULL;
}

/* The stages lie in host memory, wherever their images do. */
static vxg_status build(vxg_job *job, const vxg_object *object, vxg_point_map *map)
{
    const transform_data *self = transform_in(object);
    *map = identity_map();
    if (!self)
        return vxg_last_status();
    write_rows(map->last, &self->stages[self->image_count].affine);
    if (self->image_count == 0)
        return VXG_OK;
    vxg_mapping_stage *stages = calloc((size_t)self->image_count, sizeof *stages);
    if (!(map->stages = stages))
        return error_no_memory();
    for (; map->count < self->image_count; map->count++) {
        const vxg_transform_stage *from = &self->stages[map->count];
        const vxg_info *grid = vxg_image_info(from->image);
        vxg_view view = {voxels_of(job, from->image), .type = grid->type,
                         .region = region_whole(grid), .info = grid};
        if (!view.read)
            return vxg_last_status();
        vxg_affine to_index = vxg_affine_point_to_index(grid);
        write_rows(stages[map->count].affine, &from->affine);
        write_rows(stages[map->count].to_index, &to_index);
        stages[map->count].image = sampler_over(&view, VXG_BORDER_CLAMP);
        stages[map->count].degree = from->degree;
    }
    return VXG_OK;
}

vxg_status point_map_on_host(const vxg_object *object, vxg_point_map *map)
{
    return build(NULL, object, map);
}

void point_map_free(vxg_point_map *map)
{
    free((void *)map->stages);
}

vxg_point_map vxg_job_point_map(vxg_job *job, const vxg_object *transform)
{
    if (!job_allows(job, __func__, COMPUTING) || !transform)
        return identity_map();
    vxg_point_map map;
    const vxg_view *table = NULL;
    if (job_check(job, build(job, transform, &map)) && map.count > 0)
        table =
            vxg_job_table(job, VXG_U8, map.count * (int64_t)sizeof *map.stages, VXG_U8, map.stages);
    point_map_free(&map);
    map.stages = table ? table->read : NULL;
    return vxg_job_status(job) == VXG_OK ? map : identity_map();
}
