/* Canny's edges as ITK finds them, but at any scale of values. After smoothing, an edge lies where
 * the second derivative along the gradient falls through zero, and is as strong as the gradient is
 * long. The differences ignore the spacing. A NaN spreads by the smoothing, and no edge lies where
 * it reaches. */
#include "hooks.h"
#include "labels/connectivity.h"
#include "vectors.h"

#include "kernels/edges/canny.cu.h"

#include <string.h>
#include <tgmath.h>

#define FOR_EACH_AXIS(axis, count)                                                                 \
    _Pragma("GCC unroll 4") for (int axis = 0; axis < (count); axis++)

#define real float
#define real_bits uint32_t
#define TYPED(name) name##_float
#include "kernels/edges/canny.h"
#undef real
#undef real_bits
#undef TYPED
#define real double
#define real_bits uint64_t
#define TYPED(name) name##_double
#include "kernels/edges/canny.h"

#define THRESHOLDS                                                                                 \
    {"lower_threshold",                                                                            \
     VXG_REAL,                                                                                     \
     0,                                                                                            \
     "0",                                                                                          \
     ANY_NUMBER,                                                                                   \
     .help = "An edge goes on while its gradient, per voxel, is above this."},                     \
    {                                                                                              \
        "upper_threshold", VXG_REAL, 0, "0", ANY_NUMBER,                                           \
            .help = "An edge counts if its gradient is above this somewhere."                      \
    }

typedef struct grading {
    const vxg_view *smooth, *second, *grades;
    bool has_second; /* whether the first of the two passes is done */
    double lower, upper;
} grading;

static bool prepare(vxg_job *job, grading *self)
{
    *self = (grading){.smooth = vxg_job_input(job, 0, VXG_ANY_TYPE),
                      .grades = vxg_job_output(job, 0, VXG_U8),
                      .lower = vxg_job_real(job, "lower_threshold"),
                      .upper = vxg_job_real(job, "upper_threshold")};
    if (self->smooth)
        self->second = vxg_job_scratch(job, self->smooth->type, self->smooth->samples);
    return self->second && self->grades;
}

/* ---- On the host ---- */

enum { VOXELS_IN_A_TASK = 1 << 14 };

/* With a constant number of axes, the loops are vectorised. */
#define DEFINE_STRETCH(T)                                                                          \
    VXG_INLINE void stretch_##T(const grading *self, int64_t first, int64_t stop, neighbours to,   \
                                int axes)                                                          \
    {                                                                                              \
        const T *smooth = self->smooth->read, lower = (T)self->lower, upper = (T)self->upper;      \
        T *second = self->second->write;                                                           \
        uint8_t *grades = self->grades->write;                                                     \
        if (self->has_second) {                                                                    \
            _Pragma("omp simd") for (int64_t i = first; i < stop; i++) grades[i] =                 \
                (uint8_t)edge_grade_##T(smooth + i, second + i, to, axes, lower, upper);           \
        } else {                                                                                   \
            _Pragma("omp simd") for (int64_t i = first; i < stop; i++) second[i] =                 \
                second_derivative_##T(smooth + i, to, axes);                                       \
        }                                                                                          \
    }

DEFINE_STRETCH(float)
DEFINE_STRETCH(double)

VECTORIZED_THROUGHOUT static void take_stretch(const grading *self, int64_t first, int64_t stop,
                                               const neighbours *to)
{
    int axes = self->smooth->info->dimension;
    if (self->smooth->type == VXG_F32 && axes == 2)
        stretch_float(self, first, stop, *to, 2);
    else if (self->smooth->type == VXG_F32 && axes == 3)
        stretch_float(self, first, stop, *to, 3);
    else if (self->smooth->type == VXG_F32)
        stretch_float(self, first, stop, *to, VXG_AXES);
    else if (axes <= 3)
        stretch_double(self, first, stop, *to, 3);
    else
        stretch_double(self, first, stop, *to, VXG_AXES);
}

/* The voxels of a row have the same neighbours, but for the first and the last. */
static void take_voxels(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const grading *self = data;
    const int64_t *size = self->smooth->info->size;
    int64_t end = smaller((task + 1) * VOXELS_IN_A_TASK, self->smooth->samples);
    int64_t index[VXG_AXES];
    for (int64_t first = task * VOXELS_IN_A_TASK, count; first < end; first += count) {
        if (first == task * VOXELS_IN_A_TASK || index[0] == size[0])
            vxg_index(self->smooth, first, index);
        neighbours to;
        for (int64_t axis = 0, stride = 1; axis < VXG_AXES; stride *= size[axis++]) {
            to.ahead[axis] = index[axis] + 1 < size[axis] ? stride : 0;
            to.back[axis] = index[axis] > 0 ? -stride : 0;
        }
        count = to.ahead[0] && to.back[0] ? smaller(size[0] - 1 - index[0], end - first) : 1;
        take_stretch(self, first, first + count, &to);
        index[0] += count;
    }
}

