#include "io/nifti_metadata.h"

#include "core/error.h"
#include "core/number.h"
#include "io/base64.h"
#include "io/words.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An extension starts with its size and its code, and its size is a multiple of 16. */
enum { HEAD_BYTES = 8, ALIGNMENT = 16 };

typedef enum field_type { CODE, REAL, TEXT } field_type;

#define FIELD(name, type)                                                                          \
    {                                                                                              \
        "nifti_" #name, type, offsetof(nifti_2_header, name), sizeof((nifti_2_header *)0)->name    \
    }

static const struct header_field {
    const char *key;
    field_type type;
    size_t offset, size;
} FIELDS[] = {FIELD(descrip, TEXT),     FIELD(aux_file, TEXT),
              FIELD(intent_code, CODE), FIELD(intent_name, TEXT),
              FIELD(intent_p1, REAL),   FIELD(intent_p2, REAL),
              FIELD(intent_p3, REAL),   FIELD(qform_code, CODE),
              FIELD(sform_code, CODE),  {0}};

/* The fewest digits that give the same float32 again, if it is one. */
static number_text format_real(double value)
{
    for (int digits = 1; value != 0 && (float)value == value && digits <= 9; digits++) {
        double scale = pow(10, digits - 1 - floor(log10(fabs(value))));
        double rounded = round(value * scale) / scale;
        if ((float)rounded == value)
            return number_format(rounded);
    }
    return number_format(value);
}

enum { LONGEST_FIELD = 80 };

/* Empty for a number that could not be written again. */
static void spell_field(const struct header_field *field, const nifti_2_header *header,
                        char value[LONGEST_FIELD + 1])
{
    const char *at = (const char *)header + field->offset;
    int32_t code = 0;
    double real = 0;
    *value = '\0';
    if (field->type == TEXT) {
        snprintf(value, LONGEST_FIELD + 1, "%.*s", (int)field->size, at);
    } else if (field->type == CODE) {
        memcpy(&code, at, sizeof code);
        if (code >= 0 && code <= INT16_MAX)
            snprintf(value, LONGEST_FIELD + 1, "%d", code);
    } else {
        memcpy(&real, at, sizeof real);
        if (fabs(real) <= FLT_MAX)
            snprintf(value, LONGEST_FIELD + 1, "%s", format_real(real).text);
    }
}

vxg_status nifti_note_fields(const nifti_2_header *header, const nifti_2_header *usual,
                             vxg_metadata **metadata)
{
    for (const struct header_field *field = FIELDS; field->key; field++) {
        char found[LONGEST_FIELD + 1], expected[LONGEST_FIELD + 1];
        spell_field(field, header, found);
        spell_field(field, usual, expected);
        if (*found && strcmp(found, expected) != 0)
            TRY(vxg_metadata_set(metadata, field->key, found));
    }
    return VXG_OK;
}

/* Text that is too long is cut between two characters. */
static void put_text(char *to, size_t size, const char *value)
{
    size_t length = strlen(value);
    if (length > size)
        for (length = size - 1; length > 0 && (value[length] & 0xc0) == 0x80;)
            length--;
    memset(to, 0, size);
    memcpy(to, value, length); /* NOLINT(bugprone-not-null-terminated-result) */
}

static vxg_status put_number(char *to, const struct header_field *field, const char *value)
{
    double real = NAN;
    bool is_number = parse_reals(field->key, value, 1, &real) == VXG_OK && fabs(real) <= FLT_MAX;
    if (field->type == REAL && is_number)
        memcpy(to, &real, sizeof real);
    else if (is_number && real == floor(real) && real >= 0 && real <= INT16_MAX)
        memcpy(to, &(int32_t){(int32_t)real}, sizeof(int32_t));
    else
        return vxg_fail(VXG_ERROR_ARGUMENT, "the key %s should be a %s, but is \"%.40s\"",
                        field->key, field->type == REAL ? "number" : "code from 0 to 32767", value);
    return VXG_OK;
}

vxg_status nifti_apply_fields(const vxg_metadata *metadata, nifti_2_header *header)
{
    for (const struct header_field *field = FIELDS; field->key; field++) {
        const char *value = vxg_metadata_get(metadata, field->key);
        char *at = (char *)header + field->offset;
        if (value && field->type == TEXT)
            put_text(at, field->size, value);
        else if (value)
            TRY(put_number(at, field, value));
    }
    return VXG_OK;
}

/* ---- Extensions ---- */

