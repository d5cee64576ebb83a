#include "io/json.h"

#include "core/error.h"
#include "io/input.h"
#include "io/path.h"

#include <errno.h>
#include <string.h>

static void quote_python_words(const char *source, text *to)
{
    const char *copied = source;
    bool is_in_string = false;
    for (const char *at = source; *at; at++) {
        if (is_in_string && *at == '\\' && at[1]) {
            at++;
        } else if (*at == '"') {
            is_in_string = !is_in_string;
        } else if (!is_in_string && (*at == 'N' || at[*at == '-'] == 'I')) {
            size_t length = strspn(at, "-NaInfity");
            text_printf(to, "%.*s\"%.*s\"", (int)(at - copied), copied, (int)length, at);
            copied = at + length;
            at = copied - 1;
        }
    }
    text_add(to, copied);
}

static vxg_status load(const char *source, json_t **root)
{
    json_error_t error = {0};
    errno = 0;
    *root = json_loads(source, 0, &error);
    if (!*root && json_error_code(&error) == json_error_numeric_overflow)
        *root = json_loads(source, JSON_DECODE_INT_AS_REAL, &error);
    if (*root)
        return VXG_OK;
    return errno == ENOMEM || !*error.text
               ? error_no_memory()
               : vxg_fail(VXG_ERROR_IO, "the JSON is truncated or damaged in line %d: %s",
                          error.line, error.text);
}

vxg_status json_parse(const char *source, json_t **root)
{
    text strict = {0};
    *root = NULL;
    quote_python_words(source, &strict);
    vxg_status status = text_status(&strict);
    if (status == VXG_OK)
        status = load(text_string(&strict), root);
    text_free(&strict);
    return status;
}

vxg_status json_read_file(const char *path, json_t **root)
{
    text content = {0};
    *root = NULL;
    vxg_status status = input_whole_header(path, &content);
    if (status == VXG_OK)
        status = json_parse(text_string(&content), root);
    text_free(&content);
    return status == VXG_OK ? VXG_OK : blame_file(path);
}

const char *json_text(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}
