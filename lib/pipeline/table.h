/* The table that a filter has made. Each column stays where it was written until it is read. */
#ifndef PIPELINE_TABLE_H
#define PIPELINE_TABLE_H

#include "core/list.h"
#include "memory/image.h"

#include <voxgraft/pipeline.h>

typedef struct result_table {
    LIST(vxg_column) columns; /* a zeroed entry follows the last */
    LIST(vxg_image *) images;
} result_table;

/* Retains `values`, and copies the name. */
vxg_status table_add(result_table *self, const char *name, vxg_image *values, int64_t rows);
/* Brings a column of a table that has some to the host. */
vxg_status table_find(result_table *made, const char *name, vxg_type type,
                      const vxg_column **column);
void table_clear(result_table *self);

#endif
