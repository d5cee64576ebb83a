/* Places in a compressed or text stream to which a reader can return without starting anew.
 *
 * Their number is bounded. They lie densest around the places that were read last, so a jump costs
 * a fraction of its length, and pieces that overlap or come in reverse take close to linear time.
 */
#ifndef IO_BOOKMARKS_H
#define IO_BOOKMARKS_H

#include "io/input.h"

enum { MOST_BOOKMARKS = 80, RECENT_PLACES = 8 };

typedef struct bookmark {
    int64_t place;
    input_state *state;
} bookmark;

/* Starts zeroed. Places are in any unit that rises along the stream. */
typedef struct bookmarks {
    bookmark marks[MOST_BOOKMARKS + 1]; /* in rising order */
    int count;
    int64_t recent[RECENT_PLACES]; /* from which the reader jumped */
    unsigned jumps;
} bookmarks;

/* Notes that `from` is now at `place`. The first bookmark is kept for good. */
vxg_status bookmarks_add(bookmarks *self, input *from, int64_t place);
/* Takes `from`, which is at *place, to a bookmark before `target`, unless reading on is quicker. */
void bookmarks_approach(bookmarks *self, input *from, int64_t *place, int64_t target);
void bookmarks_clear(bookmarks *self);

#endif
