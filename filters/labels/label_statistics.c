/* A row for each value in an image of labels, the background included, in rising order. A census
 * first finds the labels; only their number goes to the host, to size the table.
 * kernels/measurement/label_statistics.h explains the rest. */
#include "grid/geometry.h"
#include "measurement/labels.h"
#include "medians.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    DEVICE_LINE = 128,
    FIRST_ROOM = 1 << 16,
    GROWTH = 8,
    MOST_COPIES = 64,
    COPIED_ROWS = 1 << 16,
    MEDIAN_BINS = 256
};

/* The host goes along x. The device goes along a later axis, if one is long enough. */
static walk walk_of(const vxg_info *info, bool on_device)
{
    walk made = {.stride = 1, .length = on_device ? DEVICE_LINE : HOST_LINE};
    made.flip = info->type == VXG_U64 ? 0 : UINT64_C(1) << 63;
    for (int axis = 1; on_device && axis < VXG_AXES; axis++) {
        int64_t best = made.axis ? smaller(info->size[made.axis], DEVICE_LINE) : 7;
        if (smaller(info->size[axis], DEVICE_LINE) > best)
            made.axis = axis;
    }
    for (int axis = 0; axis < VXG_AXES; axis++) {
        made.size[axis] = info->size[axis];
        made.stride *= axis < made.axis ? info->size[axis] : 1;
    }
    made.in_an_axis = parts(info->size[made.axis], made.length);
    made.count = vxg_info_samples(info) / info->size[made.axis] * made.in_an_axis;
    return made;
}

/* ---- The census ---- */

static vxg_status describe_census(vxg_job *job)
{
    *vxg_job_output_info(job, 0) =
        VXG_INFO(.type = VXG_U64, .dimension = 1, .size = {vxg_job_integer(job, "room")});
    return VXG_OK;
}

static vxg_status take_census(vxg_job *job)
{
    bool on_device = vxg_job_on_device(job);
    int64_t room = vxg_job_integer(job, "room");
    const vxg_view *labels = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *slots = vxg_job_scratch(job, VXG_U64, 2 * room + 2);
    const vxg_view *found = vxg_job_output(job, 0, VXG_U64), *count = vxg_job_measurements(job);
    if (!labels || !slots || !found || !count)
        return vxg_job_status(job);
    walk lines = walk_of(labels->info, on_device);
    census seen = {slots->write, found->write, room};
    if (on_device)
        return take_census_on_device(job, labels, &lines, slots, found, &seen);
    take_census_on_host(job, labels, &lines, &seen);
    *(double *)count->write = (double)*census_count(&seen);
    return vxg_job_status(job);
}

static const vxg_filter_type label_census = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_census",
    .help = "Lists the labels, unless their count passes `room`.",
    .inputs = 1,
    .outputs = 1,
    .parameters = PARAMETERS({"room", VXG_INTEGER, .help = "A power of two."}),
    .measurements = (const char *const[]){"count", NULL},
    .generate_output_information = describe_census,
    .generate_data = take_census,
    .gpu_generate_data = take_census,
};

/* The state is the room that sufficed last time. */
static vxg_status find_labels(vxg_job *job, survey *self)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0), *finder = vxg_filter_at(inner, 1);
    if (source && !finder)
        finder = vxg_add_type(inner, &label_census, source);
    int64_t *room = vxg_job_state(job), most = 1;
    int64_t values = vxg_type_size(self->labels->type) == 1 ? UINT8_MAX + 1 : INT64_MAX;
    while (most < smaller(self->labels->samples, values))
        most *= 2;
    double count = 0;
    for (*room = larger(*room, FIRST_ROOM);; *room *= GROWTH) {
        *room = smaller(*room, most);
        if (!source || vxg_set_integer(finder, "room", *room) != VXG_OK ||
            vxg_update(finder) != VXG_OK || vxg_measurement(finder, "count", &count) != VXG_OK)
            return vxg_last_status();
        if (count <= (double)*room)
            break;
    }
    self->totals.rows = (int64_t)count;
    self->found = vxg_job_view(job, vxg_output(finder, 0), VXG_U64);
    return vxg_job_status(job);
}

/* ---- The table ---- */

static int64_t words_in(int64_t count, size_t size)
{
    return count * (int64_t)(size / sizeof(uint64_t));
}

static bool borrow_totals(vxg_job *job, survey *self)
{
    ledger *totals = &self->totals;
    /* Among many labels there is often a huge one, which all of a device's threads add to. */
    int64_t threads =
        vxg_job_on_device(job) ? self->labels->samples / DEVICE_LINE : vxg_job_threads(job);
    for (totals->copies = MOST_COPIES; totals->copies > 1; totals->copies /= 2)
        if (totals->copies <= 2 * threads &&
            totals->copies * totals->rows <= larger(COPIED_ROWS, threads))
            break;
    int64_t all = totals->copies * totals->rows, shapes = words_in(all, sizeof(label_shape));
    self->keys = vxg_job_scratch(job, VXG_U64, totals->rows);
    self->zeroed = vxg_job_scratch(job, VXG_U64,
                                   shapes + (self->values ? words_in(all, sizeof(label_sums)) : 0));
    const vxg_view *scales =
        self->values ? vxg_job_scratch(job, VXG_F64, words_in(totals->rows, sizeof(label_scale)))
                     : NULL;
    if (vxg_job_status(job) != VXG_OK)
        return false;
    totals->keys = self->keys->read;
    totals->shapes = self->zeroed->write;
    totals->sums = (label_sums *)(totals->shapes + all);
    totals->scales = scales ? scales->write : NULL;
    return true;
}

