/* The labels of an image with their sizes, for the host and the kernels alike. They lie in a hash
 * table, and a radix sort puts a list of its slots into the new order. Labels of any type are held
 * as i64, and the background's 0 marks a free slot. */
#ifndef KERNELS_RELABEL_H
#define KERNELS_RELABEL_H

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
/* The sort goes by the labels' digits, and then by those of their sizes. Before that, one more pass
 * lists the labels that are large enough. */
enum { LISTING_PASS = -1, FIRST_SIZE_PASS = 8, PASSES = 16 };

typedef struct label_slot {
    int64_t label;
    uint64_t number; /* its size at first, and in the end its new label */
} label_slot;

typedef struct label_census {
    uint64_t kept, all;
    uint64_t label_changes, size_changes; /* the bits that differ between neighbours in the list */
    uint64_t labels_descend;              /* somewhere in the list */
} label_census;

typedef struct label_table {
    label_slot *slots;
    int64_t slot_count; /* 2 to the power `slot_bits`, and never all taken */
    int slot_bits, is_sorted_by_size;
    uint64_t bias; /* makes the lowest label of the type 0 */
    uint64_t minimum_size;
    int64_t *lists[2]; /* the passes go to and fro between them */
    label_census *census;
} label_table;

VXG_INLINE uint64_t scrambled(uint64_t bits)
{
    return bits * 0x9E3779B97F4A7C15;
}

/* Small labels lie at their own number, and thus in order. */
VXG_INLINE int64_t first_slot(const label_table *table, int64_t label)
{
    const uint64_t shift =
        scrambled((uint64_t)label >> table->slot_bits) >> (64 - table->slot_bits);
    return (int64_t)((uint64_t)label + shift) & (table->slot_count - 1);
}

VXG_INLINE int64_t next_slot(const label_table *table, int64_t label, int64_t slot)
{
    return (slot + (int64_t)(scrambled((uint64_t)label) >> (64 - table->slot_bits) | 1)) &
           (table->slot_count - 1);
}

VXG_INLINE uint64_t new_label(const label_table *table, int64_t label)
{
    if (label == 0)
        return 0;
    int64_t slot = first_slot(table, label);
    while (table->slots[slot].label != label && table->slots[slot].label != 0)
        slot = next_slot(table, label, slot);
    return table->slots[slot].number;
}

VXG_INLINE bool is_kept(const label_table *table, label_slot slot)
{
    return slot.label != 0 && slot.number >= table->minimum_size;
}

VXG_INLINE uint64_t in_order(const label_table *table, int64_t label)
{
    return (uint64_t)label + table->bias;
}

/* Notes how an entry of the first list differs from the one before it. */
VXG_INLINE void note_changes(const label_table *table, int64_t entry, label_census *census)
{
    const label_slot own = table->slots[table->lists[0][entry]];
    const label_slot before = table->slots[table->lists[0][entry - 1]];
    census->label_changes |= in_order(table, own.label) ^ in_order(table, before.label);
    census->size_changes |= own.number ^ before.number;
    census->labels_descend |= in_order(table, own.label) < in_order(table, before.label);
}

VXG_INLINE int digit_in(uint64_t number, int pass)
{
    return (int)(number >> pass % FIRST_SIZE_PASS * DIGIT_BITS) & (DIGITS - 1);
}

VXG_INLINE int digit_of(const label_table *table, label_slot slot, int pass)
{
    return digit_in(pass < FIRST_SIZE_PASS ? in_order(table, slot.label) : ~slot.number, pass);
}

VXG_INLINE bool is_needed(const label_table *table, int pass)
{
    const label_census *census = table->census;
    return pass < FIRST_SIZE_PASS
               ? census->labels_descend && digit_in(census->label_changes, pass)
               : table->is_sorted_by_size && digit_in(census->size_changes, pass);
}

/* Which list a pass reads. */
VXG_INLINE int list_before(const label_table *table, int pass)
{
    int list = 0;
    for (int earlier = 0; earlier < pass; earlier++)
        list ^= is_needed(table, earlier);
    return list;
}

/* On the device, for a list of this length. */
VXG_INLINE int64_t sorting_blocks(int64_t length)
{
    const int64_t wanted = (length + 2047) / 2048, most = 1024;
    return wanted < most ? wanted : most;
}

VXG_INLINE void renumber(const label_table *table, const int64_t *sorted, int64_t entry)
{
    table->slots[sorted[entry]].number = (uint64_t)entry + 1;
}

#endif
