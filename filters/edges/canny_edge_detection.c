/* Canny's edges as ITK finds them, but at any scale of values. After smoothing, an edge lies where
 * the second derivative along the gradient falls through zero, and is as strong as the gradient is
 * long. The differences ignore the spacing. A NaN spreads by the smoothing, and no edge lies where
 * it reaches. */
#include "hooks.h"
#include "labels/connectivity.h"

#include <string.h>
#include <voxgraft/body.h>

/* A power of two that brings a magnitude between 2 and 4, so that the products of slopes neither
 * overflow nor vanish. Inverting the bits of the exponent gives it. */
VXG_SHARED_SOURCE(
    units,
    VXG_INLINE float unit_for_f32(float magnitude) {
        uint32_t bits;
        magnitude += 0x1p-126F;
        memcpy(&bits, &magnitude, sizeof bits);
        bits = ~bits & 0x7f800000;
        memcpy(&magnitude, &bits, sizeof bits);
        return magnitude;
    }

    VXG_INLINE double unit_for_f64(double magnitude) {
        uint64_t bits;
        magnitude += 0x1p-1022;
        memcpy(&bits, &magnitude, sizeof bits);
        bits = ~bits & 0x7ff0000000000000;
        memcpy(&magnitude, &bits, sizeof bits);
        return magnitude;
    });

/* g' H g / |g|^2, for the gradient g and the Hessian H, or 0 without a gradient. */
VXG_BODY(differentiate, (), {
    real slopes[VXG_AXES], magnitude = 0, sum = 0, square = (real)1e-30;
    FOR_AXES (i)
        magnitude += fabs(slopes[i] = IN(0, STEP(i)) - IN(0, -STEP(i)));
    const real unit = sizeof(real) == 4 ? unit_for_f32(magnitude) : unit_for_f64(magnitude);
    FOR_AXES (i) {
        const vxg_step ahead = STEP(i), back = -STEP(i);
        slopes[i] *= unit;
        square += slopes[i] * slopes[i];
        sum = fma(slopes[i] * slopes[i], (IN(0, ahead) - IN(0)) + (IN(0, back) - IN(0)), sum);
        FOR_AXES (j) {
            if (j >= i)
                continue;
            const real twist = (IN(0, ahead + STEP(j)) - IN(0, ahead - STEP(j))) -
                               (IN(0, back + STEP(j)) - IN(0, back - STEP(j)));
            sum = fma(slopes[i] * slopes[j], twist / 2, sum);
        }
    }
    OUT(0, sum / square);
});

/* Gives 1 on weak edges and 2 on strong ones; in1 is the second derivative. Of two neighbours with
 * a zero between them, the nearer is on the edge, and on a tie the first. */
VXG_BODY(grade_edges, (real lower_threshold, real upper_threshold), {
    real slopes[VXG_AXES], magnitude = 0, rise = 0, square = 0;
    FOR_AXES (i)
        magnitude += fabs(slopes[i] = IN(0, STEP(i)) - IN(0, -STEP(i)));
    const real unit = sizeof(real) == 4 ? unit_for_f32(magnitude) : unit_for_f64(magnitude);
    int crosses = 0;
    FOR_AXES (i) {
        const real own = IN(1), ahead = IN(1, STEP(i)), back = IN(1, -STEP(i));
        slopes[i] *= unit;
        square = fma(slopes[i], slopes[i], square);
        rise = fma(slopes[i], ahead - back, rise);
        crosses |= ((own >= 0) & (ahead < 0) & (ahead <= -own)) | ((own >= 0) & (back < -own)) |
                   ((own <= 0) & (ahead > 0) & (ahead >= -own)) | ((own <= 0) & (back > -own));
    }
    /* A central difference spans two voxels. */
    const real strength = (crosses & (rise <= 0)) ? sqrt(square) : 0;
    OUT(0, strength > 2 * upper_threshold * unit ? 2 : strength > 2 * lower_threshold * unit);
});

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

    vxg_filter *second = vxg_job_add_body(
        job, VXG_TRAVERSAL(&differentiate, .source = units, .radius = {1, 1, 1, 1}), smooth);
    vxg_filter *graded = vxg_job_add_body(
        job,
        VXG_TRAVERSAL(&grade_edges, .source = units, .radius = {1, 1, 1, 1}, .output_type = VXG_U8),
        smooth, second);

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
        PARAMETERS({"lower_threshold", VXG_REAL, 0, "0", ANY_NUMBER,
                    .help = "An edge goes on while its gradient, per voxel, is above this."},
                   {"upper_threshold", VXG_REAL, 0, "0", ANY_NUMBER,
                    .help = "An edge counts if its gradient is above this somewhere."},
                   {"variance", VXG_REAL, VXG_PER_AXIS, "0", "[0, inf)",
                    .help = "That of the Gaussian that smooths first, in square millimetres."},
                   {"maximum_error", VXG_REAL, VXG_PER_AXIS, "0.01", "(0, 1)",
                    .help = "The share of the Gaussian's weight that its taps may leave out."}),
    .generate_output_information = give_real_output,
    .generate_pipeline = generate_pipeline,
    .example = "variance=0.5 lower_threshold=5 upper_threshold=15",
};
