#include "io/tiff_values.h"

#include "core/convert.h"
#include "core/error.h"
#include "core/region.h"
#include "io/samples.h"
#include "io/tiff_stack.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 4096 };

/* The narrowest that holds them all, and is no narrower than the samples. */
static vxg_type type_for(const double *values, int count, vxg_type stored)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        if (values[i] != floor(values[i]))
            return VXG_F32;
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    for (vxg_type type = VXG_U8; type <= VXG_I32; type++)
        if (vxg_type_size(type) >= vxg_type_size(stored) && low >= vxg_type_lowest(type) &&
            high <= vxg_type_highest(type))
            return type;
    return VXG_F32;
}

static vxg_status fill(const tiff_page *page, const char *description, double *values, int count,
                       value_table *table)
{
    /* ImageJ shifts signed samples up before it calibrates them. */
    int shift = page->info.type == VXG_I16 ? 1 << 15 : 0;
    for (int key = 0; key < count; key++)
        values[key] = page->is_half ? (double)half_to_float((uint16_t)key) : key ^ shift;
    if (!page->is_half)
        TRY(imagej_calibrate(description, values, count));
    table->type = type_for(values, count, table->stored_type);
    if (!(table->entries = malloc((size_t)count * vxg_type_size(table->type))))
        return error_no_memory();
    convert_samples(table->type, table->entries, VXG_F64, values, count);
    return VXG_OK;
}

vxg_status value_table_make(const tiff_page *page, const char *description, value_table *table)
{
    *table = (value_table){page->info.type, page->info.type, NULL};
    bool is_calibrated = page->bits <= 16 && page->samples == 1 && /* as in ImageJ */
                         imagej_has_calibration(description);
    if (!page->is_half && !is_calibrated)
        return VXG_OK;
    int count = page->bits <= 8 ? 1 << 8 : 1 << 16;
    double *values = malloc((size_t)count * sizeof *values);
    vxg_status status = values ? fill(page, description, values, count, table) : error_no_memory();
    free(values);
    return status;
}

/* At the end, so that no value overwrites a sample that is still needed. */
void *value_table_place(const value_table *table, void *values, int64_t count)
{
    return (char *)values +
           (size_t)count * (vxg_type_size(table->type) - vxg_type_size(table->stored_type));
}

void value_table_apply(const value_table *table, void *values, int64_t count)
{
    size_t size = vxg_type_size(table->type), key_size = vxg_type_size(table->stored_type);
    const char *samples = value_table_place(table, values, count);
    uint16_t keys[BLOCK];
    for (int64_t done = 0; table->entries && done < count; done += BLOCK) {
        int64_t step = min_i64(BLOCK, count - done);
        memcpy(keys, samples + (size_t)done * key_size, (size_t)step * key_size);
        look_up_samples(size, (char *)values + (size_t)done * size, table->entries, key_size, keys,
                        step);
    }
}
