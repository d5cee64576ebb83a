#include "describe.h"

#include <stdio.h>
#include <string.h>

void print_input_rules(const vxg_filter_type *type)
{
    int most = type->inputs + type->optional_inputs;
    printf("%d", type->inputs);
    if (most > type->inputs)
        printf(" to %d", most);
    if (most > 0)
        printf(", %s", type->flags & VXG_VECTORS ? "scalar or vector" : "scalar");
    if (most > 1 && !(type->flags & VXG_MIXED_TYPES))
        printf(", of one type");
    if (most > 1 && !(type->flags & VXG_MIXED_GRIDS))
        printf(", on one grid");
}

void print_pixel_types(const vxg_filter_type *type)
{
    if (!type->types)
        printf(" all");
    for (vxg_type pixel = VXG_U8; pixel <= VXG_F64; pixel++)
        if (type->types & VXG_BIT(pixel))
            printf(" %s", vxg_type_name(pixel));
}

void print_dimensions(const vxg_filter_type *type)
{
    for (int dimension = 1; dimension <= VXG_AXES; dimension++)
        if (!type->dimensions || type->dimensions & VXG_BIT(dimension))
            printf(" %d", dimension);
}

void print_examples(const vxg_filter_type *type, const char *indent)
{
    for (const char *line = type->example; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        printf("%s%s %.*s\n", indent, type->name, length, line);
        line += length;
    }
}

const char *describe_kind(const vxg_parameter *parameter)
{
    static const char *const kinds[] = {[VXG_REAL] = "number",
                                        [VXG_INTEGER] = "whole number",
                                        [VXG_BOOLEAN] = "true or false",
                                        [VXG_PIXEL_TYPE] = "pixel type, u8 to f64",
                                        [VXG_TEXT] = "text"};
    return parameter->kind == VXG_OBJECT ? parameter->object_type->name : kinds[parameter->kind];
}

const char *next_family(const char *after)
{
    const char *next = NULL;
    const vxg_filter_type *type = NULL;
    for (int i = 0; (type = vxg_filter_type_at(i)); i++) {
        const char *family = vxg_filter_family(type);
        if ((!after || strcmp(family, after) > 0) && (!next || strcmp(family, next) < 0))
            next = family;
    }
    return next;
}
