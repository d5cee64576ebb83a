/* Bodies that run along whole lines. */
#include "body/bodies.h"

static vxg_status take_axis(vxg_job *job)
{
    vxg_job_traversal(job)->axis = (int)vxg_job_integer(job, "axis");
    return VXG_OK;
}

/* The sum of the voxels up to this one, less twice that of those from it on. */
VXG_BODY(sum_both_ways, (), {
    STATE(PASS) += IN(0);
    if (PASS == 0)
        KEPT(0) = STATE(0);
    OUT(0, KEPT(0) - 2 * STATE(1));
});
REGISTER(toy_sweeps, .inputs = 1, .outputs = 1, .output_type = VXG_F32,
         PARAMETERS({"axis", VXG_INTEGER, .initial = "0", .range = "[0, 3]"}),
         .generate_output_information = take_axis,
         .traversal = VXG_TRAVERSAL(&sum_both_ways, .passes = 2), .example = "axis=0\naxis=1")

static const struct {
    const char *shape;
    int axis;
} lines[] = {{"700", 0},    {"300x19x2", 0}, {"18x3", 0},   {"7x2", 0},
             {"150x11", 1}, {"21x5x17", 2},  {"3x4x2x9", 3}};

START_TEST(goes_forth_and_back_along_any_axis)
{
    vxg_image *image = small_numbers(_i % 2 ? VXG_U8 : VXG_F64, lines[_i].shape, 1);
    vxg_info info = *vxg_image_info(image);
    int64_t voxels = vxg_info_samples(&info), index[VXG_AXES];
    const int axis = lines[_i].axis;
    double *wanted = test_memory((size_t)voxels * sizeof *wanted);
    for (int64_t voxel = 0; voxel < voxels; voxel++) {
        index_of_voxel(&info, voxel, index);
        const int64_t here = index[axis];
        for (index[axis] = 0; index[axis] < info.size[axis]; index[axis]++)
            wanted[voxel] += ((index[axis] <= here) - 2 * (index[axis] >= here)) *
                             value_beyond(image, VXG_BORDER_ZERO, index);
    }
    info.type = VXG_F32;
    assert_same(RUN(formatted("toy_sweeps axis=%d", axis), image),
                image_of_values(info, voxels, wanted));
}
END_TEST

VXG_BODY(place_of_maximum, (), {
    if (POSITION == 0 || IN(0) > STATE(0)) {
        STATE(0) = IN(0);
        STATE(1) = (real)POSITION;
    }
    OUT(0, STATE(1) / (real)LENGTH);
});

static vxg_status project(vxg_job *job)
{
    vxg_job_output_info(job, 0)->size[vxg_job_integer(job, "axis")] = 1;
    return take_axis(job);
}
REGISTER(toy_projection, .inputs = 1, .outputs = 1, .output_type = VXG_F32,
         PARAMETERS({"axis", VXG_INTEGER, .initial = "0", .range = "[0, 3]"}),
         .generate_output_information = project, .traversal = VXG_TRAVERSAL(&place_of_maximum),
         .example = "axis=0\naxis=2")

START_TEST(a_projection_keeps_what_the_last_voxel_writes)
{
    vxg_image *image = IMAGE(VXG_I8, "4x2", -5, -1, -3, -2, 9, -4, 3, 10);
    assert_values(RUN("toy_projection axis=0", image), 0.25, 0.75);
    assert_values(RUN("toy_projection axis=1", image), 0.5, 0, 0.5, 0.5);
    assert_fails(TRY_RUN("toy_projection axis=2", image), VXG_ERROR_ARGUMENT, "there is no axis 2");
}
END_TEST

START_TEST(passes_the_battery)
{
    assert_conforms(_i ? "toy_projection" : "toy_sweeps");
}
END_TEST

TESTS(lines)
{
    ADD_ON("cpu sim cuda", goes_forth_and_back_along_any_axis, COUNT(lines));
    ADD_FOR_DEVICES(a_projection_keeps_what_the_last_voxel_writes);
    ADD_ON("cpu sim cuda", passes_the_battery, 2);
}
