/* One pass of the deformable stage. It lowers the metric plus the field's elastic energy, with
 * steps that are scaled at each node as in Adam (Kingma and Ba, 2015). */
#include "registration/deformable_jacobian.h"

/* in0 is the field and in1 the force. in2 has the running means of the whole pull and of its
 * square. `rate` is the first step's usual length, in millimetres. */
VXG_BODY_F32(
    descend,
    (real iteration, real iterations, real rate, real shear, real bulk, vxg_sum forces,
     vxg_sum kinks),
    {
        /* The field's Laplacian, the gradient of its divergence, and the edges that meet here. */
        real laplacian[3] = {0}, swelling[3] = {0}, weights = 0;
        real edges[3][2][3] = {{{0}}, {{0}}, {{0, 0, 1}}};
        FOR_AXES (axis) {
            const real inverse = 1 / SPACING(axis);
            weights += 2 * inverse * inverse;
            FOR_AXES (along) {
                const vxg_step up = STEP(axis), across = (along != axis) * STEP(along);
                const real behind = (IN(0, 0, along) - IN(0, -up, along)) * inverse;
                const real ahead = (IN(0, up, along) - IN(0, 0, along)) * inverse;
                const real twist = IN(0, up + across, along) - IN(0, up - across, along) -
                                   IN(0, across - up, along) + IN(0, -up - across, along);
                laplacian[along] += (ahead - behind) * inverse;
                swelling[axis] +=
                    (along == axis ? ahead - behind : twist * (0.25F / SPACING(along))) * inverse;
                edges[axis][0][along] = (real)(axis == along) + behind;
                edges[axis][1][along] = (real)(axis == along) + ahead;
            }
        }

        /* Near a fold, a node goes towards its neighbours' mean instead. */
        real least = 1;
        FOR_CORNERS (corner) {
            const real share =
                volume(edges[0][corner & 1], edges[1][corner >> 1 & 1], edges[2][corner >> 2]);
            least = share < least ? share : least;
        }
        const real freedom = least > 0.2F ? 1 : least > 0 ? 5 * least : 0;

        /* Until their windows are full, the means are plain ones, and so have no bias. */
        const real fresh = 1 / (iteration + 1);
        real means[3] = {0}, squares = 0, push = 0, kink = 0;
        FOR_AXES (axis) {
            const real pull = IN(1, 0, axis) + shear * laplacian[axis] + bulk * swelling[axis];
            means[axis] = IN(2, 0, axis) + (fresh > 0.3F ? fresh : 0.3F) * (pull - IN(2, 0, axis));
            squares += pull * pull;
            push += IN(1, 0, axis) * IN(1, 0, axis);
            kink += laplacian[axis] * laplacian[axis];
            OUT(1, axis, means[axis]);
        }
        squares =
            IN(2, 0, DIMENSION) + (fresh > 0.05F ? fresh : 0.05F) * (squares - IN(2, 0, DIMENSION));
        OUT(1, DIMENSION, squares);

        /* The second term keeps the elastic forces from overshooting where the images are flat. */
        const real length = rate * (1 - 0.8F * iteration / iterations);
        const real step = freedom / (sqrt(squares) / length + 0.3F * (shear + bulk / 2) * weights);
        FOR_AXES (axis)
            OUT(0, axis,
                IN(0, 0, axis) + step * means[axis] +
                    (1 - freedom) * laplacian[axis] / (2 * weights));
        SUM(forces, sqrt(push));
        SUM(kinks, sqrt(push) * sqrt(kink / weights));
    });

/* The roughness is how much the field's slopes change from node to node, where the images pull. */
VXG_FINISH(end_iteration,
           (double iteration, double forces, double kinks, double *roughness, double *next), {
               *roughness = forces > 0 ? kinks / forces : 0;
               *next = iteration + 1;
           });

static vxg_status describe_descent(vxg_job *job)
{
    *vxg_job_output_info(job, 0) = *vxg_job_input_info(job, 0);
    *vxg_job_output_info(job, 1) = *vxg_job_input_info(job, 2);
    return VXG_OK;
}

#define NUMBER(name)                                                                               \
    {                                                                                              \
        name, VXG_REAL, .help = NULL                                                               \
    }
