/* ITK's text files of transforms. Each transform is three lines of "key: value", and a
 * CompositeTransform is a heading for those after it, of which the last applies first. */
#include "core/list.h"
#include "transform/transform.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 400 };
enum { MOST_VALUES = 64, MOST_VALUES_OF_A_FIELD = 1 << 30 };
enum { PARAMETERS_LIST, FIXED_LIST, LISTS };
static const char *const list_keys[LISTS] = {"Parameters", "FixedParameters"};

typedef struct number_list {
    double *items;
    int64_t count, capacity;
} number_list;

typedef struct reader {
    FILE *file;
    locale_t c_locale;
    int next; /* character */
    int64_t line;
    char word[LONGEST_WORD + 1], lower[LONGEST_WORD + 1];

    const transform_class *kind; /* of the transform being read, or NULL */
    int64_t kind_line;
    number_list lists[LISTS];
    bool has_list[LISTS];
    const transform_class *composite; /* NULL unless the file has that heading */
    LIST(vxg_object *) parts;
} reader;

static bool is_line_end(int character)
{
    return character == '\n' || character == '\r' || character == EOF;
}

static void advance(reader *self)
{
    int previous = self->next;
    self->next = getc(self->file);
    self->line += previous == '\n' || (previous == '\r' && self->next != '\n');
}

static void skip_blanks(reader *self)
{
    while (self->next == ' ' || self->next == '\t')
        advance(self);
}

