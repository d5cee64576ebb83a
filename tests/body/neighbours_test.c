/* Bodies that read this voxel and those around it. */
#include "body/bodies.h"

VXG_BODY(second_differences, (real scale), {
    real sum = 0;
    FOR_AXES (axis)
        sum += IN(0, -STEP(axis)) - 2 * IN(0) + IN(0, STEP(axis));
    OUT(0, scale * sum);
});
REGISTER(toy_laplacian, .inputs = 1, .outputs = 1, PARAMETERS({"scale", VXG_REAL, .initial = "1"}),
         .traversal = VXG_TRAVERSAL(&second_differences, .radius = {1, 1, 1, 1}))

START_TEST(gives_known_answers_and_saturates)
{
    assert_values(RUN("toy_laplacian scale=0.5", IMAGE(VXG_F32, "4", 1, 4, 9, 16)), 1.5, 1, 1,
                  -3.5);
    assert_values(RUN("toy_laplacian scale=100", IMAGE(VXG_U8, "4", 1, 4, 9, 16)), 255, 200, 200,
                  0);
}
END_TEST

/* Each neighbour has a weight of its own, so that none can stand in for another. */
VXG_BODY(weigh_neighbours, (), {
    real sum = 0;
    FOR_NEIGHBOURS (step)
        sum += IN(0, step) * (real)(1 + OFFSET(0) + 3 * OFFSET(1) + 7 * OFFSET(2) + 17 * OFFSET(3));
    OUT(0, sum);
});

static vxg_status take_radius_and_border(vxg_job *job)
{
    vxg_traversal *traversal = vxg_job_traversal(job);
    traversal->border = (vxg_border)vxg_job_integer(job, "border");
    return vxg_job_integers(job, "radius", vxg_job_input_info(job, 0)->dimension,
                            traversal->radius);
}
REGISTER(toy_weighing, .inputs = 1, .outputs = 1, .output_type = VXG_F32,
         PARAMETERS({"radius", VXG_INTEGER, VXG_PER_AXIS, "1", .range = "[0, 9]"},
                    {"border", VXG_INTEGER, .initial = "0", .range = "[0, 3]"}),
         .generate_output_information = take_radius_and_border,
         .traversal = VXG_TRAVERSAL(&weigh_neighbours),
         .example = "border=3\nradius=2,1,3 border=2")

static vxg_image *weighed_plainly(vxg_image *image, const int64_t *radius, vxg_border border)
{
    vxg_info info = *vxg_image_info(image), box = info;
    int64_t voxels = vxg_info_samples(&info), here[VXG_AXES], there[VXG_AXES];
    double *sums = test_memory((size_t)voxels * sizeof *sums);
    for (int axis = 0; axis < VXG_AXES; axis++)
        box.size[axis] = 2 * radius[axis] + 1;
    for (int64_t voxel = 0; voxel < voxels; voxel++) {
        index_of_voxel(&info, voxel, here);
        for (int64_t tap = 0, weight; tap < vxg_info_samples(&box); tap++) {
            index_of_voxel(&box, tap, there);
            weight = 1;
            for (int axis = 0; axis < VXG_AXES; axis++) {
                weight += (there[axis] - radius[axis]) * (int64_t[]){1, 3, 7, 17}[axis];
                there[axis] += here[axis] - radius[axis];
            }
            sums[voxel] += (double)weight * value_beyond(image, border, there);
        }
    }
    info.type = VXG_F32;
    return image_of_values(info, voxels, sums);
}

static const struct {
    const char *shape, *text;
    int64_t radius[VXG_AXES];
    vxg_type type;
    vxg_border border;
} boxes[] = {
    {"1100", "3", {3}, VXG_U8, VXG_BORDER_PERIODIC},
    {"532x7", "1", {1, 1}, VXG_I16, VXG_BORDER_ZERO},
    {"3x2", "7,5", {7, 5}, VXG_F64, VXG_BORDER_MIRROR},
    {"36x41x21", "1", {1, 1, 1}, VXG_F32, VXG_BORDER_MIRROR},
    {"19x9x30", "1,0,1", {1, 0, 1}, VXG_U32, VXG_BORDER_PERIODIC},
    {"9x6x25", "0,2,2", {0, 2, 2}, VXG_I64, VXG_BORDER_ZERO},
    {"6x5x4x3", "1", {1, 1, 1, 1}, VXG_U16, VXG_BORDER_CLAMP},
};

START_TEST(finds_each_neighbour_by_each_border)
{
    vxg_image *image = small_numbers(boxes[_i].type, boxes[_i].shape, 1);
    assert_same(
        RUN(formatted("toy_weighing radius=%s border=%d", boxes[_i].text, boxes[_i].border), image),
        weighed_plainly(image, boxes[_i].radius, boxes[_i].border));
}
END_TEST

