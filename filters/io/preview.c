/* Saves a picture of an image: the middle slices across z, y and x, side by side and to scale.
 * Three or four components of u8 are shown as colours, and other vectors by their length. */
#include <voxgraft/file.h>
#include <voxgraft/filter.h>

#include <math.h>
#include <stdlib.h>

/* The part of the values that the automatic window leaves out at each end. */
static const double OUTLIERS = 0.005;
/* The automatic window looks at no more values than this. */
enum { MOST_RANKED = 1 << 15 };

typedef struct panel {
    int across, down; /* the image's axes */
    int64_t left, top, width, height;
} panel;

typedef struct layout {
    vxg_info picture;
    panel panels[3];
    int count;
} layout;

typedef struct window {
    double low, high;
} window;

static const vxg_parameter parameters[] = {
    {.name = "path", .kind = VXG_TEXT, .help = "the picture's file, such as preview.png"},
    {.name = "window_minimum",
     .kind = VXG_REAL,
     .flags = VXG_OPTIONAL,
     .help = "the value shown as black; by default 0.5% of the picture is darker"},
    {.name = "window_maximum",
     .kind = VXG_REAL,
     .flags = VXG_OPTIONAL,
     .help = "the value shown as white; by default 0.5% of the picture is brighter"},
    {.name = "size",
     .kind = VXG_INTEGER,
     .initial = "512",
     .range = "[1, 8192]",
     .help = "the pixels along the image's longest side"},
    {0},
};

static bool is_colour(const vxg_info *info)
{
    return info->type == VXG_U8 && (info->components == 3 || info->components == 4);
}

static layout lay_out(vxg_job *job)
{
    const vxg_info *info = vxg_job_input_info(job, 0);
    layout plan = {
        .panels = {{.across = 0, .down = 1}, {.across = 0, .down = 2}, {.across = 1, .down = 2}},
        .count = info->size[2] > 1 ? 3 : 1};
    double extent[3], longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        extent[axis] = (double)info->size[axis] * info->spacing[axis];
        if (axis < info->dimension && (axis < 2 || plan.count == 3))
            longest = fmax(longest, extent[axis]);
    }
    double size = (double)vxg_job_integer(job, "size"), pixel = longest / size;
    plan.picture = VXG_INFO(.type = VXG_U8, .dimension = 2, .components = is_colour(info) ? 3 : 1,
                            .spacing = {pixel, pixel});
    for (panel *each = plan.panels; each < plan.panels + plan.count; each++) {
        each->left = plan.picture.size[0];
        each->width = llround(fmin(fmax(extent[each->across] / pixel, 1), size));
        each->height = llround(fmin(fmax(extent[each->down] / pixel, 1), size));
        plan.picture.size[0] += each->width;
        if (plan.picture.size[1] < each->height)
            plan.picture.size[1] = each->height;
    }
    for (panel *each = plan.panels; each < plan.panels + plan.count; each++)
        each->top = (plan.picture.size[1] - each->height) / 2;
    return plan;
}

static vxg_status generate_output_information(vxg_job *job)
{
    if (vxg_job_count(job, "window_minimum") && vxg_job_count(job, "window_maximum") &&
        !(vxg_job_real(job, "window_minimum") < vxg_job_real(job, "window_maximum")))
        return vxg_fail(VXG_ERROR_ARGUMENT, "window_minimum must be below window_maximum");
    layout plan = lay_out(job);
    return vxg_file_check_write(vxg_job_text(job, "path"), &plan.picture, 0);
}

/* ---- The picture's values, collected from the image slab by slab ---- */

static void load_pixel(const vxg_view *input, const int64_t *index, double *values)
{
    int64_t offset = vxg_offset(input, index), components = input->info->components;
    if (components == 1 || is_colour(input->info)) {
        vxg_load(input, offset, components == 1 ? 1 : 3, VXG_F64, values);
        return;
    }
    double squares = 0;
    for (int64_t component = 0; component < components; component++) {
        vxg_load(input, offset + component, 1, VXG_F64, values);
        squares += *values * *values;
    }
    *values = sqrt(squares);
}

/* The voxel under the centre of a pixel. */
static int64_t nearest_voxel(int64_t pixel, int64_t pixels, int64_t voxels)
{
    return (int64_t)(((double)pixel + 0.5) / (double)pixels * (double)voxels);
}

static bool has_slice(const vxg_view *input, const int64_t *index)
{
    int last = input->info->dimension - 1;
    int64_t within = index[last] - input->region.index[last];
    return within >= 0 && within < input->region.size[last];
}

static void sample_panel(const vxg_view *input, const vxg_info *picture, const panel *each,
                         double *values)
{
    const vxg_info *info = input->info;
    int64_t index[VXG_AXES];
    for (int axis = 0; axis < VXG_AXES; axis++)
        index[axis] = info->size[axis] / 2;
    bool rises = info->direction[2][each->down] > 0.5; /* the head belongs at the top */
    for (int64_t y = 0; y < each->height; y++) {
        index[each->down] =
            nearest_voxel(rises ? each->height - 1 - y : y, each->height, info->size[each->down]);
        if (each->across != info->dimension - 1 && !has_slice(input, index))
            continue;
        for (int64_t x = 0; x < each->width; x++) {
            index[each->across] = nearest_voxel(x, each->width, info->size[each->across]);
            int64_t pixel = (each->top + y) * picture->size[0] + each->left + x;
            if (has_slice(input, index))
                load_pixel(input, index, values + pixel * picture->components);
        }
    }
}

