#include "lookup.h"
#include "pixel_values.h"

#include "kernels/resampling/resampling.cu.h"

#include <stdlib.h>

enum { IMAGE_INPUT, FIELD_INPUT, ORIGINAL_INPUT };
enum { TILE = 16, RUN = 16, COLUMN_RUN = 64, SHORTEST_BOX_RUN = 4, MOST_SHARED_BYTES = 64 << 10 };

typedef struct lookup_state {
    resampling_plan plan;
    bool has_run, has_moved; /* the map has changed since the last run */
} lookup_state;

static void free_settings(void *settings)
{
    vxg_object_unref(((lookup *)settings)->transform);
    free(settings);
}

static const vxg_object_type settings_type = {sizeof settings_type, "lookup",
                                              .free_data = free_settings};
static const vxg_parameter takes_settings[] = {
    {"settings", VXG_OBJECT, .help = "What to look up.", .object_type = &settings_type}, {0}};

static const lookup *settings_of(vxg_job *job)
{
    return vxg_object_data(vxg_job_object(job, "settings"), &settings_type);
}

/* Only f32 is interpolated in f32. */
static vxg_type real_type(vxg_type input, vxg_type output)
{
    return input == VXG_F32 && output == VXG_F32 ? VXG_F32 : VXG_F64;
}

static void write_rows(double rows[3][4], const vxg_affine *map, bool has_offset)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rows[row][column] = column < 3   ? map->matrix[row][column]
                                : has_offset ? map->offset[row]
                                             : 0;
}

static vxg_status generate_output_information(vxg_job *job)
{
    const lookup *settings = settings_of(job);
    const vxg_info *field = vxg_job_input_info(job, FIELD_INPUT);
    lookup_state *state = vxg_job_state(job);
    resampling_plan *plan = &state->plan;
    state->has_moved = state->has_run;
    *vxg_job_output_info(job, 0) = settings->output;

    /* The output's point p shows the input at after(q + field(q)), where q = before(p). */
    vxg_affine before = vxg_affine_identity(), after = before;
    if (settings->transform && settings->field_rule != ANY_CHAIN) {
        before = vxg_transform_stages(settings->transform)[0].affine;
        after = field ? vxg_transform_stages(settings->transform)[1].affine : after;
    }
    vxg_affine to_point = vxg_affine_index_to_point(&settings->output);
    vxg_affine to_index = vxg_affine_point_to_index(vxg_job_input_info(job, IMAGE_INPUT));
    vxg_affine first = vxg_affine_compose(&before, &to_point);
    vxg_affine second = vxg_affine_compose(&to_index, &after);
    vxg_affine both = vxg_affine_compose(&second, &first);
    write_rows(plan->to_input, &both, true);
    if (field) {
        to_index = vxg_affine_point_to_index(field);
        first = vxg_affine_compose(&to_index, &first);
    }
    write_rows(plan->to_field, &first, true);
    write_rows(plan->displaced, &second, !field);
    return VXG_OK;
}

/* Whole slices are lent without a copy, so they are taken where a box holds most of them. */
static void request_box(vxg_job *job, int input, vxg_region box, int64_t margin)
{
    const vxg_info *info = vxg_job_input_info(job, input);
    const int axes = space_axes(info);
    double share = 1;
    for (int axis = 0; axis < axes; axis++) {
        box.index[axis] -= margin;
        box.size[axis] += 2 * margin;
        share *= axis + 1 < axes ? (double)box.size[axis] / (double)info->size[axis] : 1;
    }
    for (int axis = 0; share >= 0.5 && axis + 1 < axes; axis++) {
        box.index[axis] = 0;
        box.size[axis] = info->size[axis];
    }
    box.index[3] = info->dimension > 3 ? vxg_job_region(job)->index[3] : 0;
    box.size[3] = info->dimension > 3 ? vxg_job_region(job)->size[3] : 1;
    vxg_job_request(job, input, &box);
}

static double voxels_in(const int64_t size[VXG_AXES])
{
    return (double)size[0] * (double)size[1] * (double)size[2];
}

static vxg_status find_chain_reach(const lookup *settings, const vxg_info *in, vxg_region *box)
{
    vxg_info from = settings->output, to = *in;
    from.dimension = to.dimension = space_axes(in);
    return vxg_transform_region(settings->transform, &from, &to, box);
}