VXG_BODY(mix_components, (const real *weights, int weights_count), {
    real dot = 0;
    for (int component = 0; component < COMPONENTS(0); component++) {
        OUT(0, component, IN(0, STEP(1), component) * IN(1));
        dot += weights[component % weights_count] * IN(0, 0, component);
    }
    OUT(1, COMPONENTS(2) ? dot + IN(2) : dot);
});

static vxg_status second_output_is_scalar(vxg_job *job)
{
    vxg_job_output_info(job, 1)->components = 1;
    return VXG_OK;
}
REGISTER(toy_mixing, .inputs = 2, .optional_inputs = 1, .outputs = 2,
         .flags = VXG_VECTORS | VXG_MIXED_TYPES,
         PARAMETERS({"weights", VXG_REAL, VXG_LIST, .initial = "1,2"}),
         .generate_output_information = second_output_is_scalar,
         .traversal = VXG_TRAVERSAL(&mix_components, .radius = {0, 1}, .components = VXG_AS_INPUT))

START_TEST(takes_vectors_lists_and_optional_inputs)
{
    vxg_image *vectors = IMAGE(VXG_F32, "1x2:3", 1, 2, 3, 4, 5, 6),
              *factors = IMAGE(VXG_U8, "1x2", 2, 10);
    vxg_filter *mixing = BUILD("toy_mixing in1=@in1 weights=1,10", vectors, factors);
    assert_values(updated_output(mixing), 8, 10, 12, 40, 50, 60);
    assert_values(vxg_output(mixing, 1), 24, 60);
    mixing = BUILD("toy_mixing in1=@in1 in2=@in1 weights=1,10,100,0,0,0", vectors, factors);
    assert_ok(vxg_update(mixing));
    assert_values(vxg_output(mixing, 1), 323, 664);
}
END_TEST

VXG_BODY(replace_label, (int64_t label),
         { OUT_INTEGER(0, IN_INTEGER(0) == label ? IN_INTEGER(0, STEP(0)) : IN_INTEGER(0)); });
REGISTER(toy_relabel, .inputs = 1, .outputs = 1, .types = VXG_INTEGER_TYPES,
         PARAMETERS({"label", VXG_REAL, .initial = "7"}),
         .traversal = VXG_TRAVERSAL(&replace_label, .radius = {1}))

START_TEST(keeps_every_bit_of_a_label)
{
    const uint64_t labels[] = {UINT64_MAX, UINT64_MAX - 1, 3, (1ULL << 53) + 1};
    assert_samples(RUN("toy_relabel label=18446744073709551614",
                       image_of_samples(shape_info(VXG_U64, "4"), labels)),
                   uint64_t, UINT64_MAX, 3, 3, (1ULL << 53) + 1);
    assert_values(RUN("toy_relabel label=-2", IMAGE(VXG_I8, "3", -2, -128, 5)), -128, -128, 5);
}
END_TEST

VXG_BODY(locate, (), {
    FOR_AXES (axis)
        OUT(0, axis, POINT(axis) + (double)(1000 * INDEX(axis) + 100000 * SIZE(axis)));
});
REGISTER(toy_points, .inputs = 1, .outputs = 1, .output_type = VXG_F64,
         .traversal = VXG_TRAVERSAL(&locate, .components = VXG_ONE_PER_AXIS))

START_TEST(knows_its_index_and_point)
{
    assert_values(RUN("change_information output_spacing=2,3 output_origin=10,20 "
                      "output_direction=0,-1,1,0 ! toy_points",
                      IMAGE(VXG_U8, "2x1", 0, 0)),
                  200010, 100020, 201010, 100022);
}
END_TEST

VXG_BODY(elementary, (), {
    const real x = IN(0) / 400;
    OUT(0, exp(x) + tanh(x) * sin(x) + log(fabs(x) + 1) + pow(fabs(x), x) + sqrt(x * x + 1) +
               atan2(x, 2));
});
REGISTER(toy_maths, .inputs = 1, .outputs = 1, .types = VXG_FLOAT_TYPES,
         .traversal = VXG_TRAVERSAL(&elementary), .tolerance = 1e-6)

START_TEST(has_the_same_bits_anywhere_in_a_row)
{
    vxg_image *row = random_image(shape_info(_i ? VXG_F64 : VXG_F32, "531x2"), 2);
    assert_close(RUN("flip flip_axes=1,0 ! toy_maths ! flip flip_axes=1,0", row),
                 RUN("toy_maths", row), 0);
    assert_close(RUN("toy_maths", row),
                 RUN("expression 'x = a / 400; exp(x) + tanh(x) * sin(x) + log(abs(x) + 1) + "
                     "pow(abs(x), x) + sqrt(x * x + 1) + atan2(x, 2)'",
                     row),
                 _i ? 1e-13 : 1e-5);
}
END_TEST

START_TEST(fuses_on_both_sides)
{
    vxg_image *image = small_numbers(VXG_I16, "40x9x5", 3);
    const char *text = "square ! cast f32 ! toy_laplacian ! abs ! cast u8";
    vxg_filter *last = BUILD(text, image);
    vxg_image *fused = updated_output(last);
    ck_assert(explains(last, "square + cast + toy_laplacian + abs + cast"));
    set_option(VXG_OPTION_FUSION, 0);
    assert_same(RUN(text, image), fused);
}
END_TEST

