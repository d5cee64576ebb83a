#include "support/images.h"

#include "core/convert.h"
#include "core/info.h"
#include "core/list.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct built_pipeline {
    vxg_pipeline *pipeline;
    vxg_filter *last;
} built_pipeline;

static LIST(vxg_image *) images;
static LIST(built_pipeline) pipelines;
static LIST(vxg_context *) contexts;
static LIST(void *) blocks;

void free_test_images(void)
{
    while (pipelines.count)
        vxg_pipeline_free(pipelines.items[--pipelines.count].pipeline);
    while (images.count)
        vxg_image_unref(images.items[--images.count]);
    while (contexts.count)
        vxg_context_free(contexts.items[--contexts.count]);
    while (blocks.count)
        free(blocks.items[--blocks.count]);
}

void *test_memory(size_t bytes)
{
    void *memory = calloc(1, bytes);
    ck_assert_ptr_nonnull(memory);
    assert_ok(LIST_ADD(blocks, memory));
    return memory;
}

const char *repeated(const char *part, int count, const char *end)
{
    size_t length = strlen(part);
    char *text = test_memory((size_t)count * length + 1), *next = text;
    for (int i = 0; i < count; i++)
        next = stpcpy(next, part);
    return formatted("%s%s", text, end);
}

const char *formatted(const char *format, ...)
{
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    ck_assert_int_ge(length, 0);
    assert_ok(LIST_ADD(blocks, string));
    return string;
}

vxg_info shape_info(vxg_type type, const char *shape)
{
    vxg_info info = VXG_INFO(.type = type);
    char *end = NULL;
    do {
        ck_assert_msg(info.dimension < VXG_AXES, "too many axes in %s", shape);
        info.size[info.dimension++] = strtoll(end ? end + 1 : shape, &end, 10);
    } while (*end == 'x');
    if (*end == ':')
        info.components = strtoll(end + 1, &end, 10);
    ck_assert_msg(!*end, "%s is not a shape", shape);
    assert_ok(info_accept(&info, &info));
    return info;
}

vxg_image *owned_image(vxg_image *image)
{
    ck_assert_msg(image, "no image: %s", vxg_last_error());
    assert_ok(LIST_ADD(images, image));
    return image;
}

static char *voxels_to_fill(vxg_image *image)
{
    char *voxels = vxg_image_edit(image, VXG_ANY_TYPE);
    ck_assert_msg(voxels, "%s", vxg_last_error());
    return voxels;
}

static const char *voxels_of(vxg_image *image)
{
    const char *voxels = vxg_image_read(image, VXG_ANY_TYPE);
    ck_assert_msg(voxels, "cannot read the image: %s", vxg_last_error());
    return voxels;
}

vxg_image *image_of_values(vxg_info info, int64_t count, const double *values)
{
    vxg_image *image = owned_image(vxg_image_new(&info));
    ck_assert_int_eq(count, vxg_info_samples(vxg_image_info(image)));
    convert_samples(info.type, voxels_to_fill(image), VXG_F64, values, count);
    return image;
}

vxg_image *image_of_samples(vxg_info info, const void *samples)
{
    vxg_image *image = owned_image(vxg_image_new(&info));
    memcpy(voxels_to_fill(image), samples, vxg_info_bytes(vxg_image_info(image)));
    return image;
}

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

vxg_image *random_image_between(vxg_info info, uint64_t seed, double lowest, double highest)
{
    vxg_image *image = owned_image(vxg_image_new(&info));
    char *sample = voxels_to_fill(image);
    for (int64_t i = vxg_info_samples(vxg_image_info(image)); i > 0; i--) {
        double fraction = (double)(random_next(&seed) >> 11) * 0x1p-53;
        double value = vxg_type_is_integer(info.type)
                           ? floor(lowest + fraction * (highest - lowest + 1))
                           : lowest + fraction * (highest - lowest);
        convert_samples(info.type, sample, VXG_F64, &value, 1);
        sample += vxg_type_size(info.type);
    }
    return image;
}

