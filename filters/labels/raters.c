#include "labels/raters.h"

#include "pixel_values.h"

#include "kernels/labels/votes.cu.h"
#include "kernels/labels/votes.h"

#include <stdlib.h>

enum { FIRST_ROOM = 1 << 14, GROWTH = 16 };

static votes gather_raters(vxg_job *job)
{
    const vxg_view *first = vxg_job_input(job, 0, VXG_ANY_TYPE);
    votes self = {samples_in(first), samples_in(vxg_job_output(job, 0, VXG_ANY_TYPE)),
                  .voxels = vxg_info_samples(vxg_job_input_info(job, 0))};
    self.changes = borrow(job, parts(self.voxels, WORD_BITS), sizeof(uint64_t));
    const void *raters[VXG_MAX_INPUTS];
    for (int input = 0; input < vxg_job_inputs(job); input++) {
        if (!vxg_job_input_info(job, input))
            continue;
        samples own = input ? samples_in(vxg_job_input(job, input, VXG_ANY_TYPE)) : self.type;
        mark_changes(job, &(change_marks){own, self.voxels, 0, self.changes, .adds = input > 0});
        raters[self.count++] = own.memory;
    }
    self.raters = (const void *const *)lend_words(job, self.count, (const void *)raters);
    return self;
}

/* ---- Ties ---- */

vxg_status check_undecided(vxg_job *job)
{
    bool is_set = vxg_job_count(job, "label_for_undecided_pixels");
    return is_set ? check_label(job, "label_for_undecided_pixels") : VXG_OK;
}

uint64_t vote_for(vxg_job *job, const char *parameter)
{
    vxg_type type = vxg_job_input_info(job, 0)->type;
    samples like = {NULL, (int32_t)vxg_type_size(type), vxg_type_lowest(type) < 0, false};
    return bits_of_parameter(job, parameter, type) ^ sign_bit(like);
}

bool find_undecided(vxg_job *job, uint64_t highest, uint64_t *vote)
{
    bool is_set = vxg_job_count(job, "label_for_undecided_pixels");
    *vote = is_set ? vote_for(job, "label_for_undecided_pixels") : highest + 1;
    return is_set ||
           highest < lowest_bits(8 * (int64_t)vxg_type_size(vxg_job_input_info(job, 0)->type));
}

vxg_status refuse_tie(void)
{
    return vxg_fail(VXG_ERROR_ARGUMENT, "there is a tie, and the type has no label above the "
                                        "highest one: set label_for_undecided_pixels");
}

bool find_majority(const uint64_t *given, int count, uint64_t *winner)
{
    const void *raters[VXG_MAX_INPUTS];
    for (int rater = 0; rater < count; rater++)
        raters[rater] = given + rater;
    return elect(&(votes){{.size = sizeof *given}, .raters = raters, .count = count}, 0, winner);
}

vxg_status vote_by_voxel(vxg_job *job)
{
    votes self = gather_raters(job);
    int64_t words = parts(self.voxels, WORD_BITS);
    const vxg_view *highest = vxg_job_scratch(job, VXG_I64, 1);
    const vxg_view *has_ties = vxg_job_scratch(job, VXG_I64, 1);
    fill_view(job, highest, NULL);
    fill_view(job, has_ties, NULL);
    self.highest = memory_in(highest);
    self.has_ties = memory_in(has_ties);
    uint64_t top = 0;
    if (!vxg_job_count(job, "label_for_undecided_pixels")) {
        RUN_STEP(job, votes, find_highest, &self, words);
        top = (uint64_t)fetch_count(job, highest);
    }
    bool has_label = find_undecided(job, top, &self.undecided);
    RUN_STEP(job, votes, paint_winners, &self, words);
    return !has_label && fetch_count(job, has_ties) ? refuse_tie() : vxg_job_status(job);
}

/* ---- Patterns ---- */

static int64_t count_all_patterns(vxg_job *job, votes *self)
{
    const vxg_view *counter = vxg_job_scratch(job, VXG_I64, 1);
    self->patterns = memory_in(counter);
    for (self->room = FIRST_ROOM;; self->room *= GROWTH) {
        while (self->room / 2 >= self->voxels)
            self->room /= 2;
        fill_view(job, counter, NULL);
        self->slots = borrow_zeros(job, 2 * self->room, sizeof(pattern_slot));
        self->found = borrow(job, self->room, sizeof(uint64_t));
        RUN_STEP(job, votes, count_patterns, self,
                 parts(self->voxels, (int64_t)WORDS_IN_A_STRETCH * WORD_BITS));
        int64_t count = fetch_count(job, counter);
        if (count <= self->room)
            return count;
    }
}

static int by_first_voxel(const void *one, const void *other)
{
    uint64_t a = ((const uint64_t *)one)[FIRST_VOXEL], b = ((const uint64_t *)other)[FIRST_VOXEL];
    return (a > b) - (a < b);
}

/* `memory` has room for the records, and for two more words for each. */
static vxg_status decide_in(vxg_job *job, votes *self, vote_patterns *all, uint64_t *memory,
                            vxg_status decide(vxg_job *job, vote_patterns *of))
{
    const vxg_view *records = vxg_job_scratch(job, VXG_U64, all->count * all->pitch);
    self->records = memory_in(records);
    RUN_STEP(job, votes, list_patterns, self, all->count);
    if (vxg_job_read_back(job, records, 0, all->count * all->pitch, memory) != VXG_OK)
        return vxg_job_status(job);
    qsort(memory, (size_t)all->count, (size_t)all->pitch * sizeof *memory, by_first_voxel);
    double *voxels = (double *)(memory + all->count * all->pitch);
    for (int64_t i = 0; i < all->count; i++)
        voxels[i] = (double)memory[i * all->pitch + PATTERN_COUNT];
    all->votes = memory + PATTERN_VOTES;
    all->voxels = voxels;
    all->results = memory + all->count * (all->pitch + 1);
    vxg_job_stage(job, 0.3, 0.8);
    vxg_status status = decide(job, all);
    if (status != VXG_OK)
        return status;
    for (int64_t i = 0; i < all->count; i++) {
        memory[2 * i] = memory[i * all->pitch + PATTERN_SLOT];
        memory[2 * i + 1] = all->results[i];
    }
    self->results = lend_words(job, 2 * all->count, memory);
    vxg_job_stage(job, 0.8, 1);
    RUN_STEP(job, votes, place_results, self, all->count);
    return RUN_STEP(job, votes, paint_results, self, parts(self->voxels, WORD_BITS));
}

vxg_status decide_by_pattern(vxg_job *job, vxg_status decide(vxg_job *job, vote_patterns *of))
{
    vxg_job_stage(job, 0, 0.3);
    votes self = gather_raters(job);
    vote_patterns all = {self.count, count_all_patterns(job, &self), sign_bit(self.type),
                         .pitch = PATTERN_VOTES + self.count};
    if (all.count == 0)
        return vxg_job_status(job);
    uint64_t *memory = calloc((size_t)(all.count * (all.pitch + 2)), sizeof *memory);
    if (!memory)
        return vxg_fail(VXG_ERROR_MEMORY, "there is no memory for the patterns of votes");
    vxg_status status = decide_in(job, &self, &all, memory, decide);
    free(memory);
    return status;
}
