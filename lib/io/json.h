/* JSON as Python writes it, through Jansson. */
#ifndef IO_JSON_H
#define IO_JSON_H

#include <jansson.h>
#include <voxgraft/status.h>

/* Python's bare NaN and Infinity become strings. If an integer is beyond 63 bits, all become reals.
 * Give *root to json_decref. */
vxg_status json_parse(const char *source, json_t **root);
vxg_status json_read_file(const char *path, json_t **root);

/* The string under a key, or "" if there is none. */
const char *json_text(const json_t *object, const char *key);

#endif
