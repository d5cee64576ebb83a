#include "pipeline/toys.h"

#include <stdlib.h>
#include <string.h>

bool on_device(void)
{
    return test_device() && strcmp(test_device(), "cpu") != 0;
}

vxg_filter *named(const vxg_filter *built, const char *name)
{
    vxg_filter *found = vxg_find(pipeline_of(built), name);
    ck_assert_msg(found, "%s", vxg_last_error());
    return found;
}

int64_t counted(const vxg_filter *built, vxg_counter counter)
{
    return vxg_pipeline_count(pipeline_of(built), counter);
}

int64_t allocations(const vxg_filter *built)
{
    return counted(built, VXG_DEVICE_ALLOCATIONS) + counted(built, VXG_HOST_ALLOCATIONS);
}

int64_t bytes_held(void)
{
    return vxg_context_count(test_context(NULL), on_device() ? VXG_DEVICE_BYTES : VXG_HOST_BYTES);
}

vxg_filter *append(vxg_filter *built, vxg_filter_type type)
{
    vxg_filter_type *copy = memcpy(test_memory(sizeof type), &type, sizeof type);
    vxg_filter *added = vxg_add_type(pipeline_of(built), copy, built);
    ck_assert_msg(added, "%s", vxg_last_error());
    return added;
}

/* ---- With hooks ---- */

typedef vxg_status mover(vxg_job *job, const vxg_view *in, const vxg_view *out, double amount,
                         bool reverses);

static vxg_status move_on_host(vxg_job *job, const vxg_view *in, const vxg_view *out, double amount,
                               bool reverses)
{
    for (int64_t i = 0; in && out && i < out->samples; i++) {
        if (vxg_job_progress(job, (double)i / (double)out->samples) != VXG_OK)
            break;
        double value = 0;
        vxg_load(in, reverses ? out->samples - 1 - i : i, 1, VXG_F64, &value);
        value += amount;
        vxg_store(out, i, 1, VXG_F64, &value);
    }
    return vxg_job_status(job);
}

static vxg_status move_on_device(vxg_job *job, const vxg_view *in, const vxg_view *out,
                                 double amount, bool reverses)
{
    static const char source[] =
        "template <class T>"
        "__global__ void move(const T *in, T *out, int64_t count, double amount, bool reverses) {"
        "    const int64_t i = vxg_thread();"
        "    if (i < count)"
        "        out[i] = vxg_convert<T>((double)in[reverses ? count - 1 - i : i] + amount);"
        "}";
    if (!in || !out)
        return vxg_job_status(job);
    vxg_kernel *kernel = vxg_job_kernel(job, source, "move");
    vxg_pass_view(kernel, in);
    vxg_pass_view(kernel, out);
    vxg_pass_integer(kernel, out->samples);
    vxg_pass_real(kernel, amount);
    vxg_pass_integer(kernel, reverses);
    vxg_launch_over(kernel, out->samples);
    return vxg_job_progress(job, 0.5);
}

static vxg_status increment(vxg_job *job, mover *move)
{
    const vxg_view *both = vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    return move(job, both, both, 1, false);
}

static vxg_status split(vxg_job *job, mover *move)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    move(job, in, vxg_job_output(job, 0, VXG_ANY_TYPE), 1, false);
    return move(job, in, vxg_job_output(job, 1, VXG_ANY_TYPE), 2, false);
}

static vxg_status reverse(vxg_job *job, mover *move)
{
    const vxg_view *in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    return move(job, in, vxg_job_output(job, 0, VXG_ANY_TYPE), 0, true);
}

#define DEFINE_HOOKS(work)                                                                         \
    static vxg_status work##_on_host(vxg_job *job)                                                 \
    {                                                                                              \
        return work(job, move_on_host);                                                            \
    }                                                                                              \
    static vxg_status work##_on_device(vxg_job *job)                                               \
    {                                                                                              \
        return work(job, move_on_device);                                                          \
    }
DEFINE_HOOKS(increment)
DEFINE_HOOKS(split)
DEFINE_HOOKS(reverse)

static vxg_status request_the_piece(vxg_job *job)
{
    return vxg_job_request_around(job, 0, NULL);
}

static vxg_status gauge(vxg_job *job)
{
    const vxg_view *both = vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    const vxg_view *measurements = vxg_job_measurements(job);
    if (measurements)
        vxg_load(both, 0, 1, VXG_F64, measurements->write);
    return move_on_host(job, both, both, 1, false);
}

static vxg_status move_origin(vxg_job *job)
{
    vxg_job_output_info(job, 0)->origin[0] = vxg_job_real(job, "origin");
    return VXG_OK;
}

static vxg_status graft_input(vxg_job *job)
{
    return vxg_graft_image(job, 0, vxg_job_input_image(job, 0));
}

/* ---- Made of filters ---- */

