/* `voxgraft help` and `voxgraft list`, made from the descriptors of commands and filters. */
#include "command.h"
#include "describe.h"

#include <stdlib.h>
#include <string.h>

enum { LEFT_COLUMN = 28 };

/* A term, such as an option with its value, and its meaning in a second column. */
static void print_entry(FILE *to, const char *name, const char *value, const char *help)
{
    int width = fprintf(to, "  %s %s", name, value ? value : "");
    fprintf(to, "%*s%s\n", width < LEFT_COLUMN ? LEFT_COLUMN - width : 1, "", help);
}

void print_usage(FILE *to)
{
    fputs("Usage: voxgraft COMMAND [OPTION...] [ARGUMENT...]\n\n", to);
    for (const command *const *each = commands; *each; each++)
        print_entry(to, (*each)->name, (*each)->operands, (*each)->help);
    print_entry(to, "--version", NULL, "print the version");
    fputs("\nExamples:\n"
          "  voxgraft run read ct.mha ! discrete_gaussian variance=2 ! write smooth.mha\n"
          "  voxgraft run read a.mha name=a , read b.mha ! subtract in1=@a ! write b-a.mha\n",
          to);
}

void print_command_help(const command *self)
{
    printf("Usage: voxgraft %s%s%s%s\n  %s\n", self->name, self->options ? " [OPTION...]" : "",
           self->operands ? " " : "", self->operands ? self->operands : "", self->help);
    if (self->options)
        puts("\nOptions:");
    for (const option *each = self->options; each && each->name; each++)
        print_entry(stdout, each->name, each->value, each->help);
}

static void print_inputs(const vxg_filter_type *type)
{
    printf("Inputs:       ");
    print_input_rules(type);
    if (type->inputs + type->optional_inputs > 1)
        printf("; connect the second with in1=@NAME");
    if (type->types) {
        printf("\nPixel types: ");
        print_pixel_types(type);
    }
    if (type->dimensions) {
        printf("\nDimensions:  ");
        print_dimensions(type);
    }
    putchar('\n');
}

static void print_parameter(const vxg_parameter *parameter)
{
    printf("  %s: %s", parameter->name,
           parameter->kind == VXG_CHOICE ? parameter->range : describe_kind(parameter));
    if (parameter->range && parameter->kind != VXG_CHOICE)
        printf(" in %s", parameter->range);
    if (parameter->flags & VXG_PER_AXIS)
        printf(", for all axes or for each");
    if (parameter->flags & VXG_LIST)
        printf(", as a list");
    if (parameter->initial)
        printf("; default %s\n", *parameter->initial ? parameter->initial : "empty");
    else
        puts(parameter->flags & VXG_OPTIONAL ? "; optional" : "; required");
    if (parameter->help)
        printf("      %s\n", parameter->help);
}

static void print_filter_help(const vxg_filter_type *type)
{
    printf("%s: %s\n\n", type->name, type->help);
    printf("Family:       %s\n", vxg_filter_family(type));
    print_inputs(type);
    printf("Outputs:      %d\n", type->outputs);
    if (type->flags & VXG_MAKES_TABLE)
        puts("Table:        yes");
    if (type->measurements) {
        printf("Measurements:");
        for (const char *const *name = type->measurements; *name; name++)
            printf(" %s", *name);
        putchar('\n');
    }
    for (const vxg_object_output *each = type->objects; each && each->name; each++)
        printf("Gives:        %s, a %s\n", each->name, each->type->name);
    if (type->parameters && type->parameters->name)
        puts("\nParameters (the first needs no key):");
    for (const vxg_parameter *each = type->parameters; each && each->name; each++)
        print_parameter(each);
    if (type->example) {
        puts("\nFor example:");
        print_examples(type, "  ");
    }
}

static int help(int count, char **words)
{
    if (count == 0)
        print_usage(stdout);
    for (int i = 0; i < count; i++) {
        const command *named = find_command(words[i]);
        const vxg_filter_type *type = vxg_filter_type_find(words[i]);
        if (!named && !type)
            return report_refusal();
        if (i > 0)
            putchar('\n');
        if (named)
            print_command_help(named);
        if (named && type)
            fputs("\nThe filter ", stdout);
        if (type)
            print_filter_help(type);
    }
    return EXIT_SUCCESS;
}

static const option options[] = {PLUGIN_OPTION, {0}};

const command help_command = {
    .name = "help",
    .operands = "[FILTER|COMMAND]",
    .help = "describe a filter's parameters or a command's options",
    .options = options,
    .run = help,
};
