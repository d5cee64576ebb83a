/* `voxgraft list`: the filters, by family and by search word. */
#include "command.h"
#include "describe.h"

#include <stdlib.h>
#include <string.h>

static const char *family;
static bool lists_families;

static bool is_found_by(const vxg_filter_type *type, const char *word)
{
    return strcasestr(type->name, word) || strcasestr(type->help ? type->help : "", word) ||
           strcasestr(vxg_filter_family(type), word) || vxg_filter_type_find(word) == type;
}

static bool is_chosen(const vxg_filter_type *type, int count, char **words)
{
    while (count > 0 && is_found_by(type, words[count - 1]))
        count--;
    return count == 0 && (!family || strcmp(vxg_filter_family(type), family) == 0);
}

static bool has_family(void)
{
    const char *each = next_family(NULL);
    while (each && strcmp(each, family) != 0)
        each = next_family(each);
    return each;
}

static void print_families(int count, char **words)
{
    for (const char *each = NULL; (each = next_family(each));) {
        const vxg_filter_type *type = NULL;
        int members = 0;
        for (int i = 0; (type = vxg_filter_type_at(i)); i++) {
            if (strcmp(vxg_filter_family(type), each) != 0 || !is_chosen(type, count, words))
                continue;
            if (members++ == 0)
                printf("%s:", each);
            printf(" %s", type->name);
        }
        if (members)
            putchar('\n');
    }
}

static int list(int count, char **words)
{
    if (family && !has_family())
        return complain(EXIT_USAGE, "there is no family '%s'; --families lists them", family);
    int width = 0;
    const vxg_filter_type *type = NULL;
    for (int i = 0; (type = vxg_filter_type_at(i)); i++)
        if ((int)strlen(type->name) > width && is_chosen(type, count, words))
            width = (int)strlen(type->name);
    if (width == 0 && count == 1 && !vxg_filter_type_find(words[0]))
        return complain(EXIT_FAILURE, "no filter's name or help has that word: %s",
                        vxg_last_error());
    if (width == 0)
        return complain(EXIT_FAILURE, "no filter fits all of that");
    if (lists_families)
        print_families(count, words);
    for (int i = 0; !lists_families && (type = vxg_filter_type_at(i)); i++)
        if (is_chosen(type, count, words))
            printf("%-*s  %s\n", width, type->name, type->help);
    return EXIT_SUCCESS;
}

const command list_command = {
    .name = "list",
    .operands = "[WORD...]",
    .help = "list the filters, or those whose name, family or help has all the words",
    .options =
        (const option[]){{"--family", "NAME", "only those of one family", parse_text, &family},
                         {"--families", NULL, "a line for each family, with its filters' names",
                          parse_flag, &lists_families},
                         PLUGIN_OPTION,
                         {0}},
    .run = list,
};
