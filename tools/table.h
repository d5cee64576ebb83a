/* Tables as the program prints and saves them. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include <voxgraft/voxgraft.h>

#include <stdio.h>

/* One JSON object on a line, with an array for each column. */
void print_table_as_json(FILE *to, const vxg_column *columns);
/* A line of names, and a line for each row. */
void print_table_as_csv(FILE *to, const vxg_column *columns);

typedef void table_printer(FILE *to, const vxg_column *columns);
/* By the extension, or NULL if that is neither .csv nor .json. */
table_printer *table_printer_for(const char *path);

#endif
