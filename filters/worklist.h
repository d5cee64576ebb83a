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
    int64_t end;            /* of the items */
    worklist_totals totals; /* for the rule to add to */
} worklist_visit;

/* ---- What a rule may call ---- */

/* Starts a sample on its way into the host's cache. The offset may lie outside the image. */
VXG_INLINE void prefetch(const float *samples, int64_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)samples + (uintptr_t)offset * sizeof *samples));
}

/* The next two need a pass with `found`, which has one thread on the host. */
VXG_INLINE void append_if(worklist_visit *visit, bool condition, uint64_t entry)
{
    visit->entries[visit->count] = entry;
    visit->count += condition;
}

/* Lowers a word, which was just `seen`, to at most `limit`. Returns what it was before, so that of
 * several items only one finds itself the first. */
VXG_INLINE uint32_t lower_word(void *word, uint32_t seen, uint32_t limit)
{
    const uint32_t lowered = limit < seen ? limit : seen;
    memcpy(word, &lowered, sizeof lowered);
    return seen;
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
