/* Skeletons: see kernels/morphology/thinning.h. */
#include "steps.h"

#include "kernels/morphology/thinning.cu.h"
#include "kernels/morphology/thinning.h"

static int64_t word_count(const thinning *self)
{
    return self->words[0] * self->words[1] * self->words[2];
}

static void peel_pictures(vxg_job *job, thinning *self)
{
    for (self->turn = 0; self->turn < 4; self->turn++) {
        RUN_STEP(job, thinning, peel_pixels, self, word_count(self));
        uint64_t *peeled = self->other;
        self->other = self->mask;
        self->mask = peeled;
    }
}

/* An axis of one voxel has no sides, so that a slice is thinned as a picture. */
static void peel_volume(vxg_job *job, thinning *self)
{
    for (self->turn = 0; self->turn < 6; self->turn++) {
        if (self->size[self->turn / 2] == 1)
            continue;
        RUN_STEP(job, thinning, mark_voxels, self, word_count(self));
        for (self->parity = 0; self->parity < 8; self->parity++) {
            const int64_t rows = (self->size[1] + 1 - (self->parity >> 1 & 1)) / 2;
            const int64_t slices = (self->size[2] + 1 - (self->parity >> 2)) / 2;
            RUN_STEP(job, thinning, peel_voxels, self, (self->words[0] - 1) * rows * slices);
        }
    }
}

/* Peels until a round removes nothing. On a device, only some rounds are waited for. */
static vxg_status thin(vxg_job *job, void (*peel)(vxg_job *, thinning *), int rounds_in_a_wait)
{
    const int64_t *size = vxg_job_input_info(job, 0)->size, slices = size[2] * size[3];
    thinning self = {samples_in(vxg_job_input(job, 0, VXG_ANY_TYPE)),
                     samples_in(vxg_job_output(job, 0, VXG_ANY_TYPE)),
                     .size = {size[0], size[1], slices},
                     .bytes = {parts(size[0], 8), size[1], slices},
                     .words = {parts(size[0], 64) + 1, size[1] + 1, slices}};
    const int64_t rim = self.words[0] * (self.words[1] + 1) + 1, span = rim + word_count(&self);
    const int64_t bytes = self.bytes[0] * size[1] * slices;
    uint64_t *memory = borrow_zeros(job, 2 * span + rim, sizeof *memory);
    const vxg_view *last_change = vxg_job_scratch(job, VXG_I64, 1);
    if (fill_view(job, last_change, NULL) != VXG_OK)
        return vxg_job_status(job);
    self.mask = memory + rim;
    self.other = self.mask + span;
    self.last_change = memory_in(last_change);
    RUN_STEP(job, thinning, pack_mask, &self, bytes);
    do {
        for (int left = vxg_job_on_device(job) ? rounds_in_a_wait : 1; left > 0; left--) {
            self.round++;
            peel(job, &self);
        }
    } while (fetch_count(job, last_change) == self.round);
    return RUN_STEP(job, thinning, unpack_mask, &self, bytes);
}

static vxg_status thin_pictures(vxg_job *job)
{
    return thin(job, peel_pictures, 4);
}

static vxg_status thin_volume(vxg_job *job)
{
    return thin(job, peel_volume, 1);
}

#define THINNING(hook)                                                                             \
    .struct_size = sizeof(vxg_filter_type), .inputs = 1, .outputs = 1, .types = VXG_INTEGER_TYPES, \
    .generate_data = (hook), .gpu_generate_data = (hook),                                          \
    .example = "in0=@mask , @in0 ! binary_threshold 30 name=mask"

const vxg_filter_type binary_thinning_filter = {
    THINNING(thin_pictures),
    .name = "binary_thinning",
    .help = "Thins what is not 0 to lines of 1, in each slice alone.",
};

const vxg_filter_type binary_thinning_3d_filter = {
    THINNING(thin_volume),
    .name = "binary_thinning_3d",
    .help = "Thins what is not 0 to centre lines of 1, and keeps its parts, tunnels and cavities.",
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
};
