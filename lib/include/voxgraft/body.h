/* A body is the arithmetic for one voxel, written once. The library walks over the image: in vector
 * code on the host, and in a kernel on the device. docs/bodies.md is the manual.
 *
 *     VXG_BODY(sharpen, (real amount), {
 *         OUT(0, IN(0) + amount * (2 * IN(0) - IN(0, -STEP(0)) - IN(0, STEP(0))));
 *     });
 *     ... .traversal = VXG_TRAVERSAL(&sharpen, .radius = {1}), in the descriptor
 *
 * Only this header defines names without the prefix vxg. It takes the place of <tgmath.h>. */
#ifndef VOXGRAFT_BODY_H
#define VOXGRAFT_BODY_H

#include <voxgraft/body_host.h>
#include <voxgraft/loop.h>
#include <voxgraft/maths.h>
#include <voxgraft/point_map.h>
#include <voxgraft/traversal.h>

/* Defines the static vxg_body `name`. `real` is float or double, as the images need. Each parameter
 * gets the filter's parameter of its name, as one of these types:
 *
 *     real, double, int, int64_t, bool                 one value
 *     const real *, const double *, const int64_t *    a list, or a value for each axis
 *     const vxg_point_map *                            a transform, for vxg_map_point
 *
 * or it names a total, and has one of the five types below. */
