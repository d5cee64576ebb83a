/* Demons with the forces of efficient second-order minimisation (Vercauteren and others, 2009). An
 * iteration takes the update 2 d g / (|g|^2 + damping d^2), where g is twice a gradient, and then
 * smooths the field. The fast form adds the update, and the diffeomorphic one composes the field
 * with its exponential. */
#include "registration/demons.h"

enum { SYMMETRIC, FIXED, WARPED_MOVING, MAPPED_MOVING };
/* They halve an update of four million voxels to a quarter of one. */
enum { MOST_SQUARINGS = 24 };

/* From the fixed image, the warped one, and either the mapped gradient or the field. The
 * warped image is infinite beyond the moving one, and beside that its difference is one-sided. */
VXG_BODY(esm_force,
         (real fixed_weight, real warped_weight, real mapped_weight, real field_weight,
          real least_difference, real least_divisor, real damping, const real *to_index,
          vxg_sum count, vxg_sum differences, vxg_sum changes),
         {
             real gradient[VXG_AXES] = {0}, squares = 0;
             if (DIMENSION < 2 || DIMENSION > 3)
                 return;
             const real own = IN(0), given = IN(1);
             const bool is_inside = given < INFINITY;
             const real warped = is_inside ? given : own, difference = own - warped;
             FOR_AXES (axis) {
                 const int64_t index = INDEX(axis), last = SIZE(axis) - 1;
                 const real low = IN(1, -STEP(axis)) + (index > 0 ? 0 : (real)INFINITY);
                 const real high = IN(1, STEP(axis)) + (index < last ? 0 : (real)INFINITY);
                 const real rise =
                     (high < INFINITY ? high : warped) - (low < INFINITY ? low : warped);
                 const real half = (index > 0) & (index < last) ? (real)0.5 : 0;
                 const real slope = warped_weight * (low + high < INFINITY ? rise / 2 : rise) +
                                    fixed_weight * half * (IN(0, STEP(axis)) - IN(0, -STEP(axis)));
                 FOR_AXES (along)
                     gradient[along] += slope * to_index[axis * VXG_AXES + along];
             }
             FOR_AXES (axis) {
                 gradient[axis] += mapped_weight * IN(2, 0, axis);
                 squares += gradient[axis] * gradient[axis];
             }
             const real divisor = squares + difference * difference * damping;
             const bool matches =
                 (fabs(difference) < least_difference) | (divisor <= least_divisor);
             const real factor = matches ? 0 : 2 * difference / divisor;
             REQUIRE(divisor < INFINITY, "an input holds a NaN or an infinity");
             FOR_AXES (axis)
                 OUT(0, axis, field_weight * IN(2, 0, axis) + factor * gradient[axis]);
             SUM(count, is_inside);
             SUM(differences, difference * difference);
             SUM(changes, factor * factor * squares);
         });

/* With `adds`, it gives the changed field rather than the update. */
static vxg_filter *add_esm_force(const demons *self, bool adds)
{
    int64_t type = vxg_job_integer(self->job, "use_gradient_type");
    vxg_filter *warped = add_warping(self, self->field, INFINITY);
    vxg_filter *third =
        type == MAPPED_MOVING ? add_moving_gradient(self, self->field) : self->field;
    vxg_filter *force =
        add_force(self, &esm_force, demons_means,
                  vxg_job_real(self->job, "maximum_update_step_length"), warped, third, NULL);
    vxg_set_real(force, "fixed_weight", (type == SYMMETRIC) + 2 * (type == FIXED));
    vxg_set_real(force, "warped_weight", (type == SYMMETRIC) + 2 * (type == WARPED_MOVING));
    vxg_set_real(force, "mapped_weight", 2 * (type == MAPPED_MOVING));
    vxg_set_real(force, "field_weight", adds);
    return force;
}

/* clang-format off */
#define ESM_PARAMETERS                                                                             \
    DEMONS_PARAMETERS("1"), IGNORED_SPACING,                                                       \
    {"use_gradient_type", VXG_CHOICE, 0, "symmetric",                                              \
     "symmetric|fixed|warped_moving|mapped_moving",                                                \
     .help = "The gradient of in0, of the warped in1, of in1 at the displaced points, or the "     \
             "mean of the first two."},                                                            \
    {"maximum_update_step_length", VXG_REAL, 0, "0.5", "[0, 1e6]",                                 \
     .help = "In voxels of the mean spacing. 0 sets no limit."}
/* clang-format on */

