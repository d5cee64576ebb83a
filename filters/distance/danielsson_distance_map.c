/* These have ITK's names and outputs, but exact distances where Danielsson's sweeps miss the
 * nearest voxel now and then. The slower search for that voxel runs only if an output needs it. */
#include "distance/distance_map.h"
#include "steps.h"

#include "kernels/distance/voronoi.cu.h"
#include "kernels/distance/voronoi.h"

#include <inttypes.h>

#define INPUT_IS_BINARY                                                                            \
    {                                                                                              \
        "input_is_binary", VXG_BOOLEAN, 0, "0", .help = "Makes output 1 all ones."                 \
    }
#define UNITS                                                                                      \
    {"squared_distance", VXG_BOOLEAN, 0, "0", .help = "Gives squares."},                           \
    {                                                                                              \
        "use_image_spacing", VXG_BOOLEAN, 0, "0",                                                  \
            .help = "Measures in millimetres rather than in voxels. ITK's C++ default is 1."       \
    }

static void describe_vectors(vxg_job *job, int output)
{
    vxg_info *vectors = vxg_job_output_info(job, output);
    vectors->type = VXG_I64;
    vectors->components = vectors->dimension;
}

static vxg_status describe_nearest(vxg_job *job)
{
    describe_vectors(job, 1);
    return VXG_OK;
}

static vxg_status find_nearest(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    voronoi self = {samples_in(vxg_job_input(job, 0, VXG_ANY_TYPE)),
                    samples_in(vxg_job_output(job, 0, VXG_ANY_TYPE)),
                    .voxels = vxg_info_samples(grid),
                    .vectors = memory_in(vxg_job_output(job, 1, VXG_I64)),
                    .dimension = grid->dimension,
                    .is_binary = vxg_job_integer(job, "input_is_binary")};
    self.sites = borrow(job, self.voxels, sizeof(int64_t));
    self.stacks = self.vectors; /* which are written last */
    for (int axis = 0; axis < 3; axis++) {
        self.size[axis] = grid->size[axis];
        self.spacing[axis] = vxg_job_integer(job, "use_image_spacing") ? grid->spacing[axis] : 1;
    }
    RUN_STEP(job, voronoi, find_objects, &self, self.voxels);
    for (; self.axis < grid->dimension; self.axis++)
        RUN_STEP(job, voronoi, sweep_line, &self, self.voxels / self.size[self.axis]);
    return RUN_STEP(job, voronoi, report_sites, &self, self.voxels);
}

static const vxg_filter_type nearest_objects = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "nearest_objects",
    .help = "Gives the value of the nearest voxel that is not 0, and the steps to it.",
    .inputs = 1,
    .outputs = 2,
    .flags = VXG_REPEATABLE,
    .parameters = PARAMETERS(INPUT_IS_BINARY, UNITS),
    .generate_output_information = describe_nearest,
    .generate_data = find_nearest,
    .gpu_generate_data = find_nearest,
};

static vxg_status describe_maps(vxg_job *job)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    for (int axis = 0; axis < grid->dimension; axis++)
        if (grid->size[axis] > 1 << SITE_BITS)
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "axis %d has %" PRId64 " voxels, above the limit of %d", axis,
                            grid->size[axis], 1 << SITE_BITS);
    vxg_job_output_info(job, 0)->type = VXG_F32;
    describe_vectors(job, 2);
    return check_distance_grid(job, vxg_job_integer(job, "use_image_spacing"));
}

static vxg_filter *graft_maps(vxg_job *job, vxg_filter *distances)
{
    vxg_filter *nearest =
        vxg_add_type(vxg_job_pipeline(job), &nearest_objects, vxg_job_source(job, 0));
    vxg_job_forward(job, "use_image_spacing", nearest, "use_image_spacing");
    vxg_job_forward(job, "use_image_spacing", distances, "use_image_spacing");
    vxg_job_forward(job, "squared_distance", distances, "squared_distance");
    vxg_graft(job, 0, distances, 0);
    vxg_graft(job, 1, nearest, 0);
    vxg_graft(job, 2, nearest, 1);
    return nearest;
}

static vxg_status build_unsigned(vxg_job *job)
{
    vxg_filter *nearest = graft_maps(job, add_distances(job, vxg_job_source(job, 0)));
    return vxg_job_forward(job, "input_is_binary", nearest, "input_is_binary");
}

/* The contour is what touches the background by a face or an edge. */
static vxg_status build_signed(vxg_job *job)
{
    vxg_filter *distances = add_signed_distances(job, vxg_job_source(job, 0), "ball", false);
    graft_maps(job, distances);
    return vxg_job_forward(job, "inside_is_positive", distances, "inside_is_positive");
}

#define DANIELSSON                                                                                 \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .outputs = 3, .types = VXG_INTEGER_TYPES, \
    .dimensions = VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3),                                            \
    .generate_output_information = describe_maps, .tolerance = 1e-6,                               \
    .example = "in0=@mask , @in0 ! binary_threshold 90 name=mask"

const vxg_filter_type danielsson_distance_map_filter = {
    DANIELSSON,
    .name = "danielsson_distance_map",
    .help = "Gives the distance to the nearest voxel that is not 0, its value (a Voronoi map), and "
            "the steps to it.",
    .parameters = PARAMETERS(INPUT_IS_BINARY, UNITS),
    .generate_pipeline = build_unsigned,
};

const vxg_filter_type signed_danielsson_distance_map_filter = {
    DANIELSSON,
    .name = "signed_danielsson_distance_map",
    .help = "Gives the distance to the object's outermost voxels, negative inside, and the other "
            "outputs of danielsson_distance_map.",
    .parameters = PARAMETERS(INSIDE_IS_POSITIVE, UNITS),
    .generate_pipeline = build_signed,
};
