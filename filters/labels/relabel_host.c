/* The threads go through the image by runs of one label. */
#include "labels/relabel.h"
#include "vectors.h"

#include "kernels/labels/run_graph.h"

#include <stdalign.h>
#include <string.h>

enum { SEGMENT = 1 << 17, CHUNK = 1024, STROKE = 32, PLACE_BITS = 8 };

static int64_t end_of_segment(const vxg_view *in, int64_t segment)
{
    return smaller((segment + 1) * SEGMENT, in->samples);
}

/* ---- Corners ---- */

typedef struct corner_count {
    const vxg_view *in;
    int64_t sum;
} corner_count;

static inline bool differ(const void *labels, bool is_long, int64_t one, int64_t other)
{
    return is_long ? ((const uint64_t *)labels)[one] != ((const uint64_t *)labels)[other]
                   : ((const uint32_t *)labels)[one] != ((const uint32_t *)labels)[other];
}

static inline int corners_between(const vxg_view *in, bool is_long, int64_t first, int64_t end)
{
    int64_t row = in->info->size[0], slice = row * in->info->size[1];
    const void *labels = in->read;
    int corners = 0;
    for (int64_t from = first, to; from < end; from = to) {
        /* Near the start, a shorter step stands in for one that would leave the image. */
        int64_t up = from >= row ? row : 1, back = from >= slice ? slice : up;
        to = smaller(end, from < row ? row : from < slice ? slice : end);
#pragma omp simd reduction(+ : corners)
        for (int64_t at = from; at < to; at++)
            corners += (int)differ(labels, is_long, at, at - 1) &
                       differ(labels, is_long, at, at - up) &
                       differ(labels, is_long, at, at - back);
    }
    return corners;
}

VECTORIZED_THROUGHOUT static void count_corners(void *data, int64_t segment, void *scratch)
{
    (void)scratch;
    corner_count *self = data;
    int64_t first = larger(segment * SEGMENT, 1), end = end_of_segment(self->in, segment);
    int corners = vxg_type_size(self->in->type) == 8 ? corners_between(self->in, true, first, end)
                                                     : corners_between(self->in, false, first, end);
    __atomic_fetch_add(&self->sum, corners, __ATOMIC_RELAXED);
}

vxg_status count_corners_on_host(vxg_job *job)
{
    /* The first voxel is a corner. Those of the background count too, which does no harm. */
    corner_count count = {vxg_job_input(job, 0, VXG_ANY_TYPE), .sum = 1};
    const vxg_view *sum = vxg_job_measurements(job);
    if (!count.in || !sum)
        return vxg_job_status(job);
    vxg_job_parallel(job, parts(count.in->samples, SEGMENT), 0, count_corners, &count);
    *(double *)sum->write = (double)count.sum;
    return vxg_job_status(job);
}

/* ---- Runs ---- */

/* Labels are held in 32 bits, unless they are long. */
typedef union strip {
    alignas(CACHE_LINE_BYTES) uint64_t longs[CHUNK + STROKE];
    uint32_t shorts[CHUNK + STROKE];
} strip;

typedef struct chunk {
    strip labels;
    int starts[CHUNK + 1]; /* of each run, and then the end */
    int runs;
    bool is_long, is_signed;
} chunk;

static inline int64_t label_of(const chunk *self, int run)
{
    int at = self->starts[run];
    return self->is_long     ? (int64_t)self->labels.longs[at]
           : self->is_signed ? (int64_t)(int32_t)self->labels.shorts[at]
                             : (int64_t)self->labels.shorts[at];
}

static inline void mark_changes(const strip *labels, bool is_long, int count, uint8_t *changes)
{
#pragma omp simd
    for (int i = 1; i < count; i++)
        changes[i] = differ(labels, is_long, i, i - 1);
}

static inline void load_chunk(const relabelling *of, int64_t first, int count, chunk *self)
{
    alignas(CACHE_LINE_BYTES) uint8_t changes[CHUNK] = {1};
    self->is_long = vxg_type_size(of->in->type) == 8;
    self->is_signed = vxg_type_lowest(of->in->type) < 0;
    vxg_load(of->in, first, count, self->is_long ? VXG_U64 : VXG_U32, &self->labels);
    if (self->is_long)
        mark_changes(&self->labels, true, count, changes);
    else
        mark_changes(&self->labels, false, count, changes);
    int runs = 0;
    for (int word = 0; word < count; word += WORD_BITS)
        for (uint64_t bits = bits_of_word(changes + word); bits; bits &= bits - 1)
            self->starts[runs++] = word + __builtin_ctzll(bits);
    self->starts[runs] = count;
    self->runs = runs;
}

static void add_to_table(const label_table *table, label_slot counted)
{
    if (counted.label == 0)
        return;
    for (int64_t at = first_slot(table, counted.label);; at = next_slot(table, counted.label, at)) {
        label_slot *slot = &table->slots[at];
        int64_t held = __atomic_load_n(&slot->label, __ATOMIC_RELAXED);
        if (held == 0)
            held = __sync_val_compare_and_swap(&slot->label, 0, counted.label);
        if (held == 0 || held == counted.label) {
            __atomic_fetch_add(&slot->number, counted.number, __ATOMIC_RELAXED);
            return;
        }
    }
}

