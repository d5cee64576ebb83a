#include "job/checking.h"

#include <voxgraft/cu.h>

#include "core/info.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(...) vxg_fail(VXG_ERROR_ARGUMENT, __VA_ARGS__)

enum { GUARD_PATTERN = 0xC3, NAN_PATTERN = 0xFF };

static _Thread_local vxg_job *running;

void checking_begin(vxg_job *job)
{
    job->inspection = NULL;
    job->outer = running;
    running = job;
}

void checking_end(vxg_job *job)
{
    running = job->outer;
}

vxg_job *checking_running_job(void)
{
    return running;
}

void vxg_cu_report_allocation(const char *function)
{
    if (running && running->queue->context->checks)
        job_check(running, REFUSE("its hook calls %s, but only the data manager may allocate "
                                  "device memory: use vxg_job_scratch",
                                  function ? function : "an allocator"));
}

/* ---- Bytes on the job's side. These transfers are not counted. ---- */

static vxg_status put(vxg_job *job, void *to, const void *from, size_t bytes)
{
    device *owner = job->queue->context->device;
    if (job->side == ON_DEVICE)
        return fence_check(
            job->queue->fence,
            owner->functions->upload(owner, queue_stream(job->queue), to, from, bytes, false));
    memcpy(to, from, bytes);
    return VXG_OK;
}

static vxg_status fill(vxg_job *job, void *to, int pattern, size_t bytes)
{
    void *filled = malloc(bytes);
    if (!filled)
        return error_no_memory();
    vxg_status status = put(job, to, memset(filled, pattern, bytes), bytes);
    free(filled);
    return status;
}

/* The caller frees the copy, even after a failure. */
static vxg_status fetch(vxg_job *job, const void *from, size_t bytes, unsigned char **copy)
{
    device *owner = job->queue->context->device;
    *copy = malloc(bytes);
    if (!*copy) {
        error_no_memory();
        return VXG_ERROR_MEMORY;
    }
    if (job->side == ON_DEVICE)
        return fence_check(
            job->queue->fence,
            owner->functions->download(owner, queue_stream(job->queue), *copy, from, bytes, false));
    memcpy(*copy, from, bytes);
    return VXG_OK;
}

static bool is_all(const unsigned char *bytes, int pattern, size_t count)
{
    return bytes[0] == pattern && memcmp(bytes, bytes + 1, count - 1) == 0;
}

/* Floats get huge numbers, so that adding to an output does not hide the pattern. */
static int pattern_for(vxg_type type, bool is_repeat)
{
    if (vxg_type_is_integer(type))
        return is_repeat ? 0x5A : 0xA5;
    return is_repeat ? 0xFD : 0xFE;
}

/* ---- Before the hook uses the memory ---- */

static void name_loan(loan *self, const lease *lent)
{
    if (lent->role == INPUT_VIEW)
        snprintf(self->name, sizeof self->name, "in%d", lent->which);
    else if (lent->role == OUTPUT_VIEW)
        snprintf(self->name, sizeof self->name, "output %d", lent->which);
    else if (self->kind == LOAN_TO_FILL && lent->image != lent->job->filter->cache.measured)
        snprintf(self->name, sizeof self->name, "column %d",
                 lent->job->filter->cache.table.columns.count - 1);
    else
        snprintf(self->name, sizeof self->name, "its %s",
                 self->kind == LOAN_TO_FILL ? "measurements" : "scratch");
}

static vxg_status lend(vxg_job *job, const lease *lent, loan_kind kind)
{
    inspection *known = job->inspection;
    const vxg_image *image =
        lent->role == OUTPUT_VIEW ? job->root->outputs[lent->which].result->image : lent->image;
    TRY(LIST_ADD(known->loans, (loan){.kind = kind,
                                      .info = image->info,
                                      .region = lent->view.region,
                                      .memory = lent->memory}));
    loan *added = &known->loans.items[known->loans.count - 1];
    name_loan(added, lent);
    size_t bytes = vxg_info_bytes(&added->info);
    if (kind == LOAN_TO_READ)
        return fetch(job, added->memory, bytes, &added->copy);
    if (buffer_is_guarded(image->buffer, job->side == ON_DEVICE ? job->queue->context : NULL)) {
        unsigned char *start = added->memory - image->offset;
        added->guards[0] = start - GUARD_BYTES;
        added->guards[1] = start + buffer_bytes(image->buffer);
        TRY(fill(job, added->guards[0], GUARD_PATTERN, GUARD_BYTES));
        TRY(fill(job, added->guards[1], GUARD_PATTERN, GUARD_BYTES));
    }
    if (kind == LOAN_TO_EDIT)
        return VXG_OK;
    int pattern =
        kind == LOAN_TO_FILL ? pattern_for(added->info.type, known->is_repeat) : NAN_PATTERN;
    return fill(job, added->memory, pattern, bytes);
}

bool checking_lend(vxg_job *job, const lease *lent, loan_kind kind)
{
    return !job->inspection || !lent->memory || job_check(job, lend(job, lent, kind));
}

