/* In a box around each voxel, the mean difference of two voxels grows as a power H of their
 * distance, and the dimension is 3 - H. As in ITK, a squared distance within half of the smallest
 * spacing of an earlier one counts as that one, and pairs come in the order of their voxels. */
#include "composing.h"
#include "hooks.h"

#include <stdio.h>
#include <voxgraft/body.h>

/* The voxels of the largest box. A kernel's arrays are only as long as it needs. */
enum { ROOM = 1331, WIDEST = ROOM };
/* Unless 0, the length of a row. A kernel that knows it keeps its rows in registers. */
enum { KNOWN_WIDTH = 0, WIDEST_KNOWN = 7 };
#define ALONG_ROW(x, count) for (int x = 0; (x) < (count); (x)++)

VXG_SHARED_SOURCE(
    fitting,
    typedef struct pairs {
        float square, sum, count; /* of the distance, and of the differences */
        int first;
    } pairs;

    /* Adds the pairs between two rows to found[x], where `there` is x places on, or with a sign of
     * -1 back. `row` is the number of the first voxel. Voxels that do not count are NaN. */
    VXG_INLINE void add_pairs(pairs *found, const float *here, const float *there, int width,
                              int sign, int row) {
        ALONG_ROW (x, width)
            ALONG_ROW (pair, width - x) {
                const int at = width - 1 - pair - (sign > 0 ? x : 0);
                const float difference = here[at] - there[at + sign * x];
                if (!isnan(difference))
                    found[x].sum += fabs(difference), found[x].count++, found[x].first = row + at;
            }
    }

    VXG_INLINE void add_to_kind(pairs *kind, pairs found, int voxels, int apart) {
        const int first = found.first * voxels + apart;
        if (found.count > 0 && (kind->count == 0 || first < kind->first))
            kind->first = first;
        kind->sum += found.sum;
        kind->count += found.count;
    }

    /* Both give the new number of kinds. This one keeps them in the order of their first pairs. */
    VXG_INLINE int insert_kind(pairs *kinds, int count, pairs kind) {
        int place = count;
        for (; place > 0 && kinds[place - 1].first > kind.first; place--)
            kinds[place] = kinds[place - 1];
        kinds[place] = kind;
        return count + 1;
    }

    VXG_INLINE int join_kind(pairs *kinds, int count, pairs kind, float tolerance) {
        int place = 0;
        while (place < count && fabs(kinds[place].square - kind.square) >= tolerance)
            place++;
        if (place == count)
            kinds[count++] = kind;
        else
            kinds[place].sum += kind.sum, kinds[place].count += kind.count;
        return count;
    }

    VXG_INLINE double fit_power(const pairs *kinds, int count) {
        double xs = 0, ys = 0, squares = 0, products = 0;
        for (int i = 0; i < count; i++) {
            const double x = log(kinds[i].square) / 2, y = log(kinds[i].sum / kinds[i].count);
            xs += x, ys += y, squares += x * x, products += x * y;
        }
        return (count * products - xs * ys) / (count * squares - xs * xs);
    });

/* A GPU has no fast memory for a box and all its kinds in each thread. So two rows at a time come
 * from the image, and a box without holes, whose kinds come in order, joins them at once. */
VXG_BODY_F32(estimate, (), {
    const int width[3] = {KNOWN_WIDTH > 0 ? KNOWN_WIDTH : 2 * RADIUS(0) + 1, 2 * RADIUS(1) + 1,
                          2 * RADIUS(2) + 1};
    const int voxels = width[0] * width[1] * width[2];
    const float spacing[3] = {SPACING(0), SPACING(1), SPACING(DIMENSION - 1)};
    const float tolerance = fmin(spacing[0], fmin(spacing[1], spacing[2])) / 2;
    int low[3] = {0, 0, 0}, high[3] = {0, 0, 0}; /* of the box's part in the image */
    FOR_AXES (axis) {
        const int64_t before = INDEX(axis), after = SIZE(axis) - 1 - before;
        low[axis] = before < RADIUS(axis) ? RADIUS(axis) - (int)before : 0;
        high[axis] = RADIUS(axis) + (after < RADIUS(axis) ? (int)after : RADIUS(axis));
    }
    bool has_holes = false;
    FOR_NEIGHBOURS (step)
        has_holes |= IN(0, step) * 0 != 0;
    pairs kinds[ROOM];
    int count = 0;
    for (int z = 0; z < width[2]; z++)
        for (int y = 0; y < width[1]; y++) {
            const pairs none = {0, 0, 0, 0};
            pairs row[WIDEST], back[WIDEST], on[WIDEST];
            ALONG_ROW (x, width[0])
                row[x] = none;
            for (int down = z ? -y : y; down <= y; down += y ? 2 * y : 1) {
                ALONG_ROW (x, width[0])
                    back[x] = on[x] = none;
                for (int k = high[2] - z; k >= low[2]; k--)
                    for (int j = high[1] - (down > 0 ? y : 0); j >= low[1] + (down < 0 ? y : 0);
                         j--) {
                        float here[WIDEST], there[WIDEST];
                        ALONG_ROW (i, width[0]) {
                            const bool is_inside = (i >= low[0]) & (i <= high[0]);
                            const float own =
                                IN(0, (i - width[0] / 2) * STEP(0) + (j - RADIUS(1)) * STEP(1) +
                                          (k - RADIUS(2)) * STEP(2));
                            const float other = IN(0, (i - width[0] / 2) * STEP(0) +
                                                          (j + down - RADIUS(1)) * STEP(1) +
                                                          (k + z - RADIUS(2)) * STEP(2));
                            here[i] = is_inside ? own : (float)NAN;
                            there[i] = is_inside ? other : (float)NAN;
                        }
                        add_pairs(back, here, there, width[0], -1, (k * width[1] + j) * width[0]);
                        add_pairs(on, here, there, width[0], 1, (k * width[1] + j) * width[0]);
                    }
                const int apart = (z * width[1] + down) * width[0];
                ALONG_ROW (x, width[0]) {
                    if (x && apart)
                        add_to_kind(&row[x], back[x], voxels, apart - x);
                    if (x || apart)
                        add_to_kind(&row[x], on[x], voxels, apart + x);
                }
            }
            ALONG_ROW (x, width[0]) {
                const float apart[3] = {x * spacing[0], y * spacing[1], z * spacing[2]};
                row[x].square = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2];
                if (row[x].count > 0)
                    count = has_holes ? insert_kind(kinds, count, row[x])
                                      : join_kind(kinds, count, row[x], tolerance);
            }
        }
    int joined = has_holes ? 0 : count;
    for (int i = joined; i < count; i++)
        joined = join_kind(kinds, joined, kinds[i], tolerance);
    OUT(0, 3 - fit_power(kinds, joined));
});

typedef struct fractal {
    char source[sizeof fitting + 128];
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
    int width = 2 * (int)traversal->radius[0] + 1;
    (void)snprintf(
        self->source, sizeof self->source,
        "enum { ROOM = %d, WIDEST = %d, KNOWN_WIDTH = %d };\n#define ALONG_ROW FOR_FIRST\n%s",
        (int)voxels, width, width <= WIDEST_KNOWN ? width : 0, fitting);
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
