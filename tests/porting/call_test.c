#include "porting/fixture.h"

#include <string.h>

static struct {
    const char *source, *arguments;
    int64_t integer;
} now;

/* Each letter of `arguments` passes one thing. */
static vxg_status call(vxg_job *job)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    vxg_kernel *kernel = vxg_job_kernel(job, now.source, "work");
    vxg_define(kernel, "T0", 1);
    for (const char *letter = now.arguments; *letter; letter++) {
        if (strchr("io", *letter))
            vxg_pass_view(kernel, *letter == 'i' ? in : out);
        else if (*letter == 'n')
            vxg_pass_integer(kernel, now.integer);
        else if (*letter == 's')
            vxg_pass_struct(kernel, (int[]){1, 2, 3}, 3 * sizeof(int));
        else
            vxg_pass_struct(kernel, (float[]){0.5F, 1, 2, 4},
                            (size_t)(*letter - '0') * sizeof(float));
    }
    return vxg_launch(kernel, (int64_t[3]){1}, (int[3]){1}, 0);
}

static vxg_filter *calling(const char *source, const char *arguments, int64_t integer)
{
    now = (__typeof__(now)){source, arguments, integer};
    return filter_of(call, IMAGE(VXG_U8, "1", 7), shape_info(VXG_F64, "1"));
}

static const struct {
    const char *source, *arguments, *message;
} errors[] = {
    {"__global__ void work(int *in, int *out) {}", "io",
     "the kernel work: argument 1 is a view of u8 (const uint8_t *), which does not fit the "
     "parameter `int *in`"},
    {"__global__ void other(int); extern \"C\" __global__ void\nwork(unsigned char *in, // a, b\n"
     " double *out) {}",
     "io", "`unsigned char *in`: the view is read-only, so declare the parameter const"},
    {"template <class T> __global__ void work(const T *in, float  *out) {}", "io",
     "argument 2 is a view of f64 (double *), which does not fit the parameter `float *out`"},
    {"__global__ void work(const uint8_t *in, double *out, int3 size) {}", "io",
     "it takes 3 arguments, but is given 2"},
    {"__global__ void work(double *out, int2 size) {}", "os",
     "argument 2 is a struct of 12 bytes, which does not fit the parameter `int2 size`"},
    {"template <class T> __global__ void work(const T *in, const T *again, T *out, T *more) {}",
     "iioo", "do not fit together: a view of u8 (const uint8_t *), a view of u8"},
    {"__global__ void wrok(double *out) {}", "o", "no __global__ function of that name"}};

START_TEST(names_the_argument_and_both_types)
{
    assert_fails(vxg_update(calling(errors[_i].source, errors[_i].arguments, 0)),
                 VXG_ERROR_MISMATCH, errors[_i].message);
}
END_TEST

START_TEST(leaves_other_errors_to_the_compiler)
{
    assert_fails(vxg_update(calling("__global__ void work(pixel *out) {}", "o", 0)),
                 VXG_ERROR_DEVICE, "pixel");
}
END_TEST

START_TEST(cuts_no_integer)
{
    const char *narrow = "__global__ void work(double *out, int n) { *out = n; }";
    assert_values(updated_output(calling(narrow, "on", INT32_MIN)), INT32_MIN);
    assert_fails(vxg_update(calling(narrow, "on", 1LL << 31)), VXG_ERROR_MISMATCH,
                 "argument 2 is 2147483648, which does not fit the parameter `int n`");
    const char *natural = "__global__ void work(double *out, unsigned n) { *out = n; }";
    assert_values(updated_output(calling(natural, "on", UINT32_MAX)), UINT32_MAX);
    assert_fails(vxg_update(calling(natural, "on", 1LL << 32)), VXG_ERROR_MISMATCH, "4294967296");
    const char *wide =
        "template <class T> __global__ void work(double *out, T a, size_t b, float c)"
        "{ *out = a + b + (double)c; }";
    assert_values(updated_output(calling(wide, "onnn", 1LL << 40)), 3.0 * (1LL << 40));
}
END_TEST

START_TEST(runs_an_ordinary_kernel)
{
    const char *source =
        "extern \"C\" __global__ void __launch_bounds__(64) work(const unsigned char *__restrict__ "
        "in, double *out, int3 a, dim3 b, float3 c, const float4 d)"
        "{ *out = *in * 1000 + a.z * 100 + b.y * 10 + c.x + d.w; }";
    assert_values(updated_output(calling(source, "ioss34", 0)), 7324.5);
}
END_TEST

TESTS(call)
{
    ADD_ON("sim cuda", names_the_argument_and_both_types, COUNT(errors));
    ADD_ON("sim cuda", leaves_other_errors_to_the_compiler, 1);
    ADD_ON("sim cuda", cuts_no_integer, 1);
    ADD_ON("sim cuda", runs_an_ordinary_kernel, 1);
}
