#include "level_sets/band.h"

#include "iteration.h"
#include "worklist.h"

/* clang-format off */
VXG_SHARED_SOURCE(band_source,
    enum { ACTIVE, FIRST_LAYER, SECOND_LAYER }; /* the parts of `near` */
    enum { SPOILT = 1 }; /* a part of `front` without entries: none or all of the voxels */
    enum { COARSE_SQUARES, FINE_SQUARES, MOVED, FAILED };   /* the sums */
    enum { MOST_CURVATURE, MOST_PROPAGATION, MOST_ADVECTION }; /* the maxima */

    typedef struct band {
        float *voxels;
        worklist *front, *near; /* of the active layer, and of all layers */
        float *values;          /* one for each entry of `near` */
        worklist_totals *totals;
        const float *speed, *advection;
        double *rms_change;
        /* An entry holds a voxel's index, with each axis in bits of its own. */
        int64_t last[3], stride[3];
        uint64_t masks[3];
        int shifts[3];
        int dimension, at_front, slows_curvature, is_confined;
        float beyond, unit, scales[3];
        float curvature_scaling, propagation_scaling, advection_scaling;
    } band;

    /* At the border, a voxel is its own neighbour. */
    typedef struct spot {
        int64_t at, index[3], steps[3][2];
    } spot;

    VXG_INLINE spot locate(const band *self, uint64_t entry)
    {
        spot found;
        found.at = 0;
        VXG_UNROLLED for (int axis = 0; axis < 3; axis++) {
            const int64_t index = (int64_t)(entry >> self->shifts[axis] & self->masks[axis]);
            found.index[axis] = index;
            found.at += index * self->stride[axis];
            found.steps[axis][0] = index > 0 ? -self->stride[axis] : 0;
            found.steps[axis][1] = index < self->last[axis] ? self->stride[axis] : 0;
        }
        return found;
    }

    VXG_INLINE uint64_t neighbour_of(const band *self, uint64_t entry, int axis, int side)
    {
        return entry + ((uint64_t)(2 * side - 1) << self->shifts[axis]);
    }

    VXG_INLINE float lesser(float a, float b)
    {
        return b < a ? b : a;
    }

    VXG_INLINE float greater(float a, float b)
    {
        return b > a ? b : a;
    }

    /* Linear interpolation in a cell, whose corners lie at the sums of one offset for each axis. */
    typedef struct cell {
        int64_t offsets[3][2];
        float fractions[3];
    } cell;

    VXG_INLINE float interpolate(const float *samples, int components, const cell *in, int dimension)
    {
        float values[8];
        VXG_UNROLLED for (int k = 0; k < 1 << dimension; k++)
            values[k] = samples[components * (in->offsets[0][k & 1] + in->offsets[1][k >> 1 & 1] +
                                              (dimension > 2 ? in->offsets[2][k >> 2] : 0))];
        VXG_UNROLLED for (int axis = 0; axis < dimension; axis++)
            VXG_UNROLLED for (int k = 0; k < 1 << (dimension - 1 - axis); k++)
                values[k] = fmaf(in->fractions[axis], values[2 * k + 1] - values[2 * k], values[2 * k]);
        return values[0];
    }

    /* The cell of the front's nearest point, or the voxel itself if that lies outside the image. */
    VXG_INLINE cell cell_at_front(const band *self, const spot *own, int dimension)
    {
        const float *voxel = self->voxels + own->at, here = *voxel;
        float steepest[3], squares = 1e-6F;
        VXG_UNROLLED for (int axis = 0; axis < dimension; axis++) {
            const float low = voxel[own->steps[axis][0]], high = voxel[own->steps[axis][1]];
            /* Towards the front if that lies along this axis, and else the steeper way. */
            const bool crosses = low * high < 0;
            const bool is_ahead = (crosses & (high * here < 0)) |
                                  (!crosses & (fabsf(high - here) > fabsf(here - low)));
            steepest[axis] = is_ahead ? high - here : here - low;
            squares += steepest[axis] * steepest[axis];
        }
        bool is_inside = true;
        VXG_UNROLLED for (int axis = 0; axis < dimension; axis++) {
            steepest[axis] *= -here / squares;
            is_inside &= (steepest[axis] >= -0.5F - (float)own->index[axis]) &
                         (steepest[axis] < 0.5F + (float)(self->last[axis] - own->index[axis]));
        }
        cell found;
        VXG_UNROLLED for (int axis = 0; axis < dimension; axis++) {
            const float way = is_inside ? steepest[axis] : 0.F, whole = floorf(way);
            const int64_t low = own->index[axis] + (int)whole, high = low + (way != whole);
            found.offsets[axis][0] = (low > 0 ? low : 0) * self->stride[axis];
            found.offsets[axis][1] = (high < self->last[axis] ? high : self->last[axis]) * self->stride[axis];
            found.fractions[axis] = way - whole;
        }
        return found;
    }

    /* Osher and Sethian's equation (1988). The curvature takes central differences, and the other
     * two terms those upwind. */
    VXG_INLINE float rate_of_change(const band *self, uint64_t entry, float *maxima, int dimension)
    {
        const spot own = locate(self, entry);
        const float *voxel = self->voxels + own.at, here = *voxel;
        float speed, flow[3] = {0, 0, 0};
        if (self->at_front) {
            const cell nearest = cell_at_front(self, &own, dimension);
            speed = interpolate(self->speed, 1, &nearest, dimension);
            VXG_UNROLLED for (int axis = 0; axis < dimension; axis++)
                if (self->advection)
                    flow[axis] = interpolate(self->advection + axis, dimension, &nearest, dimension);
        } else {
            speed = self->speed[own.at];
            VXG_UNROLLED for (int axis = 0; axis < dimension; axis++)
                flow[axis] = self->advection ? self->advection[dimension * own.at + axis] : 0.F;
        }

        const float propagation = self->propagation_scaling * speed, way = copysignf(1.F, propagation);
        float slopes[3], seconds[3], squares = 1e-6F, upwind = 0, advection = 0, bending = 0;
        VXG_UNROLLED for (int i = 0; i < dimension; i++) {
            const float behind = (here - voxel[own.steps[i][0]]) * self->scales[i];
            const float ahead = (voxel[own.steps[i][1]] - here) * self->scales[i];
            const float rise = greater(0.F, way * behind), fall = lesser(0.F, way * ahead);
            const float drift = self->advection_scaling * flow[i];
            upwind += rise * rise + fall * fall;
            advection += greater(drift, 0.F) * behind + lesser(drift, 0.F) * ahead;
            maxima[MOST_ADVECTION] = greater(maxima[MOST_ADVECTION], fabsf(drift));
            slopes[i] = (behind + ahead) / 2;
            seconds[i] = (ahead - behind) * self->scales[i];
            squares += slopes[i] * slopes[i];
            VXG_UNROLLED for (int j = 0; j < i; j++) {
                const float *low = voxel + own.steps[i][0], *high = voxel + own.steps[i][1];
                const float twist = (high[own.steps[j][1]] - high[own.steps[j][0]]) -
                                    (low[own.steps[j][1]] - low[own.steps[j][0]]);
                bending += slopes[i] * slopes[i] * seconds[j] + slopes[j] * slopes[j] * seconds[i] -
                           slopes[i] * slopes[j] * twist * (self->scales[i] * self->scales[j] / 2);
            }
        }
        const float curvature =
            self->curvature_scaling * (self->slows_curvature ? speed : 1.F) * (bending / squares);
        maxima[MOST_CURVATURE] = greater(maxima[MOST_CURVATURE], fabsf(curvature));
        maxima[MOST_PROPAGATION] = greater(maxima[MOST_PROPAGATION], fabsf(propagation));
        return curvature - propagation * sqrtf(upwind) - advection;
    }

    /* After `move`: whether a voxel was active, and now lies outside that layer on this side. */
    VXG_INLINE bool has_left(float value, float side)
    {
        return (side * value >= 0.5F) & (side * value < 2);
    }

    /* If neighbours left to opposite sides, the front would tear, so the first of them stays. */
    VXG_INLINE bool must_stay(const band *self, uint64_t entry)
    {
        const spot own = locate(self, entry);
        const float *voxel = self->voxels + own.at, other_side = -copysignf(1.F, *voxel);
        bool stays = false;
        VXG_UNROLLED for (int axis = 0; axis < 3; axis++)
            stays |= has_left(voxel[own.steps[axis][1]], other_side);
        return stays;
    }
);
/* clang-format on */

