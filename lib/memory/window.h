/* A window is a piece of a large buffer, brought to the other side as an image of its own. */
#ifndef MEMORY_WINDOW_H
#define MEMORY_WINDOW_H

#include "memory/image.h"

/* Starts zeroed. */
typedef struct window {
    vxg_image *image;
    const char *memory;
    uint64_t contents; /* of the buffer that it was taken from */
    size_t offset;     /* in that buffer */
} window;

/* Gives a copy of `piece` on the side `where`, as a new reference. Unless `last` is NULL, bytes
 * that it has on the device already are not uploaded again, and it becomes the new window. */
vxg_status window_bring(window *last, const vxg_image *piece, queue *user, side where,
                        vxg_image **brought);
void window_close(window *self);

#endif