static vxg_status generate_input_requested_region(vxg_job *job)
{
    const lookup *settings = settings_of(job);
    const lookup_state *state = vxg_job_state(job);
    const vxg_info *in = vxg_job_input_info(job, IMAGE_INPUT);
    const vxg_info *field = vxg_job_input_info(job, FIELD_INPUT);
    const vxg_region all = {.size = {in->size[0], in->size[1], in->size[2], 1}};
    vxg_region box = *vxg_job_region(job);
    /* The whole output may ask for more than it needs, since it is cut up if that does not fit. */
    bool is_whole =
        voxels_in(box.size) == voxels_in(settings->output.size) && voxels_in(box.size) > 1;
    if (field)
        request_box(job, FIELD_INPUT, lookup_reach(state->plan.to_field, &box, field), 0);
    /* Finding a chain's reach would bring its images to the host. */
    if (field || (is_whole && settings->field_rule == ANY_CHAIN))
        box = all;
    else if (settings->field_rule == NO_FIELD)
        box = lookup_reach(state->plan.to_input, &box, in);
    else if (find_chain_reach(settings, in, &box) != VXG_OK)
        return vxg_last_status();
    /* All of a B-spline's coefficients serve every later transform too. */
    if (settings->prefilters && is_whole &&
        (state->has_moved || 2 * voxels_in(box.size) > voxels_in(in->size)))
        box = all;
    int64_t margin = settings->window ? (count_taps(settings->window) + 1) / 2 : 0;
    request_box(job, IMAGE_INPUT, box, margin);
    if (vxg_job_input_info(job, ORIGINAL_INPUT))
        request_box(job, ORIGINAL_INPUT, box, margin);
    return VXG_OK;
}

static void describe_axes(lookup_axis axes[3], const vxg_view *view)
{
    int64_t stride = view->info->components;
    for (int axis = 0; axis < 3; axis++) {
        int64_t first = view->region.index[axis], size = view->region.size[axis];
        axes[axis] =
            (lookup_axis){stride, (int)view->info->size[axis], (int)first, (int)(first + size - 1)};
        stride *= size;
    }
}

static const vxg_view *input_or_image(vxg_job *job, int input)
{
    return vxg_job_input(job, vxg_job_input_info(job, input) ? input : IMAGE_INPUT, VXG_ANY_TYPE);
}

static bool begin(vxg_job *job, lookup_work *work)
{
    work->settings = settings_of(job);
    lookup_state *state = vxg_job_state(job);
    *state = (lookup_state){state->plan, .has_run = true};
    work->plan = state->plan;
    work->map = vxg_job_point_map(
        job, work->settings->field_rule == ANY_CHAIN ? work->settings->transform : NULL);
    work->in = input_or_image(job, IMAGE_INPUT);
    work->field = input_or_image(job, FIELD_INPUT);
    work->original = input_or_image(job, ORIGINAL_INPUT);
    work->out = vxg_job_output(job, 0, VXG_ANY_TYPE);
    if (!work->in || !work->field || !work->original || !work->out)
        return false;
    work->real = work->settings->field_rule == NO_FIELD && work->settings->interpolator != VOTED
                     ? real_type(work->in->type, work->out->type)
                     : VXG_F64;
    work->plan.window = work->settings->window;
    work->plan.frame = work->in->samples / work->in->region.size[3];
    work->plan.first_frame =
        (work->out->region.index[3] - work->in->region.index[3]) * work->plan.frame;
    describe_axes(work->plan.input, work->in);
    describe_axes(work->plan.field, work->field);
    for (int axis = 0; axis < 3; axis++) {
        work->plan.index[axis] = work->out->region.index[axis];
        work->plan.size[axis] = work->out->region.size[axis];
    }
    return true;
}

static vxg_status generate_data(vxg_job *job)
{
    lookup_work work;
    return begin(job, &work) ? lookup_on_host(job, &work) : vxg_job_status(job);
}

/* The most that spline_box.cuh stages for a block, with a margin for round-off. */
static double bytes_of_box(const resampling_plan *plan, int run)
{
    double bytes = sizeof(float);
    for (int axis = 0; axis < 3; axis++) {
        const double *row = plan->to_input[axis], brick = axis == 2 ? 2 : 4;
        double span = (fabs(row[0]) + fabs(row[1])) * (TILE - 1) + fabs(row[2]) * (run - 1);
        bytes *= ceil((floor(span + 1e-3) + 5) / brick) * brick;
    }
    return bytes;
}

