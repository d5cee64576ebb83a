#include "io/nrrd_metadata.h"

#include "core/error.h"
#include "core/number.h"
#include "io/keys.h"
#include "io/words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char FRAME[] = "nrrd_measurement_frame", KIND[] = "nrrd_kind";

static const struct {
    const char *key, *field, *spellings;
} TEXT_FIELDS[] = {{"nrrd_content", "content", "content"},
                   {"nrrd_sample_units", "sample units", "sample units|sampleunits"},
                   {0}};

static const char ALL_FIELDS[] =
    "content|number|type|block size|blocksize|dimension|space|space dimension|spacedimension|sizes|"
    "spacings|thicknesses|axis mins|axismins|axis maxs|axismaxs|space directions|spacedirections|"
    "centers|centerings|kinds|labels|units|min|max|old min|oldmin|old max|oldmax|endian|encoding|"
    "line skip|lineskip|byte skip|byteskip|sample units|sampleunits|space units|spaceunits|"
    "space origin|spaceorigin|measurement frame|measurementframe|data file|datafile";

/* Of our kinds, the first that fits is written. The others are vectors, and keep their names in the
 * metadata. 0 stands for any number of components. */
static const struct kind_entry {
    const char *name;
    int components;
    vxg_component_kind kind;
} KINDS[] = {{"complex", 2, VXG_KIND_COMPLEX},
             {"RGB-color", 3, VXG_KIND_COLOUR},
             {"RGBA-color", 4, VXG_KIND_COLOUR},
             {"3-color", 3, VXG_KIND_COLOUR},
             {"4-color", 4, VXG_KIND_COLOUR},
             {"2D-symmetric-matrix", 3, VXG_KIND_SYMMETRIC_TENSOR},
             {"3D-symmetric-matrix", 6, VXG_KIND_SYMMETRIC_TENSOR},
             {"list", .components = 0},
             {"point", .components = 0},
             {"covariant-vector", .components = 0},
             {"normal", .components = 0},
             {"2-vector", .components = 2},
             {"3-vector", .components = 3},
             {"4-vector", .components = 4},
             {"3-gradient", .components = 3},
             {"3-normal", .components = 3},
             {"HSV-color", .components = 3},
             {"XYZ-color", .components = 3},
             {"quaternion", .components = 4},
             {"2D-masked-symmetric-matrix", .components = 4},
             {"2D-matrix", .components = 4},
             {"2D-masked-matrix", .components = 5},
             {"3D-masked-symmetric-matrix", .components = 7},
             {"3D-matrix", .components = 9},
             {"3D-masked-matrix", .components = 10},
             {0}};

static const struct kind_entry *find_kind(const char *name, int64_t components)
{
    for (const struct kind_entry *entry = KINDS; name && components > 1 && entry->name; entry++)
        if (same_word(name, entry->name) && (!entry->components || entry->components == components))
            return entry;
    return NULL;
}

const char *nrrd_parse_vector(const char *at, int length, double *vector)
{
    at = skip_blanks(at);
    for (int i = 0; i < length; i++) {
        number value = 0;
        if (*at != (i ? ',' : '(') || !(at = number_parse(skip_blanks(at + 1), &value)))
            return NULL;
        vector[i] = (double)value;
        at = skip_blanks(at);
    }
    return *at == ')' ? skip_blanks(at + 1) : NULL;
}

void nrrd_add_vector(text *to, int length, const double *vector)
{
    for (int i = 0; i < length; i++)
        text_printf(to, "%s%s", i ? "," : " (", number_format(vector[i] + 0.0).text);
    text_add(to, ")");
}

/* The axes along which gradients, vectors and tensors were measured, as vectors in space. */
typedef struct frame {
    double axes[VXG_AXES][VXG_AXES];
} frame;

static const frame IDENTITY = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

static bool parse_frame(const char *at, int space, frame *parsed)
{
    *parsed = IDENTITY;
    for (int axis = 0; at && axis < space; axis++)
        at = nrrd_parse_vector(at, space, parsed->axes[axis]);
    return at && !*at && space > 0;
}

static void add_frame(text *to, int space, const frame *given)
{
    for (int axis = 0; axis < space; axis++)
        nrrd_add_vector(to, space, given->axes[axis]);
}

/* ---- Reading ---- */

static bool starts_with_field(const char *line)
{
    char name[32];
    size_t length = strcspn(line, ":");
    if (!line[length] || line[length + 1] == '=' || length >= sizeof name)
        return false;
    snprintf(name, sizeof name, "%.*s", (int)length, line);
    return is_one_of(trim(name), ALL_FIELDS);
}

bool nrrd_is_key_line(const char *line)
{
    return *line != '#' && strstr(line, ":=") && !starts_with_field(line);
}

static char *unescape(char *string)
{
    char *to = string;
    for (const char *from = string; *from; from++) {
        bool is_escape = *from == '\\' && (from[1] == '\\' || from[1] == 'n');
        from += is_escape;
        *to++ = (char)(is_escape && *from == 'n' ? '\n' : *from);
    }
    *to = '\0';
    return string;
}

vxg_status nrrd_read_key(char *line, vxg_metadata **metadata)
{
    char *separator = strstr(line, ":=");
    *separator = '\0';
    return *line ? vxg_metadata_set(metadata, unescape(line), unescape(separator + 2)) : VXG_OK;
}

vxg_status nrrd_read_kind(const char *name, vxg_info *info, vxg_metadata **metadata)
{
    const struct kind_entry *entry = find_kind(name, info->components);
    info->kind = entry ? entry->kind : kind_named(vxg_metadata_get(*metadata, KIND_KEY));
    TRY(vxg_metadata_remove(metadata, KIND_KEY));
    return entry && !entry->kind ? vxg_metadata_set(metadata, KIND, entry->name) : VXG_OK;
}

