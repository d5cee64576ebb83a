#include "projection.h"

#include "kernels/grid/projection.cu.h"

enum { WARP = 32, THREADS = 256, LONG_COLUMN = 256, FEW_COLUMNS = 1 << 15 };

int64_t samples_in_a_load(const vxg_view *in, int64_t run)
{
    return smaller(run & -run, 16 / (int64_t)vxg_type_size(in->type));
}

static vxg_type total_type(int operation, vxg_type type, int64_t length)
{
    size_t size = vxg_type_size(type);
    if (operation == BLOCK_MAXIMUM)
        return size < 4 ? VXG_I32 : type;
    return size <= (operation == BLOCK_DEVIATION ? 1 : 2) && length < 1 << 15 ? VXG_I32 : VXG_F64;
}

/* The order of a sum follows from the whole image's shape, and so is the same for any piece. */
vxg_status projection_on_device(vxg_job *job)
{
    const block_reduction *filter = vxg_job_state(job);
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!in || !out)
        return vxg_job_status(job);
    lines all = projected_lines(job, in);
    bool is_along_rows = vxg_job_integer(job, "projection_dimension") == 0 && all.inner == 1;
    /* A few long columns would leave the card idle. */
    bool are_few = all.length >= LONG_COLUMN && vxg_info_samples(out->info) < FEW_COLUMNS;
    int64_t shares = are_few ? WARP : all.length >= 64 ? THREADS / WARP : 1;
    int64_t width = samples_in_a_load(in, is_along_rows ? all.length : are_few ? 1 : all.inner);
    vxg_type total = total_type(filter->operation, in->type, all.length);
    /* The squares of bytes take many registers, and their sum is the same in any order. */
    if (filter->operation == BLOCK_DEVIATION && total == VXG_I32 && !is_along_rows && !are_few)
        width = smaller(width, 8), shares = smaller(shares, 4);

    vxg_kernel *kernel =
        vxg_job_kernel(job, projection_cu, is_along_rows ? "project_rows" : "project_columns");
    vxg_define_type(kernel, "total", total);
    vxg_define(kernel, "OPERATION", filter->operation);
    vxg_define(kernel, "WIDTH", width);
    vxg_pass_input(kernel, in);
    vxg_pass_output(kernel, out);
    vxg_pass_struct(kernel, &all, sizeof all);
    if (!is_along_rows) {
        int across = shares > 1 ? WARP : THREADS;
        return vxg_launch(kernel, (int64_t[3]){parts(out->samples / width, across)},
                          (int[3]){across, (int)shares}, 0);
    }
    int lane_bits = 0;
    while (1 << lane_bits < WARP && all.length / width >> lane_bits > 4)
        lane_bits++;
    vxg_pass_integer(kernel, lane_bits);
    return vxg_launch(kernel, (int64_t[3]){parts(all.outer << lane_bits, THREADS)},
                      (int[3]){THREADS}, 0);
}
