/* Poses are scored in batches, by the mutual information of a few samples. The first batch has a
 * grid of shifts, and all rotations about the centroids. The best few that lie apart then climb by
 * a pattern search. */
#include "registration/linear_search.h"

#include <stdlib.h>
#include <string.h>
#include <voxgraft/body.h>

enum { SAMPLES = 2000, SAMPLES_FOR_THE_RANGE = 4096, BINS = 12, POSE_ENTRIES = 12 };
enum { MOST_SHIFTS = 16000, MOST_POSES = 20000, POSES_AT_ONCE = 1600 };
enum { TURNS_TO_A_HALF = 6, MOST_CLIMBERS = 64, ROUNDS = 9 };
/* In parts of the fixed image's extent. */
static const double SIGMA = 1.0 / 40, SHIFT_STEP = 1.0 / 8, LEVER = 0.4;
static const double PI = 3.14159265358979323846;

/* ---- Samples on the host ---- */

typedef struct sampling {
    const pyramid *of;
    double sigma, count;
    vxg_image *images[3];
    int64_t total;
    const float *values, *weights, *points;
} sampling;

static vxg_status build_sampling(vxg_job *job, const void *data, vxg_filter **results)
{
    const sampling *self = data;
    const vxg_info cells = even_cells_of(self->of, self->count / fmax(self->of->fill, 1.0 / 64));
    vxg_filter *samples =
        add_sampling(job, self->of, add_level(job, self->of, self->sigma, true), &cells, 1);
    for (int output = 0; output < 3; output++)
        results[output] = add_download(job, samples, output);
    return vxg_job_status(job);
}

static bool take_samples(vxg_job *job, sampling *self)
{
    if (compute_steps(job, build_sampling, self, 3, self->images) != VXG_OK)
        return false;
    self->total = vxg_info_samples(vxg_image_info(self->images[SAMPLED_VALUES]));
    return (self->values = vxg_image_read(self->images[SAMPLED_VALUES], VXG_F32)) &&
           (self->weights = vxg_image_read(self->images[SAMPLED_WEIGHTS], VXG_F32)) &&
           (self->points = vxg_image_read(self->images[SAMPLED_VECTORS], VXG_F32));
}

/* The range of all but the `SKIPPED` lowest and highest samples, with a margin. */
static void narrow_range(pyramid *self, const sampling *taken)
{
    enum { SKIPPED = 8 };
    double ends[2][SKIPPED + 1];
    for (int end = 0; end < 2; end++) {
        double *least = ends[end];
        for (int k = 0; k <= SKIPPED; k++)
            least[k] = INFINITY;
        for (int64_t i = 0; i < taken->total; i++) {
            const double value = end ? -taken->values[i] : taken->values[i];
            for (int k = SKIPPED; taken->weights[i] != 0 && k >= 0 && value < least[k]; k--) {
                least[k + (k < SKIPPED)] = least[k];
                least[k] = value;
            }
        }
    }
    const double low = ends[0][SKIPPED], high = -ends[1][SKIPPED];
    if (high > low) {
        self->lowest = fmax(self->lowest, low - (high - low) / 4);
        self->highest = fmin(self->highest, high + (high - low) / 4);
    }
    self->scale = 1 / (self->highest - self->lowest);
}

static void find_centroid(const pyramid *self, const sampling *taken, double *centroid)
{
    const vxg_info *cells = vxg_image_info(taken->images[SAMPLED_VALUES]);
    const int axes = cells->dimension;
    double sums[VXG_AXES] = {0}, total = 0;
    for (int64_t along = 0, step = 1; along < axes; step *= cells->size[along++]) {
        for (int64_t i = 0, next = step; next < taken->total; i++, next++) {
            if (next / step % cells->size[along] == 0)
                continue;
            const double a = fmin(fmax(taken->values[i], self->lowest), self->highest);
            const double b = fmin(fmax(taken->values[next], self->lowest), self->highest);
            const double edge = fabs(a - b) * taken->weights[i] * taken->weights[next];
            total += edge;
            for (int axis = 0; axis < axes; axis++)
                sums[axis] +=
                    edge * (taken->points[i * axes + axis] + taken->points[next * axes + axis]) / 2;
        }
    }
    for (int axis = 0; axis < VXG_AXES; axis++)
        centroid[axis] = self->centre[axis] + (total > 0 ? sums[axis] / total : 0);
}