/* ---- Listing the layers ---- */

WORKLIST_RULE(clear, band, { ((uint64_t *)self->front)[item] = 0; });

/* An item is a run of up to 16 voxels of a row. */
WORKLIST_RULE(find_active, band, {
    const int64_t runs = self->last[0] / 16 + 1, row = item / runs, first = item % runs * 16;
    const int64_t end = first + 16 <= self->last[0] ? first + 16 : self->last[0] + 1;
    const int64_t z = row / (self->last[1] + 1), y = row % (self->last[1] + 1);
    for (int64_t x = first; x < end; x++)
        if (fabsf(self->voxels[row * self->stride[1] + x]) < 0.5F)
            append_if(visit, true, x | y << self->shifts[1] | z << self->shifts[2]);
});

WORKLIST_RULE(begin, band, {
    for (int k = 0; k < WORKLIST_PARTS; k++)
        self->near->counts[k] = k == ACTIVE ? self->front->counts[ACTIVE] : 0;
    for (int k = 0; k < WORKLIST_TOTALS; k++) {
        self->totals->sums[k] = 0;
        self->totals->maxima[k] = 0;
    }
});

/* Offers each neighbour a value that is 1 further from 0, and lists those that had none. */
WORKLIST_RULE(add_layer, band, {
    const bool is_active = item < (int64_t)self->near->counts[ACTIVE];
    const uint64_t entry = entries_of(is_active ? self->front : self->near)[item];
    const spot own = locate(self, entry);
    const float here = self->voxels[own.at];
    entries_of(self->near)[item] = entry;
    VXG_UNROLLED for (int k = 0; k < 6; k++)
    {
        if (k == 4 && self->dimension == 2)
            break;
        float *neighbour = self->voxels + own.at + own.steps[k / 2][k % 2];
        const float seen = *neighbour, towards = copysignf(1.F, seen) * here;
        const bool is_open = (towards > -0.5F) & (fabsf(seen) <= self->beyond);
        /* Adding keeps the host from branching. */
        const float before = lower_magnitude(neighbour, seen, towards + (float)(is_open ? 1 : 16));
        append_if(visit, is_open & (before == self->beyond),
                  neighbour_of(self, entry, k / 2, k % 2));
    }
});