static vxg_status build_fast(vxg_job *job)
{
    const demons self = demons_begin(job, demons_real_type(job));
    const bool adds = !vxg_job_integer(job, "smooth_update_field") &&
                      vxg_job_integer(job, "use_gradient_type") != MAPPED_MOVING;
    vxg_filter *force = add_esm_force(&self, adds);
    vxg_filter *next = adds ? force : add_update(&self, self.field, force);
    return demons_end(&self, force, add_field_smoothing(&self, next));
}

const vxg_filter_type fast_symmetric_forces_demons_registration_filter = {
    DEMONS_FILTER,
    .name = "fast_symmetric_forces_demons_registration",
    .help = "Demons that follow the gradients of both images, with a limit on each step.",
    .parameters = PARAMETERS(ESM_PARAMETERS),
    .generate_pipeline = build_fast,
};

/* The field of in1 after in0, both scaled. Past the last of the `rounds`, in0 alone. */
VXG_BODY(compose_fields, (real scale, double round, double rounds), {
    double point[VXG_AXES] = {0};
    real position[VXG_AXES] = {0};
    if (DIMENSION < 2 || DIMENSION > 3)
        return;
    FOR_AXES (axis)
        point[axis] = POINT(axis) + scale * IN(0, 0, axis);
    FOR_AXES (axis)
        position[axis] = (real)POSITION_IN(1, point, axis);
    FOR_AXES (axis) {
        const real outer = (real)INTERPOLATE(1, position, axis).value;
        OUT(0, axis, scale * (IN(0, 0, axis) + (round < rounds ? outer : 0)));
    }
});

static vxg_filter *add_composition(vxg_job *job, vxg_filter *outer, vxg_filter *inner)
{
    vxg_filter *step = vxg_job_add_body(
        job, VXG_TRAVERSAL(&compose_fields, .components = VXG_ONE_PER_AXIS), inner, outer);
    vxg_set_real(step, "scale", 1);
    vxg_set_real(step, "round", 0);
    vxg_set_real(step, "rounds", 1);
    return step;
}

VXG_BODY(find_longest, (vxg_maximum squares), {
    real sum = 0;
    FOR_AXES (axis)
        sum += IN(0, 0, axis) * IN(0, 0, axis);
    MAXIMUM(squares, sum);
});

VXG_FINISH(count_halvings,
           (double squares, double spacing, double most, double *rounds, double *scale), {
               for (*scale = 1; *rounds < most && 4 * *scale * sqrt(squares) >= spacing;
                    *scale /= 2)
                   *rounds += 1;
           });

/* Scaling and squaring: the update is halved until it is a quarter of a voxel, and composed with
 * itself as often. Without a limit on the step, the device counts those rounds. */
static vxg_filter *add_exponential(vxg_job *job, vxg_filter *update)
{
    double longest = vxg_job_real(job, "maximum_update_step_length");
    int rounds = longest > 0 ? (int)ceil(2 + log2(longest)) : MOST_SQUARINGS;
    vxg_filter *counter =
        longest > 0 ? NULL
                    : vxg_job_add_body(job, VXG_TRAVERSAL(&find_longest, &count_halvings), update);
    if (counter) {
        vxg_set_real(counter, "spacing", finest_spacing(job));
        vxg_set_real(counter, "most", MOST_SQUARINGS);
    }
    for (int round = 0; round < rounds; round++) {
        update = add_composition(job, update, update);
        if (round == 0 && !counter)
            vxg_set_real(update, "scale", ldexp(1, -rounds));
        if (round == 0 && counter)
            vxg_set_measured(update, "scale", counter, "scale");
        if (counter) {
            vxg_set_real(update, "round", round);
            vxg_set_measured(update, "rounds", counter, "rounds");
        }
    }
    return update;
}

static vxg_status build_diffeomorphic(vxg_job *job)
{
    const demons self = demons_begin(job, demons_real_type(job));
    vxg_filter *force = add_esm_force(&self, false), *update = add_update_smoothing(&self, force);
    if (!vxg_job_integer(job, "use_first_order_exp"))
        update = add_exponential(job, update);
    return demons_end(&self, force,
                      add_field_smoothing(&self, add_composition(job, self.field, update)));
}

const vxg_filter_type diffeomorphic_demons_registration_filter = {
    DEMONS_FILTER,
    .name = "diffeomorphic_demons_registration",
    .help = "Demons that compose the field with invertible steps.",
    .parameters = PARAMETERS(ESM_PARAMETERS,
                             {"use_first_order_exp", VXG_BOOLEAN, .initial = "0",
                              .help = "Takes each update for its exponential, which is quicker."}),
    .generate_pipeline = build_diffeomorphic,
};