/* Gives the shared memory that the method takes. It follows from the map alone, so that pieces
 * agree on it. */
static size_t choose_spline_method(resampling_plan *plan, bool has_box)
{
    double(*map)[4] = plan->to_input;
    if (map[0][2] == 0 && map[1][2] == 0 && map[2][2] > 0) {
        plan->method = BY_COLUMN;
        plan->run = COLUMN_RUN;
        return 0;
    }
    for (int run = RUN; has_box && run >= SHORTEST_BOX_RUN; run /= 2) {
        if (bytes_of_box(plan, run) <= MOST_SHARED_BYTES) {
            plan->method = BY_BOX;
            plan->run = run;
            return (size_t)bytes_of_box(plan, run);
        }
    }
    return 0;
}

static vxg_status gpu_generate_data(vxg_job *job)
{
    lookup_work work;
    if (!begin(job, &work))
        return vxg_job_status(job);
    const lookup *settings = work.settings;
    const int64_t *size = work.plan.size;
    int dimension = space_axes(&settings->output);
    bool is_large = larger(work.in->samples, work.field->samples) > INT32_MAX;
    bool is_packed = (settings->output.components == 2 || settings->output.components == 4) &&
                     ((uintptr_t)work.in->read | (uintptr_t)work.out->write) % 16 == 0;
    bool is_plain_volume =
        settings->field_rule == NO_FIELD && dimension == 3 && settings->output.components == 1;
    bool has_methods = is_plain_volume && settings->interpolator == BSPLINE;
    /* Only f32 may sum its taps in another order than the host. */
    bool has_box = has_methods && work.real == VXG_F32;
    int height = is_plain_volume && settings->interpolator == LINEAR ? TILE / 2 : TILE;
    work.plan.run = RUN;
    size_t shared_bytes = has_methods ? choose_spline_method(&work.plan, has_box) : 0;

    vxg_kernel *kernel = vxg_job_kernel(job, resampling_cu, "resample");
    vxg_define_type(kernel, "real", work.real);
    vxg_define_type(kernel, "coordinate", is_large ? VXG_I64 : VXG_U32);
    vxg_define(kernel, "DIMENSION", dimension);
    vxg_define(kernel, "COMPONENTS", settings->output.components);
    vxg_define(kernel, "INTERPOLATOR", settings->interpolator);
    vxg_define(kernel, "WINDOW", settings->window);
    vxg_define(kernel, "IS_SERIES", settings->output.dimension > 3);
    vxg_define(kernel, "FIELD", settings->field_rule);
    vxg_define(kernel, "EXTRAPOLATES", settings->extrapolates);
    vxg_define(kernel, "KEEPS_TYPE", work.original->type == work.out->type);
    vxg_define(kernel, "IS_PACKED", is_packed);
    vxg_define(kernel, "HAS_METHODS", has_methods);
    vxg_define(kernel, "HAS_BOX", has_box);
    vxg_define(kernel, "TILE_X", TILE);
    vxg_define(kernel, "TILE_Y", height);
    vxg_define(kernel, "RUN", RUN);
    /* So many of the largest boxes fit into a multiprocessor. */
    vxg_define(kernel, "VXG_MIN_BLOCKS", has_box ? 3 : 0);
    vxg_pass_view(kernel, work.in);
    vxg_pass_view(kernel, work.field);
    vxg_pass_view(kernel, work.original);
    vxg_pass_view(kernel, work.out);
    vxg_pass_struct(kernel, &work.plan, sizeof work.plan);
    vxg_pass_struct(kernel, &work.map, sizeof work.map);
    vxg_pass_struct(kernel, &settings->outside, vxg_type_size(work.out->type));
    int64_t rows = dimension == 3 ? parts(size[1], height) * parts(size[2], work.plan.run)
                                  : parts(size[1], (int64_t)height * RUN);
    return vxg_launch(kernel, (int64_t[3]){parts(size[0], TILE) * rows, work.out->region.size[3]},
                      (int[3]){TILE * height}, shared_bytes);
}

static const vxg_filter_type lookup_step = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "lookup",
    .help = "Interpolates an image at transformed points.",
    .inputs = 1,
    .optional_inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS | VXG_REPEATABLE,
    .parameters = takes_settings,
    .generate_output_information = generate_output_information,
    .generate_input_requested_region = generate_input_requested_region,
    .generate_data = generate_data,
    .gpu_generate_data = gpu_generate_data,
    .state_size = sizeof(lookup_state),
};