static size_t padded(size_t length)
{
    return (HEAD_BYTES + length + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT - HEAD_BYTES;
}

/* Whether the string that the content starts with gives the same bytes when it is written. */
static bool is_text(const char *content, size_t size)
{
    size_t length = strlen(content);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)content[i];
        if (i < length ? byte < ' ' && byte != '\n' && byte != '\t' : byte != 0)
            return false;
    }
    return size <= padded(length);
}

/* A zero follows the content. */
static vxg_status note_extension(int index, int code, const char *content, size_t size,
                                 vxg_metadata **metadata)
{
    char key[64];
    bool is_plain = is_text(content, size);
    snprintf(key, sizeof key, "nifti_extension%d_code%d%s", index, code, is_plain ? "" : "_base64");
    if (is_plain)
        return vxg_metadata_set(metadata, key, content);
    text encoded = {0};
    base64_encode(&encoded, content, size);
    vxg_status status = text_status(&encoded);
    if (status == VXG_OK)
        status = vxg_metadata_set(metadata, key, text_string(&encoded));
    text_free(&encoded);
    return status;
}

vxg_status nifti_read_extensions(input *from, int64_t end, bool is_swapped, vxg_metadata **metadata)
{
    char flags[4] = {0};
    size_t got = 0;
    TRY(input_read_some(from, flags, sizeof flags, &got));
    if (end > input_position(from) + LONGEST_HEADER)
        end = input_position(from) + LONGEST_HEADER;
    for (int index = 0; flags[0] && input_position(from) + HEAD_BYTES <= end; index++) {
        int32_t head[2] = {0};
        TRY(input_read_some(from, head, sizeof head, &got));
        if (is_swapped)
            nifti_swap_4bytes(2, head);
        if (got < sizeof head || head[0] < HEAD_BYTES || head[1] < 0 ||
            head[0] - HEAD_BYTES > end - input_position(from))
            return VXG_OK;
        size_t size = (size_t)head[0] - HEAD_BYTES;
        char *content = calloc(size + 1, 1);
        vxg_status status =
            content ? input_read_some(from, content, size, &got) : error_no_memory();
        if (content && status == VXG_OK && got == size)
            status = note_extension(index, head[1], content, size, metadata);
        free(content);
        TRY(status);
    }
    return VXG_OK;
}

/* False for any other key. */
static bool parse_extension_key(const char *key, int32_t *code, bool *is_base64)
{
    static const char start[] = "nifti_extension", middle[] = "_code", digits[] = "0123456789";
    if (strncmp(key, start, strlen(start)) != 0)
        return false;
    key += strlen(start);
    key += strspn(key, digits);
    if (strncmp(key, middle, strlen(middle)) != 0)
        return false;
    char *rest = NULL;
    key += strlen(middle);
    long long given = strtoll(key, &rest, 10);
    *code = (int32_t)given;
    *is_base64 = strcmp(rest, "_base64") == 0;
    return strspn(key, digits) > 0 && given <= INT32_MAX && (*is_base64 || !*rest);
}

static vxg_status add_extension(text *to, int32_t code, const char *key, const char *value,
                                bool is_base64)
{
    size_t start = to->length;
    text_add_bytes(to, (char[HEAD_BYTES]){0}, HEAD_BYTES);
    if (!is_base64)
        text_add(to, value);
    else if (!base64_decode(to, value))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the value of the key %.80s is not Base64", key);
    TRY(text_status(to));
    size_t length = to->length - start - HEAD_BYTES;
    text_add_bytes(to, (char[ALIGNMENT]){0}, padded(length) - length);
    TRY(text_status(to));
    memcpy(to->characters + start, (int32_t[]){(int32_t)(to->length - start), code}, HEAD_BYTES);
    return VXG_OK;
}

vxg_status nifti_add_extensions(text *to, const vxg_metadata *metadata)
{
    size_t flags = to->length;
    text_add_bytes(to, (char[4]){0}, 4);
    for (int i = 0; i < vxg_metadata_count(metadata); i++) {
        const char *key = vxg_metadata_key(metadata, i);
        int32_t code = 0;
        bool is_base64 = false;
        if (!parse_extension_key(key, &code, &is_base64))
            continue;
        TRY(add_extension(to, code, key, vxg_metadata_value(metadata, i), is_base64));
        to->characters[flags] = 1;
        if (to->length - flags - 4 > LONGEST_HEADER)
            return vxg_fail(VXG_ERROR_MISMATCH,
                            "the extensions are larger than the limit of %d MiB",
                            LONGEST_HEADER >> 20);
    }
    return text_status(to);
}
