/* The columns of label_shape_statistics, and those of the values under each label. */
#include "labels/medians.h"
#include "labels/shapes.h"

#include "kernels/labels/intensities.cu.h"
#include "kernels/labels/intensities.h"

static void add_intensity_columns(vxg_job *job, intensities *self)
{
    const label_map *map = &self->map;
    int axes = self->space.dimension;
    self->minimum = add_column(job, map, "minimum", VXG_F64);
    self->maximum = add_column(job, map, "maximum", VXG_F64);
    self->mean = add_column(job, map, "mean", VXG_F64);
    self->sum = add_column(job, map, "sum", VXG_F64);
    self->variance = add_column(job, map, "variance", VXG_F64);
    self->deviation = add_column(job, map, "standard_deviation", VXG_F64);
    self->skewness = add_column(job, map, "skewness", VXG_F64);
    self->kurtosis = add_column(job, map, "kurtosis", VXG_F64);
    add_axis_columns(job, "minimum_index", VXG_I64, map->rows, axes, (void *)self->minimum_index);
    add_axis_columns(job, "maximum_index", VXG_I64, map->rows, axes, (void *)self->maximum_index);
    add_axis_columns(job, "center_of_gravity", VXG_F64, map->rows, axes, (void *)self->centre);
    self->inertia = add_inertia_columns(job, map, "weighted_");
}

static vxg_status tabulate(vxg_job *job)
{
    intensities self = {.space = space_of(vxg_job_input_info(job, 0)),
                        .values = samples_in(vxg_job_input(job, 1, VXG_ANY_TYPE))};
    if (tabulate_shapes(job, false, &self.map) != VXG_OK)
        return vxg_job_status(job);
    add_intensity_columns(job, &self);
    self.tallies = borrow(job, self.map.pieces, sizeof(intensity_tally));
    RUN_STEP(job, intensities, tally_intensities, &self, self.map.pieces);
    merge_tallies(job, &self.map, self.tallies, (tally_layout){1, .pairs = 2, .reals = 14});
    RUN_STEP(job, intensities, report_intensities, &self, self.map.rows);
    return add_median(job, &self.map, false);
}

static const char *const MEASUREMENTS[] = {"number_of_labels", NULL};

static const vxg_filter_type intensity_table = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "intensity_table",
    .help = "Tabulates the labels of in0, with the values of in1, whose bins are in2.",
    .inputs = 3,
    .optional_inputs = 1,
    .flags = VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_MAKES_TABLE,
    .parameters = PARAMETERS(SHAPE_PARAMETERS, BINS),
    .measurements = MEASUREMENTS,
    .generate_data = tabulate,
    .gpu_generate_data = tabulate,
};

static vxg_status generate_pipeline(vxg_job *job)
{
    vxg_filter *table =
        vxg_add_type(vxg_job_pipeline(job), &intensity_table, vxg_job_source(job, 0));
    vxg_connect(table, 1, vxg_job_source(job, 1), 0);
    for (const vxg_parameter *given = PARAMETERS(SHAPE_PARAMETERS); given->name; given++)
        vxg_job_forward(job, given->name, table, given->name);
    connect_bins(job, table, vxg_job_integer(job, "number_of_bins"));
    return vxg_job_status(job);
}

const vxg_filter_type label_intensity_statistics_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "label_intensity_statistics",
    .help = "Tabulates each label's shape, and the distribution and moments of in1 there.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES | VXG_MAKES_TABLE,
    .types = VXG_INTEGER_TYPES,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .parameters =
        PARAMETERS(SHAPE_PARAMETERS,
                   {"number_of_bins", VXG_INTEGER, 0, "128", "[1, 65536]",
                    .help = "The median is the centre of one of so many bins over the "
                            "range of in1. With one for each value of its type, it is exact."}),
    .measurements = MEASUREMENTS,
    .generate_output_information = check_shapes,
    .generate_pipeline = generate_pipeline,
    .tolerance = 1e-14, /* cube roots */
};