/* ---- Moving the front ---- */

WORKLIST_RULE(find_rate, band, {
    const uint64_t entry = entries_of(self->near)[item];
    const float rate = self->dimension == 2 ? rate_of_change(self, entry, visit->totals.maxima, 2)
                                            : rate_of_change(self, entry, visit->totals.maxima, 3);
    const bool is_finite = fabsf(rate) < INFINITY;
    self->values[item] = is_finite ? rate : 0.F;
    visit->totals.sums[FAILED] += !is_finite;
});

/* Changes the active voxels, keeps their old values, and empties the other layers. The fastest term
 * moves the front by a quarter of a voxel in 2-D, and by a sixth in 3-D. */
WORKLIST_RULE(move, band, {
    const int64_t at = locate(self, entries_of(self->near)[item]).at;
    const float here = self->voxels[at], *most = self->totals->maxima;
    if (item >= (int64_t)self->near->counts[ACTIVE]) {
        self->voxels[at] = copysignf(self->beyond, here);
        return;
    }
    if (item == 0)
        self->front->counts[ACTIVE] = 0;
    const float rate = self->values[item];
    const float fastest =
        greater(most[MOST_CURVATURE], most[MOST_PROPAGATION] + most[MOST_ADVECTION]);
    float next = here + (rate == 0 ? 0.F : rate / fastest / (float)(2 * self->dimension));
    if (self->is_confined)
        next = self->speed[at] > 0 ? greater(here + 0.05F * rate, 0.F)
                                   : lesser(here + 0.05F * rate, 0.F);
    self->values[item] = here;
    self->voxels[at] = lesser(1.5F, greater(-1.5F, next));
});