static vxg_status describe_panels(vxg_job *job)
{
    vxg_info *info = vxg_job_output_info(job, 0);
    *info = lay_out(job).picture;
    info->type = VXG_F64;
    return VXG_OK;
}

static vxg_status request_slabs(vxg_job *job)
{
    vxg_job_take_whole_axis(job, 0);
    vxg_job_take_whole_axis(job, 1);
    return vxg_job_take_slabs(job);
}

static vxg_status sample_panels(vxg_job *job)
{
    layout plan = lay_out(job);
    const vxg_view *input = vxg_job_input(job, 0, VXG_ANY_TYPE);
    const vxg_view *output = vxg_job_output(job, 0, VXG_F64);
    if (!input || !output)
        return vxg_job_status(job);
    double *values = output->write;
    if (vxg_job_slab(job).is_first)
        for (int64_t i = 0; i < output->samples; i++)
            values[i] = NAN; /* beside the panels */
    for (int i = 0; i < plan.count; i++)
        sample_panel(input, &plan.picture, &plan.panels[i], values);
    return vxg_job_status(job);
}

/* ---- Windowing and saving them ---- */

static int compare_values(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Leaves the outliers out, unless they are all that there is to see. */
static window automatic_window(const double *values, int64_t count, double *ranked)
{
    window all = {INFINITY, -INFINITY};
    int64_t seen = 0, kept = 0, stride = (count / MOST_RANKED + 1) | 1;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        all = (window){fmin(all.low, values[i]), fmax(all.high, values[i])};
        if (seen++ % stride == 0)
            ranked[kept++] = values[i];
    }
    if (kept == 0)
        return (window){0, 1};
    qsort(ranked, (size_t)kept, sizeof *ranked, compare_values);
    int64_t margin = (int64_t)(OUTLIERS * (double)kept);
    window most = {ranked[margin], ranked[kept - 1 - margin]};
    return most.low < most.high ? most : all;
}

static vxg_status save_picture(vxg_job *job)
{
    const vxg_view *input = vxg_job_input(job, 0, VXG_F64);
    const vxg_view *ranked = vxg_job_scratch(job, VXG_F64, MOST_RANKED + 1);
    const vxg_view *picture = input ? vxg_job_scratch(job, VXG_U8, input->samples) : NULL;
    if (!ranked || !picture)
        return vxg_job_status(job);

    vxg_info info = *input->info;
    info.type = VXG_U8;
    const double *values = input->read;
    window shown = is_colour(&info) ? (window){0, UINT8_MAX}
                                    : automatic_window(values, input->samples, ranked->write);
    if (vxg_job_count(job, "window_minimum"))
        shown.low = vxg_job_real(job, "window_minimum");
    if (vxg_job_count(job, "window_maximum"))
        shown.high = vxg_job_real(job, "window_maximum");
    double width = fmax(shown.high - shown.low, 0);
    uint8_t *levels = picture->write;
    for (int64_t i = 0; i < input->samples; i++) { /* fmax makes NaN black */
        double level = (values[i] - shown.low) / width * UINT8_MAX + 0.5;
        levels[i] = (uint8_t)fmin(fmax(level, 0), UINT8_MAX);
    }
    vxg_writer *writer = vxg_writer_new(vxg_job_text(job, "path"), &info, 0, NULL);
    if (writer && vxg_writer_write(writer, 0, info.size[1], levels) == VXG_OK)
        return vxg_transaction_add(vxg_job_transaction(job), writer);
    vxg_writer_free(writer);
    return vxg_last_status();
}

/* ---- The steps ---- */

static const vxg_filter_type preview_panels = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "preview_panels",
    .help = "Gives the three middle slices side by side, with NaN around them",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = parameters,
    .generate_output_information = describe_panels,
    .generate_input_requested_region = request_slabs,
    .generate_data = sample_panels,
};

static const vxg_filter_type preview_file = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "preview_file",
    .help = "Saves those through a window",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .parameters = parameters,
    .generate_data = save_picture,
};

static vxg_filter *add_step(vxg_job *job, const vxg_filter_type *type, vxg_filter *input)
{
    vxg_filter *step = vxg_add_type(vxg_job_pipeline(job), type, input);
    for (const vxg_parameter *each = parameters; each->name; each++)
        vxg_job_forward(job, each->name, step, each->name);
    return step;
}

static vxg_status generate_pipeline(vxg_job *job)
{
    add_step(job, &preview_file, add_step(job, &preview_panels, vxg_job_source(job, 0)));
    return vxg_job_status(job);
}

const vxg_filter_type preview_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "preview",
    .help = "Saves the three middle slices as one picture, windowed and to scale",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .parameters = parameters,
    .generate_output_information = generate_output_information,
    .generate_pipeline = generate_pipeline,
    .example = "path=preview.png",
};