/* Each task keeps the labels that it met last at hand, and thus seldom goes to the table. */
static inline label_slot *place_of(label_slot *recent, int64_t label)
{
    return &recent[scrambled((uint64_t)label) >> (64 - PLACE_BITS)];
}

VECTORIZED_THROUGHOUT static void count_sizes(void *data, int64_t segment, void *scratch)
{
    const relabelling *self = data;
    chunk *own = scratch;
    label_slot recent[1 << PLACE_BITS] = {0};
    int64_t end = end_of_segment(self->in, segment);
    for (int64_t first = segment * SEGMENT; first < end; first += CHUNK) {
        load_chunk(self, first, (int)smaller(CHUNK, end - first), own);
        for (int run = 0; run < own->runs; run++) {
            int64_t label = label_of(own, run);
            label_slot *place = place_of(recent, label);
            if (place->label != label) {
                add_to_table(&self->table, *place);
                *place = (label_slot){label, 0};
            }
            place->number += (uint64_t)(own->starts[run + 1] - own->starts[run]);
        }
    }
    for (int place = 0; place < 1 << PLACE_BITS; place++)
        add_to_table(&self->table, recent[place]);
}

/* The next run covers what a stroke writes too much. */
static inline void stroke(strip *labels, bool is_long, int at, uint64_t label)
{
    if (is_long) {
#pragma GCC unroll 32
        for (int i = 0; i < STROKE; i++)
            labels->longs[at + i] = label;
    } else {
#pragma GCC unroll 32
        for (int i = 0; i < STROKE; i++)
            labels->shorts[at + i] = (uint32_t)label;
    }
}

VECTORIZED_THROUGHOUT static void replace_labels(void *data, int64_t segment, void *scratch)
{
    const relabelling *self = data;
    chunk *own = scratch;
    label_slot recent[1 << PLACE_BITS] = {0};
    strip results;
    int64_t end = end_of_segment(self->in, segment);
    for (int64_t first = segment * SEGMENT; first < end; first += CHUNK) {
        int count = (int)smaller(CHUNK, end - first);
        load_chunk(self, first, count, own);
        for (int run = 0; run < own->runs; run++) {
            int64_t label = label_of(own, run);
            label_slot *place = place_of(recent, label);
            if (place->label != label)
                *place = (label_slot){label, label ? slot_of(&self->table, label)->number : 0};
            for (int at = own->starts[run]; at < own->starts[run + 1]; at += STROKE)
                stroke(&results, own->is_long, at, place->number);
        }
        vxg_store(self->out, first, count, own->is_long ? VXG_U64 : VXG_U32, &results);
    }
}

/* ---- The table ---- */

static void list_labels(const relabelling *self)
{
    const label_table *table = &self->table;
    int64_t labels[CHUNK], kept = 0, all = 0;
    for (int64_t first = 0; first < table->slot_count; first += CHUNK) {
        int count = 0;
        for (int64_t at = first; at < smaller(first + CHUNK, table->slot_count); at++) {
            label_slot *slot = &table->slots[at];
            all += slot->label != 0;
            if (slot->label != 0 && is_kept(table, slot))
                labels[count++] = slot->label;
        }
        vxg_store(self->labels, kept, count, VXG_I64, labels);
        kept += count;
    }
    vxg_store(self->counts, 0, 2, VXG_I64, (int64_t[]){kept, all});
    vxg_store(self->measurements, 0, 2, VXG_I64, (int64_t[]){kept, all});
}

/* Gives each listed label its place in the list as its number, or else lists its size. */
static void go_over_list(const relabelling *self, bool renumbers)
{
    int64_t words[CHUNK], kept = *(const int64_t *)self->counts->read;
    for (int64_t first = 0; first < kept; first += CHUNK) {
        int64_t count = smaller(CHUNK, kept - first);
        vxg_load(self->labels, first, count, VXG_I64, words);
        for (int64_t i = 0; i < count; i++) {
            label_slot *slot = slot_of(&self->table, words[i]);
            if (renumbers)
                slot->number = (uint64_t)(first + i + 1);
            words[i] = (int64_t)slot->number;
        }
        if (!renumbers)
            vxg_store(self->sizes, first, count, VXG_I64, words);
    }
}

static void list_sizes(vxg_job *job, const relabelling *self)
{
    (void)job;
    go_over_list(self, false);
}

vxg_status relabel_on_host(vxg_job *job, const relabelling *self)
{
    const label_table *table = &self->table;
    relabelling work = *self;
    int64_t segments = parts(self->in->samples, SEGMENT);
    memset(table->slots, 0, (size_t)table->slot_count * sizeof *table->slots);
    vxg_job_stage(job, 0, 0.4);
    if (vxg_job_parallel(job, segments, sizeof(chunk), count_sizes, &work) != VXG_OK)
        return vxg_job_status(job);

    list_labels(self);
    vxg_job_stage(job, 0.4, 0.5);
    if (sort_labels(job, self, list_sizes) != VXG_OK)
        return vxg_job_status(job);
    go_over_list(self, true);

    vxg_job_stage(job, 0.5, 1);
    return vxg_job_parallel(job, segments, sizeof(chunk), replace_labels, &work);
}
