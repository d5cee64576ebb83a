#include "streaming/stage.h"

#include "core/region.h"
#include "job/job.h"

#include <inttypes.h>
#include <math.h>

/* Larger pieces gain nothing, and take longer to get the tracks going. */
static const double AMPLE_BYTES = 2e9;
/* What pieces leave of the room is for scratch. */
static const double ROOMY_SHARE = 0.9, TIGHT_SHARE = 0.75;

typedef struct piece {
    int64_t from, to; /* among the stage's slices */
    int track;
    tile_list tiles;
} piece;

typedef struct walk {
    streamer *run;
    const stage *stage;
    queue *queue;
    span progress;
    int64_t first, end; /* the slices to go through */
    int64_t done;
    int64_t thickness;
    int tracks;
    footprint cost; /* of a piece */
    bool is_roomy, was_quiet;
} walk;

int64_t stage_length(const stage *self)
{
    int64_t length = 1;
    for (int i = 0; i < self->count; i++)
        length = max_i64(length, terminal_slices(&self->terminals[i]));
    return length;
}

/* A terminal's slice that keeps pace with one of the stage's. */
static int64_t slice_at(const stage *self, const terminal *one, int64_t slice)
{
    int64_t length = stage_length(self), slices = terminal_slices(one);
    if (slice == length || slices == length)
        return min_i64(slice, slices);
    return min_i64((int64_t)((double)slice * (double)slices / (double)length), slices - 1);
}

static vxg_status list_tiles(const stage *self, piece *part)
{
    for (const terminal *one = self->terminals; one < self->terminals + self->count; one++) {
        int64_t first = slice_at(self, one, part->from), end = slice_at(self, one, part->to);
        if (first < end)
            TRY(terminal_list_tiles(one, first, end - first, &part->tiles));
    }
    return VXG_OK;
}

/* ---- Choosing the pieces ---- */

static vxg_status estimate_piece(streamer *run, const stage *self, piece *part, footprint *cost)
{
    TRY(list_tiles(self, part));
    TRY(pass_estimate(run, part->tiles.items, part->tiles.count, cost));
    for (const terminal *one = self->terminals; one < self->terminals + self->count; one++) {
        int64_t first = slice_at(self, one, part->from), end = slice_at(self, one, part->to);
        if (first < end)
            terminal_estimate(run, one, first, end - first, cost);
    }
    return VXG_OK;
}

vxg_status stage_estimate(streamer *run, const stage *self, int64_t thickness, footprint *cost)
{
    int64_t last = stage_length(self) - thickness;
    const int64_t starts[] = {0, last, last / 2};
    /* In the middle, wide margins may reach both ends of an input that streams all the same. */
    int samples = last == 0 ? 1 : run->probed ? 2 : 3;
    for (int i = 0; i < samples; i++) {
        piece part = {.from = starts[i], .to = starts[i] + thickness};
        footprint own = {0}, before = *cost;
        vxg_status status = estimate_piece(run, self, &part, &own);
        tiles_free(&part.tiles);
        TRY(status);
        footprint_add(cost, &own, (double[SIDES]){0});
        for (side where = ON_HOST; where <= ON_DEVICE; where++)
            cost->total[where] = fmax(before.total[where], own.total[where]);
    }
    return VXG_OK;
}

typedef struct cut {
    int64_t thickness; /* 0 if none fits */
    footprint cost;
} cut;

/* With `tracks`, each track keeps every buffer of its piece, so that later pieces allocate nothing.
 * With 0, buffers make way for each other. */
static bool cut_fits(const footprint *cost, const double room[SIDES], int tracks)
{
    for (side where = ON_HOST; where <= ON_DEVICE; where++)
        if (tracks ? tracks * cost->total[where] > ROOMY_SHARE * room[where]
                   : cost->peak[where] > TIGHT_SHARE * room[where])
            return false;
    return true;
}

static vxg_status find_thickest(const walk *self, const double room[SIDES], int tracks, cut *best)
{
    *best = (cut){0};
    int64_t most = self->end - self->first;
    if (self->run->thickest)
        most = min_i64(most, self->run->thickest);
    while (best->thickness < most) {
        cut tried = {.thickness = most - (most - best->thickness) / 2};
        TRY(stage_estimate(self->run, self->stage, tried.thickness, &tried.cost));
        if (cut_fits(&tried.cost, room, tracks))
            *best = tried;
        else
            most = tried.thickness - 1;
    }
    return VXG_OK;
}