vxg_status look_over(vxg_job *job, pyramid *self, double centroid[VXG_AXES])
{
    sampling taken = {self, .count = SAMPLES_FOR_THE_RANGE};
    const bool is_taken = take_samples(job, &taken);
    if (is_taken) {
        narrow_range(self, &taken);
        find_centroid(self, &taken, centroid);
    }
    release_images(3, taken.images);
    return is_taken ? VXG_OK : vxg_last_status();
}

/* ---- Scoring a batch ---- */

/* Goes over a row of samples for each pose. Its inputs after that grid are the samples, the poses,
 * the moving image and perhaps its mask. It gives the moving value, or -1 outside. */
VXG_BODY_F32(look_up, (const double *centre), {
    double point[VXG_AXES] = {0};
    int64_t nearest[VXG_AXES] = {0};
    FOR_AXES (axis) {
        const int row = (int)INDEX(1) * 12 + 4 * axis;
        real way = ENTRY(2, row + 3);
        FOR_AXES (along)
            way += ENTRY(2, row + along) * IN(1, 0, along);
        point[axis] = centre[axis] + way;
    }
    const vxg_sampled found = SAMPLE(3, point);
    real weight = 1;
    if (COMPONENTS(4)) {
        FOR_AXES (axis)
            nearest[axis] = (int)fmin(fmax(POSITION_IN(4, point, axis) + 0.5, 0.0), 2e9);
        weight = AT(4, nearest);
    }
    OUT(0, found.is_inside & (weight != 0) ? found.value : -1);
});

VXG_BODY_F32(count_pairs, (int bins), {
    if (IN(0) < 0)
        return;
    const real position = IN(0) * (real)(bins - 1);
    const int column = (int)fmin(position, (real)(bins - 2)), row = (int)IN(1, 0, 3);
    const real fraction = fmin(position - (real)column, (real)1);
    ADD_TO_BIN((INDEX(1) * bins + row) * bins + column, 1 - fraction);
    ADD_TO_BIN((INDEX(1) * bins + row) * bins + column + 1, fraction);
});

/* For each pose: its samples in the overlap, and their information in all. Miller and Madow's term
 * takes off what chance gives so few samples. */
VXG_BODY(measure_information, (int bins), {
    const int first = (int)INDEX(0) * bins * bins;
    real count = 0, information = 0;
    for (int i = 0; i < bins; i++) {
        real in_row = 0, in_column = 0;
        for (int k = 0; k < bins; k++) {
            const real joint = ENTRY(1, first + i * bins + k);
            information += joint > 0 ? joint * log(joint) - fmin(joint, (real)1) / 2 : 0;
            in_row += joint;
            in_column += ENTRY(1, first + k * bins + i);
        }
        information -= in_row > 0 ? in_row * log(in_row) - fmin(in_row, (real)1) / 2 : 0;
        information -=
            in_column > 0 ? in_column * log(in_column) - fmin(in_column, (real)1) / 2 : 0;
        count += in_row;
    }
    OUT(0, 0, count);
    OUT(0, 1, count > 0 ? information + count * log(count) - (real)0.5 : 0);
});

/* A rigid motion of the fixed image about its centroid, before the given map. */
typedef struct pose {
    double turn[3][3], shift[3];
    double score;
} pose;

typedef struct search {
    const pyramid *fixed, *moving;
    const double *centroid;
    vxg_affine given;
    double extent, margin;
    int axes, climbers;
    vxg_image *samples; /* a row of points, each with its bin */
    vxg_image *level;   /* of the moving image */
    int count, scored;  /* of the batch */
    pose batch[MOST_POSES];
    float entries[MOST_POSES][POSE_ENTRIES];
} search;

static vxg_affine map_of(const search *self, const pose *one)
{
    vxg_affine motion = vxg_affine_identity();
    for (int row = 0; row < 3; row++) {
        motion.offset[row] = self->centroid[row] + one->shift[row];
        for (int column = 0; column < 3; column++) {
            motion.matrix[row][column] = one->turn[row][column];
            motion.offset[row] -= one->turn[row][column] * self->centroid[column];
        }
    }
    return vxg_affine_compose(&self->given, &motion);
}

