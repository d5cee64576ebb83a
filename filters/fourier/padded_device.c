#include "padded.h"

#include "kernels/fourier/padded.cu.h"

enum { WARP = 32 };

static vxg_kernel *begin(vxg_job *job, const char *name, const vxg_view *array)
{
    vxg_kernel *kernel = vxg_job_kernel(job, padded_cu, name);
    vxg_define_type(kernel, "real", array->type);
    return kernel;
}

static void pad(vxg_job *job, const vxg_view *in, const vxg_view *array, const padded_grid *grid)
{
    vxg_kernel *kernel = begin(job, "pad", array);
    vxg_pass_input(kernel, in);
    vxg_pass_view(kernel, array);
    vxg_pass_struct(kernel, grid, sizeof *grid);
    vxg_launch_over(kernel, WARP * chunk_count(grid->pitch, grid->size));
}

static void multiply(vxg_job *job, const vxg_view *spectrum, const vxg_view *transfer,
                     double points, bool conjugates)
{
    vxg_kernel *kernel = begin(job, "multiply", spectrum);
    vxg_pass_view(kernel, spectrum);
    vxg_pass_view(kernel, transfer);
    vxg_pass_integer(kernel, spectrum->samples);
    vxg_pass_real(kernel, points);
    vxg_pass_integer(kernel, vxg_job_integer(job, "normalize"));
    vxg_pass_integer(kernel, conjugates);
    vxg_launch_over(kernel, spectrum->samples / 2);
}

static void crop(vxg_job *job, const vxg_view *array, const vxg_view *out,
                 const padded_result *result)
{
    vxg_kernel *kernel = begin(job, "crop", array);
    vxg_pass_view(kernel, array);
    vxg_pass_output(kernel, out);
    vxg_pass_struct(kernel, result, sizeof *result);
    vxg_launch_over(kernel, WARP * chunk_count(result->size[0], result->size));
}

const padded_processor padded_on_device = {pad, multiply, crop};
