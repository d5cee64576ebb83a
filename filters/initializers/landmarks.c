/* The transform that takes fixed landmarks nearest to moving ones, in the sense of least squares. A
 * rotation is found by Horn's quaternions (1987). */
#include "initializers/initializer.h"
#include "matrix.h"

#include <math.h>
#include <string.h>

/* Weighted means, and sums of products of what is left: fixed by fixed, and fixed by moving. */
typedef struct pairing {
    int axes;
    double from[3], to[3], own[3][3], cross[3][3], moving_squares;
} pairing;

/* As in ITK's affine fit, a weight multiplies a distance, and so counts as its square. */
static pairing pair_up(int axes, int64_t count, const double *fixed, const double *moving,
                       const double *weights)
{
    pairing self = {.axes = axes};
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += weights[i] * weights[i];
    for (int64_t i = 0; i < count * axes; i++) {
        self.from[i % axes] += pow(weights[i / axes], 2) / total * fixed[i];
        self.to[i % axes] += pow(weights[i / axes], 2) / total * moving[i];
    }
    for (int64_t i = 0; i < count * axes; i++) {
        const int64_t row = i % axes, first = i - row;
        const double share = pow(weights[i / axes], 2) / total, away = fixed[i] - self.from[row];
        self.moving_squares += share * pow(moving[i] - self.to[row], 2);
        for (int column = 0; column < axes; column++) {
            self.own[row][column] += share * away * (fixed[first + column] - self.from[column]);
            self.cross[row][column] += share * away * (moving[first + column] - self.to[column]);
        }
    }
    return self;
}

static bool fit_affine(vxg_job *job, const pairing *self, double *matrix)
{
    const int axes = self->axes;
    double system[3 * 6];
    for (int i = 0; i < axes * axes; i++) {
        system[i / axes * 2 * axes + i % axes] = self->own[i / axes][i % axes];
        system[i / axes * 2 * axes + axes + i % axes] = self->cross[i / axes][i % axes];
    }
    if (!matrix_solve(job, axes, axes, system))
        return false;
    for (int i = 0; i < axes * axes; i++)
        matrix[i] = system[i % axes * 2 * axes + axes + i / axes];
    return true;
}

static bool fit_rotation(const pairing *self, bool scales, double *matrix)
{
    const double(*m)[3] = self->cross,
          fixed_squares = self->own[0][0] + self->own[1][1] + self->own[2][2];
    const double scale = scales ? sqrt(self->moving_squares / fixed_squares) : 1;
    const double least = 1e-9 * sqrt(fixed_squares * self->moving_squares);
    if (self->axes == 2) {
        const double cosine = m[0][0] + m[1][1], sine = m[0][1] - m[1][0];
        const double length = hypot(cosine, sine);
        matrix[0] = matrix[3] = scale * cosine / length;
        matrix[1] = -(matrix[2] = scale * sine / length);
        return length > least;
    }
    const double wx = m[1][2] - m[2][1], wy = m[2][0] - m[0][2], wz = m[0][1] - m[1][0];
    const double xy = m[0][1] + m[1][0], xz = m[0][2] + m[2][0], yz = m[1][2] + m[2][1];
    const double horn[VXG_AXES][VXG_AXES] = {{m[0][0] + m[1][1] + m[2][2], wx, wy, wz},
                                             {wx, m[0][0] - m[1][1] - m[2][2], xy, xz},
                                             {wy, xy, m[1][1] - m[0][0] - m[2][2], yz},
                                             {wz, xz, yz, m[2][2] - m[0][0] - m[1][1]}};
    double values[VXG_AXES], vectors[VXG_AXES][VXG_AXES];
    matrix_eigen(4, horn, values, vectors);
    const double w = vectors[3][0], *v = vectors[3] + 1;
    for (int i = 0; i < 9; i++) {
        const int row = i / 3, column = i % 3;
        const double turn = row == column
                                ? w * w - 0.5
                                : w * v[3 - row - column] * (column == (row + 1) % 3 ? -1 : 1);
        matrix[i] = 2 * scale * (v[row] * v[column] + turn);
    }
    return values[3] - values[2] > least;
}

