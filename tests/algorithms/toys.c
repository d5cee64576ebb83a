#include "toys.h"

static const vxg_view *input(vxg_job *job, int which)
{
    return vxg_job_input_info(job, which) ? vxg_job_input(job, which, VXG_ANY_TYPE) : NULL;
}

static const vxg_view *output(vxg_job *job, int which)
{
    return vxg_job_output(job, which, VXG_ANY_TYPE);
}

/* ---- Scan, sort and compaction ---- */

static vxg_status scan(vxg_job *job)
{
    vxg_scan_kind kind = vxg_job_integer(job, "inclusive") ? VXG_INCLUSIVE : VXG_EXCLUSIVE;
    return vxg_job_scan(job, kind, input(job, 0), output(job, 0), vxg_job_measurements(job));
}

static vxg_status describe_sort(vxg_job *job)
{
    const vxg_info *values = vxg_job_input_info(job, 1);
    vxg_job_output_info(job, 1)->type = values ? values->type : VXG_I32;
    return VXG_OK;
}

static vxg_order order(vxg_job *job, const char *parameter)
{
    return vxg_job_integer(job, parameter) ? VXG_FALLING : VXG_RISING;
}

/* With a count it works in place, so that the rest of the outputs is defined. */
static vxg_status sort(vxg_job *job)
{
    if (!vxg_job_count(job, "count"))
        return vxg_job_sort(job, order(job, "falling"), input(job, 0), input(job, 1),
                            output(job, 0), output(job, 1), NULL);
    int64_t count = vxg_job_integer(job, "count");
    const vxg_view *keys = vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE);
    const vxg_view *values = vxg_job_in_place(job, 1, 1, VXG_ANY_TYPE);
    return vxg_job_sort(job, order(job, "falling"), keys, values, keys, values,
                        vxg_job_table(job, VXG_I64, 1, VXG_I64, &count));
}

static vxg_status sort_keys(vxg_job *job)
{
    return vxg_job_sort(job, VXG_RISING, input(job, 0), NULL, output(job, 0), NULL, NULL);
}

static vxg_status describe_compaction(vxg_job *job)
{
    vxg_info *info = vxg_job_output_info(job, 0);
    int64_t room =
        vxg_job_count(job, "room") ? vxg_job_integer(job, "room") : vxg_info_samples(info);
    *info = VXG_INFO(.type = info->type, .dimension = 1, .size = {room});
    return VXG_OK;
}

static vxg_status compact(vxg_job *job)
{
    return vxg_job_compact(job, input(job, 0), input(job, 1), output(job, 0),
                           vxg_job_measurements(job));
}

/* ---- Fronts ---- */

/* clang-format off */
VXG_FRONT_RULE_ON_KEYS(dilation, {
    VXG_UNROLLED for (int k = 0; k < neighbours; k++)
        self = around[k] > self ? around[k] : self;
    return self < in[0] ? self : in[0];
});

VXG_FRONT_RULE(growth, uint8_t, float, {
    VXG_UNROLLED for (int k = 0; k < neighbours; k++)
        self |= around[k];
    return in[0] >= (float)parameters[0] && in[0] <= (float)parameters[1] ? self : 0;
});

VXG_SHARED_SOURCE(marching_source,
    VXG_INLINE float later(float time, float than)
    {
        const float next = than + than * 0x1p-23F;
        return time > next ? time : next;
    }
);

/* The upwind equation, from the axes in the order of their times. Rounding would spoil its
 * monotony. So it ignores the voxel's own time, and gives one later than any that it has used. */
VXG_FRONT_RULE(marching, float, float, {
    float times[4], weights[4];
    VXG_UNROLLED for (int axis = 0; axis < dimension; axis++) {
        times[axis] = around[2 * axis] < around[2 * axis + 1] ? around[2 * axis] : around[2 * axis + 1];
        weights[axis] = (float)(1 / (spacing[axis] * spacing[axis]));
        VXG_UNROLLED for (int k = axis; k > 0; k--) {
            const bool swaps = times[k] < times[k - 1];
            const float time = times[k], weight = weights[k];
            times[k] = swaps ? times[k - 1] : time;
            weights[k] = swaps ? weights[k - 1] : weight;
            times[k - 1] = swaps ? time : times[k - 1];
            weights[k - 1] = swaps ? weight : weights[k - 1];
        }
    }
    float best = INFINITY, a = 0, b = 0, c = -1 / (in[1] * in[1]);
    VXG_UNROLLED for (int k = 0; k < dimension; k++) {
        const float lag = k == 0 ? 0 : times[k] - times[0];
        a += weights[k];
        b += weights[k] * lag;
        c += weights[k] * lag * lag;
        const float square = b * b - a * c, root = sqrtf(square > 0x1p-100F ? square : 0x1p-100F);
        const float time = later(times[0] + (b + root) * (1 / a), times[k]);
        best = times[k] < best && in[1] > 0 ? time : best;
    }
    return in[0] < best ? in[0] : best;
});

/* A key holds the water's level, the steps since it last rose, and the label. The lowest neighbour
 * floods a voxel, so ties go to the nearer and then to the smaller label. */
