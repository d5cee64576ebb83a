/* Labels of equal size keep their order, and 0 stays the background. Only negative labels can make
 * more new ones than the pixel type holds.
 *
 * A table for as many labels as voxels would dwarf a large image. So for a large image of 32 or 64
 * bits the filter waits for a bound on their number. Its memory grows only if that bound is above
 * 2.7 million and above all earlier ones. */
#include "grid/geometry.h"
#include "labels/capacity.h"
#include "labels/relabel.h"
#include "steps.h"

#include <stdlib.h>

enum { MOST_LABELS_UNCOUNTED = 1 << 18, RESERVED_SLOT_BITS = 22, FEWEST_SLOT_BITS = 5 };

static const vxg_filter_type label_corners = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_corners",
    .help = "Measures a number that the count of distinct labels cannot exceed.",
    .inputs = 1,
    .measurements = (const char *const[]){"corners", NULL},
    .generate_data = count_corners_on_host,
    .gpu_generate_data = count_corners_on_device,
};

static vxg_status count_corners(vxg_job *job, int64_t *count)
{
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *source = vxg_job_source(job, 0), *counter = vxg_filter_at(inner, 1);
    if (!counter)
        counter = vxg_add_type(inner, &label_corners, source);
    double corners = 0;
    vxg_status status = vxg_update(counter);
    if (status == VXG_OK)
        status = vxg_measurement(counter, "corners", &corners);
    *count = (int64_t)corners;
    return status;
}

/* The table is at most two thirds full. */
static int64_t room_in(int slot_bits)
{
    return ((int64_t)2 << slot_bits) / 3;
}

static int slot_bits_for(int64_t labels)
{
    int bits = FEWEST_SLOT_BITS;
    while (room_in(bits) < labels)
        bits++;
    return bits;
}

static vxg_status make_table(vxg_job *job, relabelling *self)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    int type_bits = 8 * (int)vxg_type_size(info->type), *reserved_bits = vxg_job_state(job);
    int64_t labels = smaller(vxg_info_samples(info), (int64_t)1 << smaller(type_bits, 62));
    int most_bits = slot_bits_for(labels);
    vxg_status status = labels > MOST_LABELS_UNCOUNTED ? count_corners(job, &labels) : VXG_OK;
    if (status != VXG_OK || !reserved_bits)
        return status;

    label_table *table = &self->table;
    table->slot_bits = slot_bits_for(labels);
    table->slot_count = (int64_t)1 << table->slot_bits;
    *reserved_bits =
        (int)clamped(larger(*reserved_bits, table->slot_bits), RESERVED_SLOT_BITS, most_bits);
    table->minimum_size = (uint64_t)vxg_job_integer(job, "minimum_object_size");
    const vxg_view *slots = vxg_job_scratch(job, VXG_I64, (int64_t)2 << *reserved_bits);
    table->slots = slots ? slots->write : NULL;
    self->counts = vxg_job_scratch(job, VXG_I64, 2);
    self->labels = vxg_job_scratch(job, info->type, room_in(*reserved_bits));
    self->sorts_by_size = vxg_job_integer(job, "sort_by_object_size");
    self->sizes = vxg_job_scratch(job, vxg_info_samples(info) > UINT32_MAX ? VXG_U64 : VXG_U32,
                                  room_in(*reserved_bits));
    return VXG_OK;
}

/* The table is made on the host, so that the device's memory does not depend on its rows. */
static vxg_status tabulate(vxg_job *job, const relabelling *self)
{
    const vxg_info *grid = vxg_job_input_info(job, 0);
    int64_t rows = fetch_count(job, self->counts);
    double *values = calloc(2 * (size_t)rows + 1, sizeof *values), volume = voxel_volume(grid);
    if (!values)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the table of sizes");
    void *fetched = values + rows;
    for (int64_t row = 0; row < rows; row++)
        values[row] = (double)row + 1;
    vxg_job_give_column(job, "label", VXG_I64, rows, VXG_F64, values);
    if (rows > 0)
        vxg_job_read_back(job, self->labels, 0, rows, fetched);
    vxg_job_give_column(job, "original_label", grid->type == VXG_U64 ? VXG_U64 : VXG_I64, rows,
                        grid->type, fetched);
    if (rows > 0)
        vxg_job_read_back(job, self->sizes, 0, rows, fetched);
    vxg_job_give_column(job, "size_of_objects_in_pixels", VXG_I64, rows, self->sizes->type,
                        fetched);
    samples sizes = samples_in(self->sizes);
    sizes.memory = fetched;
    for (int64_t row = 0; row < rows; row++)
        values[row] = real_at(sizes, row) * volume;
    vxg_job_give_column(job, "size_of_objects_in_physical_units", VXG_F64, rows, VXG_F64, values);
    free(values);
    return vxg_job_status(job);
}

static vxg_status relabel(vxg_job *job)
{
    relabelling self = {0};
    vxg_status status = make_table(job, &self);
    if (status != VXG_OK)
        return status;
    self.in = vxg_job_input(job, 0, VXG_ANY_TYPE);
    self.out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    self.measurements = vxg_job_measurements(job);
    if (vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);
    status = vxg_job_on_device(job) ? relabel_on_device(job, &self) : relabel_on_host(job, &self);
    return status == VXG_OK ? tabulate(job, &self) : status;
}

#define RELABELLING                                                                                \
    .struct_size = sizeof(vxg_filter_type), .name = "relabel_component",                           \
    .help = "Numbers the labels anew from 1, the largest object first, and drops small ones.",     \
    .inputs = 1, .outputs = 1, .flags = VXG_MAKES_TABLE, .types = VXG_INTEGER_TYPES,               \
    .parameters = PARAMETERS({"minimum_object_size", VXG_INTEGER, 0, "0", "[0, inf)",              \
                              .help = "Labels of fewer voxels become 0."},                         \
                             {"sort_by_object_size", VXG_BOOLEAN, .initial = "1",                  \
                              .help = "Without it, the labels keep their order."}),                \
    .measurements = MEASUREMENTS

static const char *const MEASUREMENTS[] = {"number_of_objects", "original_number_of_objects", NULL};

static const vxg_filter_type relabel_step = {
    RELABELLING,
    .generate_data = relabel,
    .gpu_generate_data = relabel,
    .state_size = sizeof(int),
};

static vxg_status generate_pipeline(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    vxg_filter *labels = vxg_add_type(vxg_job_pipeline(job), &relabel_step, vxg_job_source(job, 0));
    vxg_job_forward(job, "minimum_object_size", labels, "minimum_object_size");
    vxg_job_forward(job, "sort_by_object_size", labels, "sort_by_object_size");
    double most = fmin((double)vxg_info_samples(info),
                       vxg_type_highest(info->type) - vxg_type_lowest(info->type));
    return graft_labels(job, labels, "number_of_objects", most);
}

const vxg_filter_type relabel_component_filter = {
    RELABELLING,
    .generate_pipeline = generate_pipeline,
    .example = "minimum_object_size=2",
};
