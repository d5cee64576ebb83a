/* The steps of label_voting and of both STAPLEs. They go by runs in which no rater's label changes.
 * STAPLE needs only the distinct patterns of votes, which a hash table counts. */
#include "changes.h"

enum { WORDS_IN_A_STRETCH = 8 };

/* All start as 0. A pattern is known by a voxel that has it. */
typedef struct pattern_slot {
    uint64_t voxel; /* plus 1 */
    uint64_t first; /* the complement of its first voxel */
    uint64_t count; /* in the end, the bits of its result */
} pattern_slot;

/* The words of a pattern's record, which a vote for each rater ends. */
enum { FIRST_VOXEL, PATTERN_SLOT, PATTERN_COUNT, PATTERN_VOTES };

typedef struct votes {
    samples type, out;
    const void *const *raters;
    int32_t count;
    int64_t voxels;
    uint64_t *changes;
    uint64_t *highest, *has_ties;
    uint64_t undecided;

    pattern_slot *slots; /* twice `room`, which is a power of two */
    uint64_t *patterns, *found;
    int64_t room;
    uint64_t *records;
    const uint64_t *results;
} votes;

/* Votes rise as the labels do. */
VXG_INLINE uint64_t vote_at(const votes *self, int rater, int64_t voxel)
{
    samples own = self->type;
    own.memory = (void *)self->raters[rater];
    return bits_at(own, voxel) ^ sign_bit(own);
}

VXG_INLINE uint64_t starts_in(const votes *self, int64_t word)
{
    return (self->changes[word] | 1) & lowest_bits(self->voxels - word * WORD_BITS);
}

VXG_INLINE void fill_run(const votes *self, int64_t word, int start, uint64_t bits)
{
    const int64_t first = word * WORD_BITS + start;
    const int length = length_from(self->changes[word], start);
    if (self->out.size == 1) {
        IN_LANES()
        for (int i = 0; i < length; i++)
            ((uint8_t *)self->out.memory)[first + i] = (uint8_t)bits;
    } else {
        for (int i = 0; i < length; i++)
            put_bits(self->out, first + i, bits);
    }
}

/* ---- Voting ---- */

VXG_INLINE void find_highest(const votes *self, int64_t word)
{
    uint64_t highest = 0, starts = starts_in(self, word) & (self->changes[word] | (word == 0));
    for (; starts; starts &= starts - 1)
        for (int rater = 0; rater < self->count; rater++) {
            const uint64_t vote = vote_at(self, rater, word * WORD_BITS + LOWEST_BIT(starts));
            highest = vote > highest ? vote : highest;
        }
    atomic_raise(self->highest, highest);
}

/* A label's first voter counts all its votes, and later ones fewer. Says whether one label wins. */
VXG_INLINE bool elect(const votes *self, int64_t voxel, uint64_t *winner)
{
    int most = 0;
    bool is_tied = false;
    for (int rater = 0; 2 * most <= self->count && self->count - rater >= most; rater++) {
        const uint64_t vote = vote_at(self, rater, voxel);
        int count = 1;
        if (rater > 0 && vote == *winner)
            continue;
        for (int other = rater + 1; other < self->count; other++)
            count += vote_at(self, other, voxel) == vote;
        is_tied = count == most || (is_tied && count < most);
        *winner = count > most ? vote : *winner;
        most = count > most ? count : most;
    }
    return !is_tied;
}

VXG_INLINE void paint_winners(const votes *self, int64_t word)
{
    for (uint64_t starts = starts_in(self, word); starts; starts &= starts - 1) {
        uint64_t winner = 0;
        if (!elect(self, word * WORD_BITS + LOWEST_BIT(starts), &winner)) {
            winner = self->undecided;
            atomic_raise(self->has_ties, 1);
        }
        fill_run(self, word, LOWEST_BIT(starts), winner ^ sign_bit(self->type));
    }
}

/* ---- Patterns ---- */

