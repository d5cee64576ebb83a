#include "measurement/runs.h"

/* Enough chunks to fill a card, also in a piece of a huge image, and few enough to merge. */
enum { SHORTEST_CHUNK = 1 << 14, LONGEST_CHUNK = 1 << 18, USUAL_CHUNKS = 4096 };
enum { ROUND = 4096, PACKETS_IN_FLIGHT = 4 };

runs runs_of(const vxg_info *image, int64_t shortest)
{
    runs made = {.axis = image->dimension - 1};
    while (made.axis > 0 && image->size[made.axis] == 1)
        made.axis--;
    int64_t samples = vxg_info_samples(image), slice = samples / image->size[made.axis];
    int64_t chunk = parts(parts(samples, USUAL_CHUNKS), SHORTEST_CHUNK) * SHORTEST_CHUNK;
    chunk = larger(smaller(chunk, LONGEST_CHUNK), shortest);
    made.slices = larger(chunk / slice, 1);
    made.count = parts(image->size[made.axis], made.slices);

    int64_t run = made.slices * slice;
    chunk = parts(parts(run, parts(run, chunk)), ROUND) * ROUND;
    made.cut =
        (chunks){.run = run, .length = chunk, .in_a_run = parts(run, chunk), .samples = samples};
    return made;
}

vxg_status describe_rows(vxg_job *job, const runs *self, vxg_type type, int64_t width)
{
    *vxg_job_output_info(job, 0) =
        VXG_INFO(.type = type, .dimension = 2, .size = {width, self->count});
    return VXG_OK;
}

vxg_status request_runs(vxg_job *job, const runs *self)
{
    vxg_job_take_whole_axis(job, 0);
    const vxg_region *rows = vxg_job_region(job);
    vxg_region slices = {{0}, {0}};
    for (int axis = 0; axis < VXG_AXES; axis++)
        slices.size[axis] = vxg_job_input_info(job, 0)->size[axis];
    slices.index[self->axis] = rows->index[1] * self->slices;
    slices.size[self->axis] = rows->size[1] * self->slices;
    return vxg_job_request(job, 0, &slices);
}

chunks chunks_of_piece(vxg_job *job, const runs *self)
{
    const vxg_region *rows = vxg_job_region(job);
    chunks piece = self->cut;
    piece.start = rows->index[1] * piece.run;
    piece.samples = smaller(rows->size[1] * piece.run, piece.samples - piece.start);
    piece.count = rows->size[1] * piece.in_a_run;
    return piece;
}

void define_packets(vxg_kernel *kernel, const chunks *piece, const vxg_view *in)
{
    int64_t size = (int64_t)vxg_type_size(in->type);
    int64_t width = larger(16 / size, 4);
    /* Left to itself, the compiler saves registers by loading the packets one after another. */
    vxg_define(kernel, "VXG_MIN_BLOCKS", size > 1 ? 4 : 3);
    vxg_define(kernel, "WIDTH", width);
    vxg_define(kernel, "PACKETS", PACKETS_IN_FLIGHT);
    vxg_define(kernel, "WHOLE_PACKETS", piece->start % width == 0);
}