static void add_to_batch(search *self, const pose *one)
{
    const vxg_affine map = map_of(self, one);
    double centre[VXG_AXES];
    vxg_affine_apply(&map, self->fixed->centre, centre);
    for (int i = 0; i < POSE_ENTRIES; i++)
        self->entries[self->count][i] =
            (float)(i % 4 < 3 ? map.matrix[i / 4][i % 4]
                              : centre[i / 4] - self->moving->centre[i / 4]);
    self->batch[self->count++] = *one;
}

static int64_t next_poses(const search *self)
{
    return smaller(self->count - self->scored, POSES_AT_ONCE);
}

static vxg_status build_scores(vxg_job *job, const void *data, vxg_filter **results)
{
    const search *self = data;
    const int64_t count = next_poses(self);
    const vxg_info grid = VXG_INFO(.type = VXG_U8, .dimension = self->axes,
                                   .size = {vxg_image_info(self->samples)->size[0], count, 1});
    vxg_filter *samples = add_image(job, self->samples);
    vxg_filter *values = vxg_job_add_body(
        job, VXG_TRAVERSAL(&look_up), add_samples(job, grid, NULL), samples,
        add_samples(job, row_of(VXG_F32, count * POSE_ENTRIES), self->entries[self->scored]),
        add_image(job, self->level), add_image(job, self->moving->mask));
    vxg_set_reals(values, "centre", VXG_AXES, self->moving->centre);
    vxg_filter *pairs = vxg_job_add_body(
        job, VXG_TRAVERSAL(&count_pairs, .bins = count * BINS * BINS), values, samples);
    vxg_filter *information =
        vxg_job_add_body(job, VXG_TRAVERSAL(&measure_information, .components = 2),
                         add_samples(job, row_of(VXG_U8, count), NULL), pairs);
    vxg_set_integer(pairs, "bins", BINS);
    vxg_set_integer(information, "bins", BINS);
    results[0] = add_download(job, information, 0);
    return vxg_job_status(job);
}

/* The information of each sample would favour small overlaps, and that of all large ones. */
static vxg_status score_batch(vxg_job *job, search *self)
{
    for (self->scored = 0; self->scored < self->count; self->scored += POSES_AT_ONCE) {
        vxg_image *scores = NULL;
        const float *found = compute_steps(job, build_scores, self, 1, &scores) == VXG_OK
                                 ? vxg_image_read(scores, VXG_F32)
                                 : NULL;
        for (int64_t i = 0; found && i < next_poses(self); i++)
            self->batch[self->scored + i].score = found[2 * i + 1] / sqrt(sqrt(found[2 * i] + 1.0));
        vxg_image_unref(scores);
        if (!found)
            return vxg_last_status();
    }
    return VXG_OK;
}

/* ---- Poses ---- */

static const pose AT_REST = {.turn = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/* By a shift, and then a rotation vector in radians. */
static pose moved(const pose *from, const double *way)
{
    const double *vector = way + 3, angle = hypot(hypot(vector[0], vector[1]), vector[2]);
    const double sine = angle ? sin(angle) / angle : 0;
    const double versine = angle ? (1 - cos(angle)) / (angle * angle) : 0;
    pose to = *from;
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        to.shift[a] += way[a];
        for (int k = 0; k < 3; k++) {
            const double x = from->turn[a][k], y = from->turn[b][k], z = from->turn[c][k];
            to.turn[a][k] = cos(angle) * x + sine * (vector[b] * z - vector[c] * y) +
                            versine * vector[a] * (vector[a] * x + vector[b] * y + vector[c] * z);
        }
    }
    return to;
}

static double angle_between(const pose *a, const pose *b)
{
    double trace = 0;
    for (int i = 0; i < 9; i++)
        trace += a->turn[i / 3][i % 3] * b->turn[i / 3][i % 3];
    return acos(fmin(fmax((trace - 1) / 2, -1.0), 1.0));
}

/* In parts of the extent. */
static double distance_between(const search *self, const pose *a, const pose *b)
{
    const double *x = a->shift, *y = b->shift;
    return hypot(hypot(x[0] - y[0], x[1] - y[1]), x[2] - y[2]) / self->extent +
           LEVER * angle_between(a, b);
}

