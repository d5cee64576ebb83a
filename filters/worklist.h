/* Arithmetic for some voxels only, written once for both processors. A rule visits each item of a
 * list, and may append to a list. Lengths stay on the job's side, so nothing waits, a filter can be
 * repeatable, and its cost follows the lists rather than the image.
 *
 *     WORKLIST_RULE(keep_negative, selection, {
 *         append_if(visit, self->voxels[item] < 0, item);
 *     });
 *     visit_items(job, &keep_negative, source, &arguments, PASS_OVER(.items = n, .found = list));
 *
 * The order of the entries differs from run to run on a device, so no result may depend on it. */
#ifndef FILTERS_WORKLIST_H
#define FILTERS_WORKLIST_H

#include "family.h"

#include <voxgraft/algorithms.h>

#include "kernels/common/worklist.h"

typedef struct worklist_visit {
    uint64_t *entries, count;
    worklist_totals totals; /* for the rule to add to */
} worklist_visit;

/* ---- What a rule may call. Both need a pass with `found`, which has one thread on the host. ----
 */

VXG_INLINE void append_if(worklist_visit *visit, bool condition, uint64_t entry)
{
    visit->entries[visit->count] = entry;
    visit->count += condition;
}

/* Brings a value, which was just `seen`, no further from 0 than `magnitude`. Returns the magnitude
 * that it had, so that of several items only one sees itself to be the first. */
VXG_INLINE float lower_magnitude(float *value, float seen, float magnitude)
{
    *value = copysignf(magnitude < fabsf(seen) ? magnitude : fabsf(seen), seen);
    return fabsf(seen);
}

/* ---- Rules and passes ---- */

typedef struct worklist_rule {
    const char *text;
    size_t arguments_size;
    void (*on_host)(const void *arguments, int64_t first, int64_t end, worklist_visit *visit);
} worklist_rule;

/* Defines the static worklist_rule `name`. The rest is the body of a function of `const Arguments
 * *self`, `int64_t item` and `worklist_visit *visit`. */
#define WORKLIST_RULE(name, Arguments, ...)                                                        \
    VXG_INLINE void name##_item(const Arguments *self, int64_t item, worklist_visit *visit)        \
    {                                                                                              \
        (void)item, (void)visit;                                                                   \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    VXG_VECTORIZED static void name##_items(const void *arguments, int64_t first, int64_t end,     \
                                            worklist_visit *visit)                                 \
    {                                                                                              \
        /* No store can reach these copies, so they stay in registers. */                          \
        const Arguments own_arguments = *(const Arguments *)arguments;                             \
        worklist_visit own_visit = *visit;                                                         \
        for (int64_t item = first; item < end; item++)                                             \
            name##_item(&own_arguments, item, &own_visit);                                         \
        *visit = own_visit;                                                                        \
    }                                                                                              \
    static const worklist_rule name = {                                                            \
        "typedef " #Arguments " worklist_arguments; VXG_INLINE void visit_item("                   \
        "const worklist_arguments *self, int64_t item, worklist_visit *visit)" #__VA_ARGS__,       \
        sizeof(Arguments), name##_items}

#define PASS_OVER(...) (&(const worklist_pass){__VA_ARGS__})

/* The u64 samples of a list with room for so many entries. */
static inline int64_t worklist_words(int64_t entries)
{
    return WORKLIST_PARTS + entries + 1;
}

/* In a data hook. `source`, from VXG_SHARED_SOURCE, defines the rule's arguments and functions. */
vxg_status visit_items(vxg_job *job, const worklist_rule *rule, const char *source,
                       const void *arguments, const worklist_pass *pass);

#endif
