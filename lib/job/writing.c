/* Gives a filter's input to its file. Where it can, one part is compressed and written in the
 * background while the next is downloaded or computed. */
#include "core/info.h"
#include "core/region.h"
#include "core/tasks.h"
#include "job/job.h"
#include "memory/timeline.h"

#include <stdlib.h>

enum { PART_BYTES_PER_THREAD = 4 << 20, LEAST_PART_BYTES = 8 << 20, LEAST_PARTS = 3 };

typedef struct file_part {
    vxg_context *context;
    vxg_writer *writer;
    int64_t first, count; /* slices */
    vxg_image *image;     /* a reference, which keeps the voxels */
    const char *voxels;
    background_task task;
} file_part;

static vxg_status write_part(void *data)
{
    const file_part *part = data;
    double start = timeline_start(part->context);
    vxg_status status = vxg_writer_write(part->writer, part->first, part->count, part->voxels);
    timeline_add(part->context, "compress and write", start);
    return status;
}

vxg_status job_finish_writing(vxg_filter *filter)
{
    file_part *part = filter->file.part_behind;
    if (!part)
        return VXG_OK;
    filter->file.part_behind = NULL;
    vxg_status status = background_finish(&part->task);
    vxg_image_unref(part->image);
    free(part);
    return status;
}

static vxg_status hand_to_writer(vxg_job *job, file_part *part, bool stays_behind)
{
    TRY(job_finish_writing(job->filter));
    file_part *kept = stays_behind && vxg_job_threads(job) > 1 ? malloc(sizeof *kept) : NULL;
    if (!kept)
        return write_part(part);
    *kept = *part;
    vxg_image_ref(kept->image);
    job->filter->file.part_behind = kept;
    background_start(&kept->task, write_part, kept);
    return VXG_OK;
}

typedef struct slab_writing {
    vxg_job *job;
    vxg_slab slab;
    vxg_image *input;
    int64_t slice_bytes, part_slices;
    bool overlaps_next; /* another slab follows, and there is room for this one meanwhile */
} slab_writing;

/* Parts give progress and cancellation, and are large enough for all threads to compress. Formats
 * that store components one after another would have to sort parts, so vectors stay whole. */
static int64_t slices_in_part(const slab_writing *self)
{
    int64_t bytes = min_i64((int64_t)vxg_job_threads(self->job) * PART_BYTES_PER_THREAD,
                            self->slab.count * self->slice_bytes / LEAST_PARTS);
    int64_t slices = divide_up(max_i64(bytes, LEAST_PART_BYTES), self->slice_bytes);
    return self->input->info.components > 1 ? self->slab.count : min_i64(slices, self->slab.count);
}

static bool is_on_device(const slab_writing *self)
{
    return self->job->queue->context->device &&
           buffer_is_valid_on(self->input->buffer, self->job->queue->context);
}

/* A result that only the file wants needs no whole copy on the host, whose new pages cost more
 * than the transfer. Two parts take turns there. */
static bool is_downloaded_in_parts(const slab_writing *self)
{
    const node_output *read = self->job->node->inputs->from;
    bool has_room = self->overlaps_next ||
                    (2 * self->part_slices < self->slab.count &&
                     pool_has_room(self->job->queue->context, ON_HOST,
                                   2.0 * (double)(self->part_slices * self->slice_bytes)));
    return has_room && read->readers == 1 && read->result->is_transient && !read->is_held &&
           is_on_device(self) && !buffer_has_memory_on(self->input->buffer, NULL);
}

/* The parts of one image count as one download. */
static vxg_status download_part(const slab_writing *self, file_part *part)
{
    queue *used = self->job->queue;
    double start = timeline_start(used->context);
    vxg_info info = self->input->info;
    info.size[info.dimension - 1] = self->part_slices;
    if (!(part->image = image_new_result(&info, false)))
        return VXG_ERROR_MEMORY;
    void *memory = NULL;
    TRY(image_acquire(part->image, used, ON_HOST, TO_WRITE, &memory));
    int64_t offset = (part->first - self->slab.first) * self->slice_bytes;
    TRY(buffer_copy_into(part->image->buffer, ON_HOST, memory, self->input->buffer,
                         self->input->offset + (size_t)offset,
                         (size_t)(part->count * self->slice_bytes), used));
    part->voxels = memory;
    queue_count(used, VXG_DOWNLOADS, offset == 0);
    queue_count(used, VXG_DOWNLOADED_BYTES, part->count * self->slice_bytes);
    timeline_add(used->context, "download", start);
    return VXG_OK;
}

static vxg_status view_part(const slab_writing *self, file_part *part)
{
    void *memory = NULL;
    part->image = vxg_image_ref(self->input);
    TRY(image_acquire(self->input, self->job->queue, ON_HOST, TO_READ, &memory));
    part->voxels = (const char *)memory + (part->first - self->slab.first) * self->slice_bytes;
    return VXG_OK;
}

static vxg_status write_parts(const slab_writing *self, vxg_writer *writer)
{
    bool downloads = is_downloaded_in_parts(self);
    /* A piece that waited behind would hold its memory on the device too. */
    bool last_stays = self->overlaps_next && (downloads || !is_on_device(self));
    for (int64_t done = 0; done < self->slab.count; done += self->part_slices) {
        TRY(vxg_job_progress(self->job, (double)done / (double)self->slab.count));
        file_part part = {self->job->queue->context, writer, self->slab.first + done,
                          .count = min_i64(self->part_slices, self->slab.count - done)};
        bool is_last = done + part.count == self->slab.count;
        vxg_status status = (downloads ? download_part : view_part)(self, &part);
        if (status == VXG_OK)
            status = hand_to_writer(self->job, &part, is_last ? last_stays : downloads);
        vxg_image_unref(part.image);
        TRY(status);
    }
    return VXG_OK;
}

vxg_status vxg_job_write_input(vxg_job *job)
{
    vxg_image *input = vxg_job_input_image(job, 0);
    vxg_writer *writer = vxg_job_writer(job);
    if (!input || !writer)
        return vxg_job_status(job);
    slab_writing self = {job, vxg_job_slab(job), .input = input};
    self.slice_bytes = (int64_t)vxg_info_bytes(&input->info) / self.slab.count;
    self.overlaps_next = job->queue->writes_behind && !self.slab.is_last;
    self.part_slices = self.overlaps_next ? self.slab.count : slices_in_part(&self);
    if (!job_check(job, write_parts(&self, writer)))
        job_finish_writing(job->filter);
    return vxg_job_status(job);
}