VXG_INLINE bool have_one_pattern(const votes *self, int64_t voxel, int64_t other)
{
    bool is_same = true;
    for (int rater = 0; rater < self->count; rater++)
        is_same &= vote_at(self, rater, voxel) == vote_at(self, rater, other);
    return is_same;
}

/* Adds the pattern if it is new. Gives NULL once there are more than the room holds. */
VXG_INLINE pattern_slot *slot_for(const votes *self, int64_t voxel)
{
    uint64_t mixed = 0;
    for (int rater = 0; rater < self->count; rater++)
        mixed = (mixed ^ mixed >> 29 ^ vote_at(self, rater, voxel)) * 0x9E3779B97F4A7C15ULL;
    for (uint64_t at = mixed ^ mixed >> 32;; at++) {
        const uint64_t slot = at & (2 * (uint64_t)self->room - 1);
        const uint64_t held = atomic_swap_if_zero(&self->slots[slot].voxel, (uint64_t)voxel + 1);
        const uint64_t place = held ? ~(uint64_t)0 : atomic_add(self->patterns, 1);
        if (place < (uint64_t)self->room)
            self->found[place] = slot;
        if (!held || have_one_pattern(self, voxel, (int64_t)held - 1))
            return &self->slots[slot];
        if (atomic_read(self->patterns) > (uint64_t)self->room)
            return (pattern_slot *)0;
    }
}

VXG_INLINE void count_run(const votes *self, int64_t voxel, int64_t end)
{
    pattern_slot *slot = end > voxel ? slot_for(self, voxel) : (pattern_slot *)0;
    if (!slot)
        return;
    atomic_add(&slot->count, (uint64_t)(end - voxel));
    atomic_raise(&slot->first, ~(uint64_t)voxel);
}

VXG_INLINE void count_patterns(const votes *self, int64_t stretch)
{
    int64_t voxel = stretch * WORDS_IN_A_STRETCH * WORD_BITS;
    const int64_t end = least_of(voxel + (int64_t)WORDS_IN_A_STRETCH * WORD_BITS, self->voxels);
    for (int64_t word = voxel / WORD_BITS; word * WORD_BITS < end; word++)
        for (uint64_t starts = starts_in(self, word) & self->changes[word]; starts;
             starts &= starts - 1) {
            const int64_t next = word * WORD_BITS + LOWEST_BIT(starts);
            count_run(self, voxel, next);
            voxel = next;
        }
    count_run(self, voxel, end);
}

VXG_INLINE void list_patterns(const votes *self, int64_t pattern)
{
    const pattern_slot *slot = &self->slots[self->found[pattern]];
    uint64_t *record = self->records + pattern * (PATTERN_VOTES + self->count);
    record[FIRST_VOXEL] = ~slot->first;
    record[PATTERN_SLOT] = self->found[pattern];
    record[PATTERN_COUNT] = slot->count;
    for (int rater = 0; rater < self->count; rater++)
        record[PATTERN_VOTES + rater] = vote_at(self, rater, (int64_t)~slot->first);
}

/* `results` has a slot and its result for each pattern. */
VXG_INLINE void place_results(const votes *self, int64_t pattern)
{
    self->slots[self->results[2 * pattern]].count = self->results[2 * pattern + 1];
}

VXG_INLINE void paint_results(const votes *self, int64_t word)
{
    for (uint64_t starts = starts_in(self, word); starts; starts &= starts - 1)
        fill_run(self, word, LOWEST_BIT(starts),
                 slot_for(self, word * WORD_BITS + LOWEST_BIT(starts))->count);
}

#define VOTE_STEPS(STEP)                                                                           \
    STEP(find_highest)                                                                             \
    STEP(paint_winners)                                                                            \
    STEP(count_patterns) STEP(list_patterns) STEP(place_results) STEP(paint_results)
DEFINE_STEPS(votes, VOTE_STEPS)