static vxg_status fit_linear(vxg_job *job, const char *kind, const pairing *self)
{
    double matrix[9];
    const bool is_affine = strcmp(kind, "affine") == 0, scales = strcmp(kind, "similarity") == 0;
    if (strcmp(kind, "translation") == 0)
        return give_linear(job, kind, self->axes, NULL, self->from, self->to);
    if (!is_affine && !scales && strcmp(kind, "euler") != 0 && strcmp(kind, "versor_rigid") != 0)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "landmarks fit no %s transform: take translation, euler, versor_rigid, "
                        "similarity, affine or bspline",
                        kind);
    if (is_affine ? fit_affine(job, self, matrix) : fit_rotation(self, scales, matrix))
        return give_linear(job, kind, self->axes, matrix, self->from, self->to);
    static const char *const shapes[] = {"at one point", "on one line", "in one plane"};
    return vxg_fail(VXG_ERROR_ARGUMENT, "the landmarks lie %s, which leaves the %s transform open",
                    shapes[self->axes - 2 + is_affine], kind);
}

static vxg_status generate_data(vxg_job *job)
{
    const vxg_object *model = vxg_job_object(job, "transform");
    const vxg_info *reference = vxg_job_input_info(job, 0);
    const char *kind = model ? vxg_transform_kind(model) : vxg_job_text(job, "kind");
    const int given = vxg_job_count(job, "dimension") ? (int)vxg_job_integer(job, "dimension") : 0;
    const int axes = model       ? vxg_transform_dimension(model)
                     : reference ? reference->dimension
                     : given     ? given
                                 : 3;
    const int values = vxg_job_count(job, "fixed_landmarks");
    const int weighted = vxg_job_count(job, "landmark_weight");
    if (!kind || axes < 2)
        return vxg_job_status(job);
    if (given && given != axes)
        return vxg_fail(VXG_ERROR_MISMATCH, "the landmarks have the dimension %d, and %s has %d",
                        given, model ? "transform" : "in0", axes);
    const int count = values / axes;
    if (values == 0 || values % axes || vxg_job_count(job, "moving_landmarks") != values)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "fixed_landmarks has %d values and moving_landmarks %d, and both need %d "
                        "for each point",
                        values, vxg_job_count(job, "moving_landmarks"), axes);
    if (weighted && weighted != count)
        return vxg_fail(VXG_ERROR_ARGUMENT, "landmark_weight has %d value%s for %d points",
                        weighted, plural(weighted), count);
    const vxg_view *lists = vxg_job_scratch(job, VXG_F64, 2 * (int64_t)values + count);
    if (!lists)
        return vxg_job_status(job);
    double *fixed = lists->write, *moving = fixed + values, *weights = moving + values, most = 0;
    vxg_job_reals(job, "fixed_landmarks", values, fixed);
    vxg_job_reals(job, "moving_landmarks", values, moving);
    if (weighted)
        vxg_job_reals(job, "landmark_weight", count, weights);
    for (int i = 0; i < count; i++)
        most = fmax(most, weights[i] = weighted ? weights[i] : 1);
    if (most == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "landmark_weight is 0 for all points");
    if (strcmp(kind, "bspline") != 0) {
        const pairing pairs = pair_up(axes, count, fixed, moving, weights);
        return fit_linear(job, kind, &pairs);
    }
    if (!reference || reference->dimension != axes)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a B-spline needs the fixed image's %d axes at in0",
                        axes);
    for (int i = 0; i < values; i++)
        moving[i] -= fixed[i];
    return give_scattered_spline(job, count, fixed, moving, weights);
}

const vxg_filter_type landmark_based_transform_initializer_filter = {
    INITIALIZER,
    .name = "landmark_based_transform_initializer",
    .help =
        "The transform that takes fixed landmarks nearest to moving ones. A B-spline covers in0.",
    .optional_inputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS(
        {"kind", VXG_TEXT, 0, "euler",
         .help = "translation, euler, versor_rigid, similarity, affine or bspline."},
        {"dimension", VXG_INTEGER, VXG_OPTIONAL, .range = "[2, 3]",
         .help = "The values in each point; by default that of transform or in0, or else 3. Python "
                 "sets it for a list of points."},
        MODEL_TRANSFORM("Gives the kind instead."),
        {"fixed_landmarks", VXG_REAL, VXG_LIST, .range = "[-1e100, 1e100]",
         .help = "Points in millimetres, as x,y,z,x,y,z."},
        {"moving_landmarks", VXG_REAL, VXG_LIST, .range = "[-1e100, 1e100]",
         .help = "Their partners."},
        {"landmark_weight", VXG_REAL, VXG_LIST, "", "[0, 1e50]", .help = "One for each pair."},
        {"bspline_number_of_control_points", VXG_INTEGER, 0, "4", "[4, 128]",
         .help = "Along each axis, at the first of three levels."}),
    .generate_data = generate_data,
    .example = "fixed_landmarks=0,0,0,1,0,0,0,2,0 moving_landmarks=5,0,0,5,1,0,3,0,0",
};
