#include "labels/shapes.h"

#include "kernels/labels/extents.cu.h"
#include "kernels/labels/extents.h"

vxg_status add_feret_diameter(vxg_job *job, const label_map *map, int64_t *const box[6])
{
    const vxg_view *before = vxg_job_scratch(job, VXG_I64, 2 * map->runs + 1);
    const vxg_view *count = vxg_job_scratch(job, VXG_I64, 1);
    extents self = {*map, space_of(vxg_job_input_info(job, 0)),
                    .farthest = borrow_zeros(job, map->rows, sizeof(uint64_t)),
                    .corners_before = memory_in(before),
                    .diameter = add_column(job, map, "feret_diameter", VXG_F64)};
    memcpy((void *)self.box, (const void *)box, sizeof self.box);
    RUN_STEP(job, extents, find_farthest, &self, map->pieces);
    RUN_STEP(job, extents, measure_from_farthest, &self, map->pieces);
    RUN_STEP(job, extents, mark_outer_ends, &self, map->pieces);
    RUN_STEP(job, extents, mark_corners, &self, 2 * map->runs + 1);
    vxg_job_scan(job, VXG_EXCLUSIVE, before, before, count);
    int64_t corners = fetch_count(job, count);
    self.rows_of_corners = borrow(job, corners, sizeof(int64_t));
    for (int i = 0; i < 3; i++)
        self.corners[i] = borrow(job, corners, sizeof(double));
    RUN_STEP(job, extents, list_corners, &self, map->pieces);
    return RUN_STEP(job, extents, measure_from_corners, &self, corners);
}

vxg_status add_oriented_box(vxg_job *job, const label_map *map, const inertia_columns *principal)
{
    extents self = {*map, space_of(vxg_job_input_info(job, 0)),
                    .reaches = borrow(job, 6 * map->pieces, sizeof(uint64_t))};
    memcpy((void *)self.axes, (const void *)principal->axes, sizeof self.axes);
    int axes = self.space.dimension;
    add_numbered_columns(job, "oriented_bounding_box_size", VXG_F64, map->rows, axes,
                         (void *)self.box_size);
    add_axis_columns(job, "oriented_bounding_box_origin", VXG_F64, map->rows, axes,
                     (void *)self.box_origin);
    add_numbered_columns(job, "oriented_bounding_box_direction", VXG_F64, map->rows, axes * axes,
                         (void *)self.box_direction);
    add_numbered_columns(job, "oriented_bounding_box_vertices", VXG_F64, map->rows, axes << axes,
                         (void *)self.box_vertices);
    RUN_STEP(job, extents, tally_reaches, &self, map->pieces);
    merge_tallies(job, map, self.reaches, (tally_layout){.maxima = 6});
    return RUN_STEP(job, extents, report_boxes, &self, map->rows);
}
