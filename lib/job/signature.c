#include "job/signature.h"

#include <string.h>

static const char *after_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\n");
        else if (strncmp(at, "/*", 2) == 0 && strstr(at, "*/"))
            at = strstr(at, "*/") + 2;
        else
            return at;
    }
}

/* Gives the comma or parenthesis that ends a parameter. Adds it to `to`, unless that is NULL. */
static const char *scan_parameter(const char *at, text *to)
{
    int depth = 0;
    for (at = after_blanks(at); *at && (depth > 0 || !strchr(",)", *at));) {
        depth += (strchr("(<[{", *at) != NULL) - (strchr(")>]}", *at) != NULL);
        const char *next = after_blanks(at + 1);
        if (to)
            text_printf(to, "%c%s", *at, next > at + 1 && !strchr(",)", *next) ? " " : "");
        at = next;
    }
    return at;
}

static const char *find_parameters(const char *source, const char *name)
{
    size_t length = identifier_length(name);
    for (const char *at = source; (at = strstr(at, "__global__"));) {
        while (*at && !strchr(";{", *at)) {
            size_t word = identifier_length(at);
            const char *next = after_blanks(at + (word ? word : 1));
            if (word == length && strncmp(at, name, length) == 0 && *next == '(')
                return after_blanks(next + 1);
            at = next;
        }
    }
    return NULL;
}

signature signature_find(const char *source, const char *name)
{
    const char *at = find_parameters(source, name);
    signature found = {.is_found = at != NULL, .parameters = at};
    if (!at || *at == ')' || strncmp(at, "void)", strlen("void)")) == 0)
        return found;
    for (found.count = 1; *(at = scan_parameter(at, NULL)) == ','; at++)
        found.count++;
    return found;
}

void signature_add_parameter(text *to, const signature *of, int number)
{
    const char *at = of->parameters;
    for (; number > 0; number--)
        at = scan_parameter(at, NULL) + 1;
    scan_parameter(at, to);
}