VXG_BODY(number_samples, (vxg_sum sum), {
    OUT(0, IN(0) + IN(1) * (real)(INDEX(0) + SIZE(0) * INDEX(1)));
    SUM(sum, IN(0));
});
REGISTER(toy_samples, .inputs = 2, .outputs = 1, .flags = VXG_VECTORS | VXG_MIXED_GRIDS,
         MEASUREMENTS("sum"),
         .traversal = VXG_TRAVERSAL(&number_samples, .components = VXG_EACH_COMPONENT))

START_TEST(takes_each_component_and_repeats_a_row)
{
    vxg_image *image = IMAGE(VXG_F32, "2x2:2", 9, 9, 9, 9, 0, 0, 0, 0);
    vxg_filter *last =
        BUILD("toy_samples in1=@in1", image, IMAGE(VXG_F32, "2:2", 1, 10, 100, 1000));
    assert_values(updated_output(last), 9, 19, 209, 3009, 4, 50, 600, 7000);
    ck_assert_int_eq(vxg_image_info(vxg_output(last, 0))->components, 2);
    ck_assert_double_eq(updated_measurement(last, "sum"), 36);
    assert_fails(TRY_RUN("toy_samples in1=@in1", image, IMAGE(VXG_F32, "2", 1, 1)),
                 VXG_ERROR_MISMATCH, "in0 has 2 components and in1 has 1");
    assert_fails(TRY_RUN("toy_samples in1=@in1", image, IMAGE(VXG_F32, "1x2:2", 1, 1, 1, 1)),
                 VXG_ERROR_MISMATCH, "in1 has the size");
}
END_TEST

START_TEST(pieces_of_a_row_hold_whole_voxels)
{
    vxg_image *image = random_image(shape_info(VXG_I16, "500000:3"), 1);
    set_limit(2 << 20);
    assert_same(
        RUN("abs name=a ! toy_samples in1=@a name=t , constant size=1 constant=@t.sum", image),
        RUN("abs ! statistics name=s , constant size=1 constant=@s.sum", image));
}
END_TEST

/* It reads each input after it has written both outputs. */
VXG_BODY(exchange, (), {
    OUT(0, 1);
    OUT(1, 2);
    OUT(0, IN(1) + IN(2, STEP(0)));
    OUT(1, IN(0) - IN(1));
});
REGISTER(toy_exchange, .inputs = 3, .outputs = 2,
         .traversal = VXG_TRAVERSAL(&exchange, .radius = {1}))

START_TEST(works_in_place_of_what_it_reads_at_the_voxel_alone)
{
    vxg_image *image = small_numbers(VXG_F32, "600x5x3", 1);
    vxg_filter *wanted = BUILD("toy_exchange in1=@in1 in2=@in2", RUN("square", image),
                               RUN("sqrt", image), RUN("abs", image));
    assert_ok(vxg_update(wanted));
    ck_assert(!explains(wanted, "in place"));

    set_option(VXG_OPTION_FUSION, 0);
    vxg_filter *last = BUILD("sqrt name=b , @in0 ! abs name=c , @in0 ! square ! "
                             "toy_exchange in1=@b in2=@c",
                             image);
    for (int run = 0; run < 3; run++) {
        assert_ok(vxg_modified(last));
        assert_close(updated_output(last), vxg_output(wanted, 0), 0);
        assert_close(vxg_output(last, 1), vxg_output(wanted, 1), 0);
        ck_assert(explains(last, "in place"));
    }
}
END_TEST

START_TEST(passes_the_battery)
{
    assert_conforms(((const char *[]){"toy_laplacian", "toy_weighing", "toy_mixing", "toy_relabel",
                                      "toy_points", "toy_maths"})[_i]);
}
END_TEST

TESTS(neighbours)
{
    ADD_FOR_DEVICES(gives_known_answers_and_saturates);
    ADD_ON("cpu sim cuda", finds_each_neighbour_by_each_border, COUNT(boxes));
    ADD_FOR_DEVICES(takes_vectors_lists_and_optional_inputs);
    ADD_FOR_DEVICES(keeps_every_bit_of_a_label);
    ADD_FOR_DEVICES(knows_its_index_and_point);
    ADD_ON("cpu sim cuda", has_the_same_bits_anywhere_in_a_row, 2);
    ADD_FOR_DEVICES(fuses_on_both_sides);
    ADD_FOR_DEVICES(takes_each_component_and_repeats_a_row);
    ADD_FOR_DEVICES(pieces_of_a_row_hold_whole_voxels);
    ADD_ON("cpu sim cuda", works_in_place_of_what_it_reads_at_the_voxel_alone, 1);
    ADD_ON("cpu sim cuda", passes_the_battery, 6);
}
