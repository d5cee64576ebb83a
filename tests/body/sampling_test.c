/* Bodies that read an input anywhere. */
#include "body/bodies.h"

/* The value, whether it lies inside, and the gradient. */
VXG_BODY(sample_shifted, (const double *shift), {
    double point[VXG_AXES] = {0};
    FOR_AXES (axis)
        point[axis] = POINT(axis) + shift[axis];
    const vxg_sampled found = SAMPLE(1, point);
    OUT(0, 0, found.value);
    OUT(0, 1, found.is_inside);
    FOR_AXES (axis)
        OUT(0, 2 + axis, found.gradient[axis]);
});
REGISTER(toy_sampling, .inputs = 2, .outputs = 1, .flags = VXG_MIXED_GRIDS | VXG_MIXED_TYPES,
         .output_type = VXG_F32, PARAMETERS({"shift", VXG_REAL, VXG_PER_AXIS, .initial = "0.3"}),
         .traversal = VXG_TRAVERSAL(&sample_shifted, .components = 6))

START_TEST(interpolates_with_the_gradient_in_space)
{
    /* The image's x runs along y in space, at 2 mm, and its y against x. */
    const char *text = "@in1 ! change_information output_spacing=2,1 output_origin=1,0 "
                       "output_direction=0,-1,1,0 name=turned , "
                       "@in0 ! toy_sampling in1=@turned shift=0.75,1";
    assert_values(RUN(text, IMAGE(VXG_U8, "2x1", 0, 0), IMAGE(VXG_I16, "2x2", 0, 10, 100, 110)), 30,
                  1, -100, 5, 0, 0, 5, 0, 0, 5, 0, 0);
}
END_TEST

VXG_BODY_F32(interpolate_corners, (), {
    FOR_CORNERS (corner) {
        real position[3] = {0};
        FOR_AXES (axis)
            position[axis] = IN(0, TO_CORNER(corner)) + 0.25F * (real)axis;
        const vxg_sampled found = INTERPOLATE(1, position);
        const real parts[4] = {(real)found.value, (real)found.gradient[0], (real)found.gradient[1], found.is_inside};
        FOR_FIRST (part, 4)
            if (corner == 1)
                OUT(0, part, parts[part]);
}
});
REGISTER(toy_interpolating, .inputs = 2, .outputs = 1, .flags = VXG_MIXED_GRIDS | VXG_MIXED_TYPES,
         .traversal = VXG_TRAVERSAL(&interpolate_corners, .radius = {1, 1, 1}, .components = 4))

START_TEST(interpolates_at_a_position_in_voxels)
{
    vxg_image *image = IMAGE(VXG_I16, "2x2", 0, 10, 100, 150);
    assert_values(
        RUN("@in0 ! toy_interpolating in1=@in1", IMAGE(VXG_F64, "3x1", 9, 0.5, -0.75), image), 95,
        40, 120, 1, 0, 0, 0, 0, 0, 0, 0, 0);
    assert_fails(vxg_update(BUILD("toy_interpolating in1=@in0", IMAGE(VXG_F32, "2", 0, 0))),
                 VXG_ERROR_ARGUMENT, "2 or 3 axes");
}
END_TEST

START_TEST(a_voxel_without_weight_does_not_spread)
{
    vxg_image *image = IMAGE(VXG_F32, "3", 1, INFINITY, 3);
    assert_values(RUN("toy_sampling in1=@in0 shift=0 ! vector_index_selection_cast index=0", image),
                  1, INFINITY, 3);
}
END_TEST

VXG_BODY(look_up, (), {
    const int64_t index[VXG_AXES] = {INPUT_SIZE(1, 0) - 1 - IN_INTEGER(0)};
    OUT(0, AT(1, index, COMPONENTS(1) - 1));
});
REGISTER(toy_table, .inputs = 2, .outputs = 1,
         .flags = VXG_MIXED_GRIDS | VXG_MIXED_TYPES | VXG_VECTORS, .output_type = VXG_F64,
         .traversal = VXG_TRAVERSAL(&look_up))

START_TEST(looks_up_the_nearest_voxel_that_there_is)
{
    assert_values(RUN("@in1 ! square name=table , @in0 ! toy_table in1=@table",
                      IMAGE(VXG_I32, "2x2", 0, 2, -9, 2000000000),
                      IMAGE(VXG_U8, "3:2", 1, 2, 3, 4, 5, 6)),
                  36, 4, 36, 4);
}
END_TEST

