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
        int64_t size[3], stride[3]; /* in 2-D, the last are 1 and 0 */
        int64_t count;
        int dimension, at_front, slows_curvature, is_confined;
        float beyond, unit, scales[3];
        float curvature_scaling, propagation_scaling, advection_scaling;
    } band;

    /* An entry of a list is twice a voxel's offset, plus 1 if that lies on the border. */
    VXG_INLINE uint64_t entry_for(int64_t at, bool is_on_border)
    {
        return 2 * (uint64_t)at + is_on_border;
    }

    VXG_INLINE float without_layer(const band *self, uint64_t entry, float side)
    {
        return copysignf(self->beyond + 0.125F * (float)(int)(entry & 1), side);
    }

    VXG_INLINE void find_index(const band *self, int64_t at, int64_t *index)
    {
        const int64_t row = at / self->size[0];
        index[0] = at % self->size[0];
        index[1] = row % self->size[1];
        index[2] = row / self->size[1];
    }

    /* At the border, a voxel is its own neighbour. */
    typedef struct spot {
        int64_t at, steps[3][2];
    } spot;

    VXG_INLINE spot locate(const band *self, uint64_t entry)
    {
        spot found = {(int64_t)(entry / 2),
                      {{-1, 1}, {-self->stride[1], self->stride[1]}, {-self->stride[2], self->stride[2]}}};
        if (entry & 1) {
            int64_t index[3];
            find_index(self, found.at, index);
            VXG_UNROLLED for (int axis = 0; axis < 3; axis++) {
                found.steps[axis][0] *= index[axis] > 0;
                found.steps[axis][1] *= index[axis] < self->size[axis] - 1;
            }
        }
        return found;
    }

    /* Lists jump about in the image. This gives a voxel that is soon to come, and fetches the band
     * around it. */
    VXG_INLINE int64_t look_ahead(const band *self, worklist *list, int64_t item, int64_t end)
    {
        const int64_t at = (int64_t)(entries_of(list)[item + 16 < end ? item + 16 : item] / 2);
        prefetch(self->voxels, at);
        VXG_UNROLLED for (int axis = 1; axis < 3; axis++) {
            prefetch(self->voxels, at - self->stride[axis]);
            prefetch(self->voxels, at + self->stride[axis]);
        }
        return at;
    }

    VXG_INLINE uint32_t bits_of(float value)
    {
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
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
        int64_t index[3];
        find_index(self, own->at, index);
        bool is_inside = true;
        VXG_UNROLLED for (int axis = 0; axis < dimension; axis++) {
            steepest[axis] *= -here / squares;
            is_inside &= (steepest[axis] >= -0.5F - (float)index[axis]) &
                         (steepest[axis] < (float)(self->size[axis] - index[axis]) - 0.5F);
        }
        cell found;
        VXG_UNROLLED for (int axis = 0; axis < dimension; axis++) {
            const float way = is_inside ? steepest[axis] : 0.F, whole = floorf(way);
            const int64_t low = index[axis] + (int)whole, high = low + (way != whole);
            found.offsets[axis][0] = (low > 0 ? low : 0) * self->stride[axis];
            found.offsets[axis][1] = (high - (high >= self->size[axis])) * self->stride[axis];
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

/* An item is a run of up to 16 voxels. */
WORKLIST_RULE(find_active, band, {
    const int64_t end = 16 * item + 16 < self->count ? 16 * item + 16 : self->count;
    for (int64_t at = 16 * item; at < end; at++) {
        if (fabsf(self->voxels[at]) >= 0.5F)
            continue;
        const spot own = locate(self, entry_for(at, true));
        bool is_on_border = false;
        for (int k = 0; k < 2 * self->dimension; k++)
            is_on_border |= own.steps[k / 2][k % 2] == 0;
        append_if(visit, true, entry_for(at, is_on_border));
    }
});

WORKLIST_RULE(begin, band, {
    for (int k = 0; k < WORKLIST_PARTS; k++)
        self->near->counts[k] = k == ACTIVE ? self->front->counts[ACTIVE] : 0;
    for (int k = 0; k < WORKLIST_TOTALS; k++) {
        self->totals->sums[k] = 0;
        self->totals->maxima[k] = 0;
    }
});

/* Offers each neighbour a value that is 1 further from 0, and lists those that had none. The bits
 * of floats of one sign rise with their magnitude. */
WORKLIST_RULE(add_layer, band, {
    worklist *list = item < (int64_t)self->near->counts[ACTIVE] ? self->front : self->near;
    const uint64_t entry = entries_of(list)[item];
    look_ahead(self, list, item, visit->end);
    const spot own = locate(self, entry);
    const float here = self->voxels[own.at];
    const uint32_t sign = 1U << 31, empty = bits_of(self->beyond);
    const uint32_t closed = bits_of(self->beyond + 0.25F);
    const uint32_t offers[2] = {bits_of(here + 1) | -(uint32_t)(here <= -0.5F),
                                bits_of(here - 1) | -(uint32_t)(here >= 0.5F)};
    entries_of(self->near)[item] = entry;
    VXG_UNROLLED for (int k = 0; k < 6; k++)
    {
        if (k == 4 && self->dimension == 2)
            break;
        const int64_t at = own.at + own.steps[k / 2][k % 2];
        const uint32_t seen = bits_of(self->voxels[at]);
        const uint32_t offer =
            (seen & sign ? offers[1] : offers[0]) | -(uint32_t)((seen & ~sign) == closed);
        const uint32_t before = lower_word(self->voxels + at, seen, offer);
        append_if(visit, (offer < before) & ((before & ~sign) >= empty),
                  entry_for(at, (before & ~sign) > empty));
    }
});

/* ---- Moving the front ---- */

WORKLIST_RULE(find_rate, band, {
    const uint64_t entry = entries_of(self->near)[item];
    const int64_t coming = look_ahead(self, self->near, item, visit->end);
    prefetch(self->speed, coming);
    if (self->advection)
        prefetch(self->advection, self->dimension * coming);
    const float rate = self->dimension == 2 ? rate_of_change(self, entry, visit->totals.maxima, 2)
                                            : rate_of_change(self, entry, visit->totals.maxima, 3);
    const bool is_finite = fabsf(rate) < INFINITY;
    self->values[item] = is_finite ? rate : 0.F;
    visit->totals.sums[FAILED] += !is_finite;
});

/* Changes the active voxels, keeps their old values, and empties the other layers. The fastest term
 * moves the front by a quarter of a voxel in 2-D, and by a sixth in 3-D. */
WORKLIST_RULE(move, band, {
    const uint64_t entry = entries_of(self->near)[item], at = entry / 2;
    const float here = self->voxels[at], *most = self->totals->maxima;
    if (item >= (int64_t)self->near->counts[ACTIVE]) {
        self->voxels[at] = without_layer(self, entry, here);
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
    look_ahead(self, self->near, item, visit->end);
    const float here = self->voxels[own.at], side = copysignf(1.F, here);
    if (item < (int64_t)self->near->counts[ACTIVE]) {
        if (fabsf(here) >= 0.5F && must_stay(self, entry))
            return;
        const float change = here - self->values[item];
        const uint64_t square = (uint64_t)(int64_t)(change * change * 0x1p52F);
        visit->totals.sums[COARSE_SQUARES] += square >> 26;
        visit->totals.sums[FINE_SQUARES] += square % (1 << 26);
        visit->totals.sums[MOVED]++;
        self->values[item] = fabsf(here) < 0.5F ? here : without_layer(self, entry, here);
        return;
    }
    float nearest = fabsf(here);
    VXG_UNROLLED for (int k = 0; k < 6; k++)
    {
        const int64_t at = own.at + own.steps[k / 2][k % 2];
        const float other = self->voxels[at];
        if (has_left(other, -side) && fabsf(side * other + 1) < fabsf(nearest) &&
            !must_stay(self, entry_for(at, true)))
            nearest = lesser(0.4999999F, greater(-0.4999999F, side * other + 1));
    }
    self->values[item] = side * nearest;
});

WORKLIST_RULE(store, band, {
    const uint64_t entry = entries_of(self->near)[item];
    self->voxels[entry / 2] = self->values[item];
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
        self->front->counts[SPOILT] = self->count;
    }
});

WORKLIST_RULE(spoil, band, { self->voxels[item] = NAN; });

/* ---- The steps ---- */

static band describe_band(const vxg_info *grid)
{
    const int64_t *size = grid->size;
    return (band){.size = {size[0], size[1], size[2]},
                  .stride = {1, size[0], grid->dimension > 2 ? size[0] * size[1] : 0},
                  .count = size[0] * size[1] * size[2],
                  .dimension = grid->dimension,
                  .beyond = (float)grid->dimension + 0.75F};
}

static void *memory_of(const vxg_view *view)
{
    return !view ? NULL : view->write ? view->write : (void *)view->read;
}

#define VISIT(rule, ...) visit_items(job, &rule, band_source, self, PASS_OVER(__VA_ARGS__))
#define VISIT_NEAR(rule, ...) VISIT(rule, self->count, self->near, __VA_ARGS__)

static vxg_status list_active(vxg_job *job, const band *self)
{
    VISIT(clear, .items = worklist_words(self->count));
    return VISIT(find_active, parts(self->count, 16), .found = self->front);
}

static vxg_status add_layers(vxg_job *job, band *self, int layers)
{
    self->near = memory_of(vxg_job_scratch(job, VXG_U64, worklist_words(self->count)));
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
        VXG_INFO(.type = VXG_U64, .dimension = 1, .size = {worklist_words(self.count)});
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
                       PASS_OVER(self.count, self.front, SPOILT, .parts = 1));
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
    self.values = memory_of(vxg_job_scratch(job, VXG_F32, self.count));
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
