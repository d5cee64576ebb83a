/* `voxgraft info`: an image file's type, grid and range of values. */
#include "command.h"
#include "json.h"

#include <math.h>
#include <stdlib.h>

enum { SLAB_BYTES = 64 << 20 };

static bool as_json;

static const option options[] = {
    {"--json", NULL, "print a JSON object on a line for each file", parse_flag, &as_json},
    {0},
};

/* Both are NaN until a sample that is a number has been seen. */
typedef struct range {
    long double minimum, maximum;
} range;

/* Comparisons pass over NaN, so a slab of nothing else ends with its bounds still crossed. */
#define DEFINE_WIDEN(T, LOWEST, HIGHEST)                                                           \
    static void widen_by_##T(range *values, const void *samples, int64_t count)                    \
    {                                                                                              \
        T least = HIGHEST, most = LOWEST;                                                          \
        for (int64_t i = 0; i < count; i++) {                                                      \
            T sample = ((const T *)samples)[i];                                                    \
            least = sample < least ? sample : least;                                               \
            most = sample > most ? sample : most;                                                  \
        }                                                                                          \
        if (least <= most)                                                                         \
            *values = (range){fminl(values->minimum, least), fmaxl(values->maximum, most)};        \
    }

DEFINE_WIDEN(uint8_t, 0, UINT8_MAX)
DEFINE_WIDEN(int8_t, INT8_MIN, INT8_MAX)
DEFINE_WIDEN(uint16_t, 0, UINT16_MAX)
DEFINE_WIDEN(int16_t, INT16_MIN, INT16_MAX)
DEFINE_WIDEN(uint32_t, 0, UINT32_MAX)
DEFINE_WIDEN(int32_t, INT32_MIN, INT32_MAX)
DEFINE_WIDEN(uint64_t, 0, UINT64_MAX)
DEFINE_WIDEN(int64_t, INT64_MIN, INT64_MAX)
DEFINE_WIDEN(float, -INFINITY, INFINITY)
DEFINE_WIDEN(double, -INFINITY, INFINITY)

static void (*const widen[])(range *, const void *, int64_t) = {
    [VXG_U8] = widen_by_uint8_t,   [VXG_I8] = widen_by_int8_t,    [VXG_U16] = widen_by_uint16_t,
    [VXG_I16] = widen_by_int16_t,  [VXG_U32] = widen_by_uint32_t, [VXG_I32] = widen_by_int32_t,
    [VXG_U64] = widen_by_uint64_t, [VXG_I64] = widen_by_int64_t,  [VXG_F32] = widen_by_float,
    [VXG_F64] = widen_by_double};

/* Reads a slab at a time, so that the file may be larger than memory. */
static vxg_status measure_range(vxg_file *file, range *values)
{
    const vxg_info *info = vxg_file_info(file);
    int64_t slices = info->size[info->dimension - 1];
    size_t slice_bytes = vxg_info_bytes(info) / slices;
    int64_t step = (int64_t)(SLAB_BYTES / slice_bytes) + 1;
    void *slab = malloc(slice_bytes * (step < slices ? step : slices));
    if (!slab)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");

    vxg_status status = VXG_OK;
    for (int64_t first = 0; first < slices && status == VXG_OK; first += step) {
        int64_t count = step < slices - first ? step : slices - first;
        status = vxg_file_read(file, first, count, slab);
        if (status == VXG_OK)
            widen[info->type](values, slab, vxg_info_samples(info) / slices * count);
    }
    free(slab);
    return status;
}

static void print_value(long double value)
{
    /* Adding 0 turns the -0 that a flipped axis leaves into 0. */
    (as_json ? print_json_number : print_number)(stdout, value + 0);
}

static void print_key(const char *key)
{
    if (as_json)
        printf(", \"%s\": ", key);
    else
        printf("\n  %-11s ", key);
}

static void print_scalar(const char *key, long double value)
{
    print_key(key);
    print_value(value);
}

static void print_list(const char *key, int count, const double *values)
{
    print_key(key);
    fputs(as_json ? "[" : "", stdout);
    for (int i = 0; i < count; i++) {
        if (i > 0)
            fputs(as_json ? ", " : " ", stdout);
        print_value(values[i]);
    }
    fputs(as_json ? "]" : "", stdout);
}

static void print_info(const char *path, const vxg_info *info, range values)
{
    int dimension = info->dimension;
    double size[VXG_AXES], direction[VXG_AXES * VXG_AXES];
    for (int row = 0; row < dimension; row++) {
        size[row] = (double)info->size[row];
        for (int column = 0; column < dimension; column++)
            direction[row * dimension + column] = info->direction[row][column];
    }
    if (as_json) {
        printf("{\"type\": \"%s\"", vxg_type_name(info->type));
    } else {
        fputs(path, stdout);
        print_key("type");
        fputs(vxg_type_name(info->type), stdout);
    }
    print_scalar("components", info->components);
    print_scalar("dimension", dimension);
    print_list("size", dimension, size);
    print_list("spacing", dimension, info->spacing);
    print_list("origin", dimension, info->origin);
    print_list("direction", dimension * dimension, direction);
    print_scalar("minimum", values.minimum);
    print_scalar("maximum", values.maximum);
    print_key("kind");
    printf(as_json ? "\"%s\"" : "%s", vxg_kind_name(info->kind));
    puts(as_json ? "}" : "");
}

static int describe(int count, char **paths)
{
    if (count == 0)
        return complain(EXIT_USAGE, "info needs a file");
    int status = EXIT_SUCCESS;
    for (int i = 0; i < count; i++) {
        vxg_file *file = vxg_file_open(paths[i]);
        range values = {NAN, NAN};
        if (file && measure_range(file, &values) == VXG_OK)
            print_info(paths[i], vxg_file_info(file), values);
        else
            status = report_failure();
        vxg_file_close(file);
    }
    return status;
}

const command info_command = {
    .name = "info",
    .operands = "FILE...",
    .help = "print an image's type, grid and range of values",
    .options = options,
    .run = describe,
};
