/* Tables as the program prints and saves them. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include "json.h"

#include <voxgraft/voxgraft.h>

/* An array for each column. */
void add_columns(json_line *line, const vxg_column *columns);
/* A line of names, and a line for each row. */
void print_table_as_csv(FILE *to, const vxg_column *columns);

typedef void table_printer(FILE *to, const vxg_column *columns);
/* By the extension, or NULL if that is neither .csv nor .json. */
table_printer *table_printer_for(const char *path);

#endif
