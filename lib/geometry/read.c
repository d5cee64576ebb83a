/* Reads RTK's geometry file. A value lasts until it is given again, within a view or outside. */
#include "core/error.h"
#include "core/number.h"
#include "geometry/fields.h"
#include "io/input.h"
#include "io/path.h"
#include "io/words.h"

#if HAVE_EXPAT

#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_VALUE = 4096, LONGEST_MARKUP = 1 << 20, DEEPEST_ELEMENT = 32, CHUNK_BYTES = 16384 };

static const char blanks[] = " \t\r\n";
static const double matrix_tolerance = 0.001; /* RTK's */

typedef struct reader {
    XML_Parser parser;
    vxg_status status;
    int depth;
    size_t unreported; /* bytes since the last tag or text, which expat may have to hold */
    bool has_matrix;
    vxg_projection current;
    double radius, matrix[12];
    LIST(vxg_projection) views;
    char value[LONGEST_VALUE + 1]; /* the text since the last start tag */
    size_t length;                 /* which may be more than it holds */
} reader;

static bool parse_numbers(const char *rest, int count, double *values)
{
    for (int i = 0; i < count; i++) {
        number value = 0;
        rest = number_parse(rest + strspn(rest, blanks), &value);
        if (!rest || !strchr(blanks, *rest))
            return false;
        values[i] = (double)value;
    }
    return !rest[strspn(rest, blanks)];
}

static vxg_status take_numbers(reader *self, const char *name, int count, double *values)
{
    if (self->length > LONGEST_VALUE)
        return vxg_fail(VXG_ERROR_IO, "%s is longer than %d characters", name, LONGEST_VALUE);
    self->value[self->length] = 0;
    if (parse_numbers(self->value, count, values))
        return VXG_OK;
    if (count > 1)
        return vxg_fail(VXG_ERROR_IO, "%s must hold %d numbers", name, count);
    return vxg_fail(VXG_ERROR_IO, "%s holds '%.40s', which is no number", name, self->value);
}

static vxg_status check_root(const char *name, const char **attributes)
{
    if (!same_word(name, ROOT_ELEMENT))
        return vxg_fail(VXG_ERROR_IO, "the root element is %.60s, not " ROOT_ELEMENT, name);
    while (*attributes && !same_word(*attributes, "version"))
        attributes += 2;
    double version = 0;
    if (!*attributes || !parse_numbers(attributes[1], 1, &version) ||
        (version != 2 && version != 3))
        return vxg_fail(VXG_ERROR_IO, "the geometry's version must be 2 or 3, and is %.20s",
                        *attributes ? attributes[1] : "missing");
    return VXG_OK;
}

static vxg_status end_view(reader *self)
{
    double matrix[3][4];
    vxg_projection_matrix(&self->current, matrix);
    for (int i = 0; self->has_matrix && i < 12; i++)
        if (!(fabs(matrix[i / 4][i % 4] - self->matrix[i]) <= matrix_tolerance))
            return vxg_fail(VXG_ERROR_IO,
                            "the Matrix of view %d has %s in row %d, column %d, where its "
                            "parameters give %s",
                            self->views.count, number_format(self->matrix[i]).text, i / 4 + 1,
                            i % 4 + 1, number_format(matrix[i / 4][i % 4]).text);
    self->has_matrix = false;
    if (self->views.count == MOST_VIEWS)
        return vxg_fail(VXG_ERROR_IO, "a geometry has at most %d views", MOST_VIEWS);
    return LIST_ADD(self->views, self->current);
}

static vxg_status end_element(reader *self, const char *name)
{
    if (same_word(name, "Projection"))
        return end_view(self);
    if (same_word(name, "Matrix")) {
        self->has_matrix = true;
        return take_numbers(self, name, 12, self->matrix);
    }
    if (same_word(name, RADIUS_ELEMENT))
        return take_numbers(self, name, 1, &self->radius);
    if (same_word(name, "Angle"))
        return take_numbers(self, name, 1, &self->current.gantry_angle);
    for (int field = 0; field < FIELD_COUNT; field++)
        if (same_word(name, view_fields[field].element))
            return take_numbers(self, name, 1, view_field(&self->current, field));
    return VXG_OK;
}

/* ---- Expat's handlers ---- */

