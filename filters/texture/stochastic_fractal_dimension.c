/* In a box around each voxel, the mean difference of two voxels grows as a power H of their
 * distance, and the dimension is 3 - H. As in ITK, a squared distance within half of the smallest
 * spacing of an earlier one counts as that one, and pairs come in the order of their voxels. */
#include "composing.h"
#include "hooks.h"

#include <stdio.h>
#include <voxgraft/body.h>

/* The voxels of the largest box. A kernel's arrays are only as long as it needs. */
enum { ROOM = 1331, WIDEST = ROOM };

VXG_SHARED_SOURCE(
    fitting,
    typedef struct pairs {
        float square, sum, count; /* of the distance, and of the differences */
        int first;
    } pairs;

    /* Adds the pairs that lie x, y, z apart to kinds[|x|], for each x of one sign. The short loops
     * along x let a GPU keep two rows in registers. Voxels that do not count are NaN. */
    VXG_INLINE void add_pairs(pairs *kinds, const float *box, const int *width, int sign, int y,
                              int z) {
        const int rows_apart = (z * width[1] + y) * width[0],
                  voxels = width[0] * width[1] * width[2];
        pairs found[WIDEST];
        for (int x = 0; x < width[0]; x++)
            found[x].sum = found[x].count = 0, found[x].first = 0;
        for (int k = width[2] - 1 - z; k >= 0; k--)
            for (int j = width[1] - 1 - (y > 0 ? y : 0); j >= (y < 0 ? -y : 0); j--) {
                const int row = (k * width[1] + j) * width[0];
                for (int x = 0; x < width[0]; x++)
                    for (int i = width[0] - 1; i >= x; i--) {
                        const int at = row + (sign > 0 ? i - x : i);
                        const float difference = fabs(box[at] - box[at + rows_apart + sign * x]);
                        if (difference >= 0)
                            found[x].sum += difference, found[x].count++, found[x].first = at;
                    }
            }
        for (int x = 0; x < width[0]; x++) {
            const int first = found[x].first * voxels + rows_apart + sign * x;
            if (found[x].count == 0 || (x == 0 && (sign < 0 || rows_apart == 0)))
                continue;
            if (kinds[x].count == 0 || first < kinds[x].first)
                kinds[x].first = first;
            kinds[x].sum += found[x].sum;
            kinds[x].count += found[x].count;
        }
    }

    /* Keeps the kinds that have pairs, in the order of their first ones. Gives their new number. */
    VXG_INLINE int insert_kind(pairs *kinds, int count, pairs kind) {
        if (kind.count == 0)
            return count;
        int place = count;
        for (; place > 0 && kinds[place - 1].first > kind.first; place--)
            kinds[place] = kinds[place - 1];
        kinds[place] = kind;
        return count + 1;
    }

    VXG_INLINE int join_kinds(pairs *kinds, int sorted, float tolerance) {
        int joined = 0;
        for (int i = 0; i < sorted; i++) {
            int place = 0;
            while (place < joined && fabs(kinds[place].square - kinds[i].square) >= tolerance)
                place++;
            if (place == joined)
                kinds[joined++] = kinds[i];
            else
                kinds[place].sum += kinds[i].sum, kinds[place].count += kinds[i].count;
        }
        return joined;
    }

    VXG_INLINE double fit_power(const pairs *kinds, int count) {
        double xs = 0, ys = 0, squares = 0, products = 0;
        for (int i = 0; i < count; i++) {
            const double x = log(kinds[i].square) / 2, y = log(kinds[i].sum / kinds[i].count);
            xs += x, ys += y, squares += x * x, products += x * y;
        }
        return (count * products - xs * ys) / (count * squares - xs * xs);
    });

