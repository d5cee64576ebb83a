#include "table.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static long double cell(const vxg_column *column, int64_t row)
{
    switch (column->type) {
#define CELL(TYPE, T)                                                                              \
    case TYPE:                                                                                     \
        return ((const T *)column->values)[row]
        CELL(VXG_U8, uint8_t);
        CELL(VXG_I8, int8_t);
        CELL(VXG_U16, uint16_t);
        CELL(VXG_I16, int16_t);
        CELL(VXG_U32, uint32_t);
        CELL(VXG_I32, int32_t);
        CELL(VXG_U64, uint64_t);
        CELL(VXG_I64, int64_t);
        CELL(VXG_F32, float);
#undef CELL
    default:
        return ((const double *)column->values)[row];
    }
}

void add_columns(json_line *line, const vxg_column *columns)
{
    for (const vxg_column *column = columns; column->name; column++) {
        json_line_key(line, column->name);
        fputc('[', line->to);
        for (int64_t row = 0; row < column->rows; row++) {
            fputs(row ? ", " : "", line->to);
            print_json_number(line->to, cell(column, row));
        }
        fputc(']', line->to);
    }
}

static void print_table_as_json(FILE *to, const vxg_column *columns)
{
    json_line line = {.to = to};
    add_columns(&line, columns);
    json_line_end(&line);
}

void print_table_as_csv(FILE *to, const vxg_column *columns)
{
    for (const vxg_column *column = columns; column->name; column++)
        fprintf(to, "%s%c", column->name, column[1].name ? ',' : '\n');
    for (int64_t row = 0; row < columns->rows; row++) {
        for (const vxg_column *column = columns; column->name; column++) {
            long double value = cell(column, row);
            print_number(to, isnan(value) ? NAN : value); /* never "-nan" */
            fputc(column[1].name ? ',' : '\n', to);
        }
    }
}

table_printer *table_printer_for(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (strcmp(path, "-") == 0 || (extension && strcasecmp(extension, ".csv") == 0))
        return print_table_as_csv;
    return extension && strcasecmp(extension, ".json") == 0 ? print_table_as_json : NULL;
}
