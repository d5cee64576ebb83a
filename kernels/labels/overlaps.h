/* The steps of label_overlap_measures. */
#include "label_map.h"

enum { IN_SOURCE, IN_TARGET, IN_BOTH, OVERLAP_COUNTS };

enum {
    DICE,
    JACCARD,
    MEAN_OVERLAP,
    UNION_OVERLAP,
    VOLUME_SIMILARITY,
    FALSE_NEGATIVES,
    FALSE_POSITIVES,
    FALSE_DISCOVERIES,
    OVERLAP_MEASURES
};

typedef struct overlaps {
    label_map map;
    uint64_t *tallies;
    int64_t *label, *counts[OVERLAP_COUNTS], *totals[OVERLAP_COUNTS];
    double *columns[OVERLAP_MEASURES], *measurements;
} overlaps;

VXG_INLINE void tally_overlaps(const overlaps *self, int64_t piece)
{
    const label_map *map = &self->map;
    const label_piece runs = piece_at(map, piece);
    uint64_t source = 0, target = 0, both = 0;
    for (int64_t which = runs.first; which < runs.end; which++) {
        const label_run run = run_at(map, which);
        source += run.image ? 0 : run.length;
        target += run.image ? run.length : 0;
        if (!run.image)
            both +=
                COUNT_BITS(voxels_with(map, 1, run.voxel, run.length, bits_at(map->labels, which)));
    }
    uint64_t *own = self->tallies + piece * OVERLAP_COUNTS;
    own[IN_SOURCE] = source, own[IN_TARGET] = target, own[IN_BOTH] = both;
}

/* A share of nothing is NaN. */
VXG_INLINE void find_measures(double source, double target, double both, double voxels,
                              double measures[OVERLAP_MEASURES])
{
    measures[DICE] = measures[MEAN_OVERLAP] = 2 * both / (source + target);
    measures[JACCARD] = measures[UNION_OVERLAP] = both / (source + target - both);
    measures[VOLUME_SIMILARITY] = 2 * (source - target) / (source + target);
    measures[FALSE_NEGATIVES] = (target - both) / target;
    measures[FALSE_POSITIVES] = (source - both) / (voxels - target);
    measures[FALSE_DISCOVERIES] = (source - both) / source;
}

VXG_INLINE void report_overlaps(const overlaps *self, int64_t row)
{
    const uint64_t *own = self->tallies + first_piece(&self->map, row) * OVERLAP_COUNTS;
    double measures[OVERLAP_MEASURES];
    find_measures((double)own[IN_SOURCE], (double)own[IN_TARGET], (double)own[IN_BOTH],
                  (double)self->map.voxels, measures);
    self->label[row] = label_of_row(&self->map, row);
    for (int i = 0; i < OVERLAP_COUNTS; i++)
        self->counts[i][row] = (int64_t)own[i];
    for (int i = 0; i < OVERLAP_MEASURES; i++)
        self->columns[i][row] = measures[i];
}

VXG_INLINE void report_whole(const overlaps *self, int64_t only)
{
    find_measures((double)self->totals[IN_SOURCE][only], (double)self->totals[IN_TARGET][only],
                  (double)self->totals[IN_BOTH][only],
                  (double)self->map.voxels * (double)self->map.rows, self->measurements);
}

#define OVERLAP_STEPS(STEP) STEP(tally_overlaps) STEP(report_overlaps) STEP(report_whole)
DEFINE_STEPS(overlaps, OVERLAP_STEPS)