static vxg_status generate_data(vxg_job *job)
{
    grading self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    for (int pass = 0; pass < 2; pass++) {
        self.has_second = pass;
        vxg_job_stage(job, pass / 2.0, (pass + 1) / 2.0);
        vxg_job_parallel(job, parts(self.smooth->samples, VOXELS_IN_A_TASK), 0, take_voxels, &self);
    }
    return vxg_job_status(job);
}

/* ---- On the device ---- */

enum { ROWS_IN_A_THREAD = 4 };

static vxg_kernel *begin(vxg_job *job, const char *name, const grading *self)
{
    vxg_kernel *kernel = vxg_job_kernel(job, canny_cu, name);
    vxg_define_type(kernel, "real", self->smooth->type);
    vxg_define_type(kernel, "real_bits", self->smooth->type == VXG_F32 ? VXG_U32 : VXG_U64);
    vxg_define_type(kernel, "coordinate",
                    self->smooth->samples > INT32_MAX / 2 ? VXG_I64 : VXG_I32);
    vxg_define(kernel, "AXES", self->smooth->info->dimension);
    vxg_define(kernel, "ROWS", ROWS_IN_A_THREAD);
    vxg_pass_struct(kernel, self->smooth->info->size, sizeof self->smooth->info->size);
    vxg_pass_view(kernel, self->smooth);
    vxg_pass_view(kernel, self->second);
    return kernel;
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    grading self;
    if (!prepare(job, &self))
        return vxg_job_status(job);
    int64_t height = self.smooth->info->size[1];
    int64_t threads = self.smooth->samples / height * parts(height, ROWS_IN_A_THREAD);
    vxg_launch_over(begin(job, "differentiate", &self), threads);
    vxg_kernel *kernel = begin(job, "grade_edges", &self);
    vxg_pass_view(kernel, self.grades);
    vxg_pass_real(kernel, self.lower);
    vxg_pass_real(kernel, self.upper);
    return vxg_launch_over(kernel, threads);
}

/* ---- The steps ---- */

static const vxg_filter_type grade_edges = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "grade_edges",
    .help = "Gives 1 on the weak edges of a smooth image, and 2 on the strong ones.",
    .inputs = 1,
    .outputs = 1,
    .types = VXG_FLOAT_TYPES,
    .output_type = VXG_U8,
    .parameters = PARAMETERS(THRESHOLDS),
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
};

static const vxg_filter_type strong_edges = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "strong_edges",
    .help = "Marks the edges of grade 2.",
    .inputs = 1,
    .outputs = 1,
    .expression = "a == 2",
};

static vxg_filter *add_cast(vxg_job *job, vxg_filter *input)
{
    vxg_filter *cast = vxg_add(vxg_job_pipeline(job), "cast", input);
    vxg_set_integer(cast, "output_pixel_type", vxg_job_output_info(job, 0)->type);
    return cast;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *smooth = vxg_add(inner, "discrete_gaussian", add_cast(job, vxg_job_source(job, 0)));
    vxg_job_forward(job, "variance", smooth, "variance");
    vxg_job_forward(job, "maximum_error", smooth, "maximum_error");

    vxg_filter *graded = vxg_add_type(inner, &grade_edges, smooth);
    vxg_job_forward(job, "lower_threshold", graded, "lower_threshold");
    vxg_job_forward(job, "upper_threshold", graded, "upper_threshold");

    vxg_filter *strong = vxg_add_type(inner, &strong_edges, graded);
    vxg_filter *edges = vxg_add_type(inner, &reached_components, graded);
    vxg_connect(edges, 1, strong, 0);
    vxg_set_integer(edges, "fully_connected", true);
    return vxg_graft(job, 0, add_cast(job, edges), 0);
}

const vxg_filter_type canny_edge_detection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "canny_edge_detection",
    .help = "Marks thin, connected edges with 1. Integers give f32.",
    .inputs = 1,
    .outputs = 1,
    .parameters =
        PARAMETERS(THRESHOLDS,
                   {"variance", VXG_REAL, VXG_PER_AXIS, "0", "[0, inf)",
                    .help = "That of the Gaussian that smooths first, in square millimetres."},
                   {"maximum_error", VXG_REAL, VXG_PER_AXIS, "0.01", "(0, 1)",
                    .help = "The share of the Gaussian's weight that its taps may leave out."}),
    .generate_output_information = give_real_output,
    .generate_pipeline = generate_pipeline,
    .example = "variance=0.5 lower_threshold=5 upper_threshold=15",
};
