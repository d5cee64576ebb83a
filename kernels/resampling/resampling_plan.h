/* What the host tells the kernels that resample. */
#ifndef KERNELS_RESAMPLING_PLAN_H
#define KERNELS_RESAMPLING_PLAN_H

enum { NEAREST_NEIGHBOR, LINEAR, BSPLINE };
/* What the one displacement field is beyond its edges. Any other chain goes by a vxg_point_map. */
enum { NO_FIELD, FIELD_ENDS, FIELD_CONTINUES, ANY_CHAIN };
/* How a kernel gets at the coefficients of a B-spline. */
enum { TAP_BY_TAP, BY_COLUMN, BY_BOX };
enum { LONGEST_AXIS = 1 << 30 };

/* An axis of an image that is read, and the indices that its view holds. */
typedef struct lookup_axis {
    int64_t stride;
    int length, first, last;
} lookup_axis;

/* A map has a row for each axis: the factors of x, y and z, and then a constant. */
typedef struct resampling_plan {
    double to_input[3][4], to_field[3][4]; /* from the output's indices to theirs, or to points */
    double displaced[3][4];                /* from millimetres to the input's indices */
    lookup_axis input[3], field[3];
    int64_t index[3], size[3]; /* of the piece of output */
    int method, run;           /* on the device; a block marches `run` steps */
} resampling_plan;

/* A pass of the B-spline's prefilter along the middle axis of an inner x length x outer array. */
typedef struct prefilter_pass {
    int64_t inner, outer;
    int input_length, output_length, shift;
} prefilter_pass;

/* The inverse of the sampled cubic B-spline has the taps gain * pole^|j|. */
#define SPLINE_POLE (-0.26794919243112270647)
#define SPLINE_GAIN 1.73205080756887729353

/* Mirrors about 0 and about `last`, without repeating either. */
VXG_INLINE int reflected(int index, int last)
{
    while (index < 0 || index > last)
        index = last == 0 ? 0 : index < 0 ? -index : last - (index - last);
    return index;
}

#endif
