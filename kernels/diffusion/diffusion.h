/* One voxel's step of each diffusion scheme, for the host and the kernels alike. The including file
 * defines `real`, power_of_two, inverse_root, root, quotient and positive_part.
 *
 * `u` points at the voxel in an array that holds its neighbours 1, NEXT_ROW and `z` places away.
 * In a plane, `z` is 0. A face's flux is the same expression from both sides, so that a compiler
 * that sees both computes it once. */
enum { NEXT_ROW = 3 };

typedef struct coefficients {
    real x, y, z; /* scale / spacing */
    real time, decay;
} coefficients;

VXG_INLINE coefficients coefficients_for(const diffusion_step *step, conductance flow)
{
    const coefficients made = {
        (real)(step->rate[0] * flow.scale), (real)(step->rate[1] * flow.scale),
        (real)(step->rate[2] * flow.scale),
        flow.decay == 0 ? 0 : (real)(step->time * flow.inverse_scale), (real)flow.decay};
    return made;
}

VXG_INLINE real central(const real *u, int along)
{
    return u[along] - u[-along];
}

VXG_INLINE real squared_gradient(const real *u, int z, coefficients by)
{
    const real gx = central(u, 1) * (by.x / 2), gy = central(u, NEXT_ROW) * (by.y / 2);
    const real gz = central(u, z) * (by.z / 2), in_plane = fma(gy, gy, gx * gx);
    return z ? fma(gz, gz, in_plane) : in_plane;
}

/* The same, but 0 beside a NaN or an infinity, which must not spoil the mean for all voxels. */
VXG_INLINE real counted_gradient(const real *u, int z, coefficients by)
{
    const real rises = central(u, 1) + central(u, NEXT_ROW) + (z ? central(u, z) : 0);
    return fabs(rises) < INFINITY ? squared_gradient(u, z, by) : 0;
}

/* ---- Curvature flow: the second derivatives along the level surface ---- */

VXG_INLINE real second_derivative(const real *u, int along, real rate)
{
    return ((u[along] - u[0]) - (u[0] - u[-along])) * (rate * rate);
}

/* Minus twice the mixed derivative. */
VXG_INLINE real twist(const real *u, int first, int second, real rates)
{
    return (central(u - second, first) - central(u + second, first)) * (rates / 2);
}

VXG_INLINE real curvature_speed(const real *u, int z, coefficients by)
{
    const int y = NEXT_ROW;
    const real gx = central(u, 1) * (by.x / 2), xx = second_derivative(u, 1, by.x);
    const real gy = central(u, y) * (by.y / 2), yy = second_derivative(u, y, by.y);
    const real gz = central(u, z) * (by.z / 2), zz = second_derivative(u, z, by.z);
    real with_gx = fma(gy, twist(u, 1, y, by.x * by.y), gx * (z ? yy + zz : yy));
    real with_gy = gy * (z ? xx + zz : xx);
    if (z) {
        with_gx = fma(gz, twist(u, 1, z, by.x * by.z), with_gx);
        with_gy = fma(gz, twist(u, y, z, by.y * by.z), with_gy);
    }
    const real in_plane = fma(gy, with_gy, gx * with_gx), squares = squared_gradient(u, z, by);
    const real sum = z ? fma(gz, gz * (xx + yy), in_plane) : in_plane;
    const real speed = quotient(sum, squares);
    /* A gradient within round-off of 0 has no direction. ITK's limit for that is the most. */
    const real round_off = fma(u[0] * (by.x * by.x * (real)1e-13), u[0], (real)1e-290);
    return (squares < (real)1e-9) & (squares < round_off) ? 0 : speed;
}

/* ---- Anisotropic diffusion: the fluxes through the voxel's faces ---- */

VXG_INLINE real slope(const real *u, int along, real rate)
{
    return (u[along] - u[0]) * rate;
}

/* Through the face between u[0] and u[along]. The other axes are `first` and, unless 0, `second`.
 */
VXG_INLINE real flux(diffusion_scheme scheme, const real *u, real decay, int along, real rate,
                     int first, real first_rate, int second, real second_rate)
{
    const real normal = slope(u, along, rate);
    const real a = (central(u, first) + central(u + along, first)) * (first_rate / 4);
    const real b = (central(u, second) + central(u + along, second)) * (second_rate / 4);
    const real in_plane = fma(a, a, normal * normal);
    const real squares = second ? fma(b, b, in_plane) : in_plane;
    const real flow = normal * power_of_two(squares * decay);
    return scheme == CURVATURE_DIFFUSION ? flow * inverse_root(squares + (real)1e-10) : flow;
}

VXG_INLINE real net_flux(diffusion_scheme scheme, const real *u, real decay, int along, real rate,
                         int first, real first_rate, int second, real second_rate)
{
    return flux(scheme, u, decay, along, rate, first, first_rate, second, second_rate) -
           flux(scheme, u - along, decay, along, rate, first, first_rate, second, second_rate);
}

/* Adds the squared slopes towards those of two neighbours that lie in the direction `sign`. */
VXG_INLINE real add_upwind(real squares, const real *u, int along, real rate, real sign)
{
    const real ahead = positive_part(slope(u, along, rate) * sign);
    const real behind = positive_part(-slope(u - along, along, rate) * sign);
    return fma(ahead, ahead, fma(behind, behind, squares));
}

VXG_INLINE real diffusion_speed(diffusion_scheme scheme, const real *u, int z, coefficients by)
{
    const int y = NEXT_ROW;
    real speed = net_flux(scheme, u, by.decay, 1, by.x, y, by.y, z, by.z) +
                 net_flux(scheme, u, by.decay, y, by.y, 1, by.x, z, by.z);
    if (z)
        speed += net_flux(scheme, u, by.decay, z, by.z, 1, by.x, y, by.y);
    if (scheme == GRADIENT_DIFFUSION)
        return speed;
    const real sign = speed > 0 ? 1 : -1;
    const real in_plane = add_upwind(add_upwind(0, u, 1, by.x, sign), u, y, by.y, sign);
    return speed * root(z ? add_upwind(in_plane, u, z, by.z, sign) : in_plane);
}

VXG_INLINE real stepped(diffusion_scheme scheme, const real *u, int z, coefficients by)
{
    if (scheme == UNCHANGED)
        return u[0];
    const real speed =
        scheme == CURVATURE_FLOW ? curvature_speed(u, z, by) : diffusion_speed(scheme, u, z, by);
    return fma(by.time, speed, u[0]);
}
