#include "io/bookmarks.h"

#include "core/error.h"
#include "core/region.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The gap that the bookmark closes, as a share of the way to where reading goes on. */
static double worth(const bookmarks *self, int index, int64_t now)
{
    const bookmark *mark = &self->marks[index];
    int64_t distance = llabs(mark->place - now);
    for (int i = 0; i < min_i64(self->jumps, RECENT_PLACES); i++)
        distance = min_i64(distance, llabs(mark->place - self->recent[i]));
    return (double)(mark[1].place - mark[-1].place) / (double)(distance + 1);
}

static void drop_least_useful(bookmarks *self, int64_t now)
{
    int least = 1;
    double least_worth = INFINITY;
    for (int i = 1; i < self->count - 1; i++) {
        double own = worth(self, i, now);
        if (own < least_worth) {
            least = i;
            least_worth = own;
        }
    }
    bookmark *mark = &self->marks[least];
    input_state_free(mark->state);
    memmove(mark, mark + 1, (size_t)(--self->count - least) * sizeof *mark);
}

static int count_up_to(const bookmarks *self, int64_t place)
{
    int count = 0;
    while (count < self->count && self->marks[count].place <= place)
        count++;
    return count;
}

vxg_status bookmarks_add(bookmarks *self, input *from, int64_t place)
{
    int index = count_up_to(self, place);
    bookmark *mark = &self->marks[index];
    if (index > 0 && mark[-1].place == place)
        return VXG_OK;
    input_state *state = input_save(from);
    if (!state)
        return error_no_memory();
    memmove(mark + 1, mark, (size_t)(self->count++ - index) * sizeof *mark);
    *mark = (bookmark){place, state};
    if (self->count > MOST_BOOKMARKS)
        drop_least_useful(self, place);
    return VXG_OK;
}

void bookmarks_approach(bookmarks *self, input *from, int64_t *place, int64_t target)
{
    const bookmark *mark = &self->marks[count_up_to(self, target) - 1];
    if (*place <= target && *place >= mark->place)
        return;
    self->recent[self->jumps++ % RECENT_PLACES] = *place;
    *place = mark->place;
    input_restore(from, mark->state);
}

void bookmarks_clear(bookmarks *self)
{
    while (self->count > 0)
        input_state_free(self->marks[--self->count].state);
    self->jumps = 0;
}