static vxg_status connect_field(vxg_job *job)
{
    const lookup *settings = settings_of(job);
    vxg_pipeline *inner = vxg_job_pipeline(job);
    vxg_filter *step = vxg_add_type(inner, &lookup_step, vxg_job_source(job, IMAGE_INPUT));
    vxg_job_forward(job, "settings", step, "settings");
    for (int input = FIELD_INPUT; input <= ORIGINAL_INPUT; input++)
        if (vxg_job_input_info(job, input))
            vxg_connect(step, input, vxg_job_source(job, input), 0);
    if (settings->field_rule == FIELD_ENDS)
        vxg_connect(step, FIELD_INPUT,
                    vxg_add_image(inner, vxg_transform_stages(settings->transform)->image), 0);
    return vxg_graft(job, 0, step, 0);
}

/* A transform's field comes and goes in here, so that the graph around it stays, with its results.
 */
static const vxg_filter_type lookup_with_field = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "lookup_with_field",
    .inputs = 1,
    .optional_inputs = 2,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_MIXED_TYPES | VXG_MIXED_GRIDS,
    .parameters = takes_settings,
    .generate_pipeline = connect_field,
};

static vxg_filter *add_conversion(vxg_job *job, const char *name, vxg_filter *image, vxg_type type)
{
    image = vxg_add(vxg_job_pipeline(job), name, image);
    vxg_set_integer(image, "output_pixel_type", type);
    return image;
}

/* What the lookup takes its nearest voxels from. */
static vxg_filter *add_original(vxg_job *job, const lookup *settings, vxg_type *type)
{
    vxg_filter *image = vxg_job_source(job, 0);
    const vxg_type to = settings->output.type;
    const double *variances = settings->variances;
    if (variances[0] + variances[1] + variances[2] > 0) {
        if (*type != vxg_stencil_type(*type, to))
            image = add_conversion(job, "cast", image, *type = vxg_stencil_type(*type, to));
        image = vxg_add(vxg_job_pipeline(job), "discrete_gaussian", image);
        vxg_set_reals(image, "variance", settings->output.dimension, variances);
        vxg_set_integer(image, "use_image_spacing", false);
        return image;
    }
    /* A change of type in the lookup goes through f64, which would merge labels of 64 bits. */
    bool copies = settings->interpolator == NEAREST_NEIGHBOR || settings->interpolator == VOTED;
    if (copies && *type != to && is_wide_integer(*type) && is_wide_integer(to))
        return add_conversion(job, "clamp", image, *type = to);
    return image;
}

/* What it interpolates. Splines and windows read only reals. */
static vxg_filter *add_samples(vxg_job *job, const lookup *settings, vxg_filter *image,
                               vxg_type type)
{
    if (settings->prefilters) {
        image = add_spline_prefilters(job, image, space_axes(&settings->output), settings->window,
                                      real_type(type, settings->output.type));
        vxg_keep(image, true);
    } else if (vxg_type_is_integer(type) &&
               (settings->interpolator == BSPLINE || settings->interpolator == WINDOWED)) {
        image = add_conversion(job, "cast", image, vxg_stencil_type(type, VXG_F32));
    }
    return image;
}

vxg_status lookup_graft(vxg_job *job, const lookup *settings)
{
    if (settings->interpolator == VOTED && settings->output.components > 1)
        return vxg_fail(VXG_ERROR_ARGUMENT, "an interpolator of labels takes scalar images");
    lookup *copy = malloc(sizeof *copy);
    if (!copy)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    *copy = *settings;
    vxg_object_ref(copy->transform);
    vxg_object *object = vxg_object_new(&settings_type, copy);
    if (!object)
        return vxg_last_status();

    vxg_type type = vxg_job_input_info(job, 0)->type;
    vxg_filter *original = add_original(job, settings, &type);
    vxg_filter *image = add_samples(job, settings, original, type);
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), &lookup_with_field, image);
    vxg_set_object(step, "settings", object);
    vxg_object_unref(object);
    if (settings->field_rule == FIELD_CONTINUES)
        vxg_connect(step, FIELD_INPUT, vxg_job_source(job, 1), 0);
    if (image != original && settings->extrapolates)
        vxg_connect(step, ORIGINAL_INPUT, original, 0);
    return vxg_graft(job, 0, step, 0);
}
