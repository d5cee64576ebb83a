/* The keys and values of a text header. */
#ifndef IO_FIELDS_H
#define IO_FIELDS_H

#include "core/list.h"

typedef struct field {
    char *key, *value;
} field;

/* Starts zeroed. */
typedef LIST(field) field_list;

/* Copies both. */
vxg_status fields_add(field_list *fields, const char *key, const char *value);
void fields_free(field_list *fields);

/* `keys` are spellings such as "Offset|Origin", in any letter case. The last entry wins. */
const field *fields_find(const field_list *fields, const char *keys);
/* Empty if the key is absent. */
const char *fields_text(const field_list *fields, const char *keys);
vxg_status fields_require(const field_list *fields, const char *key);
/* These leave the values alone if the key is absent. */
vxg_status fields_reals(const field_list *fields, const char *keys, int count, double *reals);
vxg_status fields_integers(const field_list *fields, const char *keys, int count,
                           int64_t *integers);

#endif
