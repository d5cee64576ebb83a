#include "device/sim.h"

#include <string.h>

/* Gives what follows `word` and its blanks, or NULL if `at` starts otherwise. */
static const char *after_word(const char *at, const char *word)
{
    size_t length = strlen(word);
    if (!at || identifier_length(at) != length || strncmp(at, word, length) != 0)
        return NULL;
    return at + length + strspn(at + length, " \t");
}

static const char *after_shared_with(const char *at, const char *word)
{
    const char *rest = after_word(after_word(at, word), "__shared__");
    return rest ? rest : after_word(after_word(at, "__shared__"), word);
}

/* Turns `T name[];` into a pointer to the block's dynamic shared memory. Gives the rest of the
 * source, or NULL if the declaration has another form. */
static const char *add_dynamic_array(text *to, const char *declaration)
{
    const char *end = declaration + strcspn(declaration, ";\n");
    for (const char *name = declaration; name < end; name++) {
        size_t length = identifier_length(name);
        const char *bracket = name + length + strspn(name + length, " \t");
        if (!length || *bracket != '[')
            continue;
        const char *closing = bracket + 1 + strspn(bracket + 1, " \t");
        if (*closing != ']' || *end != ';')
            continue;
        text_printf(to, "static %.*s(*const %.*s)%.*s = vxg_sim_dynamic_shared()",
                    (int)(name - declaration), declaration, (int)length, name,
                    (int)(end - closing - 1), closing + 1);
        return end;
    }
    return NULL;
}

void sim_rewrite(text *to, const char *source)
{
    while (*source) {
        const char *dynamic = after_shared_with(source, "extern");
        const char *rest = dynamic ? add_dynamic_array(to, dynamic) : NULL;
        if (!rest && (rest = after_shared_with(source, "static")))
            text_add(to, "static ");
        if (!rest) {
            size_t length = identifier_length(source);
            rest = source + (length ? length : 1);
            text_add_bytes(to, source, (size_t)(rest - source));
        }
        source = rest;
    }
}
