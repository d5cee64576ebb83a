#include "body/source.h"

#include "core/error.h"
#include "kernels/runtime/body_launch.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALL_IMAGES = (1 << VXG_BODY_IMAGES) - 1, MOST_KEPT = 4 };

/* The text comes from the preprocessor, so it has no comments, and single spaces at most. */
static const char *skip_space(const char *at)
{
    return at + (*at == ' ');
}

static const char *skip_token(const char *at)
{
    if (*at != '"' && *at != '\'')
        return at + (identifier_length(at) ? identifier_length(at) : 1);
    const char quote = *at++;
    while (*at && *at != quote)
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at != 0);
}

static bool is_token(const char *at, const char *word)
{
    return identifier_length(at) == strlen(word) && strncmp(at, word, strlen(word)) == 0;
}

/* ---- Parameters ---- */

static vxg_status read_declaration(declared *self, const char *start, const char *end)
{
    static const struct {
        const char *type;
        declared_kind kind;
    } known[] = {{"real", A_REAL},
                 {"double", A_DOUBLE},
                 {"int", AN_INTEGER},
                 {"int64_t", AN_INTEGER},
                 {"bool", AN_INTEGER},
                 {"real*", REALS},
                 {"double*", DOUBLES},
                 {"int64_t*", INTEGERS},
                 {"vxg_sum", A_SUM},
                 {"vxg_sums", SUMS},
                 {"vxg_minimum", A_MINIMUM},
                 {"vxg_maximum", A_MAXIMUM},
                 {"vxg_point_map*", A_POINT_MAP},
                 {"vxg_moments", SOME_MOMENTS}};
    char type[sizeof self->name + 1] = "";
    bool is_const = false, fits = true;
    for (const char *at = skip_space(start); at < end; at = skip_space(skip_token(at))) {
        size_t length = (size_t)(skip_token(at) - at);
        char *word = *type && *at != '*' ? self->name : type + strlen(type);
        if (is_token(at, "const"))
            is_const = true;
        else if ((fits &= !*self->name && strlen(type) + length < sizeof self->name))
            snprintf(word, length + 1, "%s", at);
    }
    for (size_t i = 0; fits && *self->name && i < sizeof known / sizeof *known; i++) {
        if (strcmp(type, known[i].type) == 0 &&
            (is_const || !is_table(known[i].kind) || known[i].kind == DOUBLES)) {
            self->kind = known[i].kind == DOUBLES && !is_const ? A_RESULT : known[i].kind;
            return VXG_OK;
        }
    }
    return vxg_fail(VXG_ERROR_ARGUMENT, "a body cannot have the parameter `%.*s`",
                    (int)(end - skip_space(start)), skip_space(start));
}

static vxg_status read_parameters(body_source *self, const char *list)
{
    for (const char *at = list + 1; *skip_space(at) && *skip_space(at) != ')'; self->count++) {
        const char *end = at + strcspn(at, ",)");
        TRY(read_declaration(&self->parameters[self->count], at, end));
        at = end + (*end == ',');
    }
    return VXG_OK;
}

int source_find(const body_source *self, const char *name)
{
    for (int i = 0; i < self->count; i++)
        if (strcmp(self->parameters[i].name, name) == 0)
            return i;
    return -1;
}

/* ---- Uses ---- */

/* The digit that is a whole argument at `at`, or -1. */
static int literal_at(const char *at)
{
    at = skip_space(at);
    const char next = isdigit((unsigned char)*at) ? *skip_space(at + 1) : 0;
    return next == ',' || next == ')' ? *at - '0' : -1;
}

/* Whether the second argument, if there is one, may be a step to another voxel. */
static bool may_reach(const char *arguments)
{
    const char *next = arguments + strcspn(arguments, ",)");
    return literal_at(arguments) < 0 || (*next == ',' && literal_at(next + 1) != 0);
}

static void note_use(body_source *self, const char *name, const char *arguments)
{
    int which = literal_at(arguments);
    unsigned images = (which < 0 ? ALL_IMAGES : 1U << which) & ALL_IMAGES;
    bool reads = is_token(name, "IN"), reads_integers = is_token(name, "IN_INTEGER");
    self->read |= reads ? images : 0;
    self->read_as_integers |= reads_integers ? images : 0;
    self->reaching |= (reads || reads_integers) && may_reach(arguments) ? images : 0;
    self->written |= is_token(name, "OUT") ? images : 0;
    self->written_as_integers |= is_token(name, "OUT_INTEGER") ? images : 0;
    bool interpolates = is_token(name, "INTERPOLATE");
    bool gathers = interpolates || is_token(name, "AT") || is_token(name, "SAMPLE");
    self->interpolated |= interpolates ? images : 0;
    self->gathers |= gathers;
    self->walks |= is_token(name, "FOR_FIRST") || is_token(name, "FOR_NEIGHBOURS");
    if (gathers || is_token(name, "ENTRY") || is_token(name, "POSITION_IN") ||
        is_token(name, "INPUT_SIZE"))
        self->sampled |= images;
    if (is_token(name, "KEPT") && (which < 0 ? MOST_KEPT : which + 1) > self->kept)
        self->kept = which < 0 ? MOST_KEPT : which + 1;
    self->is_line |= is_token(name, "KEPT") || is_token(name, "STATE");
    self->has_bins |= is_token(name, "ADD_TO_BIN");
    self->can_fail |= is_token(name, "ADD_TO_BIN") || is_token(name, "REQUIRE");
}

