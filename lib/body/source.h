/* What the library learns from a body's text: its parameters, and which images it uses and how. */
#ifndef BODY_SOURCE_H
#define BODY_SOURCE_H

#include "core/text.h"

#include <voxgraft/body_host.h>

typedef enum declared_kind {
    A_REAL,
    A_DOUBLE,
    AN_INTEGER,
    REALS, /* these three are tables */
    DOUBLES,
    INTEGERS,
    A_POINT_MAP,
    A_SUM, /* these five are totals */
    SUMS,
    SOME_MOMENTS,
    A_MINIMUM,
    A_MAXIMUM,
    A_RESULT
} declared_kind;

typedef struct declared {
    char name[64];
    declared_kind kind;
} declared;

typedef struct body_source {
    const vxg_body *body; /* NULL if nothing has been read */
    int count;
    declared parameters[VXG_BODY_PARAMETERS];

    /* Sets of inputs or outputs. A number that is no literal stands for all. */
    unsigned read, read_as_integers, reaching, sampled, interpolated, written, written_as_integers;
    int kept;
    bool is_line, has_bins, can_fail;
    bool gathers;     /* from an image, rather than from a table */
    bool walks;       /* through neighbours, by a loop other than over the axes */
    bool knows_place; /* of its voxel */
    bool counts_axes; /* whether its code depends on their number */
} body_source;

static inline bool is_table(declared_kind kind)
{
    return kind >= REALS && kind <= INTEGERS;
}

static inline bool is_total(declared_kind kind)
{
    return kind >= A_SUM && kind <= A_MAXIMUM;
}

/* Does nothing if it has read this body last. NULL has no parameters. */
vxg_status source_read(body_source *self, const vxg_body *body);
/* The position of a parameter, or -1. */
int source_find(const body_source *self, const char *name);

/* Adds the text with each statement on a line of its own. */
void source_add_statements(text *to, const vxg_body *body);
/* The line in the body's file of one of those statements, counting from 1. If the file is not at
 * hand, the line of the body itself. */
int source_line_of_statement(const vxg_body *body, int statement);
/* Adds the string literal that has this BODY_MESSAGE_HASH. */
void source_add_message(text *to, const vxg_body *body, uint32_t hashed);

#endif