VXG_BODY_F32(estimate, (), {
    const int width[3] = {2 * RADIUS(0) + 1, 2 * RADIUS(1) + 1, 2 * RADIUS(2) + 1};
    float box[ROOM], spacing[3] = {SPACING(0), SPACING(1), SPACING(DIMENSION - 1)};
    pairs kinds[ROOM];
    int count = 0;
    for (int z = 0; z < width[2]; z++)
        for (int y = 0; y < width[1]; y++)
            for (int x = 0; x < width[0]; x++) {
                const int offset[3] = {x - RADIUS(0), y - RADIUS(1), z - RADIUS(2)};
                float value =
                    IN(0, offset[0] * STEP(0) + offset[1] * STEP(1) + offset[2] * STEP(2));
                FOR_AXES (axis)
                    if ((uint64_t)(INDEX(axis) + offset[axis]) >= (uint64_t)SIZE(axis))
                        value = sqrt(-1.0F);
                box[(z * width[1] + y) * width[0] + x] = value;
            }
    for (int z = 0; z < width[2]; z++)
        for (int y = 0; y < width[1]; y++) {
            pairs row[WIDEST];
            for (int x = 0; x < width[0]; x++) {
                const float apart[3] = {x * spacing[0], y * spacing[1], z * spacing[2]};
                const pairs none = {apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2],
                                    0, 0, 0};
                row[x] = none;
            }
            for (int down = z && y ? -y : y; down <= y; down += y ? 2 * y : 1) {
                if (z || y)
                    add_pairs(row, box, width, -1, down, z);
                add_pairs(row, box, width, 1, down, z);
            }
            for (int x = 0; x < width[0]; x++)
                count = insert_kind(kinds, count, row[x]);
        }
    const float tolerance = fmin(spacing[0], fmin(spacing[1], spacing[2])) / 2;
    OUT(0, 3 - fit_power(kinds, join_kinds(kinds, count, tolerance)));
});

typedef struct fractal {
    char source[sizeof fitting + 48];
} fractal;

static vxg_status prepare(vxg_job *job)
{
    vxg_traversal *traversal = vxg_job_traversal(job);
    double voxels = get_box(job, "neighborhood_radius", traversal->radius);
    if (voxels > ROOM || voxels == 1)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "neighborhood_radius makes a box of %.0f, and it must have 3 to %d voxels",
                        voxels, ROOM);
    fractal *self = vxg_job_state(job);
    (void)snprintf(self->source, sizeof self->source, "enum { ROOM = %d, WIDEST = %d };%s",
                   (int)voxels, 2 * (int)traversal->radius[0] + 1, fitting);
    traversal->source = self->source;
    return give_real_output(job);
}

static const vxg_filter_type fractal_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "fractal_step",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS(BOX_RADIUS("neighborhood_radius", "2")),
    .generate_output_information = prepare,
    .traversal = VXG_TRAVERSAL(&estimate, .source = fitting),
    .state_size = sizeof(fractal),
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_type real = vxg_job_output_info(job, 0)->type;
    vxg_filter *image = vxg_job_source(job, 0);
    vxg_filter *mask = vxg_job_inputs(job) > 1 ? vxg_job_source(job, 1) : NULL;
    if (mask)
        image = add_formula_of(job, "b != 0 ? a : nan", real, image, mask);
    image = vxg_add_type(vxg_job_pipeline(job), &fractal_step, image);
    vxg_job_forward(job, "neighborhood_radius", image, "neighborhood_radius");
    return vxg_graft(job, 0,
                     mask ? add_formula_of(job, "b != 0 ? a : 0", real, image, mask) : image, 0);
}

const vxg_filter_type stochastic_fractal_dimension_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "stochastic_fractal_dimension",
    .help = "The roughness in a box, within the optional mask in1, in 2 or 3 dimensions. A flat "
            "box gives NaN.",
    .inputs = 1,
    .optional_inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .flags = VXG_MIXED_TYPES,
    .parameters = PARAMETERS(BOX_RADIUS("neighborhood_radius", "2")),
    .generate_output_information = give_real_output,
    .generate_pipeline = generate_pipeline,
    .example = "neighborhood_radius=1",
    .tolerance = 1e-4,
};
