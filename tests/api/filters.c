/* Prints the filters' lines of surface.txt. */
#include <voxgraft/voxgraft.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_filter(const vxg_filter_type *type)
{
    printf("filter %s: inputs %d to %d", type->name, type->inputs,
           type->inputs + type->optional_inputs);
    for (vxg_type each = VXG_U8; each <= VXG_F64; each++)
        if (type->types & VXG_BIT(each))
            printf(" %s", vxg_type_name(each));
    for (int each = 1; each <= VXG_AXES; each++)
        if (type->dimensions & VXG_BIT(each))
            printf(" %d-D", each);
    printf("%s%s%s; outputs %d%s%s\n", type->flags & VXG_VECTORS ? ", vectors" : "",
           type->flags & VXG_MIXED_TYPES ? ", mixed types" : "",
           type->flags & VXG_MIXED_GRIDS ? ", mixed grids" : "", type->outputs,
           type->output_type ? " " : "", type->output_type ? vxg_type_name(type->output_type) : "");
}

static void print_parameter(const vxg_filter_type *type, const vxg_parameter *parameter)
{
    static const char *const kinds[] = {
        [VXG_REAL] = "real",     [VXG_INTEGER] = "integer",       [VXG_BOOLEAN] = "boolean",
        [VXG_CHOICE] = "choice", [VXG_PIXEL_TYPE] = "pixel type", [VXG_TEXT] = "text"};
    printf("parameter %s.%s: %s%s%s%s%s", type->name, parameter->name,
           parameter->kind == VXG_OBJECT ? parameter->object_type->name : kinds[parameter->kind],
           parameter == type->parameters ? ", first" : "",
           parameter->flags & VXG_OPTIONAL ? ", optional" : "",
           parameter->flags & VXG_PER_AXIS ? ", per axis" : "",
           parameter->flags & VXG_LIST ? ", list" : "");
    if (parameter->range && parameter->kind != VXG_CHOICE)
        printf(", in %s", parameter->range);
    if (parameter->initial)
        printf(", default %s", parameter->initial);
    putchar('\n');

    const char *choice = parameter->kind == VXG_CHOICE ? parameter->range : NULL;
    for (int place = 0; choice && *choice; place++, choice += *choice == '|') {
        int length = (int)strcspn(choice, "|");
        printf("choice %s.%s %d: %.*s\n", type->name, parameter->name, place, length, choice);
        choice += length;
    }
}

/* Frees the pipeline. */
static bool print_columns_of(vxg_pipeline *pipeline, vxg_filter *filter, const char *name)
{
    const vxg_column *columns = vxg_update(filter) == VXG_OK ? vxg_columns(filter) : NULL;
    for (int place = 0; columns && columns[place].name; place++)
        printf("column %s %d: %s, %s\n", name, place, columns[place].name,
               vxg_type_name(columns[place].type));
    vxg_pipeline_free(pipeline);
    return columns != NULL;
}

static bool print_columns_of_example(vxg_context *context, const vxg_filter_type *type)
{
    const char *example = type->example ? type->example : "";
    char text[1024];
    snprintf(text, sizeof text,
             "constant size=13,11,9 ! expression 'sum(square(index - 4))' output_pixel_type=u8 "
             "name=in0 %s %s name=tested %.*s",
             type->inputs && !strstr(example, "in0=") ? "!" : ",", type->name,
             (int)strcspn(example, "\n"), example);
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_parse(pipeline, text);
    vxg_filter *filter = vxg_find(pipeline, "tested");
    if (type->inputs > 1 && !strstr(text, "in1="))
        vxg_connect(filter, 1, vxg_find(pipeline, "in0"), 0);
    return print_columns_of(pipeline, filter, type->name);
}

/* Only a run tells the columns. With all inputs and all axes, it gives them all. A filter that
 * refuses those gets its example. */
static bool print_columns(vxg_context *context, const vxg_filter_type *type)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_parse(pipeline, "constant 1 size=2,2,2,2 output_pixel_type=u8");
    vxg_filter *filter = vxg_add(pipeline, type->name, NULL);
    for (int input = 0; input < type->inputs + type->optional_inputs; input++)
        vxg_connect(filter, input, vxg_filter_at(pipeline, 0), 0);
    return print_columns_of(pipeline, filter, type->name) ||
           print_columns_of_example(context, type);
}

int main(void)
{
    vxg_context *context = vxg_context_new("cpu");
    bool succeeded = context != NULL;
    const vxg_filter_type *type = NULL;
    for (int i = 0; succeeded && (type = vxg_filter_type_at(i)); i++) {
        print_filter(type);
        for (const vxg_parameter *each = type->parameters; each && each->name; each++)
            print_parameter(type, each);
        for (int place = 0; type->measurements && type->measurements[place]; place++)
            printf("measurement %s %d: %s\n", type->name, place, type->measurements[place]);
        succeeded = !(type->flags & VXG_MAKES_TABLE) || print_columns(context, type);
    }
    if (!succeeded)
        fprintf(stderr, "%s\n", vxg_last_error());
    vxg_context_free(context);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