/* The word is empty at the end of a line. */
static vxg_status read_word(reader *self)
{
    size_t length = 0;
    for (skip_blanks(self); !is_line_end(self->next); advance(self)) {
        int character = self->next;
        if ((character < ' ' && character != '\t') || character > '~')
            return vxg_fail(
                VXG_ERROR_IO,
                "the byte 0x%02X is not plain text: save the transform as .tfm, in ASCII",
                (unsigned)character);
        if (strchr(" \t:#", character))
            break;
        if (length == LONGEST_WORD)
            return vxg_fail(VXG_ERROR_IO, "a word has over %d characters", LONGEST_WORD);
        self->word[length] = (char)character;
        self->lower[length++] =
            (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
    }
    self->word[length] = self->lower[length] = 0;
    return VXG_OK;
}

static vxg_status append(number_list *list, double value)
{
    if (list->count == list->capacity) {
        int64_t capacity = 2 * list->capacity + 16;
        double *items = realloc(list->items, (size_t)capacity * sizeof *items);
        if (!items)
            return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = value;
    return VXG_OK;
}

static vxg_status read_list(reader *self, int which)
{
    if (!self->kind && !self->composite)
        return vxg_fail(VXG_ERROR_IO, "%s comes before any Transform", list_keys[which]);
    if (self->has_list[which])
        return vxg_fail(VXG_ERROR_IO, "%s comes twice", list_keys[which]);
    self->has_list[which] = true;
    bool is_field = which == PARAMETERS_LIST && self->kind && self->kind->family != LINEAR;
    int most = is_field ? MOST_VALUES_OF_A_FIELD : MOST_VALUES;
    vxg_status status = read_word(self);
    while (status == VXG_OK && *self->word) {
        char *end = NULL;
        double value = strtod_l(self->word, &end, self->c_locale);
        if (*end || !isfinite(value))
            return vxg_fail(VXG_ERROR_IO, "\"%s\" is not a finite number%s", self->word,
                            *end == ',' ? ": use a decimal point, and blanks between numbers" : "");
        if (self->lists[which].count == most)
            return vxg_fail(VXG_ERROR_IO, "%s has over %d values", list_keys[which], most);
        status = append(&self->lists[which], value);
        if (status == VXG_OK)
            status = read_word(self);
    }
    return status;
}

static vxg_status add_transform(reader *self)
{
    for (int which = 0; which < LISTS; which++)
        if (!self->has_list[which])
            return vxg_fail(VXG_ERROR_IO, "the transform has no line of %s", list_keys[which]);
    static const double nothing[1];
    const number_list *given = &self->lists[PARAMETERS_LIST], *fixed = &self->lists[FIXED_LIST];
    vxg_object *made = transform_of_lists(
        self->kind, (value_list){given->count, given->items ? given->items : nothing},
        (value_list){fixed->count, fixed->items});
    vxg_status status = made ? LIST_ADD(self->parts, made) : vxg_last_status();
    if (status != VXG_OK)
        vxg_object_unref(made);
    return status;
}

static vxg_status finish_transform(reader *self)
{
    vxg_status status = self->kind ? add_transform(self) : VXG_OK;
    if (status != VXG_OK)
        self->line = self->kind_line;
    self->kind = NULL;
    for (int which = 0; which < LISTS; which++) {
        self->lists[which].count = 0;
        self->has_list[which] = false;
    }
    return status;
}

static bool remove_ending(char *text, const char *ending)
{
    size_t length = strlen(text), removed = strlen(ending);
    if (length < removed || strcmp(text + length - removed, ending) != 0)
        return false;
    text[length - removed] = 0;
    return true;
}

/* A name such as AffineTransform_double_3_3. */
static vxg_status read_class(reader *self)
{
    if (finish_transform(self) != VXG_OK || read_word(self) != VXG_OK)
        return vxg_last_status();
    char *name = self->lower;
    int dimension = remove_ending(name, "_2_2") ? 2 : remove_ending(name, "_3_3") ? 3 : 0;
    bool is_named = dimension && (remove_ending(name, "_double") || remove_ending(name, "_float"));
    remove_ending(name, "transform");
    const transform_class *found = is_named ? class_of_itk_name(name, dimension) : NULL;
    if (self->parts.count > 0 && !self->composite)
        return vxg_fail(VXG_ERROR_IO, "a second transform follows, outside a CompositeTransform");
    if (!found)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "\"%s\" is not among the linear transforms, cubic B-splines and "
                        "displacement fields, in 2-D or 3-D, that can be read",
                        self->word);
    if (self->composite && found->family == COMPOSITE)
        return vxg_fail(VXG_ERROR_UNSUPPORTED,
                        "a CompositeTransform cannot hold another: flatten it first");
    if (self->composite && self->composite->dimension != dimension)
        return vxg_fail(VXG_ERROR_MISMATCH, "a composite of the dimension %d cannot hold %s",
                        self->composite->dimension, self->word);
    if (self->parts.count == MOST_PARTS)
        return vxg_fail(VXG_ERROR_IO, "there are over %d transforms", MOST_PARTS);
    *(found->family == COMPOSITE ? &self->composite : &self->kind) = found;
    self->kind_line = self->line;
    return VXG_OK;
}

static vxg_status read_value(reader *self)
{
    skip_blanks(self);
    bool has_colon = self->next == ':';
    if (has_colon)
        advance(self);
    if (has_colon && strcmp(self->lower, "transform") == 0)
        return read_class(self);
    if (has_colon && strcmp(self->lower, "parameters") == 0)
        return read_list(self, PARAMETERS_LIST);
    if (has_colon && strcmp(self->lower, "fixedparameters") == 0)
        return read_list(self, FIXED_LIST);
    return vxg_fail(VXG_ERROR_IO,
                    "\"%s\" stands where one of ITK's text files has Transform:, Parameters: or "
                    "FixedParameters:",
                    self->word);
}

static vxg_status read_line(reader *self)
{
    vxg_status status = read_word(self);
    if (status == VXG_OK && *self->word)
        status = read_value(self);
    if (status != VXG_OK)
        return status;
    skip_blanks(self);
    if (self->next != '#' && !is_line_end(self->next))
        return vxg_fail(VXG_ERROR_IO, "the line goes on after its value");
    while (!is_line_end(self->next))
        advance(self);
    advance(self);
    return VXG_OK;
}

static vxg_status read_file(reader *self)
{
    advance(self);
    for (const char *mark = "\xEF\xBB\xBF"; *mark && self->next == (unsigned char)*mark; mark++)
        advance(self);
    vxg_status status = VXG_OK;
    while (status == VXG_OK && self->next != EOF)
        status = read_line(self);
    return status == VXG_OK ? finish_transform(self) : status;
}

static vxg_status blame(const char *path, int64_t line, vxg_status status)
{
    char cause[2 * LONGEST_WORD];
    snprintf(cause, sizeof cause, "%s", vxg_last_error());
    return vxg_fail(status == VXG_ERROR_ARGUMENT ? VXG_ERROR_IO : status,
                    "%s, line %" PRId64 ": %s", path, line, cause);
}

static vxg_status read_path(reader *self, const char *path)
{
    self->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!self->c_locale)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    self->file = fopen(path, "rbe");
    vxg_status status = self->file ? read_file(self) : VXG_OK;
    if (!self->file || ferror(self->file))
        return vxg_fail(VXG_ERROR_IO, "cannot read %s: %s", path,
                        strerror_l(errno, self->c_locale));
    if (status != VXG_OK)
        return blame(path, self->line, status);
    return self->parts.count > 0 || self->composite
               ? VXG_OK
               : vxg_fail(VXG_ERROR_IO, "%s holds no transform", path);
}

static vxg_object *whole_of(reader *self)
{
    vxg_object **parts = self->parts.items;
    int count = self->parts.count;
    if (!self->composite)
        return vxg_object_ref(*parts);
    if (count == 0)
        return vxg_transform_new("identity", self->composite->dimension, 0, NULL, 0, NULL);
    for (int i = 0; i < count / 2; i++) {
        vxg_object *kept = parts[i];
        parts[i] = parts[count - 1 - i];
        parts[count - 1 - i] = kept;
    }
    return vxg_transform_chain(count, parts);
}

vxg_object *vxg_transform_read(const char *path)
{
    reader self = {.line = 1};
    vxg_status status = path ? read_path(&self, path)
                             : vxg_fail(VXG_ERROR_ARGUMENT, "vxg_transform_read: the path is null");
    if (self.file)
        fclose(self.file);
    if (self.c_locale)
        freelocale(self.c_locale);
    for (int which = 0; which < LISTS; which++)
        free(self.lists[which].items);
    vxg_object *whole = status == VXG_OK ? whole_of(&self) : NULL;
    if (status == VXG_OK && !whole)
        blame(path, self.line, vxg_last_status());
    for (int i = 0; i < self.parts.count; i++)
        vxg_object_unref(self.parts.items[i]);
    free((void *)self.parts.items);
    return whole ? whole : error_no_handle();
}
