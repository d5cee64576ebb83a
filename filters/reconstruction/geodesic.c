/* Filters that are a grey reconstruction with a step before or after it. */
#include "labels/connectivity.h"
#include "morphology/dilation.h"
#include "reconstruction/relief.h"

static vxg_filter *add_with(vxg_job *job, const char *name, vxg_filter *first, vxg_filter *second)
{
    vxg_filter *added = vxg_add(vxg_job_pipeline(job), name, first);
    vxg_connect(added, 1, second, 0);
    return added;
}

static vxg_filter *add_reconstruction(vxg_job *job, bool erodes, vxg_filter *marker,
                                      vxg_filter *mask)
{
    vxg_filter *added = add_with(
        job, erodes ? "reconstruction_by_erosion" : "reconstruction_by_dilation", marker, mask);
    vxg_job_forward(job, "fully_connected", added, "fully_connected");
    return added;
}

#define STEP(step, count, text)                                                                    \
    {                                                                                              \
        .struct_size = sizeof(vxg_filter_type), .name = (step), .help = "A private step.",         \
        .inputs = (count), .outputs = 1, .expression = (text)                                      \
    }

/* Each pair is for a dilation and an erosion. */
static const vxg_filter_type limits[] = {STEP("under_mask", 2, "a != a || b < a ? b : a"),
                                         STEP("over_mask", 2, "b != b || b > a ? b : a")};
static const vxg_filter_type unchanged[] = {STEP("keep_unchanged", 3, "a == b ? c : pixel(-inf)"),
                                            STEP("keep_unchanged", 3, "a == b ? c : pixel(inf)")};

static vxg_status geodesic(vxg_job *job, bool erodes)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *mask = vxg_job_source(job, 1);
    vxg_filter *step = vxg_add_type(inner, &dilation_step, vxg_job_source(job, 0));
    vxg_set_text(step, "kernel_type", vxg_job_integer(job, "fully_connected") ? "box" : "cross");
    vxg_set_integer(step, "erodes", erodes);
    if (!vxg_job_integer(job, "run_one_iteration"))
        return vxg_graft(job, 0, add_reconstruction(job, erodes, step, mask), 0);
    vxg_filter *limited = vxg_add_type(inner, &limits[erodes], step);
    vxg_connect(limited, 1, mask, 0);
    return vxg_graft(job, 0, limited, 0);
}

static vxg_status by_reconstruction(vxg_job *job, bool closes)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *input = vxg_job_source(job, 0);
    vxg_filter *marker = vxg_add(inner, closes ? "grayscale_dilate" : "grayscale_erode", input);
    vxg_job_forward(job, "kernel_radius", marker, "kernel_radius");
    vxg_job_forward(job, "kernel_type", marker, "kernel_type");
    vxg_filter *rebuilt = add_reconstruction(job, closes, marker, input);
    if (!vxg_job_integer(job, "preserve_intensities"))
        return vxg_graft(job, 0, rebuilt, 0);
    vxg_filter *kept = vxg_add_type(inner, &unchanged[closes], marker);
    vxg_connect(kept, 1, rebuilt, 0);
    vxg_connect(kept, 2, input, 0);
    return vxg_graft(job, 0, add_reconstruction(job, closes, kept, input), 0);
}

static vxg_status h_residue(vxg_job *job, bool of_hollows)
{
    vxg_filter *input = vxg_job_source(job, 0);
    vxg_filter *cut = vxg_add(vxg_job_pipeline(job), of_hollows ? "h_minima" : "h_maxima", input);
    vxg_job_forward(job, "height", cut, "height");
    vxg_job_forward(job, "fully_connected", cut, "fully_connected");
    return vxg_graft(
        job, 0, add_with(job, "subtract", of_hollows ? cut : input, of_hollows ? input : cut), 0);
}

#define COMPOSITE(filter, build, is_dual, ...)                                                     \
    static vxg_status filter(vxg_job *job)                                                         \
    {                                                                                              \
        return build(job, is_dual);                                                                \
    }                                                                                              \
    const vxg_filter_type filter##_filter = {.struct_size = sizeof(vxg_filter_type),               \
                                             .name = #filter,                                      \
                                             .outputs = 1,                                         \
                                             .generate_pipeline = (filter),                        \
                                             __VA_ARGS__}

#define RUN_ONE_ITERATION                                                                          \
    {                                                                                              \
        "run_one_iteration", VXG_BOOLEAN, 0, "0",                                                  \
            .help = "Takes one step, rather than all until nothing changes."                       \
    }
#define PRESERVE_INTENSITIES                                                                       \
    {                                                                                              \
        "preserve_intensities", VXG_BOOLEAN, 0, "0",                                               \
            .help = "Reconstructs once more, from the input's values where the first time "        \
                    "changed nothing."                                                             \
    }

COMPOSITE(grayscale_geodesic_dilate, geodesic, false, .inputs = 2,
          .help = "Dilates the marker in0 voxel by voxel, and keeps it under the mask in1.",
          .parameters = PARAMETERS(RUN_ONE_ITERATION, FULLY_CONNECTED));

COMPOSITE(grayscale_geodesic_erode, geodesic, true, .inputs = 2,
          .help = "Erodes the marker in0 voxel by voxel, and keeps it over the mask in1.",
          .parameters = PARAMETERS(RUN_ONE_ITERATION, FULLY_CONNECTED));

COMPOSITE(opening_by_reconstruction, by_reconstruction, false, .inputs = 1,
          .help = "Removes bright details smaller than an element, and keeps the others' shapes.",
          .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, FULLY_CONNECTED,
                                   PRESERVE_INTENSITIES));

COMPOSITE(closing_by_reconstruction, by_reconstruction, true, .inputs = 1,
          .help = "Removes dark details smaller than an element, and keeps the others' shapes.",
          .parameters = PARAMETERS(KERNEL_RADIUS, KERNEL_TYPE, FULLY_CONNECTED,
                                   PRESERVE_INTENSITIES));

COMPOSITE(h_convex, h_residue, false, .inputs = 1,
          .help = "Gives the top of each peak, up to a height: the input less its h_maxima.",
          .parameters = PARAMETERS(HEIGHT, FULLY_CONNECTED), .example = "height=20");

COMPOSITE(h_concave, h_residue, true, .inputs = 1,
          .help = "Gives the depth of each hollow, up to a height: its h_minima less the input.",
          .parameters = PARAMETERS(HEIGHT, FULLY_CONNECTED), .example = "height=20");
