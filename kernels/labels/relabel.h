/* The labels of an image with their sizes, for the host and the kernels alike. They lie in a hash
 * table. Labels of any type are held as i64, and the background's 0 marks a free slot. */
#ifndef KERNELS_RELABEL_H
#define KERNELS_RELABEL_H

typedef struct label_slot {
    int64_t label;
    uint64_t number; /* its size at first, and in the end its new label */
} label_slot;

typedef struct label_table {
    label_slot *slots;
    int64_t slot_count; /* 2 to the power `slot_bits`, and never all taken */
    int slot_bits;
    uint64_t minimum_size;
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

/* A label that is not in the table gives a free slot. */
VXG_INLINE label_slot *slot_of(const label_table *table, int64_t label)
{
    int64_t slot = first_slot(table, label);
    while (table->slots[slot].label != label && table->slots[slot].label != 0)
        slot = next_slot(table, label, slot);
    return &table->slots[slot];
}

/* Says whether a taken slot's label is large enough, and gives it the new label 0 if not. */
VXG_INLINE bool is_kept(const label_table *table, label_slot *slot)
{
    if (slot->number < table->minimum_size)
        slot->number = 0;
    return slot->number != 0;
}

#endif
