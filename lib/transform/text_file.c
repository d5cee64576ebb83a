/* ITK's text files of transforms. An entry is three lines of "key: value". */
#include "transform/file.h"

#include "core/cancellation.h"
#include "core/number.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = LONGEST_NAME };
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

    entry_list *entries;
    int64_t entry_line;
    number_list lists[LISTS];
    bool has_list[LISTS];
} reader;

/* ---- Reading ---- */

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
                "the byte 0x%02X is not plain text, and the file is no .mat, .h5 or image",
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
    if (!self->entries->current && !self->entries->composite)
        return vxg_fail(VXG_ERROR_IO, "%s comes before any Transform", list_keys[which]);
    if (self->has_list[which])
        return vxg_fail(VXG_ERROR_IO, "%s comes twice", list_keys[which]);
    self->has_list[which] = true;
    int most = which == PARAMETERS_LIST ? entries_most_parameters(self->entries) : MOST_VALUES;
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
    const number_list *given = &self->lists[PARAMETERS_LIST], *fixed = &self->lists[FIXED_LIST];
    return entries_end(self->entries, (value_list){given->count, given->items},
                       (value_list){fixed->count, fixed->items});
}

static vxg_status finish_transform(reader *self)
{
    vxg_status status = self->entries->current ? add_transform(self) : VXG_OK;
    if (status != VXG_OK)
        self->line = self->entry_line;
    for (int which = 0; which < LISTS; which++) {
        self->lists[which].count = 0;
        self->has_list[which] = false;
    }
    return status;
}

static vxg_status read_class(reader *self)
{
    TRY(finish_transform(self));
    TRY(read_word(self));
    self->entry_line = self->line;
    return entries_begin(self->entries, self->word);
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
        return error_prefix("%s, line %" PRId64, path, self->line);
    return self->entries->parts.count > 0 || self->entries->composite
               ? VXG_OK
               : vxg_fail(VXG_ERROR_IO, "%s holds no transform", path);
}

vxg_status text_file_read(const char *path, entry_list *entries)
{
    reader self = {.line = 1, .entries = entries};
    vxg_status status = read_path(&self, path);
    if (self.file)
        fclose(self.file);
    if (self.c_locale)
        freelocale(self.c_locale);
    for (int which = 0; which < LISTS; which++)
        free(self.lists[which].items);
    return status;
}

/* ---- Writing ---- */

static vxg_status add_list(text *bytes, int which, value_list list)
{
    text_printf(bytes, "%s: ", list_keys[which]);
    for (int64_t i = 0; i < list.count; i++) {
        TRY(cancellation_check());
        text_add(bytes, i > 0 ? " " : "");
        text_add(bytes, number_format(list.values[i]).text);
    }
    text_add(bytes, "\n");
    return text_status(bytes);
}

static vxg_status write_entry(void *bytes, const file_entry *entry)
{
    text_printf(bytes, "#Transform %d\nTransform: %s\n", entry->number, entry->name);
    if (entry->is_heading)
        return text_status(bytes);
    TRY(add_list(bytes, PARAMETERS_LIST, entry->parameters));
    return add_list(bytes, FIXED_LIST, entry->fixed);
}

vxg_status text_file_write(const vxg_object *transform, text *bytes)
{
    text_add(bytes, "#Insight Transform File V1.0\n");
    return entries_write(transform, write_entry, bytes);
}
