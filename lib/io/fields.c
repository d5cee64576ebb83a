#include "io/fields.h"

#include "core/error.h"
#include "io/words.h"

#include <stdlib.h>
#include <string.h>

vxg_status fields_add(field_list *fields, const char *key, const char *value)
{
    TRY(LIST_ADD(*fields, (field){0}));
    field *added = &fields->items[fields->count - 1];
    added->key = strdup(key);
    added->value = strdup(value);
    return added->key && added->value ? VXG_OK : error_no_memory();
}

void fields_free(field_list *fields)
{
    for (int i = 0; i < fields->count; i++) {
        free(fields->items[i].key);
        free(fields->items[i].value);
    }
    free(fields->items);
}

const field *fields_find(const field_list *fields, const char *keys)
{
    for (int i = fields->count - 1; i >= 0; i--)
        if (is_one_of(fields->items[i].key, keys))
            return &fields->items[i];
    return NULL;
}

const char *fields_text(const field_list *fields, const char *keys)
{
    const field *found = fields_find(fields, keys);
    return found ? found->value : "";
}

vxg_status fields_require(const field_list *fields, const char *key)
{
    if (fields_find(fields, key))
        return VXG_OK;
    return vxg_fail(VXG_ERROR_IO, "the header lacks \"%s\": it is truncated, or of another format",
                    key);
}

vxg_status fields_reals(const field_list *fields, const char *keys, int count, double *reals)
{
    const field *found = fields_find(fields, keys);
    return found ? parse_reals(found->key, found->value, count, reals) : VXG_OK;
}

vxg_status fields_integers(const field_list *fields, const char *keys, int count, int64_t *integers)
{
    const field *found = fields_find(fields, keys);
    return found ? parse_integers(found->key, found->value, count, integers) : VXG_OK;
}
