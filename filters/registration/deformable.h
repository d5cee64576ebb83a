/* The deformable stage of `register`, which finds a displacement field from coarse to fine.
 *
 * At each level, the field has a node at every second voxel of the fixed image, and is linear in
 * between. The 4 or 8 voxels from a node on are its cell. One sweep over the moving image sums what
 * the metric needs of each cell, so that all other work has an eighth of the image's size.
 *
 * Until the end, the field is in millimetres along the axes of the grid. All images here are f32.
 * A voxel that does not count, such as one outside a mask, is NaN. */
#ifndef FILTERS_REGISTRATION_DEFORMABLE_H
#define FILTERS_REGISTRATION_DEFORMABLE_H

#include "registration/method_level.h"

#include <voxgraft/body.h>

/* In the data hook of `register`: gives the field that applies before `start`, which may be NULL,
 * and adds to the course. Progress runs from `from` to `to`. */
vxg_object *find_deformation(vxg_job *job, vxg_object *start, metric_course *course, double from,
                             double to);

/* ---- Levels ---- */

enum { FIXED, MOVING, FIXED_MASK, MOVING_MASK, LEVEL_IMAGES };
enum { MOST_LEVELS = 8 };

/* The moving image has been through the earlier stages, and lies on the fixed grid with a margin.
 */
typedef struct level {
    vxg_image *images[LEVEL_IMAGES];
    double margins[3]; /* in voxels */
} level;

/* The images have a mean of 0 and a deviation of 1, or share the fixed one's factors. */
typedef struct levels {
    int count;
    level at[MOST_LEVELS]; /* the finest first */
    struct intensities {
        double mean, scale;
        double range[2]; /* after scaling */
    } intensities[2];
} levels;

vxg_status open_levels(vxg_job *job, const pyramid pair[2], vxg_object *start, bool shares_factors,
                       levels *self);
void close_levels(levels *self);

/* Adds room for what a field may pull in from beyond the grid, and says how many voxels that is. */
vxg_info with_margins(vxg_info grid, double *margins);
/* The nodes reach the last voxel, or one beyond it. */
vxg_info nodes_for(const vxg_info *grid);
/* On the nodes: the fixed image, with a component for each voxel of a cell. */
vxg_filter *add_cells(vxg_job *job, const level *self);
vxg_filter *add_moving(vxg_job *job, const level *self);

/* The geometric mean, over the axes of more than one voxel. */
static inline double mean_spacing(const vxg_info *grid)
{
    double mean = 1;
    int axes = 0;
    for (int axis = 0; axis < grid->dimension; axis++) {
        mean *= grid->size[axis] > 1 ? grid->spacing[axis] : 1;
        axes += grid->size[axis] > 1;
    }
    return axes ? pow(mean, 1.0 / axes) : grid->spacing[0];
}

/* ---- Passes ---- */

typedef enum metric_kind { MEAN_SQUARES, CORRELATION, MATTES, LOCAL_CORRELATION } metric_kind;

/* Lengths are in mean spacings of the nodes. */
typedef struct setting {
    double window;      /* the sigma of local correlation */
    double smoothing;   /* the sigma of the force */
    double shear, bulk; /* the weights of the field's squared gradient and divergence */
} setting;

/* One loop at one level. */
typedef struct pass {
    const level *level;
    const struct intensities *intensities;
    metric_kind metric;
    int64_t iterations;
    setting settings;
    vxg_image *field; /* the start, on any nodes; or NULL */
} pass;

/* What a pass lists before the metric of each iteration, which is NaN without any overlap. */
enum { ROUGHNESS, AGREEMENT, FINDINGS };

/* A steps_builder for a pass. Its results are the field and that list. */
vxg_status build_pass(vxg_job *job, const void *data, vxg_filter **results);

/* The field on the nodes of `grid`, with the edge continued beyond its own. Zeros for NULL. */
vxg_filter *add_refinement(vxg_job *job, vxg_filter *grid, vxg_filter *field);

typedef struct force {
    vxg_filter *vectors;  /* in each cell, how fast the metric improves along each axis */
    vxg_filter *measurer; /* of `metric` and `agreement` */
} force;

force add_correlation_force(vxg_job *job, const pass *plan, vxg_filter *field, vxg_filter *cells,
                            vxg_filter *moving);
force add_information_force(vxg_job *job, const pass *plan, vxg_filter *field, vxg_filter *cells,
                            vxg_filter *moving);

/* A Gaussian. A `lag` of 0.25 also takes values from the cells to their nodes. */
vxg_filter *add_node_smoothing(vxg_job *job, vxg_filter *from, int output, double sigma,
                               double lag);

/* A field nearby whose Jacobian is positive everywhere. */
vxg_filter *add_unfolding(vxg_job *job, vxg_filter *field);

#endif
