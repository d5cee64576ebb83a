/* `voxgraft info`: an image file's type, grid, range of values and metadata. */
#include "command.h"
#include "json.h"

#include <voxgraft/filter.h>

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SLAB_BYTES = 64 << 20, LONGEST_SHOWN = 1000 };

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

static range seen;

static vxg_status widen_by_slab(vxg_job *job)
{
    const vxg_view *slab = vxg_job_input(job, 0, VXG_ANY_TYPE);
    if (slab)
        widen[slab->type](&seen, slab->read, slab->samples);
    return vxg_job_status(job);
}

/* Unlike minimum_maximum, it takes complex images, and keeps all 64 bits of an integer. */
static const vxg_filter_type range_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "info",
    .help = "Finds the range of values",
    .inputs = 1,
    .flags = VXG_VECTORS,
    .generate_input_requested_region = vxg_job_take_slabs,
    .generate_data = widen_by_slab,
};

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

/* A file's text must not reach the terminal as its control characters. */
static void print_plain_text(const char *text)
{
    size_t shown = 0;
    for (; text[shown] && (shown < LONGEST_SHOWN || (text[shown] & 0xc0) == 0x80); shown++) {
        unsigned char byte = (unsigned char)text[shown];
        if (byte == '\n')
            fputs("\\n", stdout);
        else
            printf(byte < ' ' || byte == 0x7f ? "\\x%02x" : "%c", byte);
    }
    fputs(text[shown] ? "..." : "", stdout);
}

static void print_metadata(const vxg_metadata *metadata)
{
    if (as_json)
        fputs(", \"metadata\": {", stdout);
    for (int i = 0; i < vxg_metadata_count(metadata); i++) {
        if (as_json) {
            fputs(i ? ", " : "", stdout);
            print_json_path(stdout, vxg_metadata_key(metadata, i));
            fputs(": ", stdout);
            print_json_path(stdout, vxg_metadata_value(metadata, i));
        } else {
            print_key(i ? "" : "metadata");
            print_plain_text(vxg_metadata_key(metadata, i));
            fputs(" = ", stdout);
            print_plain_text(vxg_metadata_value(metadata, i));
        }
    }
    fputs(as_json ? "}" : "", stdout);
}

static void print_info(const char *path, const vxg_info *info, range values,
                       const vxg_metadata *metadata)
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
    print_metadata(metadata);
    puts(as_json ? "}" : "");
}

/* As in a pipeline's text, except that a file which has this very name counts first. */
static bool is_parameter(const char *word)
{
    const char *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    return end > word && *end == '=' && !isdigit((unsigned char)*word) && access(word, F_OK) != 0;
}

static vxg_status set_parameters(vxg_filter *reader, int count, char **words)
{
    vxg_status status = VXG_OK;
    for (int i = 0; i < count && status == VXG_OK; i++) {
        if (!is_parameter(words[i]))
            continue;
        size_t length = strcspn(words[i], "=");
        char *name = strndup(words[i], length);
        status = name ? vxg_set_text(reader, name, words[i] + length + 1) : fail_no_memory();
        free(name);
    }
    return status;
}

/* The limit has the file read by slabs, so that it may be larger than memory. */
static vxg_status describe_output(vxg_context *context, vxg_filter *reader, vxg_filter *sink,
                                  const char *title)
{
    const vxg_info *info = vxg_output_info(reader, 0);
    if (!info || !sink)
        return vxg_last_status();
    int64_t slice_bytes = (int64_t)vxg_info_bytes(info) / info->size[info->dimension - 1];
    vxg_status status = vxg_context_set(context, VXG_OPTION_MEMORY, 2 * (SLAB_BYTES + slice_bytes));
    seen = (range){NAN, NAN};
    if (status == VXG_OK)
        status = vxg_update(sink);
    const vxg_metadata *metadata = NULL;
    if (status == VXG_OK)
        status = vxg_output_metadata(reader, 0, &metadata);
    if (status == VXG_OK)
        print_info(title, info, seen, metadata);
    return status;
}

/* `path` is NULL if the parameters alone say what to read. Returns an exit status. */
static int describe_file(vxg_context *context, const char *path, int count, char **words)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_filter *reader = vxg_add(pipeline, "read", NULL);
    int status = EXIT_SUCCESS;
    if (!reader || set_parameters(reader, count, words) != VXG_OK ||
        (path && vxg_set_text(reader, "path", path) != VXG_OK))
        status = report_refusal();
    else if (describe_output(context, reader, vxg_add_type(pipeline, &range_filter, reader),
                             path ? path : words[0]) != VXG_OK)
        status = report_failure();
    vxg_pipeline_free(pipeline);
    return status;
}

static int describe(int count, char **words)
{
    if (count == 0)
        return complain(EXIT_USAGE, "info needs a file");
    vxg_context *context = vxg_context_new("cpu");
    if (!context)
        return report_failure();
    int status = EXIT_SUCCESS, files = 0;
    for (int i = 0; i < count && status != EXIT_USAGE; i++) {
        if (is_parameter(words[i]))
            continue;
        int outcome = describe_file(context, words[i], count, words);
        status = outcome == EXIT_SUCCESS ? status : outcome;
        files++;
    }
    if (files == 0)
        status = describe_file(context, NULL, count, words);
    vxg_context_free(context);
    return status;
}

const command info_command = {
    .name = "info",
    .operands = "FILE... [PARAMETER=VALUE...]",
    .help = "print an image's type, grid, range of values and metadata; it takes read's parameters",
    .options = options,
    .run = describe,
};