vxg_image *random_image(vxg_info info, uint64_t seed)
{
    if (!vxg_type_is_integer(info.type))
        return random_image_between(info, seed, -1000, 1000);
    vxg_image *image = owned_image(vxg_image_new(&info));
    unsigned char *bytes = (unsigned char *)voxels_to_fill(image);
    for (size_t i = vxg_info_bytes(vxg_image_info(image)); i > 0; i--)
        *bytes++ = (unsigned char)random_next(&seed);
    return image;
}

static double value_in(const char *voxels, vxg_type type, int64_t sample)
{
    double value;
    convert_samples(VXG_F64, &value, type, voxels + (size_t)sample * vxg_type_size(type), 1);
    return value;
}

double sample_at(vxg_image *image, int64_t sample)
{
    const char *voxels = voxels_of(image);
    ck_assert(sample >= 0 && sample < vxg_info_samples(vxg_image_info(image)));
    return value_in(voxels, vxg_image_info(image)->type, sample);
}

vxg_context *test_context(const char *device)
{
    if (!device)
        device = test_device() ? test_device() : "cpu";
    for (int i = 0; i < contexts.count; i++)
        if (strcmp(vxg_context_device(contexts.items[i]), device) == 0)
            return contexts.items[i];
    vxg_context *context = vxg_context_new(device);
    ck_assert_msg(context, "%s", vxg_last_error());
    /* Which kernels a test runs must not depend on the compiler's speed. */
    assert_ok(vxg_context_set(context, VXG_OPTION_COMPILING, VXG_COMPILE_IN_TURN));
    assert_ok(LIST_ADD(contexts, context));
    return context;
}

vxg_filter *build_pipeline(const char *device, const char *text, ...)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(test_context(device));
    ck_assert_msg(pipeline, "%s", vxg_last_error());
    int inputs = 0;
    va_list arguments;
    va_start(arguments, text);
    for (vxg_image *image; (image = va_arg(arguments, vxg_image *)); inputs++)
        vxg_set_name(vxg_add_image(pipeline, image), formatted("in%d", inputs));
    va_end(arguments);

    /* A text that is refused adds nothing, and an update needs some filter to report that. */
    if (vxg_parse(pipeline, inputs && *text != '@' ? formatted("@in0 ! %s", text) : text))
        vxg_add_image(pipeline, NULL);
    int count = 0;
    while (vxg_filter_at(pipeline, count))
        count++;
    assert_ok(LIST_ADD(pipelines, (built_pipeline){pipeline, vxg_filter_at(pipeline, count - 1)}));
    return vxg_filter_at(pipeline, count - 1);
}

vxg_pipeline *pipeline_of(const vxg_filter *built)
{
    for (int i = 0; i < pipelines.count; i++)
        if (pipelines.items[i].last == built)
            return pipelines.items[i].pipeline;
    ck_abort_msg("the filter did not come from BUILD");
    return NULL;
}

vxg_image *updated_output(vxg_filter *filter)
{
    assert_ok(vxg_update(filter));
    return owned_image(vxg_image_ref(vxg_output(filter, 0)));
}

vxg_image *updated_column(vxg_filter *filter, const char *name)
{
    assert_ok(vxg_update(filter));
    const vxg_column *column = vxg_column_find(filter, name, VXG_ANY_TYPE);
    ck_assert_msg(column, "%s", vxg_last_error());
    return image_of_samples(shape_info(column->type, formatted("%lld", (long long)column->rows)),
                            column->values);
}

double updated_measurement(vxg_filter *filter, const char *name)
{
    double value = 0;
    assert_ok(vxg_update(filter));
    assert_ok(vxg_measurement(filter, name, &value));
    return value;
}

static bool is_near(double got, double wanted, double tolerance)
{
    return got == wanted || fabs(got - wanted) <= tolerance || (isnan(got) && isnan(wanted));
}

/* Check's assertions write to a file even when they hold, so the loops only call it to fail. */
static void fail_at(const char *where, const vxg_info *info, int64_t sample, double got,
                    double wanted)
{
    ck_abort_msg("%s: sample %" PRId64 " of %s is %.17g, not %.17g", where, sample,
                 info_format(info).text, got, wanted);
}

