#include "io/deflate/speculation.h"

#include "core/error.h"
#include "core/machine.h"
#include "core/region.h"
#include "core/tasks.h"
#include "io/deflate/block_search.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The two decoders are compared after each step. The first is short, since it is often enough. */
enum { FIRST_STEP = 2 * WINDOW_BYTES, STEP = 1 << 19 };

/* A worker's memory, and the section that it has in hand. */
typedef struct guess {
    block_search search;
    decoder decoders[2];
    decoder_source sources[2];
    /* Row 0 gives each byte as it is, and the further rows are the window. */
    uint8_t table[256 + WINDOW_BYTES];
    uint8_t *bytes[2]; /* by each decoder */
    size_t count[2];
    bool is_complete;
    uint8_t *place; /* NULL unless it was right */
} guess;

typedef struct sections {
    speculation *plan;
    int64_t first_byte;
    int64_t *starts; /* in bits, and then where the last one ends */
    guess *guesses;
    uint8_t windows[2][WINDOW_BYTES];
    atomic_bool is_over;

    /* For the section whose turn it is: */
    decoder *stream;
    uint8_t *to;
    size_t room, made;
    size_t work; /* bytes that guessing has inflated */
    int guess_count;
} sections;

static vxg_status find_start(void *data, int64_t task, int worker)
{
    sections *all = data;
    int64_t length = all->plan->compressed_bytes / all->plan->sections;
    all->starts[task + 1] = block_search_run(&all->guesses[worker].search,
                                             all->first_byte + (task + 1) * length, length);
    return VXG_OK;
}

/* A section without a start joins the one before. Gives how many are left. */
static vxg_status find_sections(sections *all, int64_t *count)
{
    const speculation *plan = all->plan;
    int64_t searches = plan->sections - plan->reaches_end;
    TRY(tasks_run(plan->workers, searches, (task_steps){.first = find_start}, all));
    all->starts[0] = NO_BLOCK;
    *count = 0;
    for (int64_t i = 1; i <= searches; i++)
        if (all->starts[i] != NO_BLOCK)
            all->starts[++*count] = all->starts[i];
    if (plan->reaches_end)
        all->starts[++*count] = INT64_MAX;
    return VXG_OK;
}

static bool inflate_more(guess *own, int which, int64_t end, size_t count)
{
    size_t made = 0;
    vxg_status status = decoder_run(&own->decoders[which], &own->sources[which], end,
                                    own->bytes[which] + own->count[which], count, &made);
    own->count[which] += made;
    return status == VXG_OK;
}

static bool decoders_agree(const guess *own)
{
    size_t count = own->count[1];
    return count >= WINDOW_BYTES && memcmp(own->bytes[0] + count - WINDOW_BYTES,
                                           own->bytes[1] + count - WINDOW_BYTES, WINDOW_BYTES) == 0;
}

/* A failure only shows that the guess was wrong. If the stream is damaged, its turn will tell. */
static vxg_status guess_section(void *data, int64_t section, int worker)
{
    sections *all = data;
    guess *own = &all->guesses[worker];
    own->count[0] = own->count[1] = 0;
    own->is_complete = false;
    own->place = NULL;
    if (section == 0 || all->is_over)
        return VXG_OK;
    int64_t end = all->starts[section + 1];
    for (int which = 0; which < 2; which++)
        decoder_start(&own->decoders[which], all->starts[section], all->windows[which]);
    for (size_t step = FIRST_STEP; !all->is_over; step = STEP) {
        size_t target =
            (size_t)min_i64((int64_t)(own->count[0] + step), (int64_t)all->plan->section_room);
        if (target == own->count[0] || !inflate_more(own, 0, end, target - own->count[0]) ||
            (!decoders_agree(own) && !inflate_more(own, 1, end, own->count[0] - own->count[1])))
            break;
        if (own->count[0] < target) {
            own->is_complete =
                decoder_has_ended(own->decoders) || decoder_is_at_block(own->decoders, end);
            break;
        }
    }
    return VXG_OK;
}

/* The first window has the low byte of each place. The second exceeds it by the high byte, plus 1.
 */
static void make_windows(sections *all)
{
    for (int i = 0; i < WINDOW_BYTES; i++) {
        all->windows[0][i] = (uint8_t)i;
        all->windows[1][i] = (uint8_t)(i + (i >> 8) + 1);
    }
}

