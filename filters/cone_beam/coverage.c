#include "coverage.h"

#include <stdlib.h>

static const double SAME_ANGLE = 1e-9;

/* An angle at which `views` views were taken, and how far they reach to either side. */
typedef struct station {
    double angle, gap; /* to the next */
    double before, after;
    int64_t views;
} station;

typedef struct numbered {
    double value;
    int64_t number;
} numbered;

/* The stations around a turn or half a turn. Each array has room for all views. */
typedef struct circle {
    int64_t count;
    station *stations;
    int64_t *station_of_view;
    numbered *sorted;
} circle;

void find_source(const vxg_projection *view, double source[3])
{
    double rotation[3][3];
    vxg_projection_rotation(view, rotation);
    for (int axis = 0; axis < 3; axis++) {
        source[axis] = rotation[2][axis] * view->source_to_isocenter;
        for (int along = 0; along < 2 && view->source_to_detector != 0; along++)
            source[axis] += rotation[along][axis] * view->source_offset[along];
    }
}

static int by_value(const void *first, const void *second)
{
    const numbered *a = first, *b = second;
    return a->value != b->value ? (a->value > b->value) - (a->value < b->value)
                                : (a->number > b->number) - (a->number < b->number);
}

static void place_views(circle *self, const covered_view *views, int64_t count, double period)
{
    for (int64_t i = 0; i < count; i++) {
        double turns = floor((views[i].angle + SAME_ANGLE) / period);
        self->sorted[i] = (numbered){views[i].angle - turns * period, i};
    }
    qsort(self->sorted, (size_t)count, sizeof *self->sorted, by_value);
    station *all = self->stations;
    self->count = 0;
    for (const numbered *view = self->sorted; view < self->sorted + count; view++) {
        if (self->count == 0 || view->value > all[self->count - 1].angle + SAME_ANGLE)
            all[self->count++] = (station){.angle = view->value};
        all[self->count - 1].views++;
        self->station_of_view[view->number] = self->count - 1;
    }
    for (int64_t i = 0; i < self->count; i++) {
        station *next = &all[(i + 1) % self->count];
        all[i].gap = next->angle - all[i].angle + (next == all ? period : 0);
        all[i].after = next->before = all[i].gap / 2;
    }
}

static double share_of(const circle *self, int64_t view)
{
    const station *at = &self->stations[self->station_of_view[view]];
    return (at->before + at->after) / (double)at->views;
}

/* A hole counts on the opposite rays. A gap that faces an earlier hole has none, or none for the
 * outer rays, so the views at its ends fill it, as they do a narrow gap. */
static void consider_hole(coverage *found, circle *turn, int64_t first)
{
    const double least_clearance = 10 * M_PI / 180;
    station *start = &turn->stations[first], *end = &turn->stations[(first + 1) % turn->count];
    orbit_holes *holes = &found->holes;
    double half_width = start->gap / 2, middle = start->angle + half_width, clearance = INFINITY;
    for (int i = 0; i < holes->count; i++)
        clearance = fmin(clearance, fabs(wrapped(holes->middle[i] + M_PI - middle)) -
                                        holes->half_width[i] - half_width);
    found->unseen = fmax(found->unseen, fmin(-clearance, start->gap));
    if (clearance < least_clearance)
        return;
    start->after = end->before = 0;
    holes->middle[holes->count] = middle;
    holes->half_width[holes->count++] = half_width;
}

/* As in RTK, the widest gap need only reach the threshold. The others must also stand out from the
 * steps, since a sparse or random scan would else be full of holes. */
static void find_holes(coverage *found, circle *turn, double threshold)
{
    numbered *widest = turn->sorted;
    for (int64_t i = 0; i < turn->count; i++)
        widest[i] = (numbered){-turn->stations[i].gap, i};
    qsort(widest, (size_t)turn->count, sizeof *widest, by_value);
    found->arc = 2 * M_PI + widest->value;
    found->step = -widest[turn->count / 2].value;
    double long_step = -widest[turn->count / 8].value;
    bool is_regular = -widest->value < 1.1 * 2 * M_PI / (double)turn->count;
    for (int64_t i = 0; !is_regular && i < turn->count && found->holes.count < MOST_HOLES; i++) {
        double gap = -widest[i].value;
        if (gap < threshold - SAME_ANGLE || (i > 0 && gap <= 3 * long_step))
            break;
        consider_hole(found, turn, widest[i].number);
    }
    /* A high threshold hides holes, but does not make a full turn of half a turn. */
    found->is_full_turn = is_regular || (found->holes.count == 0 && found->arc > 1.5 * M_PI);
}

static void share_out(const vxg_object *geometry, double threshold, circle *room, coverage *found)
{
    int64_t count = vxg_geometry_count(geometry);
    covered_view *views = found->views;
    for (int64_t i = 0; i < count; i++) {
        double source[3];
        find_source(vxg_geometry_projection(geometry, i), source);
        views[i].angle = atan2(source[0], source[2]);
    }
    place_views(room, views, count, 2 * M_PI);
    find_holes(found, room, threshold * M_PI / 180);
    for (int64_t i = 0; i < count; i++)
        views[i].share = share_of(room, i);
    place_views(room, views, count, M_PI);
    for (int64_t i = 0; i < count; i++)
        views[i].folded_share = share_of(room, i);
}

vxg_status find_coverage(const vxg_object *geometry, double threshold, coverage *found)
{
    size_t count = (size_t)vxg_geometry_count(geometry);
    *found = (coverage){.views = calloc(count, sizeof *found->views)};
    circle room = {.stations = calloc(count, sizeof *room.stations),
                   .station_of_view = calloc(count, sizeof *room.station_of_view),
                   .sorted = calloc(count, sizeof *room.sorted)};
    bool has_memory = found->views && room.stations && room.station_of_view && room.sorted;
    if (has_memory)
        share_out(geometry, threshold, &room, found);
    free(room.stations);
    free(room.station_of_view);
    free(room.sorted);
    return has_memory ? VXG_OK : vxg_fail(VXG_ERROR_MEMORY, "out of host memory");
}