static void stop_unless_ok(reader *self, vxg_status status)
{
    if (status == VXG_OK)
        return;
    self->status = error_prefix("line %lu", (unsigned long)XML_GetCurrentLineNumber(self->parser));
    XML_StopParser(self->parser, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes)
{
    reader *self = data;
    if (++self->depth == 1)
        stop_unless_ok(self, check_root(name, attributes));
    if (self->depth > DEEPEST_ELEMENT)
        stop_unless_ok(self,
                       vxg_fail(VXG_ERROR_IO, "elements are nested over %d deep", DEEPEST_ELEMENT));
    self->length = self->unreported = 0;
}

static void on_end(void *data, const char *name)
{
    reader *self = data;
    self->depth--;
    if (self->status == VXG_OK)
        stop_unless_ok(self, end_element(self, name));
}

static void on_text(void *data, const char *characters, int count)
{
    reader *self = data;
    if (self->length + (size_t)count <= LONGEST_VALUE)
        memcpy(self->value + self->length, characters, (size_t)count);
    self->length += (size_t)count;
    self->unreported = 0;
}

/* Entities are declared there, and a few of them can stand for gigabytes. */
static void on_doctype(void *data, const char *name, const char *system_id, const char *public_id,
                       int has_declarations)
{
    (void)name, (void)system_id, (void)public_id;
    if (has_declarations)
        stop_unless_ok(data, vxg_fail(VXG_ERROR_IO, "the DOCTYPE must not declare anything"));
}

/* All that matters is ASCII, so any code page will do. */
static int on_unknown_encoding(void *data, const char *name, XML_Encoding *encoding)
{
    (void)data, (void)name;
    for (int byte = 0; byte < 256; byte++)
        encoding->map[byte] = byte;
    return XML_STATUS_OK;
}

static vxg_status parse(reader *self, input *file)
{
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, on_start, on_end);
    XML_SetCharacterDataHandler(self->parser, on_text);
    XML_SetStartDoctypeDeclHandler(self->parser, on_doctype);
    XML_SetUnknownEncodingHandler(self->parser, on_unknown_encoding, NULL);
    char chunk[CHUNK_BYTES];
    for (size_t got = sizeof chunk; got == sizeof chunk;) {
        if (self->unreported > LONGEST_MARKUP)
            return vxg_fail(VXG_ERROR_IO, "a tag or comment is longer than the limit of %d MiB",
                            LONGEST_MARKUP >> 20);
        TRY(input_read_some(file, chunk, sizeof chunk, &got));
        self->unreported += got;
        if (XML_Parse(self->parser, chunk, (int)got, got < sizeof chunk) == XML_STATUS_OK)
            continue;
        TRY(self->status);
        enum XML_Error code = XML_GetErrorCode(self->parser);
        if (code == XML_ERROR_NO_MEMORY)
            return error_no_memory();
        return vxg_fail(VXG_ERROR_IO, "line %lu: broken XML: %s",
                        (unsigned long)XML_GetCurrentLineNumber(self->parser),
                        code == XML_ERROR_NO_ELEMENTS ? "the file ends too soon"
                                                      : XML_ErrorString(code));
    }
    return self->views.count ? VXG_OK : vxg_fail(VXG_ERROR_IO, "the geometry has no Projection");
}

static vxg_object *read_geometry(input *file)
{
    reader self = {.parser = XML_ParserCreate(NULL), .current.struct_size = sizeof self.current};
    for (int field = 0; field < FIELD_COUNT; field++)
        *view_field(&self.current, field) = view_fields[field].initial;
    vxg_status status = self.parser ? parse(&self, file) : error_no_memory();
    vxg_object *geometry =
        status == VXG_OK ? vxg_geometry_new(self.views.count, self.views.items, self.radius) : NULL;
    XML_ParserFree(self.parser);
    free(self.views.items);
    return geometry;
}

#else

static vxg_object *read_geometry(input *file)
{
    (void)file;
    vxg_fail(VXG_ERROR_UNSUPPORTED,
             "this build cannot read geometry files: install libexpat1-dev and configure again");
    return NULL;
}

#endif

vxg_object *vxg_geometry_read(const char *path)
{
    if (!path) {
        error_null(__func__, "path");
        return error_no_handle();
    }
    input *file = input_open(path);
    vxg_object *geometry = file ? read_geometry(file) : NULL;
    input_close(file);
    if (geometry)
        return geometry;
    blame_file(path);
    return error_no_handle();
}