static const vxg_filter_type descent_step = {
    PRIVATE_STEP("descend", 3, 2),
    .parameters = PARAMETERS(NUMBER("iteration"), NUMBER("iterations"), NUMBER("rate"),
                             NUMBER("shear"), NUMBER("bulk")),
    .measurements = (const char *const[]){"roughness", "next", NULL},
    .generate_output_information = describe_descent,
    .traversal =
        VXG_TRAVERSAL(&descend, &end_iteration, .radius = {1, 1, 1}, .source = volume_source)};

VXG_BODY_F32(refine, (), {
    double point[VXG_AXES] = {0};
    real position[3] = {0};
    FOR_AXES (axis)
        point[axis] = POINT(axis);
    FOR_AXES (axis)
        position[axis] = (real)POSITION_IN(1, point, axis);
    FOR_AXES (axis)
        OUT(0, axis, INTERPOLATE(1, position, axis).value);
});

VXG_BODY_F32(clear, (), { OUT(0, 0); });

vxg_filter *add_refinement(vxg_job *job, vxg_filter *grid, vxg_filter *field)
{
    return vxg_job_add_body(
        job, VXG_TRAVERSAL(field ? &refine : &clear, .components = VXG_ONE_PER_AXIS), grid, field);
}

/* In the order of FINDINGS. */
VXG_BODY(note_findings, (double iteration, double roughness, double agreement, double metric), {
    const double place = (double)INDEX(0);
    OUT(0, place == 0               ? roughness
           : place == 1             ? agreement
           : place == iteration + 2 ? metric
                                    : IN(0));
});

vxg_status build_pass(vxg_job *job, const void *data, vxg_filter **results)
{
    const pass *plan = data;
    const vxg_info nodes = nodes_for(vxg_image_info(plan->level->images[FIXED]));
    vxg_filter *cells = add_cells(job, plan->level), *moving = add_moving(job, plan->level);
    vxg_filter *first_field = add_refinement(job, cells, add_image(job, plan->field));
    vxg_filter *first_means =
        vxg_job_add_body(job, VXG_TRAVERSAL(&clear, .components = nodes.dimension + 1), cells);
    vxg_filter *first_findings =
        add_samples(job, row_of(VXG_F64, FINDINGS + plan->iterations), NULL);

    vxg_loop *loop = vxg_job_loop(job, plan->iterations);
    vxg_filter *field = vxg_loop_variable(loop, first_field);
    vxg_filter *findings = vxg_loop_variable(loop, first_findings);
    vxg_filter *means = vxg_loop_variable(loop, first_means);
    vxg_filter *iteration = vxg_loop_scalar(loop, 0);
    const force pull = (plan->metric == MATTES ? add_information_force : add_correlation_force)(
        job, plan, field, cells, moving);
    vxg_filter *smooth = add_node_smoothing(job, pull.vectors, 0, plan->settings.smoothing, 0.25);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &descent_step, field);
    vxg_connect(step, 1, smooth, 0);
    vxg_connect(step, 2, means, 0);
    vxg_set_measured(step, "iteration", iteration, "value");
    vxg_set_real(step, "iterations", (double)plan->iterations);
    vxg_set_real(step, "rate", 0.3 * mean_spacing(&nodes));
    vxg_set_real(step, "shear", plan->settings.shear);
    vxg_set_real(step, "bulk", plan->settings.bulk);
    vxg_filter *noted = vxg_job_add_body(job, VXG_TRAVERSAL(&note_findings), findings);
    vxg_set_measured(noted, "iteration", iteration, "value");
    vxg_set_measured(noted, "roughness", step, "roughness");
    vxg_set_measured(noted, "agreement", pull.measurer, "agreement");
    vxg_set_measured(noted, "metric", pull.measurer, "metric");
    vxg_loop_next(loop, field, step, 0);
    vxg_loop_next(loop, findings, noted, 0);
    vxg_loop_next(loop, means, step, 1);
    vxg_loop_next_scalar(loop, iteration, step, "next");
    results[0] = vxg_loop_end(loop);
    results[1] = add_download(job, results[0], 1);
    return vxg_job_status(job);
}
