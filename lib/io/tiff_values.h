/* Samples of up to 16 bits that stand for other values: half floats, and ImageJ's calibration. */
#ifndef IO_TIFF_VALUES_H
#define IO_TIFF_VALUES_H

#include "io/tiff_page.h"

typedef struct value_table {
    vxg_type stored_type, type;
    void *entries; /* to be freed; NULL if the samples are the values */
} value_table;

vxg_status value_table_make(const tiff_page *page, const char *description, value_table *table);
/* Where in the room for `count` values their samples are to be put. */
void *value_table_place(const value_table *table, void *values, int64_t count);
void value_table_apply(const value_table *table, void *values, int64_t count);

#endif