/* A voxel that leaves the active layer hands its place to its neighbours on the other side. */
WORKLIST_RULE(settle, band, {
    const uint64_t entry = entries_of(self->near)[item];
    const spot own = locate(self, entry);
    const float here = self->voxels[own.at], side = copysignf(1.F, here);
    if (item < (int64_t)self->near->counts[ACTIVE]) {
        if (fabsf(here) >= 0.5F && must_stay(self, entry))
            return;
        const float change = here - self->values[item];
        const uint64_t square = (uint64_t)(int64_t)(change * change * 0x1p52F);
        visit->totals.sums[COARSE_SQUARES] += square >> 26;
        visit->totals.sums[FINE_SQUARES] += square % (1 << 26);
        visit->totals.sums[MOVED]++;
        self->values[item] = fabsf(here) < 0.5F ? here : side * self->beyond;
        return;
    }
    float nearest = self->beyond;
    VXG_UNROLLED for (int k = 0; k < 6; k++)
    {
        const float other = self->voxels[own.at + own.steps[k / 2][k % 2]];
        if (has_left(other, -side) && fabsf(side * other + 1) < fabsf(nearest) &&
            !must_stay(self, neighbour_of(self, entry, k / 2, k % 2)))
            nearest = lesser(0.4999999F, greater(-0.4999999F, side * other + 1));
    }
    self->values[item] = side * nearest;
});

WORKLIST_RULE(store, band, {
    const uint64_t entry = entries_of(self->near)[item];
    self->voxels[locate(self, entry).at] = self->values[item];
    append_if(visit, fabsf(self->values[item]) < 0.5F, entry);
});

/* After a failure the front is empty, so that further iterations cost nothing. */
WORKLIST_RULE(finish, band, {
    const uint64_t *sums = self->totals->sums;
    const double squares =
        0x1p-26 * (double)sums[COARSE_SQUARES] + 0x1p-52 * (double)sums[FINE_SQUARES];
    *self->rms_change = sums[MOVED] ? self->unit * sqrt(squares / (double)sums[MOVED]) : 0;
    if (sums[FAILED]) {
        self->front->counts[ACTIVE] = 0;
        self->front->counts[SPOILT] = self->stride[2] * (self->last[2] + 1);
    }
});

WORKLIST_RULE(spoil, band, { self->voxels[item] = NAN; });

/* ---- The steps ---- */

static band describe_band(const vxg_info *grid)
{
    band self = {.dimension = grid->dimension, .beyond = (float)grid->dimension + 0.75F};
    for (int axis = 0, shift = 0; axis < 3; axis++) {
        int bits = 63 - __builtin_clzll(2 * (uint64_t)grid->size[axis] - 1);
        self.last[axis] = grid->size[axis] - 1;
        self.stride[axis] = axis ? self.stride[axis - 1] * grid->size[axis - 1] : 1;
        self.shifts[axis] = shift;
        self.masks[axis] = ((uint64_t)1 << bits) - 1;
        shift += bits;
    }
    return self;
}

static int64_t voxels_of(const band *self)
{
    return self->stride[2] * (self->last[2] + 1);
}

static void *memory_of(const vxg_view *view)
{
    return !view ? NULL : view->write ? view->write : (void *)view->read;
}

#define VISIT(rule, ...) visit_items(job, &rule, band_source, self, PASS_OVER(__VA_ARGS__))
#define VISIT_NEAR(rule, ...) VISIT(rule, voxels_of(self), self->near, __VA_ARGS__)

static vxg_status list_active(vxg_job *job, const band *self)
{
    VISIT(clear, .items = worklist_words(voxels_of(self)));
    return VISIT(find_active, voxels_of(self) / self->stride[1] * parts(self->stride[1], 16),
                 .found = self->front);
}

static vxg_status add_layers(vxg_job *job, band *self, int layers)
{
    self->near = memory_of(vxg_job_scratch(job, VXG_U64, worklist_words(voxels_of(self))));
    self->totals = memory_of(vxg_job_scratch(job, VXG_U64, sizeof *self->totals / 8));
    VISIT(begin, .items = 1);
    for (int layer = 0; layer < layers; layer++)
        VISIT_NEAR(add_layer, layer, 1, .found = self->near, .found_part = layer + 1);
    return vxg_job_status(job);
}

static vxg_status describe_list(vxg_job *job)
{
    const band self = describe_band(vxg_job_input_info(job, 0));
    *vxg_job_output_info(job, 0) =
        VXG_INFO(.type = VXG_U64, .dimension = 1, .size = {worklist_words(voxels_of(&self))});
    return VXG_OK;
}

