/* Transforms as values. tests/python/transform_cases.py compares every kind with SimpleITK. */
#include "pipeline/toys.h"

#include <voxgraft/point_map.h>

#include <math.h>

#define assert_refused(made, status, words)                                                        \
    assert_fails((made) ? VXG_OK : vxg_last_status(), status, words)

static void assert_near(int64_t count, const double *got, int64_t wanted_count,
                        const double *wanted)
{
    ck_assert_int_eq(count, wanted_count);
    for (int64_t i = 0; i < count; i++)
        ck_assert_msg(fabs(got[i] - wanted[i]) < 1e-12, "value %d is %.17g, not %g", (int)i, got[i],
                      wanted[i]);
}

#define assert_list(get, transform, ...)                                                           \
    do {                                                                                           \
        double values[64];                                                                         \
        assert_near(get(transform, values), values, VALUES(__VA_ARGS__));                          \
    } while (0)

static const double *moved(const vxg_object *transform, double x, double y, double z)
{
    double *point = test_memory(3 * sizeof *point);
    assert_ok(vxg_transform_points(transform, 1, (double[]){x, y, z}, point));
    return point;
}

START_TEST(a_copy_has_other_parameters)
{
    vxg_object *turn = vxg_transform_euler(2, (double[]){M_PI / 2}, (double[]){1, 2}, NULL);
    vxg_object *back = vxg_transform_with_parameters(turn, VALUES(-M_PI / 2, 0, 0));
    vxg_object *centred = vxg_transform_with_fixed_parameters(turn, VALUES(3, 4));
    ck_assert_str_eq(vxg_transform_kind(back), "euler");
    assert_list(vxg_transform_parameters, centred, M_PI / 2, 1, 2);
    assert_near(2, moved(turn, 1, 0, 0), VALUES(1, 3));
    assert_near(2, moved(back, 1, 0, 0), VALUES(0, -1));
    assert_near(2, moved(centred, 3, 4, 0), VALUES(4, 6));

    vxg_object *chain = vxg_transform_chain(2, (vxg_object *[]){centred, back});
    vxg_object *product = vxg_transform_compose(back, centred);
    assert_list(vxg_transform_parameters, chain, M_PI / 2, 1, 2, -M_PI / 2, 0, 0);
    assert_list(vxg_transform_fixed_parameters, chain, 3, 4, 0, 0);
    assert_list(vxg_transform_parameters, product, 1, 0, 0, 1, 3, -8);
    ck_assert(vxg_transform_part(chain, 1) == back && !vxg_transform_part(chain, 2));
    vxg_object *all[] = {turn, back, centred, chain, product};
    for (int i = 0; i < COUNT(all); i++)
        vxg_object_unref(all[i]);
}
END_TEST

/* Such angles cannot be told apart, and the versor of a half turn has no scalar part. */
START_TEST(parameters_are_found_in_gimbal_lock_and_for_large_turns)
{
    static const double angles[][3] = {{M_PI / 2, 0.3, -M_PI / 2},
                                       {M_PI / 2, M_PI / 2, M_PI / 2},
                                       {0, M_PI / 2, 1},
                                       {3, 0.1, 0},
                                       {0.1, 3, 0},
                                       {0, 0.1, -3}};
    for (int i = 0; i < 2 * COUNT(angles); i++) {
        const double *turn = angles[i / 2];
        vxg_object *made = i % 2 ? vxg_transform_euler(3, turn, NULL, turn)
                                 : vxg_transform_similarity(3, -2, turn, turn, NULL);
        vxg_object *inverse = vxg_transform_inverse(made);
        double values[7];
        vxg_object *remade = vxg_transform_with_parameters(
            inverse, vxg_transform_parameters(inverse, values), values);
        const double *there = moved(made, 1, 2, 3),
                     *back = moved(remade, there[0], there[1], there[2]);
        double allowed = i == 2 ? 1e-3 : 1e-11; /* ITK cuts the versor of a half turn */
        for (int axis = 0; axis < 3; axis++)
            ck_assert_double_eq_tol(back[axis], axis + 1, allowed);
        vxg_object_unref(made);
        vxg_object_unref(inverse);
        vxg_object_unref(remade);
    }
}
END_TEST

