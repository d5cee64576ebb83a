/* Small filters, one for each way of writing one. They are registered, so texts can name them.
 *
 *     increment           adds 1 in place; host_increment and device_increment have one hook each
 *     split               two outputs: the input plus 1, and plus 2
 *     reverse             the samples in reverse order, from whole images
 *     gauge               adds 1, and measures the input's `first` sample
 *     relabel origin=     grafts its input onto another grid
 *     pass_through        a composite that grafts its input
 *     triple              a composite of pointwise filters: 2 a - (-a)
 *     detail variance=    a composite: 2 (a - discrete_gaussian(a))
 *     detail_twice        a composite of two of those
 *     lift                a composite that measures the `first` sample of a, and adds it to a + 1
 *     repeat count=       an iterative filter: a = 2 (a + 1), `count` times
 */
#ifndef TESTS_PIPELINE_TOYS_H
#define TESTS_PIPELINE_TOYS_H

#include "support/images.h"

#include <voxgraft/filter.h>

bool on_device(void);
/* A filter by its name in a pipeline that BUILD made. */
vxg_filter *named(const vxg_filter *built, const char *name);
/* A counter of the last update of such a pipeline. */
int64_t counted(const vxg_filter *built, vxg_counter counter);
int64_t allocations(const vxg_filter *built);
/* The context's, for the memory in which filters run. */
int64_t bytes_held(void);

/* A descriptor for one input and one output, with further fields. */
#define TOY(...)                                                                                   \
    ((vxg_filter_type){.struct_size = sizeof(vxg_filter_type),                                     \
                       .name = "toy",                                                              \
                       .inputs = 1,                                                                \
                       .outputs = 1,                                                               \
                       __VA_ARGS__})
/* Adds an unregistered filter, by a lasting copy of `type`, to a pipeline that BUILD made. */
vxg_filter *append(vxg_filter *built, vxg_filter_type type);

#endif