static void put_in_place(const guess *own, size_t first, size_t end)
{
    const uint8_t *low = own->bytes[0], *other = own->bytes[1], *table = own->table;
    uint8_t *to = own->place;
    size_t marked = end < own->count[1] ? end : own->count[1];
    for (; first < marked; first++) {
        unsigned row = (uint8_t)(other[first] - low[first]);
        to[first] = table[(row <= WINDOW_BYTES / 256 ? row : 0) << 8 | low[first]];
    }
    memcpy(to + first, low + first, end - first);
}

static size_t tail_start(const guess *own)
{
    return own->count[0] > WINDOW_BYTES ? own->count[0] - WINDOW_BYTES : 0;
}

/* Only the tail is put in place now, since it is the next section's window. */
static void accept(sections *all, guess *own, int64_t end)
{
    own->place = all->to + all->made;
    for (int i = 0; i < 256; i++)
        own->table[i] = (uint8_t)i;
    memcpy(own->table + 256, own->place - WINDOW_BYTES, WINDOW_BYTES);
    put_in_place(own, tail_start(own), own->count[0]);
    all->made += own->count[0];
    all->plan->guessed_bytes += own->count[0];
    if (decoder_has_ended(own->decoders))
        *all->stream = own->decoders[0];
    else
        decoder_start(all->stream, end, all->to + all->made - WINDOW_BYTES);
}

/* Guessing has to beat one thread, and has its own copying to do. */
static void weigh(sections *all, const guess *own)
{
    speculation *plan = all->plan;
    all->work += own->count[0] + own->count[1];
    all->guess_count += own->count[0] > 0;
    plan->has_paid = all->guess_count < plan->workers ||
                     (double)all->work < 0.9 * plan->workers * (double)plan->guessed_bytes;
}

static vxg_status take_turn(void *data, int64_t section, int worker)
{
    sections *all = data;
    guess *own = &all->guesses[worker];
    if (all->is_over)
        return VXG_OK;
    int64_t end = all->starts[section + 1];
    size_t made = 0;
    if (own->is_complete && decoder_is_at_block(all->stream, all->starts[section]) &&
        all->made >= WINDOW_BYTES && own->count[0] <= all->room - all->made)
        accept(all, own, end);
    else
        TRY(decoder_run(all->stream, own->sources, end, all->to + all->made, all->room - all->made,
                        &made));
    all->made += made;
    decoder_detach(all->stream);
    weigh(all, own);
    all->is_over = all->made == all->room || decoder_has_ended(all->stream) || !all->plan->has_paid;
    return VXG_OK;
}

static vxg_status finish_section(void *data, int64_t section, int worker)
{
    (void)section;
    const guess *own = &((const sections *)data)->guesses[worker];
    if (own->place)
        put_in_place(own, 0, tail_start(own));
    return VXG_OK;
}

static vxg_status run_sections(sections *all, uint8_t *scratch)
{
    speculation *plan = all->plan;
    for (int worker = 0; worker < plan->workers; worker++) {
        guess *own = &all->guesses[worker];
        own->search.source.descriptor = plan->descriptor;
        for (int which = 0; which < 2; which++) {
            own->sources[which].descriptor = plan->descriptor;
            own->bytes[which] = scratch + (size_t)(2 * worker + which) * plan->section_room;
        }
    }
    make_windows(all);
    int64_t count = 0;
    TRY(find_sections(all, &count));
    if (count < 2)
        return VXG_OK;
    return tasks_run(plan->workers, count, (task_steps){guess_section, take_turn, finish_section},
                     all);
}

/* Without memory for it, one thread does the work. */
vxg_status speculation_run(speculation *plan, decoder *stream, uint8_t *to, size_t room,
                           size_t *made)
{
    size_t workers = (size_t)plan->workers;
    sections all = {.plan = plan,
                    .first_byte = stream->offset,
                    .starts = malloc((size_t)(plan->sections + 1) * sizeof(int64_t)),
                    .guesses = malloc(workers * sizeof(guess)),
                    .stream = stream,
                    .room = room};
    all.to = to;
    uint8_t *scratch = machine_allocate(2 * workers * plan->section_room);
    plan->guessed_bytes = 0;
    plan->has_paid = false;
    vxg_status status = all.starts && all.guesses && scratch ? run_sections(&all, scratch) : VXG_OK;
    *made = all.made;
    free(scratch);
    free(all.guesses);
    free(all.starts);
    return status;
}
