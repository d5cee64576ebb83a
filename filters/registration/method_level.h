/* One level of a registration: a loop of warp, metric, derivative and optimiser. */
#ifndef FILTERS_REGISTRATION_METHOD_LEVEL_H
#define FILTERS_REGISTRATION_METHOD_LEVEL_H

#include "registration/method_motion.h"
#include "registration/optimiser.h"

typedef struct level_plan {
    motion motion;
    const char *metric; /* a filter's name, perhaps without "_metric", and any of its parameters */
    double sigma;       /* of the smoothing, in millimetres */
    bool may_shrink;
    vxg_info cells; /* with a sample in each */
    int64_t seed;
    optimiser_settings optimiser; /* but for its shifts and memory */
} level_plan;

/* The metric in each iteration. */
typedef struct metric_course {
    int64_t rows;
    struct course_row {
        int64_t stage, level;
        double metric;
    } * items;
    int64_t stage, level; /* of the rows to come */
} metric_course;

/* In a data hook: gives the optimised transform, and adds to the course. It fails if the images
 * do not overlap. */
vxg_object *optimise_level(vxg_job *job, const level_plan *plan, metric_course *course);

/* Gives the metric at the plan's transform, and its derivative as an image on the host. */
vxg_status evaluate_level(vxg_job *job, const level_plan *plan, double *value,
                          vxg_image **derivative);

/* Gives the squared correlation at the plan's transform. It fails if an image is constant where
 * the two overlap: no metric has a slope there, and some take it for a perfect match. */
vxg_status correlate_level(vxg_job *job, level_plan plan, double *square);
vxg_status fail_as_constant(void);

/* Adds the rows of a level, and goes on to the next. */
vxg_status add_to_course(metric_course *course, int64_t count, const double *values);
/* Makes the course the job's table, with or without the column `stage`. */
vxg_status give_course(vxg_job *job, const metric_course *course, bool has_stages);

#endif