static vxg_filter *add_scaling(vxg_job *job, vxg_filter *input, double scale)
{
    vxg_filter *scaled = vxg_add(vxg_job_pipeline(job), "shift_scale", input);
    vxg_set_real(scaled, "scale", scale);
    return scaled;
}

static vxg_filter *add_difference(vxg_job *job, vxg_filter *left, vxg_filter *right)
{
    vxg_filter *difference = vxg_add(vxg_job_pipeline(job), "subtract", left);
    vxg_connect(difference, 1, right, 0);
    return difference;
}

static vxg_status pass_through(vxg_job *job)
{
    return vxg_graft(job, 0, vxg_job_source(job, 0), 0);
}

static vxg_status triple(vxg_job *job)
{
    vxg_filter *in = vxg_job_source(job, 0), *doubled = add_scaling(job, in, 2);
    return vxg_graft(job, 0, add_difference(job, doubled, add_scaling(job, in, -1)), 0);
}

static vxg_status detail(vxg_job *job)
{
    vxg_filter *in = vxg_job_source(job, 0);
    vxg_filter *blur = vxg_add(vxg_job_pipeline(job), "discrete_gaussian", in);
    vxg_job_forward(job, "variance", blur, "variance");
    return vxg_graft(job, 0, add_scaling(job, add_difference(job, in, blur), 2), 0);
}

static vxg_status detail_twice(vxg_job *job)
{
    vxg_filter *first = vxg_add(vxg_job_pipeline(job), "detail", vxg_job_source(job, 0));
    vxg_job_forward(job, "variance", first, "variance");
    return vxg_graft(job, 0, vxg_add(vxg_job_pipeline(job), "detail", first), 0);
}

static vxg_status lift(vxg_job *job)
{
    vxg_filter *measurer = vxg_add(vxg_job_pipeline(job), "gauge", vxg_job_source(job, 0));
    vxg_filter *lifted = add_scaling(job, measurer, 1);
    vxg_set_measured(lifted, "shift", measurer, "first");
    return vxg_graft(job, 0, lifted, 0);
}

static vxg_status repeat(vxg_job *job)
{
    vxg_pipeline *loop = vxg_job_pipeline(job);
    bool is_new = !vxg_filter_at(loop, 0);
    vxg_filter *state = vxg_job_source(job, 0);
    if (is_new)
        add_scaling(job, vxg_add(loop, "increment", state), 2);
    vxg_filter *next = vxg_filter_at(loop, 2);
    for (int64_t round = 1; round < vxg_job_integer(job, "count"); round++)
        if (vxg_update(next) != VXG_OK || vxg_set_image(state, vxg_output(next, 0)) != VXG_OK)
            return vxg_last_status();
    return vxg_graft(job, 0, next, 0);
}

#define DESCRIBE(toy_name, output_count, ...)                                                      \
    {                                                                                              \
        .struct_size = sizeof(vxg_filter_type), .name = toy_name, .inputs = 1,                     \
        .outputs = output_count, .flags = VXG_VECTORS | VXG_REPEATABLE, __VA_ARGS__                \
    }
#define IN_PIECES .generate_input_requested_region = request_the_piece
#define HOOKS(work) .generate_data = work##_on_host, .gpu_generate_data = work##_on_device

static const char *const first[] = {"first", NULL};
static const vxg_parameter origin[] = {{"origin", VXG_REAL, .initial = "0"}, {0}};
static const vxg_parameter variance[] = {{"variance", VXG_REAL, .initial = "1"}, {0}};
static const vxg_parameter count[] = {{"count", VXG_INTEGER, .initial = "2", .range = "[1, 99]"},
                                      {0}};

static const vxg_filter_type toys[] = {
    DESCRIBE("increment", 1, HOOKS(increment), IN_PIECES),
    DESCRIBE("host_increment", 1, .generate_data = increment_on_host, IN_PIECES),
    DESCRIBE("device_increment", 1, .gpu_generate_data = increment_on_device, IN_PIECES),
    DESCRIBE("split", 2, HOOKS(split), IN_PIECES),
    DESCRIBE("reverse", 1, HOOKS(reverse)),
    DESCRIBE("gauge", 1, .generate_data = gauge, .measurements = first),
    DESCRIBE("relabel", 1, .generate_output_information = move_origin, .generate_data = graft_input,
             .parameters = origin, IN_PIECES),
    DESCRIBE("pass_through", 1, .generate_pipeline = pass_through),
    DESCRIBE("triple", 1, .generate_pipeline = triple),
    DESCRIBE("detail", 1, .generate_pipeline = detail, .parameters = variance),
    DESCRIBE("detail_twice", 1, .generate_pipeline = detail_twice, .parameters = variance),
    DESCRIBE("lift", 1, .generate_pipeline = lift, .measurements = first),
    DESCRIBE("repeat", 1, .generate_data = repeat, .parameters = count),
};

__attribute__((constructor)) static void register_toys(void)
{
    for (int i = 0; i < COUNT(toys); i++)
        if (vxg_register(&toys[i]) != VXG_OK)
            abort();
}