/* With an axis, its letter ends the name. */
static void *add_own_column(vxg_job *job, const survey *self, const char *name, int axis,
                            vxg_type type)
{
    char full[32];
    snprintf(full, sizeof full, "%s_%c", name, "xyzt"[larger(axis, 0)]);
    const vxg_view *column = vxg_job_column(job, axis < 0 ? name : full, type, self->totals.rows);
    return column ? column->write : NULL;
}

static bool add_columns(vxg_job *job, survey *self)
{
    static const char *const names[] = {"minimum", "maximum", "mean", "sigma", "variance", "sum"};
    const vxg_info *grid = self->labels->info;
    label_table *to = &self->table;
    *to = (label_table){.voxel_volume = voxel_volume(grid), .dimension = grid->dimension};
    to->label = add_own_column(job, self, "label", -1, grid->type == VXG_U64 ? VXG_U64 : VXG_I64);
    to->count = add_own_column(job, self, "count", -1, VXG_I64);
    to->volume = add_own_column(job, self, "volume", -1, VXG_F64);
    for (int axis = 0; axis < grid->dimension; axis++) {
        to->centroid[axis] = add_own_column(job, self, "centroid", axis, VXG_F64);
        to->origin[axis] = grid->origin[axis];
        for (int along = 0; along < grid->dimension; along++)
            to->steps[axis][along] = grid->direction[axis][along] * grid->spacing[along];
    }
    for (int axis = 0; axis < grid->dimension; axis++)
        to->box_index[axis] = add_own_column(job, self, "box_index", axis, VXG_I64);
    for (int axis = 0; axis < grid->dimension; axis++)
        to->box_size[axis] = add_own_column(job, self, "box_size", axis, VXG_I64);
    for (int which = 0; self->values && which < INTENSITY_COLUMNS; which++)
        to->intensity[which] = add_own_column(job, self, names[which], -1, VXG_F64);
    return vxg_job_status(job) == VXG_OK;
}

static vxg_status generate_output_information(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    for (int axis = 0; axis < info->dimension; axis++)
        if ((double)vxg_info_samples(info) * (double)info->size[axis] > 0x1p65)
            return vxg_fail(VXG_ERROR_UNSUPPORTED,
                            "axis %d has %" PRId64 " voxels, too many to sum their indices", axis,
                            info->size[axis]);
    return VXG_OK;
}

static vxg_status tabulate(vxg_job *job)
{
    bool on_device = vxg_job_on_device(job);
    survey self = {.labels = vxg_job_input(job, 0, VXG_ANY_TYPE)};
    if (vxg_job_input_info(job, 1))
        self.values = vxg_job_input(job, 1, VXG_ANY_TYPE);
    if (vxg_job_status(job) != VXG_OK || find_labels(job, &self) != VXG_OK ||
        !borrow_totals(job, &self) || !add_columns(job, &self))
        return vxg_last_status();
    self.lines = walk_of(self.labels->info, on_device);
    vxg_status status = on_device ? survey_on_device(job, &self) : survey_on_host(job, &self);
    if (status != VXG_OK || !vxg_job_input_info(job, 2))
        return status;
    label_map map;
    status = map_labels(job, 1, NULL, &map);
    return status == VXG_OK ? add_median(job, &map, true) : status;
}

static const vxg_filter_type label_totals = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_totals",
    .help = "Tabulates the labels of in0, perhaps with the values of in1 and their bins in in2.",
    .inputs = 1,
    .optional_inputs = 3,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_MAKES_TABLE,
    .parameters = PARAMETERS(BINS),
    .generate_data = tabulate,
    .gpu_generate_data = tabulate,
    .state_size = sizeof(int64_t),
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *table = vxg_add_type(vxg_job_pipeline(job), &label_totals, vxg_job_source(job, 0));
    if (vxg_job_input_info(job, 1)) {
        vxg_connect(table, 1, vxg_job_source(job, 1), 0);
        if (vxg_job_integer(job, "use_histograms"))
            connect_bins(job, table, MEDIAN_BINS);
    }
    return vxg_job_status(job);
}

const vxg_filter_type label_statistics_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_statistics",
    .help =
        "Tabulates each label's count, volume, centroid and box, and the statistics of in1 there.",
    .inputs = 1,
    .optional_inputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MAKES_TABLE,
    .types = VXG_INTEGER_TYPES,
    .parameters = PARAMETERS({"use_histograms", VXG_BOOLEAN, .initial = "1",
                              .help = "Adds the median of in1, as the centre of one of 256 bins "
                                      "over its range. For 8 bits that is exact."}),
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .tolerance = 1e-12, /* the processors walk along different axes */
};
