/* A kernel's parameters as its text spells them. Only messages rely on this. */
#ifndef JOB_SIGNATURE_H
#define JOB_SIGNATURE_H

#include "core/text.h"

typedef struct signature {
    bool is_found;
    int count;
    const char *parameters; /* what follows the opening parenthesis */
} signature;

signature signature_find(const char *source, const char *name);
void signature_add_parameter(text *to, const signature *of, int number);

#endif