void require_images(vxg_image *got, vxg_image *wanted, double tolerance, const char *where)
{
    const char *got_voxels = voxels_of(got), *wanted_voxels = voxels_of(wanted);
    const vxg_info *a = vxg_image_info(got), *b = vxg_image_info(wanted);
    bool is_exact = tolerance < 0;
    ck_assert_msg(memcmp(a->size, b->size, sizeof a->size) == 0 && a->components == b->components &&
                      (!is_exact || a->type == b->type),
                  "%s: the image is %s, not %s", where, info_format(a).text, info_format(b).text);
    ck_assert_msg(!is_exact || info_require_same_grid(a, b) == VXG_OK, "%s: %s", where,
                  vxg_last_error());
    size_t size = vxg_type_size(a->type);
    for (int64_t i = 0, count = vxg_info_samples(a); i < count; i++) {
        size_t offset = (size_t)i * size;
        if (is_exact && memcmp(got_voxels + offset, wanted_voxels + offset, size) == 0)
            continue;
        double x = value_in(got_voxels, a->type, i), y = value_in(wanted_voxels, b->type, i);
        if (is_exact ? !(isnan(x) && isnan(y)) : !is_near(x, y, tolerance))
            fail_at(where, a, i, x, y);
    }
}

void require_values(vxg_image *got, int64_t count, const double *wanted, double tolerance,
                    const char *where)
{
    const char *voxels = voxels_of(got);
    const vxg_info *info = vxg_image_info(got);
    ck_assert_msg(vxg_info_samples(info) == count, "%s: the image is %s, not %" PRId64 " samples",
                  where, info_format(info).text, count);
    for (int64_t i = 0; i < count; i++)
        if (!is_near(value_in(voxels, info->type, i), wanted[i], tolerance))
            fail_at(where, info, i, value_in(voxels, info->type, i), wanted[i]);
}

void require_samples(vxg_image *got, const void *wanted, size_t bytes, const char *where)
{
    ck_assert_msg(got, "%s: no image: %s", where, vxg_last_error());
    const vxg_info *info = vxg_image_info(got);
    ck_assert_msg(vxg_info_bytes(info) == bytes, "%s: the image is %s, not %zu bytes", where,
                  info_format(info).text, bytes);
    require_images(got, image_of_samples(*info, wanted), -1, where);
}

vxg_image *region_of(vxg_image *image, const int64_t *index, const int64_t *size)
{
    const char *from = voxels_of(image);
    const vxg_info *whole = vxg_image_info(image);
    vxg_region region = {.size = {1, 1, 1, 1}};
    memcpy(region.index, index, (size_t)whole->dimension * sizeof *index);
    memcpy(region.size, size, (size_t)whole->dimension * sizeof *size);
    vxg_info info = info_of_region(whole, &region);
    vxg_image *part = owned_image(vxg_image_new(&info));

    char *to = voxels_to_fill(part);
    size_t voxel_bytes = info_voxel_bytes(whole), row_bytes = (size_t)size[0] * voxel_bytes;
    for (int64_t row = 0; row < info.size[1] * info.size[2] * info.size[3]; row++) {
        int64_t voxel = index[0], stride = 1, rest = row;
        for (int axis = 1; axis < VXG_AXES; axis++) {
            stride *= whole->size[axis - 1];
            voxel += (region.index[axis] + rest % region.size[axis]) * stride;
            rest /= region.size[axis];
        }
        memcpy(to + (size_t)row * row_bytes, from + (size_t)voxel * voxel_bytes, row_bytes);
    }
    return part;
}

void require_region(vxg_filter *built, const int64_t *index, const int64_t *size, const char *where)
{
    /* With everything outdated, the part cannot be cut from an earlier result. */
    vxg_filter *each;
    for (int i = 0; (each = vxg_filter_at(pipeline_of(built), i)); i++)
        assert_ok(vxg_modified(each));
    assert_ok(vxg_update_region(built, index, size));
    vxg_image *part = owned_image(vxg_image_ref(vxg_output(built, 0)));
    require_images(part, region_of(updated_output(built), index, size), -1, where);
}