/* The unturned pose that takes the centroid to a point of the moving image. */
static pose pose_to(const search *self, const double *point)
{
    const vxg_affine back = vxg_affine_inverse(&self->given);
    double place[VXG_AXES];
    vxg_affine_apply(&back, point, place);
    pose one = AT_REST;
    for (int axis = 0; axis < 3; axis++)
        one.shift[axis] = place[axis] - self->centroid[axis];
    return one;
}

/* A lattice of rotation vectors, without 0. */
static void add_turns(search *self, const pose *start)
{
    const int half = TURNS_TO_A_HALF, side = 2 * half + 1, depth = self->axes == 3 ? side : 1;
    for (int i = 0; i < side * depth * depth; i++) {
        const int z = i % side - half, y = i / side % depth - depth / 2;
        const int x = i / side / depth - depth / 2, squares = x * x + y * y + z * z;
        const pose one =
            moved(start, (double[6]){0, 0, 0, PI * x / half, PI * y / half, PI * z / half});
        if (squares > 0 && squares <= half * half)
            add_to_batch(self, &one);
    }
}

/* In 2-D there is room to turn each of them too. */
static void add_shifts(search *self)
{
    const double fitting = pow(extent_of(self->moving) / (SHIFT_STEP * self->extent), self->axes);
    const vxg_info cells = even_cells_of(
        self->moving,
        fmin(fitting, (double)MOST_SHIFTS / (self->axes == 3 ? 1 : 2 * TURNS_TO_A_HALF + 1)));
    const vxg_affine to_point = vxg_affine_index_to_point(&cells);
    const int most = MOST_POSES - 2 * TURNS_TO_A_HALF;
    for (int64_t i = 0; i < vxg_info_samples(&cells) && self->count < most; i++) {
        const int64_t row = i / cells.size[0], slice = row / cells.size[1];
        const double index[VXG_AXES] = {(double)(i % cells.size[0]), (double)(row % cells.size[1]),
                                        (double)slice};
        double point[VXG_AXES];
        vxg_affine_apply(&to_point, index, point);
        const pose one = pose_to(self, point);
        add_to_batch(self, &one);
        if (self->axes == 2)
            add_turns(self, &one);
    }
}

/* The batch's first two poses, and then by turns the best that are and that are not turned. */
static void choose_climbers(search *self, pose *climbers)
{
    climbers[0] = self->batch[0];
    climbers[1] = self->batch[1];
    for (int chosen = 2; chosen < self->climbers; chosen++) {
        const pose *best = self->batch;
        for (pose *one = self->batch; one < self->batch + self->count; one++) {
            if (one->score <= best->score && best != self->batch)
                continue;
            bool fits = (angle_between(one, &AT_REST) > 0.1) == chosen % 2;
            for (int other = 0; fits && other < chosen; other++)
                fits = distance_between(self, one, climbers + other) > 1.2 * SHIFT_STEP;
            best = fits ? one : best;
        }
        climbers[chosen] = *best;
    }
}

/* Each climber looks a step to either side along each of its freedoms, and goes to the top of the
 * parabolas. `best` keeps the highest that it has seen. */
static vxg_status climb(vxg_job *job, search *self, double step, pose *climbers, pose *best)
{
    const int freedoms = self->axes == 3 ? 6 : 3;
    const int *entry = self->axes == 3 ? (const int[]){0, 1, 2, 3, 4, 5} : (const int[]){0, 1, 5};
    const double lengths[2] = {step * self->extent, step / LEVER};
    self->count = 0;
    for (int i = 0; i < self->climbers; i++) {
        add_to_batch(self, climbers + i);
        for (int k = 0; k < 2 * freedoms; k++) {
            double way[6] = {0};
            way[entry[k / 2]] = (k % 2 ? 1 : -1) * lengths[entry[k / 2] / 3];
            const pose one = moved(climbers + i, way);
            add_to_batch(self, &one);
        }
    }
    if (score_batch(job, self) != VXG_OK)
        return vxg_last_status();
    const pose *around = self->batch;
    for (int i = 0; i < self->climbers; i++, around += 1 + 2 * freedoms) {
        double way[6] = {0};
        for (int k = 0; k < freedoms; k++) {
            const double below = around[1 + 2 * k].score, above = around[2 + 2 * k].score;
            const double fall = fmax(2 * around->score - below - above, fabs(above - below) / 2);
            way[entry[k]] = fall > 0 ? (above - below) / (2 * fall) * lengths[entry[k] / 3] : 0;
        }
        const bool has_fallen = around->score < 0.98 * best[i].score;
        for (int k = 0; k <= 2 * freedoms; k++)
            best[i] = around[k].score > best[i].score ? around[k] : best[i];
        climbers[i] = has_fallen ? best[i] : moved(around, way);
    }
    return VXG_OK;
}

