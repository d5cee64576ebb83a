/* <voxgraft/builtin.h>: an inline function for each filter, parameter and measurement. */
#include "generate.h"

#include <voxgraft/registry.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char PREAMBLE[] =
    "// Typed constructors, setters and getters for the built-in filters, generated from their\n"
    "// descriptors. They do what vxg_add, vxg_set_... and vxg_measurement do with names in "
    "strings.\n"
    "//\n"
    "//     vxg_filter *blur = vxg_add_discrete_gaussian(pipeline, input);\n"
    "//     vxg_discrete_gaussian_set_variance(blur, 2.0);\n"
    "//\n"
    "// An input that is NULL stays unconnected. vxg_connect feeds any input from any output.\n"
    "#ifndef VOXGRAFT_BUILTIN_H\n"
    "#define VOXGRAFT_BUILTIN_H\n"
    "\n"
    "#include <voxgraft/pipeline.h>\n";

/* A released constructor keeps its arguments, so an input that came later needs vxg_connect. */
static bool has_later_input(const vxg_filter_type *type)
{
    return strcmp(type->name, "normalize") == 0 || strcmp(type->name, "statistics") == 0;
}

/* A filter that takes a whole list of inputs has arguments only for those that it needs. */
static void print_constructor(const vxg_filter_type *type)
{
    int inputs = type->inputs + (type->optional_inputs == 1 && !has_later_input(type));
    printf("\n// %s\nstatic inline vxg_filter *vxg_add_%s(vxg_pipeline *pipeline", type->help,
           type->name);
    for (int input = 0; input < inputs; input++)
        printf(", vxg_filter *in%d", input);
    printf(")\n{\n    %s vxg_add(pipeline, \"%s\", %s);\n",
           inputs > 1 ? "vxg_filter *filter =" : "return", type->name, inputs ? "in0" : "NULL");
    for (int input = 1; input < inputs; input++)
        printf("    if (filter && in%d && vxg_connect(filter, %d, in%d, 0) != VXG_OK)\n"
               "        return NULL;\n",
               input, input, input);
    puts(inputs > 1 ? "    return filter;\n}" : "}");
}

static void print_in_capitals(const char *word, size_t length)
{
    putchar('_');
    for (size_t i = 0; i < length; i++)
        putchar(isalnum((unsigned char)word[i]) ? toupper((unsigned char)word[i]) : '_');
}

/* The enumerators count from 0, as the positions of the choices do. */
static void print_choices(const char *filter, const vxg_parameter *parameter)
{
    puts("\ntypedef enum {");
    for (const char *choice = parameter->range; *choice; choice += *choice == '|') {
        size_t length = strcspn(choice, "|");
        printf("    VXG");
        print_in_capitals(filter, strlen(filter));
        print_in_capitals(parameter->name, strlen(parameter->name));
        print_in_capitals(choice, length);
        choice += length;
        puts(*choice ? "," : "");
    }
    printf("} vxg_%s_%s;\n", filter, parameter->name);
}

static void begin_setter(const char *filter, const vxg_parameter *parameter, const char *suffix)
{
    printf("\n// %s", parameter->help ? parameter->help : parameter->name);
    if (parameter->initial && *parameter->initial)
        printf(" Default: %s.", parameter->initial);
    printf("\nstatic inline vxg_status vxg_%s_set_%s%s(vxg_filter *filter, ", filter,
           parameter->name, suffix);
}

static void print_single_setter(const char *filter, const vxg_parameter *parameter)
{
    static const struct {
        const char *c_type, *setter;
    } kinds[] = {
        [VXG_REAL] = {"double ", "real"},         [VXG_INTEGER] = {"int64_t ", "integer"},
        [VXG_BOOLEAN] = {"bool ", "integer"},     [VXG_PIXEL_TYPE] = {"vxg_type ", "integer"},
        [VXG_CHOICE] = {"", "integer"},           [VXG_TEXT] = {"const char *", "text"},
        [VXG_OBJECT] = {"vxg_object *", "object"}};
    begin_setter(filter, parameter, "");
    if (parameter->kind == VXG_CHOICE)
        printf("vxg_%s_%s ", filter, parameter->name);
    printf("%svalue)\n{\n    return vxg_set_%s(filter, \"%s\", value);\n}\n",
           kinds[parameter->kind].c_type, kinds[parameter->kind].setter, parameter->name);
}

static void print_list_setter(const char *filter, const vxg_parameter *parameter,
                              const char *suffix)
{
    bool is_real = parameter->kind == VXG_REAL;
    begin_setter(filter, parameter, suffix);
    printf("int count, const %s *values)\n{\n"
           "    return vxg_set_%s(filter, \"%s\", count, values);\n}\n",
           is_real ? "double" : "int64_t", is_real ? "reals" : "integers", parameter->name);
}

static void print_setters(const char *filter, const vxg_parameter *parameter)
{
    if (parameter->kind == VXG_CHOICE)
        print_choices(filter, parameter);
    if (parameter->flags & VXG_LIST) {
        print_list_setter(filter, parameter, "");
        return;
    }
    print_single_setter(filter, parameter);
    if (parameter->flags & VXG_PER_AXIS)
        print_list_setter(filter, parameter, "_per_axis");
}

static void print_getter(const char *filter, const char *measurement)
{
    printf("\nstatic inline vxg_status vxg_%s_get_%s(vxg_filter *filter, double *value)\n{\n"
           "    return vxg_measurement(filter, \"%s\", value);\n}\n",
           filter, measurement, measurement);
}

static void print_object_getter(const char *filter, const char *object)
{
    printf("\nstatic inline vxg_object *vxg_%s_get_%s(vxg_filter *filter)\n{\n"
           "    return vxg_output_object(filter, \"%s\");\n}\n",
           filter, object, object);
}

void print_header(void)
{
    fputs(PREAMBLE, stdout);
    const vxg_filter_type *type = NULL;
    for (int i = 0; (type = vxg_filter_type_at(i)); i++) {
        printf("\n// ---- %s ----\n", type->name);
        print_constructor(type);
        for (const vxg_parameter *each = type->parameters; each && each->name; each++)
            print_setters(type->name, each);
        for (const char *const *each = type->measurements; each && *each; each++)
            print_getter(type->name, *each);
        for (const vxg_object_output *each = type->objects; each && each->name; each++)
            print_object_getter(type->name, each->name);
    }
    puts("\n#endif");
}