VXG_BODY(translate, (), { OUT(0, ENTRY(1, (int)IN(0)) + 100 * ENTRY(1, (int)IN(0), 1)); });
REGISTER(toy_entries, .inputs = 2, .outputs = 1,
         .flags = VXG_MIXED_GRIDS | VXG_MIXED_TYPES | VXG_VECTORS,
         .traversal = VXG_TRAVERSAL(&translate))

START_TEST(finds_the_nearest_entry_of_a_table)
{
    assert_values(RUN("toy_entries in1=@in1", IMAGE(VXG_I16, "4x1x1x1", 1, -5, 2, 3000),
                      IMAGE(VXG_U8, "3:2", 1, 2, 3, 4, 5, 6)),
                  403, 201, 605, 605);
}
END_TEST

START_TEST(passes_the_battery)
{
    assert_conforms(_i ? "toy_table" : "toy_sampling");
}
END_TEST

VXG_BODY(move, (const vxg_point_map *transform, vxg_sum sum), {
    double point[VXG_AXES] = {0};
    FOR_AXES (axis)
        point[axis] = POINT(axis);
    vxg_map_point(transform, point);
    OUT(0, SAMPLE(0, point).value);
    SUM(sum, point[0]);
});

static vxg_status move_in_a_step(vxg_job *job)
{
    return vxg_graft(job, 0, vxg_job_add_body(job, VXG_TRAVERSAL(&move), vxg_job_source(job, 0)),
                     0);
}

#define MOVING                                                                                     \
    .inputs = 1, .outputs = 1, MEASUREMENTS("sum"),                                                \
    PARAMETERS({"transform", VXG_OBJECT, VXG_OPTIONAL, .object_type = &vxg_transform_type})
REGISTER(toy_moving, MOVING, .traversal = VXG_TRAVERSAL(&move))
REGISTER(toy_moving_step, MOVING, .generate_pipeline = move_in_a_step)

/* The limit splits a filter that has totals. */
START_TEST(maps_points_through_a_transform)
{
    vxg_image *in = random_image(shape_info(VXG_F32, "512x300"), 1);
    vxg_filter *last = BUILD(_i == 1 ? "toy_moving_step" : "toy_moving", in);
    if (_i == 2)
        set_limit(4 << 20);
    assert_same(updated_output(last), in);
    const double unmoved = updated_measurement(last, "sum");

    vxg_object *parts[] = {
        vxg_transform_translation(2, (double[]){1, 0}),
        vxg_transform_displacement_field(IMAGE(VXG_F32, "3x1:2", 0, 0, 2, 1, 4, 0))};
    vxg_object *chain = vxg_transform_chain(2, parts), *other = vxg_transform_translation(3, NULL);
    assert_ok(vxg_set_object(last, "transform", chain));
    vxg_image *got = updated_output(last);
    ck_assert(sample_at(got, 0) == sample_at(in, 515) && sample_at(got, 1) == sample_at(in, 6));
    ck_assert(sample_at(got, 2) == sample_at(in, 3));
    ck_assert_double_eq(updated_measurement(last, "sum"), unmoved + 512 * 300 + 6);

    assert_ok(vxg_set_object(last, "transform", other));
    assert_fails(vxg_update(last), VXG_ERROR_MISMATCH, "transform has the dimension 3");
    vxg_object *all[] = {parts[0], parts[1], chain, other};
    for (int i = 0; i < COUNT(all); i++)
        vxg_object_unref(all[i]);
}
END_TEST

TESTS(sampling)
{
    ADD_FOR_DEVICES(interpolates_with_the_gradient_in_space);
    ADD_FOR_DEVICES(interpolates_at_a_position_in_voxels);
    ADD_FOR_DEVICES(a_voxel_without_weight_does_not_spread);
    ADD_FOR_DEVICES(looks_up_the_nearest_voxel_that_there_is);
    ADD_ON("cpu sim cuda", maps_points_through_a_transform, 3);
    ADD_FOR_DEVICES(finds_the_nearest_entry_of_a_table);
    ADD_ON("cpu sim cuda", passes_the_battery, 2);
}
