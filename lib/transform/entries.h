/* What ITK's files of transforms have in common: a list of entries, each with the name of a class
 * and two lists of numbers. A CompositeTransform is a heading for the entries after it, of which
 * the last applies first. */
#ifndef TRANSFORM_ENTRIES_H
#define TRANSFORM_ENTRIES_H

#include "core/list.h"
#include "core/text.h"
#include "transform/transform.h"

enum { LONGEST_NAME = 400, MOST_VALUES = 64, MOST_VALUES_OF_A_FIELD = 1 << 30 };

/* The entries that were read. It starts zeroed. */
typedef struct entry_list {
    const transform_class *composite; /* NULL unless the file has that heading */
    const transform_class *current;   /* of the entry that waits for its lists, or NULL */
    bool is_centered;                 /* that one has its centre among the parameters */
    bool takes_bulk;                  /* the first is a B-spline of ITK 3 */
    LIST(vxg_object *) parts;
} entry_list;

/* Takes a name such as AffineTransform_double_3_3. Unless that is a heading, the lists follow. */
vxg_status entries_begin(entry_list *self, const char *name);
int entries_most_parameters(const entry_list *self);
vxg_status entries_end(entry_list *self, value_list parameters, value_list fixed);
/* The transform that they make together. There must be an entry. */
vxg_object *entries_join(entry_list *self);
void entries_free(entry_list *self);

typedef struct file_entry {
    int number;
    const char *name;
    bool is_heading;
    value_list parameters, fixed;
} file_entry;

typedef vxg_status entry_writer(void *to, const file_entry *entry);
/* Hands over a transform's entries, in the order of a file. */
vxg_status entries_write(const vxg_object *transform, entry_writer *write, void *to);

#endif
