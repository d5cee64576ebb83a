#include "labels/changes.h"

#include "kernels/labels/changes.cu.h"

enum { WORDS_IN_A_TASK = 1024, AHEAD = 16, WARP = 32, WORDS_OF_A_WARP = 4 };

/* Most words lie within one label, which the first loop finds out. */
#define DEFINE_MARK(Label)                                                                         \
    static inline void mark_##Label(const change_marks *self, int64_t word, uint64_t marks[2])     \
    {                                                                                              \
        const Label *own = (const Label *)self->labels.memory + word * WORD_BITS;                  \
        const Label last = own[-1], background = (Label)self->background;                          \
        Label differences = 0;                                                                     \
        IN_LANES(reduction(| : differences))                                                       \
        for (int i = 0; i < WORD_BITS; i++)                                                        \
            differences |= own[i] ^ last;                                                          \
        marks[1] = last == background ? 0 : UINT64_MAX;                                            \
        if (!differences)                                                                          \
            return;                                                                                \
        uint8_t changes[WORD_BITS], filled[WORD_BITS];                                             \
        IN_LANES()                                                                                 \
        for (int i = 0; i < WORD_BITS; i++)                                                        \
            changes[i] = own[i] != own[i - 1], filled[i] = own[i] != background;                   \
        marks[0] = bits_of_word(changes);                                                          \
        marks[1] = bits_of_word(filled);                                                           \
    }
DEFINE_MARK(uint8_t)
DEFINE_MARK(uint16_t)
DEFINE_MARK(uint32_t)
DEFINE_MARK(uint64_t)

static inline void mark_outer_word(const change_marks *self, int64_t word, uint64_t marks[2])
{
    for (int64_t bit = 0, at = word * WORD_BITS; bit < WORD_BITS; bit++, at++) {
        bool is_inside = at < self->voxels;
        uint64_t own = is_inside ? bits_at(self->labels, at) : self->background;
        marks[0] |= (uint64_t)(!is_inside || own != bits_at(self->labels, at - (at > 0))) << bit;
        marks[1] |= (uint64_t)(own != self->background) << bit;
    }
}

VECTORIZED_THROUGHOUT static void mark_words(void *data, int64_t task, void *scratch)
{
    (void)scratch;
    const change_marks self = *(const change_marks *)data;
    const int64_t end = smaller((task + 1) * WORDS_IN_A_TASK, parts(self.voxels, WORD_BITS));
    for (int64_t word = task * WORDS_IN_A_TASK; word < end; word++) {
        uint64_t marks[2] = {0, 0};
        for (int at = 0; word + AHEAD < end && at < WORD_BITS;
             at += CACHE_LINE_BYTES / self.labels.size)
            prefetch_sample(self.labels, (word + AHEAD) * WORD_BITS + at);
        if (word == 0 || (word + 1) * WORD_BITS > self.voxels)
            mark_outer_word(&self, word, marks);
        else if (self.labels.size == 1)
            mark_uint8_t(&self, word, marks);
        else if (self.labels.size == 2)
            mark_uint16_t(&self, word, marks);
        else if (self.labels.size == 4)
            mark_uint32_t(&self, word, marks);
        else
            mark_uint64_t(&self, word, marks);
        self.changes[word] = marks[0] | (self.adds ? self.changes[word] : 0);
        if (self.filled)
            self.filled[word] = marks[1];
    }
}

vxg_status mark_changes(vxg_job *job, const change_marks *marks)
{
    int64_t words = parts(marks->voxels, WORD_BITS);
    if (vxg_job_status(job) != VXG_OK)
        return vxg_job_status(job);
    if (!vxg_job_on_device(job))
        return vxg_job_parallel(job, parts(words, WORDS_IN_A_TASK), 0, mark_words, (void *)marks);
    vxg_kernel *kernel = vxg_job_kernel(job, changes_cu, "mark_changes");
    vxg_define(kernel, "WORDS", WORDS_OF_A_WARP);
    vxg_pass_struct(kernel, marks, sizeof *marks);
    return vxg_launch_over(kernel, parts(words, WORDS_OF_A_WARP) * WARP);
}
