/* Scan, sort, compaction and front propagation, by the same call in both data hooks. Each gives the
 * same bits on both processors and for any number of threads. docs/algorithms.md is the manual.
 *
 * The first three take a view as a row of samples. They never wait for the device, and suit a
 * filter with VXG_REPEATABLE. All four borrow scratch, which the job holds until the hook returns.
 */
#ifndef VOXGRAFT_ALGORITHMS_H
#define VOXGRAFT_ALGORITHMS_H

#include <voxgraft/filter.h>
#include <voxgraft/front_host.h>

typedef enum vxg_scan_kind { VXG_EXCLUSIVE, VXG_INCLUSIVE } vxg_scan_kind;

/* Prefix sums: of the samples before each one, or up to and with it. They are taken in f64 if
 * `sums` holds floats, and else in 64-bit integers, which wrap. `sums` may be `terms` itself. The
 * first sample of `total`, unless that is NULL, gets the sum of all. */
VXG_API vxg_status vxg_job_scan(vxg_job *job, vxg_scan_kind kind, const vxg_view *terms,
                                const vxg_view *sums, const vxg_view *total);

/* Rising, -0 comes before 0, and NaN after infinity. */
typedef enum vxg_order { VXG_RISING, VXG_FALLING } vxg_order;

/* A stable sort. Values move with their keys; NULL stands for the keys' indices, and with
 * `sorted_values` NULL too there are none. A result has its source's type, and may be that view.
 * With `count`, an i64 on the job's side, only so many samples at the start are read and written.
 */
VXG_API vxg_status vxg_job_sort(vxg_job *job, vxg_order order, const vxg_view *keys,
                                const vxg_view *values, const vxg_view *sorted_keys,
                                const vxg_view *sorted_values, const vxg_view *count);

/* Puts the values where the mask is not 0 at the start of `kept`, in order, as far as it has room.
 * NULL stands for the indices. The first sample of `count` gets how many there are in all. */
VXG_API vxg_status vxg_job_compact(vxg_job *job, const vxg_view *mask, const vxg_view *values,
                                   const vxg_view *kept, const vxg_view *count);

/* Copies samples of a view that lies in memory to the host, in its own type. This waits for the
 * device, so the filter is never replayed. For the count or flag that steers a hook's next pass. */
VXG_API vxg_status vxg_job_read_back(vxg_job *job, const vxg_view *view, int64_t offset,
                                     int64_t count, void *samples);

/* In either hook: vxg_job_column for values that the host has, which are converted to `type`. The
 * column stays on the host. */
VXG_API vxg_status vxg_job_give_column(vxg_job *job, const char *name, vxg_type type, int64_t rows,
                                       vxg_type values_type, const void *values);

/* ---- Fronts ---- */

/* Defines the static vxg_front_rule `name`, for values of the C type `Value` and inputs that are
 * converted to `Input`. The rest is a function's body, which returns a voxel's new value from:
 *
 *     value self, around[neighbours]    around[2 * axis] and the next, unless fully connected
 *     input in[4]                       at this voxel; 0 for an input that is NULL
 *     double spacing[dimension], parameters[8]
 *
 * Axes of one voxel do not count. The rule must come to the same fixed point in any order. */
#define VXG_FRONT_RULE(name, Value, Input, ...)                                                    \
    VXG_RULE_DEFINE(name, Value, Input, #__VA_ARGS__, __VA_ARGS__)

/* A rule for every pixel type, which only compares and copies. Values and inputs come as keys:
 * unsigned integers as wide as the values, in the front's `order`. */
#define VXG_FRONT_RULE_ON_KEYS(name, ...) VXG_RULE_DEFINE_ON_KEYS(name, #__VA_ARGS__, __VA_ARGS__)

/* Goes before each loop in a rule, so that it can become vector code. */
#define VXG_UNROLLED VXG_RULE_UNROLLED

typedef struct vxg_front {
    size_t struct_size;
    const vxg_front_rule *rule;
    const char *source;     /* functions that the rule calls, from VXG_SHARED_SOURCE */
    const vxg_view *values; /* the start, which becomes the result */
    const vxg_view *inputs[VXG_FRONT_INPUTS];
    const vxg_view *grid; /* gives the size and spacing, if `values` is scratch */
    bool fully_connected;
    vxg_order order; /* of keys */
    double outside;  /* what the rule sees beyond the edges, as a value or a key; it saturates */
    double parameters[VXG_FRONT_PARAMETERS];
    uint64_t lowest_first; /* 1 saves work for a causal rule, whose lower values settle first */
    VXG_RESERVED(7);
} vxg_front;

/* vxg_job_propagate(job, VXG_FRONT(&rule, .values = out, .inputs = {mask})); */
#define VXG_FRONT(...) (&(const vxg_front){.struct_size = sizeof(vxg_front), .rule = __VA_ARGS__})

/* Applies the rule until no bit changes. It reports progress and heeds cancellation. It waits for
 * the device now and then, so its filter is never replayed. */
VXG_API vxg_status vxg_job_propagate(vxg_job *job, const vxg_front *front);

#endif