START_TEST(a_bspline_weighs_its_control_points)
{
    double parameters[32] = {[5] = 36, [16 + 6] = 72}, matrix[64];
    vxg_object *spline = vxg_transform_new("bspline", 2, 32, parameters,
                                           VALUES(4, 4, -0.1, -0.1, 0.1, 0.1, 1, 0, 0, 1));
    assert_near(2, moved(spline, 0, 0, 0), VALUES(16, 8));
    assert_near(2, moved(spline, 0.1, 0.1, 0), VALUES(1.1, 8.1));
    assert_near(2, moved(spline, 0.11, 0, 0), VALUES(0.11, 0));
    assert_ok(vxg_transform_jacobian(spline, (double[]){0, 0}, matrix));
    assert_near(4, matrix, VALUES(1, 0, 240, 1));
    assert_ok(vxg_transform_parameter_jacobian(spline, (double[]){0, 0}, matrix));
    assert_near(3, (double[]){matrix[5], matrix[16 + 5], matrix[32 + 16 + 6]},
                VALUES(4.0 / 9, 0, 1.0 / 9));

    vxg_object *shifted =
        vxg_transform_with_fixed_parameters(spline, VALUES(4, 4, 0, 0, 1, 1, 1, 0, 0, 1));
    vxg_object *finer =
        vxg_transform_with_fixed_parameters(spline, VALUES(5, 4, 0, 0, 1, 1, 1, 0, 0, 1));
    assert_near(2, moved(shifted, 1, 1, 0), VALUES(17, 9));
    assert_near(2, moved(finer, 1, 1, 0), VALUES(1, 1));
    assert_refused(vxg_transform_inverse(spline), VXG_ERROR_UNSUPPORTED, "no inverse");
    vxg_object_unref(spline);
    vxg_object_unref(shifted);
    vxg_object_unref(finer);
}
END_TEST

START_TEST(a_region_holds_all_that_a_field_can_reach)
{
    const vxg_info *grid = vxg_image_info(random_image(shape_info(VXG_U8, "100x1"), 1));
    vxg_object *field =
        vxg_transform_displacement_field(IMAGE(VXG_F32, "4x1:2", 10, 0, 20, 0, 70, 0, NAN, 0));
    vxg_region near = {{0}, {1, 1, 1, 1}}, all = {{3}, {1, 1, 1, 1}};
    assert_ok(vxg_transform_region(field, grid, grid, &near));
    assert_ok(vxg_transform_region(field, grid, grid, &all));
    ck_assert(near.index[0] == 0 && near.size[0] == 12 && all.size[0] == 100);
    assert_near(2, moved(field, 2, 0, 0), VALUES(72, 0));
    vxg_object_unref(field);
}
END_TEST

START_TEST(bad_values_are_refused)
{
    assert_refused(vxg_transform_new("eulre", 3, 0, NULL, 0, NULL), VXG_ERROR_ARGUMENT,
                   "the nearest is euler");
    assert_refused(vxg_transform_new("versor", 2, 0, NULL, 0, NULL), VXG_ERROR_ARGUMENT,
                   "must have the dimension 3");
    assert_refused(vxg_transform_new("euler", 3, VALUES(1, 2), 0, NULL), VXG_ERROR_ARGUMENT,
                   "Parameters has 2 values, and must have 6");
    assert_refused(vxg_transform_new("euler", 3, -1, NULL, 0, NULL), VXG_ERROR_ARGUMENT,
                   "-1 values");
    assert_refused(vxg_transform_new("bspline", 2, 0, NULL, 0, NULL), VXG_ERROR_ARGUMENT,
                   "FixedParameters has 0 values, and must have 10");
    assert_refused(vxg_transform_bspline(random_image(shape_info(VXG_F32, "4x3:2"), 1)),
                   VXG_ERROR_ARGUMENT, "has 3 along axis 1");
    assert_refused(vxg_transform_chain(0, NULL), VXG_ERROR_ARGUMENT, "needs a part");

    vxg_object *flat = vxg_transform_new("affine", 2, VALUES(0.1, 0.3, 0.3, 0.9, 0, 0), 0, NULL);
    vxg_object *text = vxg_text_new("euler");
    assert_refused(vxg_transform_inverse(flat), VXG_ERROR_ARGUMENT, "singular");
    assert_refused(vxg_transform_with_parameters(flat, VALUES(1, 0, 0, NAN, 0, 0)),
                   VXG_ERROR_ARGUMENT, "not finite");
    assert_refused(vxg_transform_compose(flat, text), VXG_ERROR_MISMATCH, "not a transform");
    ck_assert(vxg_transform_parameters(text, NULL) == -1 && !vxg_transform_kind(NULL));
    vxg_object_unref(flat);
    vxg_object_unref(text);
}
END_TEST

