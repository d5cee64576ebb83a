/* Comparisons whose failures say what differs. */
#include "samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MISMATCH(...) vxg_fail(VXG_ERROR_MISMATCH, __VA_ARGS__)

static long double distance(long double a, long double b)
{
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return isnan(a - b) ? INFINITY : fabsl(a - b);
}

static phrase phrase_of_place(const vxg_info *info, int64_t number)
{
    phrase made;
    int64_t index[VXG_AXES];
    kit_index(info, number, index);
    int length = 0;
    for (int axis = 0; axis < info->dimension; axis++)
        length += snprintf(made.text + length, sizeof made.text - (size_t)length, "%s%" PRId64,
                           axis ? ", " : "(", index[axis]);
    snprintf(made.text + length, sizeof made.text - (size_t)length,
             info->components > 1 ? "), component %" PRId64 : ")", number % info->components);
    return made;
}

static int digits_of(vxg_type type)
{
    return type == VXG_F32 ? 9 : type == VXG_F64 ? 17 : 20;
}

static vxg_status compare(vxg_image *image, const void *wanted, vxg_type wanted_type,
                          double tolerance)
{
    const vxg_info *info = vxg_image_info(image);
    const void *got = vxg_image_read(image, VXG_ANY_TYPE);
    if (!got || !wanted)
        return vxg_last_status();
    if (!(tolerance >= 0))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the tolerance is %g", tolerance);
    if (wanted_type == info->type && memcmp(got, wanted, vxg_info_bytes(info)) == 0)
        return VXG_OK;
    int64_t samples = vxg_info_samples(info), count = 0, first = 0, worst = 0;
    long double largest = 0;
    for (int64_t i = 0; i < samples; i++) {
        long double value = kit_sample(wanted, wanted_type, i);
        /* 0.1 in a list of values means the f32 that is nearest to it. */
        long double apart =
            distance(kit_sample(got, info->type, i), info->type == VXG_F32 ? (float)value : value);
        if (apart > tolerance && count++ == 0)
            first = i;
        if (apart > largest) {
            largest = apart;
            worst = i;
        }
    }
    if (count == 0)
        return VXG_OK;
    int digits = digits_of(info->type);
    return MISMATCH("%" PRId64 " of %" PRId64 " samples differ by more than %g, the first at %s; "
                    "the worst, at %s, is %.*Lg where %.*Lg is wanted, off by %Lg",
                    count, samples, tolerance, phrase_of_place(info, first).text,
                    phrase_of_place(info, worst).text, digits, kit_sample(got, info->type, worst),
                    digits, kit_sample(wanted, wanted_type, worst), largest);
}

static vxg_status compare_axes(const char *what, const double *got, const double *wanted, int count)
{
    for (int axis = 0; axis < count; axis++)
        if (!(fabs(got[axis] - wanted[axis]) <= 1e-9 * fmax(fabs(wanted[axis]), 1)))
            return MISMATCH("the %s is %.17g on axis %d, where %.17g is wanted", what, got[axis],
                            axis, wanted[axis]);
    return VXG_OK;
}

static vxg_status missing_image(void)
{
    if (vxg_last_status() == VXG_OK)
        return vxg_fail(VXG_ERROR_ARGUMENT, "an image is null");
    return kit_blame(VXG_ERROR_ARGUMENT, "an image is null, after this failure");
}

vxg_status vxg_check_images(vxg_image *got, vxg_image *wanted, double tolerance)
{
    if (!got || !wanted)
        return missing_image();
    const vxg_info *a = vxg_image_info(got), *b = vxg_image_info(wanted);
    if (strcmp(phrase_of_info(a).text, phrase_of_info(b).text) != 0)
        return MISMATCH("the image is %s, where %s is wanted", phrase_of_info(a).text,
                        phrase_of_info(b).text);
    TRY(compare_axes("spacing", a->spacing, b->spacing, a->dimension));
    TRY(compare_axes("origin", a->origin, b->origin, a->dimension));
    for (int row = 0; row < a->dimension; row++)
        TRY(compare_axes("direction", a->direction[row], b->direction[row], a->dimension));
    return compare(got, vxg_image_read(wanted, VXG_ANY_TYPE), b->type, tolerance);
}

vxg_status vxg_check_values(vxg_image *got, int64_t count, const double *wanted, double tolerance)
{
    if (!got)
        return missing_image();
    if (!wanted)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: the values are null", __func__);
    const vxg_info *info = vxg_image_info(got);
    if (vxg_info_samples(info) != count)
        return MISMATCH("the image is %s, where %" PRId64 " samples are wanted",
                        phrase_of_info(info).text, count);
    return compare(got, wanted, VXG_F64, tolerance);
}

static const char *name_of(vxg_counter counter)
{
    static const char *const names[] = {[VXG_DEVICE_ALLOCATIONS] = "device allocations",
                                        [VXG_HOST_ALLOCATIONS] = "host allocations",
                                        [VXG_UPLOADS] = "uploads",
                                        [VXG_DOWNLOADS] = "downloads",
                                        [VXG_UPLOADED_BYTES] = "uploaded bytes",
                                        [VXG_DOWNLOADED_BYTES] = "downloaded bytes",
                                        [VXG_LAUNCHES] = "launches",
                                        [VXG_COMPILATIONS] = "compilations",
                                        [VXG_PLANS] = "plans",
                                        [VXG_FILTERS_RUN] = "filters run"};
    return (size_t)counter < sizeof names / sizeof *names ? names[counter] : "bytes held";
}

vxg_status vxg_check_count(vxg_pipeline *pipeline, vxg_counter counter, int64_t wanted)
{
    int64_t got = vxg_pipeline_count(pipeline, counter);
    if (got < 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s: no such pipeline or counter", __func__);
    if (got == wanted)
        return VXG_OK;
    return MISMATCH("%s: %" PRId64 ", where %" PRId64 " should be. The update did this:\n%s",
                    name_of(counter), got, wanted, vxg_explain(pipeline));
}
