/* docs/filters.md: an index, and a section for each family and filter. */
#include "../describe.h"
#include "generate.h"

#include <stdio.h>
#include <string.h>

static const char PREAMBLE[] =
    "# Filter reference\n"
    "\n"
    "This page is generated from the filters' descriptors; `voxgraft help FILTER` shows the "
    "same.\n"
    "A filter that ITK has takes its name, parameters and defaults from SimpleITK. Where ITK's "
    "C++\n"
    "class has another default, the parameter says so.\n"
    "\n"
    "In C, `<voxgraft/builtin.h>` has `vxg_add_FILTER`, `vxg_FILTER_set_PARAMETER` and\n"
    "`vxg_FILTER_get_MEASUREMENT` for everything here.\n"
    "\n"
    "| Family | Filters |\n"
    "|---|---|\n";

static void print_prose(const char *text)
{
    for (; text && *text; text++)
        printf("%s%c", strchr("|*<\\", *text) ? "\\" : "", *text);
}

static void print_inputs(const vxg_filter_type *type)
{
    if (type->inputs + type->optional_inputs == 0)
        return;
    printf("- Inputs: ");
    print_input_rules(type);
    printf("\n- Pixel types:");
    print_pixel_types(type);
    printf("\n- Dimensions:");
    print_dimensions(type);
    putchar('\n');
}

static void print_results(const vxg_filter_type *type)
{
    printf("- Outputs: %d", type->outputs);
    if (type->output_type != VXG_ANY_TYPE)
        printf(", of type %s", vxg_type_name(type->output_type));
    if (type->measurements)
        printf("\n- Measurements:");
    for (const char *const *each = type->measurements; each && *each; each++)
        printf(" `%s`", *each);
    for (const vxg_object_output *each = type->objects; each && each->name; each++)
        printf("\n- Gives `%s`, a %s", each->name, each->type->name);
    if (type->flags & VXG_MAKES_TABLE)
        printf("\n- Makes a table");
    if (type->generate_data && !type->gpu_generate_data && !type->traversal)
        printf("\n- Runs on the CPU only");
    putchar('\n');
}

static void print_values(const vxg_parameter *parameter)
{
    print_prose(parameter->kind == VXG_CHOICE ? "one of " : describe_kind(parameter));
    if (parameter->range && parameter->kind != VXG_CHOICE)
        printf(" in ");
    for (const char *at = parameter->range; at && *at; at++)
        printf("%c%s", *at == '|' ? ',' : *at, *at == '|' ? " " : "");
    if (parameter->flags & (VXG_PER_AXIS | VXG_LIST))
        printf(parameter->flags & VXG_LIST ? "; a list" : "; per axis");
}

static void print_parameters(const vxg_parameter *each)
{
    puts("\n| Parameter | Values | Default | Meaning |\n|---|---|---|---|");
    for (; each->name; each++) {
        printf("| `%s` | ", each->name);
        print_values(each);
        if (each->initial && *each->initial)
            printf(" | `%s` | ", each->initial);
        else
            printf(" | %s | ", each->initial || each->flags & VXG_OPTIONAL ? "none" : "required");
        print_prose(each->help);
        puts(" |");
    }
}

static void print_link(const vxg_filter_type *type)
{
    printf(" [%s](#%s)", type->name, type->name);
}

static void print_row(const vxg_filter_type *type)
{
    printf("|");
    print_link(type);
    printf(" | ");
    print_prose(type->help);
    puts(" |");
}

static void print_section(const vxg_filter_type *type)
{
    printf("\n### %s\n\n", type->name);
    print_prose(type->help);
    puts("\n");
    print_inputs(type);
    print_results(type);
    if (type->parameters && type->parameters->name)
        print_parameters(type->parameters);
    if (type->example) {
        puts("\n```");
        print_examples(type, "");
        puts("```");
    }
}

static void print_each(const char *family, void print(const vxg_filter_type *))
{
    const vxg_filter_type *type = NULL;
    for (int i = 0; (type = vxg_filter_type_at(i)); i++)
        if (strcmp(vxg_filter_family(type), family) == 0)
            print(type);
}

void print_reference(void)
{
    fputs(PREAMBLE, stdout);
    for (const char *family = NULL; (family = next_family(family));) {
        printf("| [%s](#family-%s) |", family, family);
        print_each(family, print_link);
        puts(" |");
    }
    for (const char *family = NULL; (family = next_family(family));) {
        printf("\n## Family %s\n\n| Filter | What it does |\n|---|---|\n", family);
        print_each(family, print_row);
        print_each(family, print_section);
    }
}