static double bytes_of(const cut *one)
{
    return fmax(one->cost.total[ON_HOST], one->cost.total[ON_DEVICE]);
}

/* It grows as margins take over. */
static double work_for_a_slice(const cut *one)
{
    return bytes_of(one) / (double)one->thickness;
}

static vxg_status thin_to_ample(const walk *self, cut *chosen)
{
    while (chosen->thickness > 1 && bytes_of(chosen) > AMPLE_BYTES) {
        cut half = {.thickness = chosen->thickness / 2};
        TRY(stage_estimate(self->run, self->stage, half.thickness, &half.cost));
        if (work_for_a_slice(&half) > 1.1 * work_for_a_slice(chosen))
            break;
        *chosen = half;
    }
    return VXG_OK;
}

/* Where each piece costs a round through a whole input, pieces are as few as can be. */
static vxg_status choose_pieces(walk *self)
{
    vxg_context *context = self->queue->context;
    double room[SIDES] = {(double)pool_room(context, ON_HOST),
                          (double)pool_room(context, ON_DEVICE)};
    cut tight, roomy = {0};
    TRY(find_thickest(self, room, 0, &tight));
    int tracks = tight.cost.total[ON_DEVICE] > 0 ? TRACKS : 1;
    if (tight.thickness > 0 && !tight.cost.is_fed)
        TRY(find_thickest(self, room, tracks, &roomy));
    bool is_roomy = roomy.thickness > 0 && work_for_a_slice(&roomy) <= 2 * work_for_a_slice(&tight);
    if (is_roomy)
        TRY(thin_to_ample(self, &roomy));
    int64_t length = self->end - self->first;
    int64_t thickest = max_i64(is_roomy ? roomy.thickness : tight.thickness, 1);
    self->thickness = divide_up(length, divide_up(length, thickest));
    self->tracks = is_roomy ? tracks : 1;
    self->is_roomy = is_roomy;
    self->cost = is_roomy ? roomy.cost : tight.cost;
    return VXG_OK;
}

static bool choose_thinner_pieces(walk *self)
{
    if (self->thickness == 1 && self->tracks == 1 && !self->is_roomy)
        return false;
    self->is_roomy = false;
    if (self->thickness == 1)
        self->tracks = 1;
    self->thickness = divide_up(self->thickness, 2);
    return true;
}

/* ---- Going through them ---- */

static void explain(const walk *self)
{
    text *line = &self->run->update->pipeline->explanation;
    const terminal *longest = self->stage->terminals;
    for (const terminal *one = longest; one < self->stage->terminals + self->stage->count; one++) {
        text_add(line, one == self->stage->terminals ? "for " : " and ");
        text_add(line, one->node->filter->type->name);
        longest = terminal_slices(one) > terminal_slices(longest) ? one : longest;
    }
    int64_t pieces = divide_up(self->end - self->first, self->thickness);
    text_printf(line, ", %" PRId64 " piece%s of %" PRId64 " along axis %d%s; the first:\n", pieces,
                pieces == 1 ? "" : "s", self->thickness, longest->axis,
                self->tracks > 1 ? ", overlapped" : "");
}

/* The first piece stands for all in the explanation. Gives the piece's part of the progress. */
static span turn_to(const walk *self, const piece *part)
{
    queue_switch(self->queue, part->track);
    self->run->update->is_quiet = self->was_quiet || part->from != self->first;
    return span_part(self->progress, (double)(part->from - self->first),
                     (double)(part->to - self->first), (double)(self->end - self->first));
}

static vxg_status compute(const walk *self, piece *part)
{
    span progress = turn_to(self, part);
    TRY(queue_wait(self->queue));
    TRY(list_tiles(self->stage, part));
    return pass_compute(self->run, part->tiles.items, part->tiles.count, progress);
}

static vxg_status hand_over(const walk *self, piece *part)
{
    span progress = turn_to(self, part);
    const stage *all = self->stage;
    pass_forget(self->run);
    for (int i = 0; all->count > 1 && i < part->tiles.count; i++)
        part->tiles.items[i].of->outputs[part->tiles.items[i].output].is_held = true;
    tiles_unpack(&part->tiles);
    for (terminal *one = all->terminals; one < all->terminals + all->count; one++) {
        int64_t first = slice_at(all, one, part->from), end = slice_at(all, one, part->to);
        if (first < end)
            TRY(terminal_take(self->run, one, first, end - first, progress));
    }
    pass_forget(self->run);
    return VXG_OK;
}

