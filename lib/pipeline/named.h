/* A filter with a text parameter `formula` also takes reals of any name, for the formula to use.
 * At the first of them it gets a descriptor of its own, whose table then grows. */
#ifndef PIPELINE_NAMED_H
#define PIPELINE_NAMED_H

#include "pipeline/graph.h"

/* Whether the name is no parameter yet, but may become one. Once there is a formula, it must have
 * that word, so that a mistyped name is still an error. */
bool named_is_welcome(const vxg_filter *filter, const char *name);
vxg_status named_add(vxg_filter *filter, const char *name);
/* Refuses one that has the name of a connected input. */
vxg_status named_check(const vxg_filter *filter);

#endif
