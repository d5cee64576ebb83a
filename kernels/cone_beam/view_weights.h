/* The three weightings of projections before FDK's ramp filter, for the host and the kernel alike.
 */
enum { NO_WEIGHTS, DISPLACED_WEIGHTS, PARKER_WEIGHTS, FDK_WEIGHTS };

/* All doubles, so that it travels as a table. Angles are in radians. */
typedef struct weighted_view {
    double distance, length; /* from the source to the isocentre and to the detector */
    double projection_x, source_x;
    double beta;                  /* Parker: how far into the scan it lies */
    double factor, tilt, v_shift; /* FDK */
} weighted_view;

typedef struct weighting {
    int64_t kind;
    double delta; /* Parker: half of the arc beyond 180 degrees */
    double overlap,
        side; /* displaced: how far both sides reach; 1 if the long side has the higher u */
    double u_first, u_step, v_first, v_step;  /* of the output's piece */
    int64_t input_width, output_width, shift; /* the input's column 0 is the output's `shift` */
    int64_t height, views;
} weighting;

VXG_INLINE double source_radius(const weighted_view *view)
{
    return sqrt(view->distance * view->distance + view->source_x * view->source_x);
}

/* Where a column's rays cross the line through the isocentre that is normal to the source's. */
VXG_INLINE double untilted(const weighted_view *view, double u)
{
    const double radius = source_radius(view);
    const double tilted =
        view->source_x + (u + view->projection_x - view->source_x) * view->distance / view->length;
    return tilted * fabs(view->distance) / (radius - tilted * view->source_x / radius);
}

/* Wang, Med. Phys. 29 (2002). */
VXG_INLINE double displaced_weight(const weighting *all, const weighted_view *view, double u)
{
    const double half_pi = 1.5707963267948966, place = untilted(view, u),
                 radius = source_radius(view);
    if (fabs(place) >= all->overlap)
        return place > 0 ? 1 + all->side : place < 0 ? 1 - all->side : 1;
    return 1 + all->side * sin(half_pi * atan(place / radius) / atan(all->overlap / radius));
}

/* Parker, Med. Phys. 9 (1982), doubled, since FDK halves for a full turn. */
VXG_INLINE double parker_weight(const weighting *all, const weighted_view *view, double u)
{
    const double pi = 3.141592653589793, alpha = -atan(untilted(view, u) / source_radius(view));
    const double beta = view->beta, rising = all->delta - alpha, falling = all->delta + alpha;
    double taper = 1;
    if (beta <= 2 * rising)
        taper = rising > 0 ? sin(pi * beta / (4 * rising)) : 0;
    else if (beta > pi - 2 * alpha)
        taper = falling > 0 ? sin(pi * fmax(pi + 2 * all->delta - beta, 0.0) / (4 * falling)) : 0;
    return 2 * taper * taper;
}

/* A pixel's weight is factor / sqrt(squares + v * v) where `squares` is positive, else `factor`. */
typedef struct column_weight {
    float factor, squares;
} column_weight;

VXG_INLINE column_weight weight_of_column(const weighting *all, const weighted_view *view,
                                          int64_t column)
{
    const double u = all->u_first + all->u_step * (double)column;
    column_weight weight = {all->kind == NO_WEIGHTS ? 1 : (float)view->factor, 0};
    if (all->kind == DISPLACED_WEIGHTS) {
        weight.factor = (float)displaced_weight(all, view, u);
    } else if (all->kind == PARKER_WEIGHTS) {
        weight.factor = (float)parker_weight(all, view, u);
    } else if (all->kind == FDK_WEIGHTS && view->length != 0) {
        const double across = u + view->projection_x - view->distance * tan(view->tilt);
        weight.factor =
            (float)(view->factor * (view->length * cos(view->tilt) - across * sin(view->tilt)));
        weight.squares = (float)(view->length * view->length + across * across);
    }
    return weight;
}

VXG_INLINE float height_of_row(const weighting *all, const weighted_view *view, int64_t row)
{
    return (float)(all->v_first + all->v_step * (double)row + view->v_shift);
}

VXG_INLINE float weighted(float value, column_weight weight, float v)
{
    return value *
           (weight.squares > 0 ? weight.factor / sqrtf(weight.squares + v * v) : weight.factor);
}
