/* The weightings of projections before FDK's ramp filter, for the host and the kernel alike.
 *
 * A ray has its source's angle beta, and the angle alpha from the line through the axis. Its
 * opposite, which runs along the same line, has beta + pi + 2 alpha and -alpha. FDK halves every
 * ray, so the weights of the two must add up to 2. They must also be smooth along a row, or else
 * the ramp filter makes streaks. */
enum { NO_WEIGHTS, DISPLACED_WEIGHTS, PARKER_WEIGHTS, OPPOSITE_WEIGHTS, FDK_WEIGHTS };
enum { MOST_HOLES = 16 };

/* All doubles, so that it travels as a table. Angles are in radians. */
typedef struct weighted_view {
    double distance, length; /* from the source to the isocentre and to the detector */
    double projection_x, source_x;
    double handedness; /* -1 if the detector is mirrored, and else 1 */
    double beta;
    double factor;        /* of all its pixels */
    double tilt, v_shift; /* FDK */
} weighted_view;

/* The parts of the turn that have no views, the widest first. */
typedef struct orbit_holes {
    int64_t count;
    double middle[MOST_HOLES], half_width[MOST_HOLES];
} orbit_holes;

typedef struct weighting {
    double step;      /* between views, typically */
    double overlap;   /* how far a shifted detector reaches to both sides */
    double extension; /* how far beyond that the short side's last pixel fades into the padding */
    double side;      /* the sign of its long side, or 0 if it is centred */
    double u_first, u_step, v_first, v_step;  /* of the output's piece */
    int64_t input_width, output_width, shift; /* the input's column 0 is the output's `shift` */
    int64_t height, views;
    orbit_holes holes;
} weighting;

VXG_INLINE double source_radius(const weighted_view *view)
{
    return sqrt(view->distance * view->distance + view->source_x * view->source_x);
}

/* Where a column's rays cross the line through the isocentre that is normal to the source's. */
VXG_INLINE double untilted(const weighted_view *view, double u)
{
    if (view->length == 0)
        return view->handedness * (u + view->projection_x);
    const double radius = source_radius(view);
    const double tilted =
        view->source_x + (u + view->projection_x - view->source_x) * view->distance / view->length;
    return view->handedness * tilted * fabs(view->distance) /
           (radius - tilted * view->source_x / radius);
}

VXG_INLINE double alpha_at(const weighted_view *view, double place)
{
    return view->length == 0 ? 0 : -atan(place / source_radius(view));
}

/* Wang, Med. Phys. 29 (2002). */
VXG_INLINE double displaced_weight(const weighting *all, const weighted_view *view, double place)
{
    const double half_pi = 1.5707963267948966;
    if (fabs(place) >= all->overlap)
        return place > 0 ? 1 + all->side : place < 0 ? 1 - all->side : 1;
    const double fraction = view->length == 0
                                ? place / all->overlap
                                : alpha_at(view, place) / alpha_at(view, all->overlap);
    return 1 + all->side * sin(half_pi * fraction);
}

/* Parker, Med. Phys. 9 (1982), doubled. Here beta counts from the arc's start. */
VXG_INLINE double parker_weight(double delta, double beta, double alpha)
{
    const double pi = 3.141592653589793, rising = delta - alpha, falling = delta + alpha;
    double taper = 1;
    if (beta <= 2 * rising)
        taper = rising > 0 ? sin(pi * beta / (4 * rising)) : 0;
    else if (beta > pi - 2 * alpha)
        taper = falling > 0 ? sin(pi * fmax(pi + 2 * delta - beta, 0.0) / (4 * falling)) : 0;
    return 2 * taper * taper;
}

/* Rises from 0 to 1 as x does. */
VXG_INLINE double smooth_step(double x)
{
    const double t = fmin(fmax(x, 0.0), 1.0);
    return t * t * (3 - 2 * t);
}

/* The same angle between -pi and pi. */
VXG_INLINE double wrapped(double angle)
{
    const double turn = 6.283185307179586;
    return angle - turn * rint(angle / turn);
}

/* 0 in a hole, and 1 from 30 degrees beyond its ends. */
VXG_INLINE double presence(const orbit_holes *holes, double beta)
{
    const double fading = 3.141592653589793 / 6;
    double product = 1;
    for (int64_t i = 0; i < holes->count; i++)
        product *=
            smooth_step((fabs(wrapped(beta - holes->middle[i])) - holes->half_width[i]) / fading);
    return product;
}

/* A ray and its opposite share in proportion to how far each is from the ends of the arcs and from
 * the detector's short edge (after Noo et al., Phys. Med. Biol. 47, 2002).
 *
 * Where that edge cuts the object and no opposite helps, the ramp would make a bright rim. So the
 * fading copies of the last pixel count as rays too, with so little trust that any real one wins.
 */
VXG_INLINE double opposite_weight(const weighting *all, const weighted_view *view, double place)
{
    const double pi = 3.141592653589793, on_detector = displaced_weight(all, view, place);
    const double trust = all->extension > 0 ? 0.01 : 0;
    const double own = presence(&all->holes, view->beta) * (on_detector + trust);
    const double opposite = presence(&all->holes, view->beta + pi + 2 * alpha_at(view, place)) *
                            (2 - on_detector + trust);
    const double beyond = -all->side * place - all->overlap;
    const double fading = trust > 0 ? smooth_step(1 - beyond / all->extension) : 1;
    return fading * (opposite > 0 ? 2 * own / (own + opposite) : 2);
}

/* An arc that is short of 180 degrees and the fan misses some outer lines, which would shade the
 * whole picture. A ray that is `beyond` the angle that the arc allows lacks that much on each end,
 * so the views at a `distance` of up to twice that make up for it. The factor is at most 2. */
VXG_INLINE double compensation(double distance, double beyond, double step)
{
    if (beyond <= 0)
        return 1;
    /* The end view's weight would else jump from 0. */
    const double onset = smooth_step((distance + beyond) / step);
    return onset * (1 + fmax(1 - distance / (2 * beyond), 0.0));
}

VXG_INLINE double short_scan_weight(int kind, const weighting *all, const weighted_view *view,
                                    double place)
{
    const double pi = 3.141592653589793, alpha = alpha_at(view, place);
    const double arc = 2 * (pi - all->holes.half_width[0]), delta = fmax(arc - pi, 0.0) / 2;
    const double beta = fmax(arc / 2 + wrapped(view->beta - all->holes.middle[0] - pi), 0.0);
    const double weight = kind == PARKER_WEIGHTS ? parker_weight(delta, beta, alpha)
                                                 : opposite_weight(all, view, place);
    return weight * compensation(alpha > 0 ? beta : arc - beta, fabs(alpha) - delta, all->step);
}

/* A pixel's weight is factor / sqrt(squares + v * v) where `squares` is positive, else `factor`. */
typedef struct column_weight {
    float factor, squares;
} column_weight;

VXG_INLINE column_weight weight_of_column(int kind, const weighting *all, const weighted_view *view,
                                          int64_t column)
{
    const double u = all->u_first + all->u_step * (double)column;
    column_weight weight = {kind == NO_WEIGHTS ? 1 : (float)view->factor, 0};
    if (kind == DISPLACED_WEIGHTS) {
        weight.factor = (float)displaced_weight(all, view, untilted(view, u));
    } else if (kind == PARKER_WEIGHTS || kind == OPPOSITE_WEIGHTS) {
        weight.factor =
            (float)(view->factor * short_scan_weight(kind, all, view, untilted(view, u)));
    } else if (kind == FDK_WEIGHTS && view->length != 0) {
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