#define VXG_BODY(name, parameters, ...)                                                            \
    VXG_BODY_DEFINE(name, #parameters, #__VA_ARGS__, parameters, __VA_ARGS__)

/* The same for 2 or 3 axes, with a `real` that is always float. It compiles in a third of the time.
 */
#define VXG_BODY_F32(name, parameters, ...)                                                        \
    VXG_BODY_DEFINE_F32(name, #parameters, #__VA_ARGS__, parameters, __VA_ARGS__)

typedef int vxg_sum, vxg_minimum, vxg_maximum;
typedef int vxg_moments;
typedef int vxg_sums; /* as many as the traversal says, numbered `name + 0` and up */

/* Defines a body that runs once, after the last voxel. Besides the filter's parameters, it takes a
 * total as a double, a vxg_sums or vxg_moments as a const double *, and a measurement to write as a
 * double *. */
#define VXG_FINISH(name, parameters, ...)                                                          \
    VXG_BODY_DEFINE_FINISH(name, #parameters, #__VA_ARGS__, parameters, __VA_ARGS__)

/* ---- What a body may use. `return` ends the voxel. ---- */

/* IN(input), IN(input, step) and IN(input, step, component): this voxel or a neighbour. */
#define IN(...) VXG_BODY_READ(real, VXG_BODY_IN, in, __VA_ARGS__, 0, 0, )
/* OUT(output, value) and OUT(output, component, value). What is not written is 0. */
#define OUT(output, ...) VXG_BODY_WRITE(real, VXG_BODY_OUT, output, __VA_ARGS__)
/* The same as an int64_t, which keeps all the bits of any label. */
#define IN_INTEGER(...) VXG_BODY_READ(int64_t, VXG_BODY_IN_INTEGER, integers, __VA_ARGS__, 0, 0, )
#define OUT_INTEGER(output, ...) VXG_BODY_WRITE(int64_t, VXG_BODY_OUT_INTEGER, output, __VA_ARGS__)

/* The way to a neighbour. Steps can be added, and multiplied by an integer. */
typedef int64_t vxg_step;
#define STEP(axis)                                                                                 \
    ((axis) >= DIMENSION ? 0                                                                       \
     : vxg_checks        ? (vxg_step)1 << 16 * (axis)                                              \
     : (axis) == 0       ? 1                                                                       \
                         : vxg_row->step[axis])

#define FOR_AXES(axis) VXG_BODY_UNROLL for (int axis = 0; axis < DIMENSION; axis++)
#define FOR_SIDES(side) VXG_BODY_UNROLL for (int side = -1; side <= 1; side += 2)
/* Numbers the corners of the box from this voxel to the next ones. Bit k is the side along axis k.
 */
#define FOR_CORNERS(corner) VXG_BODY_UNROLL for (int corner = 0; corner < 1 << DIMENSION; corner++)
#define TO_CORNER(corner)                                                                          \
    ((1 & (corner)) * STEP(0) + (1 & (corner) >> 1) * STEP(1) + (1 & (corner) >> 2) * STEP(2) +    \
     (1 & (corner) >> 3) * STEP(3))
/* Any other loop of up to 16 turns whose length is known. */
#define FOR_FIRST(i, count) VXG_BODY_UNROLL for (int i = 0; i < (count); i++)
/* Goes over the box of the radius, x fastest. Inside, OFFSET(axis) is the step's length there. */
#define FOR_NEIGHBOURS(step) VXG_BODY_FOR_NEIGHBOURS(step)
#define OFFSET(axis) ((axis) == 0 ? vxg_dx : (axis) == 1 ? vxg_dy : (axis) == 2 ? vxg_dz : vxg_dt)

/* The grid, and this voxel's place in it. A point is a double, in millimetres. */
#define DIMENSION vxg_dimension
#define RADIUS(axis)                                                                               \
    ((axis) >= DIMENSION ? 0 : vxg_radius ? vxg_radius : (int)vxg_row->grid.radius[axis])
#define SIZE(axis) (vxg_row->grid.size[axis])
#define SPACING(axis) ((real)vxg_row->grid.spacing[axis])
#define DIRECTION(row, column) ((real)vxg_row->grid.direction[row][column])
#define INDEX(axis) (vxg_row->index[axis] + VXG_BODY_LANE(axis))
#define POINT(axis) VXG_BODY_POINT(axis)

/* Of any input. One that is not connected has no components. */
#define COMPONENTS(input) (vxg_row->components[input])
#define INPUT_SIZE(input, axis) (vxg_images->of[input].size[axis])
/* AT(input, index) and AT(input, index, component): any voxel, or the nearest that there is. */
#define AT(...) VXG_BODY_LOOK_UP(vxg_body_at, __VA_ARGS__, 0, )
/* ENTRY(input, number) and ENTRY(input, number, component): the same for a table of one axis. */
#define ENTRY(...) VXG_BODY_LOOK_UP(vxg_body_entry, __VA_ARGS__, 0, )
/* SAMPLE(input, point) and SAMPLE(input, point, component): a vxg_sampled, interpolated linearly.
 */
#define SAMPLE(...) VXG_BODY_LOOK_UP(vxg_body_sample, __VA_ARGS__, 0, )
/* INTERPOLATE(input, position) and so on: a quicker one, at a position of reals that count voxels.
 * Its gradient is for each voxel, and a NaN in any of the voxels around spreads. */
#define INTERPOLATE(...) VXG_BODY_LOOK_UP(vxg_body_interpolate, __VA_ARGS__, 0, )
/* Where a point lies along an axis of an input, in voxels. */
#define POSITION_IN(input, point, axis)                                                            \
    vxg_body_position(&vxg_images->of[input], DIMENSION, point, axis)

/* Totals are kept in f64, and merged in a fixed order. The extremes skip NaN. */
#define SUM(total, value) ((void)(*VXG_BODY_TOTAL(VXG_BODY_SUM, total) += (value)))
#define MINIMUM(total, value) vxg_body_lower(VXG_BODY_TOTAL(VXG_BODY_MINIMUM, total), value)
#define MAXIMUM(total, value) vxg_body_raise(VXG_BODY_TOTAL(VXG_BODY_MAXIMUM, total), value)
/* Gives the count, the mean and the sum of the squared distances from it, in one pass. */
#define MOMENTS(total, value)                                                                      \
    vxg_body_add_moments(VXG_BODY_WORD(total, 0), VXG_BODY_WORD(total, 1),                         \
                         VXG_BODY_WORD(total, 2), VXG_BODY_WORD(total, 3), value)
/* Adds to a sample of the last output, in fixed point. A bin that it lacks is skipped. */
#define ADD_TO_BIN(bin, weight) vxg_body_add_to_bin(vxg_row, vxg_lane, bin, weight)

/* Along a line: reals that start as 0. A STATE lasts from voxel to voxel, and a KEPT stays with its
 * voxel from pass to pass. Even passes go forward, and odd ones back. */
#define STATE(number) (*VXG_BODY_CELL(real, VXG_BODY_STATE, vxg_row->state, 0, number))
#define KEPT(number) (*VXG_BODY_CELL(real, VXG_BODY_KEPT, vxg_row->kept, 0, number))
#define PASS (vxg_row->pass)
#define POSITION (vxg_row->position)
#define LENGTH (vxg_row->length)

/* Fails the update with this string literal, unless the condition holds for every voxel. */
#define REQUIRE(condition, message)                                                                \
    ((void)(vxg_row->failures[vxg_lane] = (condition) ? vxg_row->failures[vxg_lane] : "" message))

#endif