static bool has_directions(const vxg_info *info, const vxg_metadata *metadata)
{
    const char *kind = vxg_metadata_get(metadata, KIND);
    bool has_any = info->kind == VXG_KIND_SYMMETRIC_TENSOR || (kind && after_prefix(kind, "3D-"));
    if (info->kind == VXG_KIND_VECTOR && info->components == 3)
        has_any |= !kind || !is_one_of(kind, "list|HSV-color|XYZ-color");
    for (int i = 0; !has_any && i < vxg_metadata_count(metadata); i++)
        has_any = after_prefix(vxg_metadata_key(metadata, i), "DWMRI_");
    return has_any;
}

/* The frame goes into LPS with the grid. Without one, directions are those of the file's space. */
static vxg_status read_frame(const char *given, int space, const bool mirrors[2],
                             const vxg_info *info, vxg_metadata **metadata)
{
    frame parsed;
    bool is_given = parse_frame(given, space, &parsed);
    if (!mirrors[0] && !mirrors[1])
        return is_given ? vxg_metadata_set(metadata, FRAME, given) : VXG_OK;
    if (!is_given && !has_directions(info, *metadata))
        return VXG_OK;
    parsed = is_given ? parsed : IDENTITY;
    for (int axis = 0; axis < space; axis++)
        for (int row = 0; row < 2; row++)
            parsed.axes[axis][row] *= mirrors[row] ? -1 : 1;
    text turned = {0};
    add_frame(&turned, space, &parsed);
    vxg_status status = text_status(&turned);
    if (status == VXG_OK)
        status = vxg_metadata_set(metadata, FRAME, skip_blanks(text_string(&turned)));
    text_free(&turned);
    return status;
}

vxg_status nrrd_read_fields(const field_list *fields, int space, const bool mirrors[2],
                            const vxg_info *info, vxg_metadata **metadata)
{
    for (int i = 0; TEXT_FIELDS[i].key; i++) {
        const char *value = fields_text(fields, TEXT_FIELDS[i].spellings);
        if (*value)
            TRY(vxg_metadata_set(metadata, TEXT_FIELDS[i].key, value));
    }
    return read_frame(fields_text(fields, "measurement frame|measurementframe"), space, mirrors,
                      info, metadata);
}

/* ---- Writing ---- */

int nrrd_version(const vxg_metadata *metadata)
{
    return vxg_metadata_get(metadata, FRAME) ? 5 : 4;
}

const char *nrrd_kind_name(const vxg_info *info, const vxg_metadata *metadata)
{
    const struct kind_entry *entry = find_kind(vxg_metadata_get(metadata, KIND), info->components);
    if (entry && entry->kind == info->kind)
        return entry->name;
    for (entry = KINDS; entry->kind; entry++)
        if (entry->kind == info->kind && entry->components == info->components)
            return entry->name;
    return "vector";
}

/* A frame of three axes gets a fourth in a series over time. One with too many is left out. */
static vxg_status add_frame_field(text *to, int dimension, const char *given)
{
    frame parsed;
    int space = VXG_AXES;
    while (space > 0 && !parse_frame(given, space, &parsed))
        space--;
    if (space == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "the key %s should be like (1,0,0) (0,1,0) (0,0,1), but is \"%.200s\"",
                        FRAME, given);
    if (space > dimension)
        return VXG_OK;
    text_add(to, space == dimension ? "measurement frame: " : "measurement frame:");
    if (space == dimension)
        add_on_one_line(to, given);
    else
        add_frame(to, dimension, &parsed);
    text_add(to, "\n");
    return VXG_OK;
}

static void add_escaped(text *to, const char *string)
{
    while (*string) {
        size_t plain = strcspn(string, "\\\n\r");
        text_add_bytes(to, string, plain);
        string += plain;
        if (*string)
            text_add(to, *string == '\\' ? "\\\\" : *string == '\n' ? "\\n" : " ");
        string += *string != '\0';
    }
}

/* Not if it has a field of its own, or a reader would take its line for something else. */
static bool is_written_as_key(const char *key)
{
    bool is_field = strcmp(key, FRAME) == 0 || strcmp(key, KIND) == 0;
    for (int i = 0; TEXT_FIELDS[i].key; i++)
        is_field |= strcmp(key, TEXT_FIELDS[i].key) == 0;
    return !is_field && *key != '#' && !is_blank(*key) && !strstr(key, ":=") &&
           !starts_with_field(key);
}

vxg_status nrrd_add_metadata(text *to, const vxg_info *info, const vxg_metadata *metadata)
{
    if (vxg_metadata_get(metadata, FRAME))
        TRY(add_frame_field(to, info->dimension, vxg_metadata_get(metadata, FRAME)));
    for (int i = 0; TEXT_FIELDS[i].key; i++) {
        const char *value = vxg_metadata_get(metadata, TEXT_FIELDS[i].key);
        if (!value || !*skip_blanks(value))
            continue;
        text_printf(to, "%s: ", TEXT_FIELDS[i].field);
        add_on_one_line(to, value);
        text_add(to, "\n");
    }
    if (info->kind && strcmp(nrrd_kind_name(info, NULL), "vector") == 0)
        text_printf(to, KIND_KEY ":=%s\n", vxg_kind_name(info->kind));
    for (int i = 0; i < vxg_metadata_count(metadata); i++) {
        if (!is_written_as_key(vxg_metadata_key(metadata, i)))
            continue;
        add_escaped(to, vxg_metadata_key(metadata, i));
        text_add(to, ":=");
        add_escaped(to, vxg_metadata_value(metadata, i));
        text_add(to, "\n");
    }
    return VXG_OK;
}