/* Each voxel of the input is a point, and the output has the mapped point and its Jacobian. */
VXG_SHARED_SOURCE(
    map_one_text,
    VXG_INLINE void map_one(const vxg_point_map *map, const double *from, double *to) {
        for (int axis = 0; axis < 3; axis++)
            to[axis] = from[axis];
        vxg_map_point_with_jacobian(map, to, to + 3);
    });

static vxg_status map_all(vxg_job *job)
{
    static const char source[] = VXG_KERNEL_SOURCE(
        __global__ void map_all(vxg_point_map map, const double *from, double *to, int64_t count) {
            if (vxg_thread() < count)
                map_one(&map, from + 3 * vxg_thread(), to + 12 * vxg_thread());
        });
    vxg_point_map map = vxg_job_point_map(job, vxg_job_object(job, "transform"));
    const vxg_view *in = vxg_job_input(job, 0, VXG_F64), *out = vxg_job_output(job, 0, VXG_F64);
    int64_t count = in && out ? in->samples / 3 : 0;
    if (!vxg_job_on_device(job)) {
        for (int64_t i = 0; i < count; i++)
            map_one(&map, (const double *)in->read + 3 * i, (double *)out->write + 12 * i);
        return vxg_job_status(job);
    }
    vxg_kernel *kernel = vxg_job_kernel(job, source, "map_all");
    vxg_include(kernel, map_one_text);
    vxg_pass_struct(kernel, &map, sizeof map);
    vxg_pass_view(kernel, in);
    vxg_pass_view(kernel, out);
    vxg_pass_integer(kernel, count);
    return vxg_launch_over(kernel, count);
}

static vxg_status describe_mapped(vxg_job *job)
{
    vxg_job_output_info(job, 0)->components = 12;
    return VXG_OK;
}

START_TEST(hooks_and_kernels_map_points_with_the_same_bits)
{
    vxg_object *parts[] = {
        vxg_transform_bspline(random_image_between(shape_info(VXG_F32, "7x6x7:3"), 1, -1, 1)),
        vxg_transform_euler(3, (double[]){0.1, 0.2, 0.3}, NULL, NULL),
        vxg_transform_displacement_field(
            random_image_between(shape_info(VXG_I8, "4x5x6:3"), 2, -2, 2)),
        vxg_transform_displacement_field(
            random_image_between(shape_info(VXG_F64, "6x5x4:3"), 3, -1, 1))};
    vxg_object *chain = vxg_transform_chain(COUNT(parts), parts);
    vxg_image *points = random_image_between(shape_info(VXG_F64, "50:3"), 4, 0, 5);
    static const vxg_parameter parameters[] = {
        {"transform", VXG_OBJECT, .object_type = &vxg_transform_type}, {0}};
    vxg_filter *filter = append(BUILD("cast f64", points),
                                TOY(.flags = VXG_VECTORS | VXG_REPEATABLE, .parameters = parameters,
                                    .generate_output_information = describe_mapped,
                                    .generate_data = map_all, .gpu_generate_data = map_all));
    assert_ok(vxg_set_object(filter, "transform", chain));

    double wanted[50][12];
    for (int i = 0; i < 50; i++) {
        const double *point = (const double *)vxg_image_read(points, VXG_F64) + 3 * i;
        assert_ok(vxg_transform_points(chain, 1, point, wanted[i]));
        assert_ok(vxg_transform_jacobian(chain, point, wanted[i] + 3));
    }
    for (int run = 0; run < 2; run++) {
        vxg_context_trim(test_context(NULL));
        assert_ok(vxg_modified(filter));
        require_samples(updated_output(filter), wanted, sizeof wanted, HERE);
    }
    for (int i = 0; i < COUNT(parts); i++)
        vxg_object_unref(parts[i]);
    vxg_object_unref(chain);
}
END_TEST

TESTS(transforms)
{
    ADD(a_copy_has_other_parameters);
    ADD(parameters_are_found_in_gimbal_lock_and_for_large_turns);
    ADD(a_bspline_weighs_its_control_points);
    ADD(a_region_holds_all_that_a_field_can_reach);
    ADD(bad_values_are_refused);
    ADD_FOR_DEVICES(hooks_and_kernels_map_points_with_the_same_bits);
}