VXG_FRONT_RULE(flooding, uint64_t, uint16_t, {
    const value dry = ~(value)0, level = (value)in[1] << 48;
    value lowest = dry;
    VXG_UNROLLED for (int k = 0; k < neighbours; k++)
        lowest = around[k] < lowest ? around[k] : lowest;
    const value flooded = level > lowest ? level | (lowest & 0xFFFF) : lowest + 0x10000;
    return in[0] ? level | in[0] : lowest == dry ? dry : flooded;
});
/* clang-format on */

static vxg_status reconstruct(vxg_job *job)
{
    return vxg_job_propagate(job, VXG_FRONT(&dilation,
                                            .values = vxg_job_in_place(job, 0, 0, VXG_ANY_TYPE),
                                            .inputs = {input(job, 1)}, .order = order(job, "erode"),
                                            .fully_connected = vxg_job_integer(job, "full")));
}

static vxg_status grow(vxg_job *job)
{
    return vxg_job_propagate(
        job, VXG_FRONT(&growth, .values = vxg_job_in_place(job, 0, 0, VXG_U8),
                       .inputs = {input(job, 1)}, .fully_connected = vxg_job_integer(job, "full"),
                       .parameters = {vxg_job_real(job, "lower"), vxg_job_real(job, "upper")}));
}

/* Both of these start from in2. */
static vxg_status march(vxg_job *job)
{
    return vxg_job_propagate(job, VXG_FRONT(&marching, .source = marching_source,
                                            .values = vxg_job_in_place(job, 2, 0, VXG_F32),
                                            .inputs = {input(job, 0), input(job, 1)},
                                            .outside = INFINITY));
}

static vxg_status flood(vxg_job *job)
{
    return vxg_job_propagate(
        job, VXG_FRONT(&flooding, .values = vxg_job_in_place(job, 2, 0, VXG_U64),
                       .inputs = {input(job, 0), input(job, 1)},
                       .fully_connected = vxg_job_integer(job, "full"), .outside = INFINITY));
}

/* ---- Descriptors ---- */

#define TOY(toy_name, hook, ...)                                                                   \
    {                                                                                              \
        .struct_size = sizeof(vxg_filter_type), .name = toy_name, .help = "A toy.",                \
        .generate_data = hook, .gpu_generate_data = hook, __VA_ARGS__                              \
    }
#define PARAMETERS(...) .parameters = ((const vxg_parameter[]){__VA_ARGS__, {0}})
#define SWITCH(name)                                                                               \
    {                                                                                              \
        name, VXG_BOOLEAN, .initial = "0"                                                          \
    }
#define OPTIONAL(name, kind)                                                                       \
    {                                                                                              \
        name, kind, .flags = VXG_OPTIONAL                                                          \
    }
#define MEASURES(name) .measurements = ((const char *const[]){name, NULL})

enum { ON_ROWS = VXG_REPEATABLE | VXG_MIXED_TYPES | VXG_VECTORS };

static const vxg_filter_type toys[] = {
    TOY("toy_scan", scan, .inputs = 1, .outputs = 1, .flags = ON_ROWS | VXG_FUSES,
        PARAMETERS(SWITCH("inclusive"), OPTIONAL("output_pixel_type", VXG_PIXEL_TYPE)),
        MEASURES("total")),
    TOY("toy_sort", sort, .inputs = 1, .optional_inputs = 1, .outputs = 2, .flags = ON_ROWS,
        PARAMETERS(SWITCH("falling"), OPTIONAL("count", VXG_INTEGER)),
        .generate_output_information = describe_sort),
    TOY("toy_sort_keys", sort_keys, .inputs = 1, .outputs = 1, .flags = ON_ROWS),
    TOY("toy_compact", compact, .inputs = 1, .optional_inputs = 1, .outputs = 1, .flags = ON_ROWS,
        PARAMETERS(OPTIONAL("room", VXG_INTEGER), OPTIONAL("output_pixel_type", VXG_PIXEL_TYPE)),
        MEASURES("count"), .generate_output_information = describe_compaction),
    /* It claims to be repeatable, which must do no harm. */
    TOY("toy_reconstruct", reconstruct, .inputs = 2, .outputs = 1, .flags = VXG_REPEATABLE,
        PARAMETERS(SWITCH("full"), SWITCH("erode"))),
    TOY("toy_grow", grow, .inputs = 2, .outputs = 1, .flags = VXG_MIXED_TYPES,
        PARAMETERS(SWITCH("full"), {"lower", VXG_REAL, .initial = "0"},
                   {"upper", VXG_REAL, .initial = "0"})),
    TOY("toy_march", march, .inputs = 3, .outputs = 1, .flags = VXG_MIXED_TYPES),
    TOY("toy_flood", flood, .inputs = 3, .outputs = 1, .flags = VXG_MIXED_TYPES,
        .output_type = VXG_U64, PARAMETERS(SWITCH("full"))),
};

vxg_status register_algorithm_toys(void)
{
    vxg_status status = VXG_OK;
    for (size_t i = 0; i < sizeof toys / sizeof *toys && status == VXG_OK; i++)
        status = vxg_register(&toys[i]);
    return status;
}
