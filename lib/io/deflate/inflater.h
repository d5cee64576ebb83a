/* Reads a zlib or gzip stream from a file, and checks its checksum. Long reads use several threads.
 */
#ifndef IO_DEFLATE_INFLATER_H
#define IO_DEFLATE_INFLATER_H

#include <voxgraft/status.h>

typedef struct inflater inflater;

/* Of the stream from `offset` to about `end`. `expected` is what it should inflate to, or 0. Both
 * only help to divide the work. NULL without memory. */
inflater *inflater_new(int64_t offset, int64_t end, int64_t expected);
void inflater_free(inflater *self);

/* Gets at least one byte, or none at the end. The descriptor may change between calls. */
vxg_status inflater_read(inflater *self, int descriptor, void *bytes, size_t count, size_t *got);

/* All that it takes to go on from the present place, later. Free it. NULL without memory. */
typedef struct inflater_state inflater_state;
inflater_state *inflater_save(const inflater *self);
void inflater_restore(inflater *self, const inflater_state *state);

#endif
