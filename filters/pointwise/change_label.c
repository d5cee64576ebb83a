/* Replaces listed values, all at once, so that two can be swapped. Of two entries for one value,
 * the later counts. */
#include "pixel_values.h"

#include <stdlib.h>
#include <voxgraft/body.h>

VXG_BODY(look_up_byte, (const int64_t *table), { OUT_INTEGER(0, table[IN_INTEGER(0) & 255]); });

/* `table` has what to add to the labels from `first` on, and then a 0 for all others. */
VXG_BODY(look_up, (const int64_t *table, int table_count, int64_t first), {
    const uint64_t label = IN_INTEGER(0), place = label - first, last = table_count - 1;
    OUT_INTEGER(0, label + table[place < last ? place : last]);
});

/* `changes` has labels in rising order, each with its new value, and each number in two halves. */
VXG_BODY(search, (const int64_t *changes, int changes_count), {
    const uint64_t label = IN_INTEGER(0);
    const int64_t *found = changes;
    for (int64_t left = changes_count / 4; left > 1; left -= left / 2) {
        const int64_t *middle = found + left / 2 * 4;
        found = label >= ((uint64_t)middle[0] << 32 | middle[1]) ? middle : found;
    }
    const bool is_listed = label == ((uint64_t)found[0] << 32 | found[1]);
    OUT_INTEGER(0, is_listed ? (uint64_t)found[2] << 32 | found[3] : label);
});

enum { LONGEST_TABLE = 1 << 16 };

/* The bits of labels, as IN_INTEGER gives them. */
typedef struct change {
    uint64_t from, to;
    int position;
} change;

static int compare_changes(const void *left, const void *right)
{
    const change *a = left, *b = right;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : a->position - b->position;
}

static vxg_status prepare_search(vxg_job *job, const uint64_t *pairs, int64_t count, double *list)
{
    change *changes = calloc((unsigned)count, sizeof *changes);
    if (!changes)
        return vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    for (int64_t i = 0; i < count; i++)
        changes[i] = (change){pairs[2 * i], pairs[2 * i + 1], (int)i};
    qsort(changes, (size_t)count, sizeof *changes, compare_changes);
    for (int64_t i = 0; i < 4 * count; i++)
        list[i] =
            (uint32_t)((i % 4 < 2 ? changes[i / 4].from : changes[i / 4].to) >> (i % 2 ? 0 : 32));
    free(changes);
    vxg_job_traversal(job)->body = &search;
    return vxg_job_set_argument(job, "changes", 4 * count, list);
}

/* `values` has room for twice the parameter's, and for the longest table. */
static vxg_status prepare(vxg_job *job, int count, double *values, uint64_t *pairs)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    vxg_job_reals(job, "change_map", count, values);
    vxg_job_samples(job, "change_map", type == VXG_U64 ? type : VXG_I64, count, pairs);
    double lowest = count ? values[0] : 0, highest = lowest, largest = 0;
    for (int i = 0; i < count; i++) {
        if (!is_held(values[i], type))
            return vxg_fail(VXG_ERROR_ARGUMENT, "change_map has %.15g, which is no value of %s",
                            values[i], vxg_type_name(type));
        lowest = fmin(lowest, values[i - i % 2]);
        highest = fmax(highest, values[i - i % 2]);
        largest = fmax(largest, fabs(values[i]));
    }
    if (highest - lowest >= LONGEST_TABLE || largest > 0x1p52)
        return prepare_search(job, pairs, count / 2, values);
    double *table = values + count;
    if (vxg_type_size(type) == 1) {
        for (int i = 0; i <= UINT8_MAX; i++)
            table[i] = i;
        for (int i = 0; i < count; i += 2)
            table[(uint8_t)pairs[i]] = values[i + 1];
        vxg_job_traversal(job)->body = &look_up_byte;
        return vxg_job_set_argument(job, "table", UINT8_MAX + 1, table);
    }
    for (int i = 0; i < count; i += 2)
        table[(int)(values[i] - lowest)] = values[i + 1] - values[i];
    vxg_job_set_value(job, "first", lowest);
    return vxg_job_set_argument(job, "table", (int64_t)(highest - lowest) + 2, table);
}

static vxg_status generate_output_information(vxg_job *job)
{
    int count = vxg_job_count(job, "change_map");
    if (count % 2 != 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "change_map has %d value%s, but a change takes 2",
                        count, plural(count));
    double *values = calloc(2 * (size_t)count + LONGEST_TABLE + 1, sizeof *values);
    uint64_t *pairs = calloc((size_t)count + 1, sizeof *pairs);
    vxg_status status = values && pairs ? prepare(job, count, values, pairs)
                                        : vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
    free(values);
    free(pairs);
    return status;
}

#define CHANGE_LABEL(NAME, words)                                                                  \
    const vxg_filter_type NAME##_filter = {                                                        \
        .struct_size = sizeof(vxg_filter_type),                                                    \
        .name = #NAME,                                                                             \
        .help = (words),                                                                           \
        .inputs = 1,                                                                               \
        .outputs = 1,                                                                              \
        .types = VXG_INTEGER_TYPES,                                                                \
        .parameters = PARAMETERS({"change_map", VXG_REAL, VXG_LIST | VXG_OPTIONAL,                 \
                                  .help = "Each old value, followed by its new one."}),            \
        .generate_output_information = generate_output_information,                                \
        .traversal = VXG_TRAVERSAL(&look_up),                                                      \
        .example = "change_map=1,2,2,1,40,100",                                                    \
    }

CHANGE_LABEL(change_label, "Replaces some values by others.");
CHANGE_LABEL(change_label_label_map, "Does what change_label does, since a label map is an image.");
