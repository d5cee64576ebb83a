/* On a device, a stencil expression runs in the kernel of the separable filter before it. */
#include "streaming/budget.h"

#include <math.h>

static const char edges[] =
    "discrete_gaussian ! gradient_magnitude ! binary_threshold 50 upper_threshold=inf";
/* It reaches corners two voxels away. Other images are read before it, in it and after it. */
static const char lopsided[] =
    "mean radius=1,2,1 ! subtract in1=@in1 ! "
    "expression 'a(2,-2,1) - a(-2,1,-2) + a(-1,2,2) + b + sum(index * [1,2,3])' in1=@in1 ! "
    "expression '[a, b]' in1=@in0";

/* The first ones span several tiles. Only a GPU or `make check-full` takes the others. */
enum { USUAL_CASES = 2 };
static const struct {
    vxg_type type;
    const char *shape, *text;
} cases[] = {
    {VXG_F32, "68x37x45", edges},
    {VXG_I16, "67x33x6", lopsided},
    {VXG_F32, "132x65x40", lopsided},
    {VXG_F32, "65x64x3", edges},
    {VXG_F32, "2x1x2", edges},
    {VXG_U8, "200x70", edges},
    {VXG_F32, "300", edges},
    {VXG_F32, "36x34x9", "abs ! discrete_gaussian variance=2 ! cast u8 ! gradient"},
    {VXG_I16, "70x34x9", "derivative direction=2 ! cast f64 ! laplacian"},
    {VXG_F32, "67x40x5", "mean ! expression 'a(0,0,1) - a(0,0,-1)'"},
    {VXG_F32, "8x5x4x3", "mean radius=1,1,1,0 ! expression 'a(0,1,0,0) + index[3]'"},
};

START_TEST(one_kernel_gives_the_bits_of_the_single_steps)
{
    vxg_info info = shape_info(cases[_i].type, cases[_i].shape);
    vxg_image *first = random_image(info, 1), *second = random_image(info, 2);
    vxg_filter *last = BUILD(cases[_i].text, first, second);
    assert_ok(vxg_context_set(test_context("cpu"), VXG_OPTION_FUSION, 0));
    assert_same(updated_output(last), RUN_ON("cpu", cases[_i].text, first, second));
    ck_assert_msg(counted(last, VXG_LAUNCHES) == 1, "%s", vxg_explain(pipeline_of(last)));
}
END_TEST

/* A region's halo is whole, or cut short by an edge of the image. */
START_TEST(regions_agree)
{
    vxg_info info = shape_info(VXG_I16, "75x41x9");
    vxg_image *first = random_image(info, 1), *second = random_image(info, 2);
    static const int64_t regions[][2][3] = {
        {{5, 5, 4}, {65, 32, 1}}, {{1, 1, 1}, {73, 39, 7}}, {{74, 40, 8}, {1, 1, 1}}};
    for (int i = 0; i < COUNT(regions); i++)
        assert_region_agrees(BUILD(lopsided, first, second), regions[i][0], regions[i][1]);
}
END_TEST

START_TEST(replays_follow_new_voxels)
{
    vxg_image *source = random_image(shape_info(VXG_F32, "36x33x5"), 1);
    assert_ok(vxg_context_set(test_context(NULL), VXG_OPTION_CHECK, 0));
    vxg_filter *last = BUILD(edges, source);
    for (int frame = 0; frame < 3; frame++) {
        ((float *)vxg_image_edit(source, VXG_F32))[5000 + frame] = frame ? 1e30F : NAN;
        assert_same(updated_output(last), RUN_ON("cpu", edges, source));
    }
}
END_TEST

START_TEST(pieces_agree)
{
    vxg_image *source = random_image(shape_info(VXG_F32, "68x37x45"), 1);
    set_limit(300000);
    vxg_filter *last = BUILD(edges, source);
    assert_same(updated_output(last), RUN_ON("cpu", edges, source));
    ck_assert(explains(last, " pieces of "));
}
END_TEST

static vxg_status take_stencil(vxg_job *job)
{
    return vxg_job_take_stencil(job, (int64_t[VXG_AXES]){1});
}

static vxg_status double_on_device(vxg_job *job)
{
    static const char source[] =
        VXG_KERNEL_SOURCE(template <class In, class Out> __global__ void twice(
            const In &in, const Out &out) { out.store(threadIdx.x, 2 * in.load(threadIdx.x)); });
    vxg_kernel *kernel = vxg_job_kernel(job, source, "twice");
    vxg_pass_input(kernel, vxg_job_input(job, 0, VXG_F32));
    vxg_pass_output(kernel, vxg_job_output(job, 0, VXG_F32));
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){3}, 0);
}

START_TEST(the_engine_runs_a_stencil_that_the_hook_leaves)
{
    vxg_filter *last = BUILD("cast f32 name=first ! laplacian", IMAGE(VXG_F32, "3", 1, 2, 4));
    static vxg_filter_type type;
    type = TOY(.flags = VXG_FUSES, .generate_input_requested_region = take_stencil,
               .gpu_generate_data = double_on_device);
    vxg_filter *toy = vxg_add_type(pipeline_of(last), &type, named(last, "first"));
    assert_ok(vxg_connect(last, 0, toy, 0));
    assert_values(updated_output(last), 2, 2, -4);
    ck_assert(explains(last, "toy + laplacian"));
}
END_TEST

TESTS(two_stencils)
{
    ADD_ON("sim", one_kernel_gives_the_bits_of_the_single_steps,
           test_is_full() ? COUNT(cases) : USUAL_CASES);
    ADD_ON("cuda", one_kernel_gives_the_bits_of_the_single_steps, COUNT(cases));
    ADD_ON("sim cuda", regions_agree, 1);
    ADD_ON("sim cuda", replays_follow_new_voxels, 1);
    ADD_ON("sim cuda", pieces_agree, 1);
    ADD_ON("sim cuda", the_engine_runs_a_stencil_that_the_hook_leaves, 1);
}