/* ---- After the hook ---- */

static vxg_status inspect_guards(vxg_job *job, const loan *self)
{
    for (int end = 0; end < 2 && self->guards[end]; end++) {
        unsigned char *found = NULL;
        vxg_status status = fetch(job, self->guards[end], GUARD_BYTES, &found);
        if (status == VXG_OK && !is_all(found, GUARD_PATTERN, GUARD_BYTES))
            status = REFUSE("its hook wrote %s of %s", end ? "past the end" : "before the start",
                            self->name);
        free(found);
        TRY(status);
    }
    return VXG_OK;
}

typedef struct place {
    char text[96];
} place;

static place place_of(const loan *self, size_t which)
{
    place made = {""};
    int64_t voxel = (int64_t)which / self->info.components;
    for (int axis = 0, length = 0; axis < self->info.dimension; axis++) {
        length +=
            snprintf(made.text + length, sizeof made.text - (size_t)length, "%s%" PRId64,
                     axis ? ", " : "", self->region.index[axis] + voxel % self->info.size[axis]);
        voxel /= self->info.size[axis];
    }
    return made;
}

static bool is_edited(const inspection *known, const loan *input)
{
    for (int i = 0; i < known->loans.count; i++)
        if (known->loans.items[i].kind == LOAN_TO_EDIT &&
            known->loans.items[i].memory == input->memory)
            return true;
    return false;
}

/* Puts a changed input right again, since other filters and the caller count on it. */
static vxg_status inspect_input(vxg_job *job, const loan *self)
{
    size_t bytes = vxg_info_bytes(&self->info), first = 0;
    unsigned char *found = NULL;
    vxg_status status = fetch(job, self->memory, bytes, &found);
    bool differs = status == VXG_OK && memcmp(found, self->copy, bytes) != 0;
    while (differs && found[first] == self->copy[first])
        first++;
    free(found);
    if (!differs)
        return status;
    TRY(put(job, self->memory, self->copy, bytes));
    return REFUSE("its hook wrote to %s, first at (%s): to change an input, use vxg_job_in_place",
                  self->name, place_of(self, first / vxg_type_size(self->info.type)).text);
}

static const loan *first_loan_of(const inspection *known, const loan *self)
{
    for (int i = 0; i < known->first_loans.count; i++)
        if (strcmp(known->first_loans.items[i].name, self->name) == 0)
            return &known->first_loans.items[i];
    return NULL;
}

static bool has_pattern(const loan *self, size_t which, bool is_repeat)
{
    size_t size = vxg_type_size(self->info.type);
    return is_all(self->copy + which * size, pattern_for(self->info.type, is_repeat), size);
}

static vxg_status inspect_output(vxg_job *job, loan *self)
{
    inspection *known = job->inspection;
    const loan *earlier = first_loan_of(known, self);
    TRY(fetch(job, self->memory, vxg_info_bytes(&self->info), &self->copy));
    size_t samples = (size_t)vxg_info_samples(&self->info), count = 0, first = 0;
    size_t size = vxg_type_size(self->info.type);
    int pattern = pattern_for(self->info.type, known->is_repeat);
    for (size_t i = samples; i-- > 0;) {
        if (self->copy[i * size] == pattern && has_pattern(self, i, known->is_repeat) &&
            (!earlier || has_pattern(earlier, i, false))) {
            count++;
            first = i;
        }
    }
    if (count == 0)
        return VXG_OK;
    if (earlier)
        return REFUSE("its hook left %zu of the %zu samples of %s unwritten, the first at (%s)",
                      count, samples, self->name, place_of(self, first).text);
    /* What has worked in place has lost its input, and cannot run again. */
    known->needs_repeat = !known->is_repeat && !job->in_place;
    return VXG_OK;
}

static vxg_status inspect(vxg_job *job)
{
    inspection *known = job->inspection;
    TRY(fence_wait(job->queue->fence));
    for (int i = 0; i < known->loans.count; i++)
        TRY(inspect_guards(job, &known->loans.items[i]));
    for (int i = 0; i < known->loans.count; i++)
        if (known->loans.items[i].kind == LOAN_TO_READ && !is_edited(known, &known->loans.items[i]))
            TRY(inspect_input(job, &known->loans.items[i]));
    for (int i = 0; i < known->loans.count; i++)
        if (known->loans.items[i].kind == LOAN_TO_FILL)
            TRY(inspect_output(job, &known->loans.items[i]));
    return VXG_OK;
}

bool checking_inspect(vxg_job *job)
{
    return !job->inspection || job_check(job, inspect(job));
}

bool inspection_repeats(inspection *self)
{
    if (!self->needs_repeat)
        return false;
    *self = (inspection){.first_loans = self->loans, .is_repeat = true};
    return true;
}

void inspection_free(inspection *self)
{
    for (int i = 0; i < self->loans.count; i++)
        free(self->loans.items[i].copy);
    for (int i = 0; i < self->first_loans.count; i++)
        free(self->first_loans.items[i].copy);
    free(self->loans.items);
    free(self->first_loans.items);
}