static bool is_one_of(const char *name, const char *const *words)
{
    while (*words && !is_token(name, *words))
        words++;
    return *words;
}

static void note_word(body_source *self, const char *name)
{
    static const char *const with_axes[] = {
        "DIMENSION",   "FOR_AXES", "FOR_NEIGHBOURS", "STEP",        "RADIUS",      "POINT",
        "POSITION_IN", "AT",       "SAMPLE",         "INTERPOLATE", "FOR_CORNERS", "TO_CORNER",
        NULL};
    self->counts_axes |= is_one_of(name, with_axes);
    self->knows_place |= is_token(name, "INDEX") || is_token(name, "POINT");
}

vxg_status source_read(body_source *self, const vxg_body *body)
{
    if (self->body == body)
        return VXG_OK;
    *self = (body_source){0};
    if (!body)
        return VXG_OK;
    TRY(read_parameters(self, body->parameters));
    for (const char *at = body->text; *at; at = skip_token(at)) {
        const char *next = skip_space(skip_token(at));
        if (isupper((unsigned char)*at) && *next == '(')
            note_use(self, at, next + 1);
        if (isupper((unsigned char)*at))
            note_word(self, at);
    }
    self->body = body;
    return VXG_OK;
}

/* ---- Lines and messages ---- */

/* Where the statement that starts at `at` ends. Those within brackets count as part of it. */
static const char *end_of_statement(const char *at)
{
    for (int depth = 0; *at; at = skip_token(at)) {
        depth += (*at == '(') - (*at == ')');
        if (depth == 0 && strchr(";{}", *at))
            return at + 1;
    }
    return at;
}

void source_add_statements(text *to, const vxg_body *body)
{
    for (const char *at = body->text, *end; *at; at = end) {
        end = end_of_statement(at);
        text_add_bytes(to, at, (size_t)(end - at));
        text_add(to, "\n");
    }
}

static const char *skip_layout(const char *at)
{
    for (;;) {
        const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\n");
        else if (isspace((unsigned char)*at))
            at++;
        else
            return at;
    }
}

/* If the file has the whole text at `at`, in any layout: where it has `wanted` of that. */
static const char *match(const char *at, const char *whole, const char *wanted)
{
    const char *found = NULL;
    for (const char *token = skip_space(whole); *token; token = skip_space(skip_token(token))) {
        size_t length = (size_t)(skip_token(token) - token);
        if (strncmp(at = skip_layout(at), token, length) != 0)
            return NULL;
        found = !found && token >= wanted ? at : found;
        at += length;
    }
    return found;
}

int source_line_of_statement(const vxg_body *body, int statement)
{
    const char *wanted = body->text, *found = NULL;
    while (--statement > 0)
        wanted = end_of_statement(wanted);
    FILE *file = fopen(body->file, "re");
    char *whole = NULL;
    size_t room = 0;
    if (file && getdelim(&whole, &room, 0, file) > 0)
        for (const char *at = strchr(whole, *body->text); at && !found;
             at = strchr(at + 1, *body->text))
            found = match(at, body->text, wanted);
    int line = found ? 1 : body->line;
    for (const char *at = whole; found && at < found; at++)
        line += *at == '\n';
    free(whole);
    if (file)
        fclose(file);
    return line;
}

/* Adds a literal, and those that continue it, as the compiler reads them. Returns what follows. */
static const char *add_literal(text *to, const char *at)
{
    for (; *at == '"'; at = skip_space(skip_token(at)))
        for (const char *character = at + 1; character < skip_token(at) - 1; character++)
            text_add_bytes(to, character += *character == '\\', 1);
    return at;
}

static uint32_t hash_of(const char *message)
{
    uint32_t hashed = 1;
    while (*message)
        hashed = BODY_MESSAGE_HASH(hashed, *message++);
    return hashed;
}

void source_add_message(text *to, const vxg_body *body, uint32_t hashed)
{
    for (const char *at = body->text; *at;) {
        text_clear(to);
        at = *at == '"' ? add_literal(to, at) : skip_token(at);
        if (hash_of(text_string(to)) == hashed)
            return;
    }
    text_clear(to);
    text_add(to, hashed == hash_of(VXG_BODY_HEAVY_WEIGHT) ? VXG_BODY_HEAVY_WEIGHT
                                                          : "a REQUIRE of its body does not hold");
}
