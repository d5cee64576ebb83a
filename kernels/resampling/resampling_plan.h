/* What the host tells the kernels that resample. */
#ifndef KERNELS_RESAMPLING_PLAN_H
#define KERNELS_RESAMPLING_PLAN_H

/* BSPLINE is the cubic one. The last two weigh a window, and take its sum or its heaviest label. */
enum { NEAREST_NEIGHBOR, LINEAR, BSPLINE, WINDOWED, VOTED };
/* A window is a B-spline's order, or one of these. The last five shape a sinc. */
enum { HIGHEST_ORDER = 5, MOST_TAPS = 10 };
enum { GAUSSIAN = 6, LABEL_GAUSSIAN, LABEL_LINEAR, HAMMING, COSINE, WELCH, LANCZOS, BLACKMAN };
/* What the one displacement field is beyond its edges. Any other chain goes by a vxg_point_map. */
enum { NO_FIELD, FIELD_ENDS, FIELD_CONTINUES, ANY_CHAIN };
/* How a kernel gets at the coefficients of a B-spline. */
enum { TAP_BY_TAP, BY_COLUMN, BY_BOX };
enum { LONGEST_AXIS = 1 << 30, LONGEST_SERIES = 65535 };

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
    int window;
    int64_t first_frame, frame; /* in a series: the samples before the piece's first, and in each */
} resampling_plan;

/* A pass of the B-spline's prefilter along the middle axis of an inner x length x outer array. */
typedef struct prefilter_pass {
    int64_t inner, outer;
    int input_length, output_length, shift;
    double pole, gain; /* the taps are gain * pole^|j| */
} prefilter_pass;

/* Those of the cubic B-spline, the only one that is filtered in f32. */
#define SPLINE_POLE (-0.26794919243112270647)
#define SPLINE_GAIN 1.73205080756887729353

VXG_INLINE int count_taps(int window)
{
    return window <= HIGHEST_ORDER    ? window + 1
           : window == GAUSSIAN       ? 8
           : window == LABEL_GAUSSIAN ? 3
           : window == LABEL_LINEAR   ? 2
                                      : MOST_TAPS;
}

/* Mirrors about 0 and about `last`, without repeating either. */
VXG_INLINE int reflected(int index, int last)
{
    while (index < 0 || index > last)
        index = last == 0 ? 0 : index < 0 ? -index : last - (index - last);
    return index;
}

#endif