/* A filter cannot take a slab twice, so after a failure here the stage starts again. */
static vxg_status deliver(walk *self, piece *part)
{
    vxg_status status = hand_over(self, part);
    self->done = status == VXG_OK ? part->to : self->first;
    for (int i = 0; status != VXG_OK && i < self->stage->count; i++)
        terminal_stop_feeding(&self->stage->terminals[i]);
    tiles_free(&part->tiles);
    part->from = part->to;
    /* Pieces whose needs differ would pile up idle blocks. */
    double idle = 2 * self->tracks * self->cost.total[ON_HOST] + AMPLE_BYTES / 8;
    pool_shed(self->queue->context, ON_HOST, (int64_t)idle);
    return status;
}

/* With several tracks, a piece is handed over only once the next is queued, since a download into
 * pageable memory makes the thread wait. */
static vxg_status walk_on(walk *self, piece *waiting, piece *next)
{
    for (int64_t from = self->done, turn = 0; from < self->end; turn++) {
        int64_t to = min_i64(from + self->thickness, self->end);
        *next = (piece){.from = from, .to = to, .track = (int)(turn % self->tracks)};
        TRY(compute(self, next));
        if (waiting->from < waiting->to)
            TRY(deliver(self, waiting));
        *waiting = *next;
        *next = (piece){0};
        if (self->tracks == 1 || to == self->end)
            TRY(deliver(self, waiting));
        from = to;
    }
    return VXG_OK;
}

static void close_windows(const streamer *run)
{
    for (int i = 0; i < run->update->plan.output_count; i++)
        window_close(&run->outputs[i].window);
}

/* A failure of queued work outweighs a shortage, which would be tried again. */
static vxg_status settle(const walk *self, vxg_status status)
{
    saved_error failure;
    failure.status = VXG_OK;
    error_save(&failure, status);
    saved_error queued;
    queued.status = VXG_OK;
    for (int i = 0; i < self->stage->count; i++) {
        vxg_filter *filter = self->stage->terminals[i].node->filter;
        error_save(&queued, filter_blame(filter, job_finish_writing(filter)));
    }
    error_save(&queued, queue_gather(self->queue));
    pass_forget(self->run);
    close_windows(self->run);
    self->queue->overlaps = self->queue->writes_behind = false;
    self->run->update->is_quiet = self->was_quiet;
    if (queued.status == VXG_OK)
        return error_restore(&failure);
    self->queue->is_short = false;
    return error_restore(&queued);
}

static vxg_status try_pieces(walk *self)
{
    piece waiting = {0}, next = {0};
    self->queue->is_short = false;
    self->queue->overlaps = self->tracks > 1;
    self->queue->writes_behind = self->is_roomy;
    vxg_status status = walk_on(self, &waiting, &next);
    tiles_free(&waiting.tiles);
    tiles_free(&next.tiles);
    return settle(self, status);
}

static vxg_status run_pieces(walk *self)
{
    text *explanation = &self->run->update->pipeline->explanation;
    size_t explained = explanation->length;
    for (int i = 0; i < self->stage->count; i++)
        TRY(terminal_open(self->run, &self->stage->terminals[i]));
    TRY(queue_catch_up(self->queue));
    TRY(queue_wait(self->queue)); /* the other tracks know nothing of what is queued here */
    TRY(choose_pieces(self));
    for (;;) {
        if (!self->was_quiet && self->done == self->first) {
            text_truncate(explanation, explained);
            explain(self);
        }
        vxg_status status = try_pieces(self);
        if (!is_shortage(self->queue, status) || !choose_thinner_pieces(self))
            return status;
    }
}

vxg_status stage_run(streamer *run, const stage *self, span progress)
{
    walk all = {.run = run,
                .stage = self,
                .queue = run->update->queue,
                .progress = progress,
                .end = stage_length(self),
                .was_quiet = run->update->is_quiet};
    if (self->terminals->axis == UNCUT) {
        text_printf(&run->update->pipeline->explanation, "for %s, whole:\n",
                    self->terminals->node->filter->type->name);
        return settle(&all, terminal_run_uncut(run, self->terminals, progress));
    }
    vxg_status status = run_pieces(&all);
    for (terminal *one = self->terminals; one < self->terminals + self->count; one++) {
        if (status == VXG_OK)
            terminal_complete(run, one);
        else
            terminal_abandon(run, one);
    }
    return status;
}