static vxg_status generate_list(vxg_job *job)
{
    band self = describe_band(vxg_job_input_info(job, 0));
    self.voxels = memory_of(vxg_job_input(job, 0, VXG_F32));
    self.front = memory_of(vxg_job_output(job, 0, VXG_U64));
    return list_active(job, &self);
}

static vxg_status generate_layers(vxg_job *job)
{
    band self = describe_band(vxg_job_input_info(job, 0));
    self.voxels = memory_of(vxg_job_in_place(job, 0, 0, VXG_F32));
    self.front = memory_of(vxg_job_input(job, 1, VXG_U64));
    add_layers(job, &self, self.dimension);
    return visit_items(job, &spoil, band_source, &self,
                       PASS_OVER(voxels_of(&self), self.front, SPOILT, .parts = 1));
}

static void describe_motion(vxg_job *job, band *self)
{
    const front_law law = (front_law)vxg_job_integer(job, "law");
    const double unit = law == CONFINED ? 1 : finest_spacing(job);
    self->at_front = law == DRIVEN_AT_FRONT;
    self->slows_curvature = law == SLOWED_AT_VOXEL;
    self->is_confined = law == CONFINED;
    self->unit = (float)unit;
    for (int axis = 0; axis < self->dimension; axis++)
        self->scales[axis] =
            law == CONFINED ? 1 : (float)(unit / vxg_job_input_info(job, 0)->spacing[axis]);
    self->curvature_scaling = (float)(vxg_job_real(job, "curvature_scaling") / unit);
    self->propagation_scaling = (float)vxg_job_real(job, "propagation_scaling");
    self->advection_scaling = (float)vxg_job_real(job, "advection_scaling");
}

static vxg_status iterate(vxg_job *job, band *self)
{
    add_layers(job, self, 2);
    VISIT_NEAR(find_rate, ACTIVE, 1, .totals = self->totals);
    VISIT_NEAR(move, ACTIVE, .parts = 3);
    VISIT_NEAR(settle, ACTIVE, 2, .totals = self->totals);
    VISIT_NEAR(store, ACTIVE, 2, .found = self->front);
    return VISIT(finish, .items = 1);
}

static vxg_status generate_next(vxg_job *job)
{
    band self = describe_band(vxg_job_input_info(job, 0));
    describe_motion(job, &self);
    self.voxels = memory_of(vxg_job_in_place(job, 0, 0, VXG_F32));
    self.front = memory_of(vxg_job_in_place(job, 1, 1, VXG_U64));
    self.speed = memory_of(vxg_job_input(job, 2, VXG_F32));
    self.advection = vxg_job_input_info(job, 3) ? memory_of(vxg_job_input(job, 3, VXG_F32)) : NULL;
    self.values = memory_of(vxg_job_scratch(job, VXG_F32, voxels_of(&self)));
    self.rms_change = memory_of(vxg_job_measurements(job));
    return iterate(job, &self);
}

static vxg_status describe_next(vxg_job *job)
{
    *vxg_job_output_info(job, 1) = *vxg_job_input_info(job, 1);
    return VXG_OK;
}

const vxg_filter_type list_front = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "list_front",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_REPEATABLE,
    .generate_output_information = describe_list,
    .generate_data = generate_list,
    .gpu_generate_data = generate_list,
};

const vxg_filter_type advance_front = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "advance_front",
    .inputs = 3,
    .optional_inputs = 1,
    .outputs = 2,
    .flags = VXG_REPEATABLE | VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = PARAMETERS({"law", VXG_INTEGER, .initial = "0"},
                             {"curvature_scaling", VXG_REAL, .initial = "1"},
                             {"propagation_scaling", VXG_REAL, .initial = "0"},
                             {"advection_scaling", VXG_REAL, .initial = "0"}),
    .measurements = (const char *const[]){"rms_change", NULL},
    .generate_output_information = describe_next,
    .generate_data = generate_next,
    .gpu_generate_data = generate_next,
};

const vxg_filter_type complete_band = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "complete_band",
    .inputs = 2,
    .outputs = 1,
    .flags = VXG_REPEATABLE | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .generate_data = generate_layers,
    .gpu_generate_data = generate_layers,
};