/* Scanners mostly get the orientation right, and often the place. */
static double merit_of(const search *self, const pose *one)
{
    const double far = fmin(distance_between(self, one, &AT_REST) / (3 * SHIFT_STEP), 1.0);
    const double turned = fmin(angle_between(one, &AT_REST) / (PI / 2), 1.0);
    return one->score / (1 + (self->margin - 1) * far * far) / (1 + 0.25 * turned * turned);
}

static vxg_status find_best(vxg_job *job, search *self, const double *moving_centroid,
                            vxg_affine *map)
{
    const pose centred = pose_to(self, moving_centroid);
    add_to_batch(self, &AT_REST);
    add_to_batch(self, &centred);
    add_turns(self, &centred);
    add_shifts(self);
    if (score_batch(job, self) != VXG_OK)
        return vxg_last_status();
    pose climbers[MOST_CLIMBERS], best[MOST_CLIMBERS];
    choose_climbers(self, climbers);
    memcpy(best, climbers, (size_t)self->climbers * sizeof *best);
    for (int round = 0; round < ROUNDS; round++)
        if (climb(job, self, SHIFT_STEP / 2 * pow(0.8, round), climbers, best) != VXG_OK)
            return vxg_last_status();
    const pose *winner = best;
    for (const pose *one = best; one < best + self->climbers; one++) {
        winner = merit_of(self, one) > merit_of(self, winner) ? one : winner;
    }
    *map = map_of(self, winner);
    return VXG_OK;
}

/* ---- Setting up ---- */

static vxg_status build_level(vxg_job *job, const void *data, vxg_filter **results)
{
    const search *self = data;
    results[0] = add_level(job, self->moving, SIGMA * self->extent, true);
    return vxg_job_status(job);
}

/* Those in the mask. The fourth component is the bin. */
static vxg_image *list_samples(const sampling *taken, int axes)
{
    vxg_info row = VXG_INFO(.type = VXG_F32, .dimension = axes, .components = 4, .size = {0, 1, 1});
    for (int64_t i = 0; i < taken->total; i++)
        row.size[0] += taken->weights[i] != 0;
    if (row.size[0] == 0) {
        vxg_fail(VXG_ERROR_ARGUMENT, "the mask is too sparse to be sampled");
        return NULL;
    }
    vxg_image *list = vxg_image_new(&row);
    float *next = list ? vxg_image_edit(list, VXG_F32) : NULL;
    for (int64_t i = 0; next && i < taken->total; i++) {
        if (taken->weights[i] == 0)
            continue;
        memcpy(next, taken->points + i * axes, (size_t)axes * sizeof *next);
        next[3] = fmin(floor(fmax(taken->values[i], 0.0F) * BINS), BINS - 1.0F);
        next += 4;
    }
    return list;
}

vxg_status search_pose(vxg_job *job, const pyramid *fixed, const pyramid *moving,
                       const double *fixed_centroid, const double *moving_centroid, int starts,
                       double margin, vxg_affine *map)
{
    search *self = calloc(1, sizeof *self);
    if (!self)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    self->fixed = fixed;
    self->moving = moving;
    self->centroid = fixed_centroid;
    self->given = *map;
    self->extent = extent_of(fixed);
    self->margin = margin;
    self->climbers = starts;
    self->axes = fixed->domain.dimension;
    sampling taken = {fixed, SIGMA * self->extent,
                      .count = self->axes == 3 ? SAMPLES : SAMPLES / 2};
    vxg_status status = take_samples(job, &taken) &&
                                (self->samples = list_samples(&taken, self->axes)) &&
                                compute_steps(job, build_level, self, 1, &self->level) == VXG_OK
                            ? find_best(job, self, moving_centroid, map)
                            : vxg_last_status();
    release_images(3, taken.images);
    vxg_image_unref(self->samples);
    vxg_image_unref(self->level);
    free(self);
    return status;
}
