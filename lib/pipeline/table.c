#include "pipeline/table.h"
#include "core/suggestion.h"

#include "pipeline/graph.h"

#include <stdlib.h>
#include <string.h>

static const vxg_column *find(const vxg_column *columns, const char *name)
{
    while (columns && columns->name && strcmp(columns->name, name) != 0)
        columns++;
    return columns && columns->name ? columns : NULL;
}

vxg_status table_add(result_table *self, const char *name, vxg_image *values, int64_t rows)
{
    int count = self->columns.count;
    if (!name || !is_identifier(name) || find(self->columns.items, name))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "a column needs a name of its own, of letters, digits and _, not \"%s\"",
                        name ? name : "");
    if (count > 0 && rows != self->columns.items->rows)
        return vxg_fail(VXG_ERROR_ARGUMENT, "the columns %s and %s differ in length",
                        self->columns.items->name, name);
    char *copy = strdup(name);
    if (!copy ||
        !list_make_room(&self->columns.items, &self->columns.capacity, count + 2,
                        sizeof(vxg_column)) ||
        LIST_ADD(self->images, values) != VXG_OK) {
        free(copy);
        return error_no_memory();
    }
    vxg_image_ref(values);
    self->columns.items[count] = (vxg_column){copy, values->info.type, rows, NULL};
    self->columns.items[++self->columns.count] = (vxg_column){0};
    return VXG_OK;
}

void table_clear(result_table *self)
{
    for (int i = 0; i < self->columns.count; i++) {
        free((void *)self->columns.items[i].name);
        vxg_image_unref(self->images.items[i]);
    }
    free(self->columns.items);
    free((void *)self->images.items);
    *self = (result_table){0};
}

/* The filter itself, or the last one inside a composite that makes a table. */
static vxg_filter *maker_of_table(vxg_filter *filter)
{
    if (!is_composite(filter))
        return filter;
    for (int i = filter->inner ? filter->inner->filters.count - 1 : -1; i >= 0; i--)
        if (makes_table(filter->inner->filters.items[i]))
            return maker_of_table(filter->inner->filters.items[i]);
    return filter;
}

static vxg_status find_table(vxg_filter *filter, result_table **found)
{
    if (!makes_table(filter))
        return vxg_fail(VXG_ERROR_ARGUMENT, "it makes no table");
    pipeline_settle(filter->pipeline);
    if (filter->cache.has_failed)
        return vxg_fail(VXG_ERROR_ARGUMENT, "its last update failed");
    *found = &maker_of_table(filter)->cache.table;
    if ((*found)->columns.count == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "it has no table yet: update it");
    return VXG_OK;
}

static vxg_status fetch(result_table *self, int position)
{
    const void *values = vxg_image_read(self->images.items[position], VXG_ANY_TYPE);
    self->columns.items[position].values = values;
    return values ? VXG_OK : vxg_last_status();
}

static vxg_status fetch_all(vxg_filter *filter, const vxg_column **columns)
{
    result_table *made = &filter->cache.table;
    TRY(find_table(filter, &made));
    for (int position = 0; position < made->columns.count; position++)
        TRY(fetch(made, position));
    *columns = made->columns.items;
    return VXG_OK;
}

const vxg_column *vxg_columns(vxg_filter *filter)
{
    const vxg_column *columns = NULL;
    vxg_status status = filter ? filter_blame(filter, fetch_all(filter, &columns))
                               : error_null(__func__, "the filter");
    return status == VXG_OK ? columns : error_no_handle();
}

vxg_status table_find(result_table *made, const char *name, vxg_type type,
                      const vxg_column **column)
{
    if (!(*column = find(made->columns.items, name))) {
        suggestion best = {.wanted = name};
        for (int position = 0; position < made->columns.count; position++)
            suggestion_consider(&best, made->columns.items[position].name);
        return vxg_fail(VXG_ERROR_ARGUMENT, "it has no column \"%s\"%s", name,
                        suggestion_hint(&best));
    }
    if (type != VXG_ANY_TYPE && type != (*column)->type)
        return vxg_fail(VXG_ERROR_MISMATCH, "the column %s has the type %s, not %s", name,
                        vxg_type_name((*column)->type), vxg_type_name(type));
    return fetch(made, (int)(*column - made->columns.items));
}

static vxg_status fetch_one(vxg_filter *filter, const char *name, vxg_type type,
                            const vxg_column **column)
{
    result_table *made = &filter->cache.table;
    TRY(find_table(filter, &made));
    return table_find(made, name, type, column);
}

const vxg_column *vxg_column_find(vxg_filter *filter, const char *name, vxg_type type)
{
    const vxg_column *column = NULL;
    vxg_status status = filter && name
                            ? filter_blame(filter, fetch_one(filter, name, type, &column))
                            : error_null(__func__, filter ? "the name" : "the filter");
    return status == VXG_OK ? column : error_no_handle();
}
