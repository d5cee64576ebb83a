/* Between images and the keys that reconstructions and watersheds work on. */
#ifndef FILTERS_RECONSTRUCTION_RELIEF_H
#define FILTERS_RECONSTRUCTION_RELIEF_H

#include "family.h"

#include <math.h>
#include <voxgraft/algorithms.h>

#include "kernels/reconstruction/relief.h"

/* Returns the status of a call that fails. */
#define ENSURE(call)                                                                               \
    do {                                                                                           \
        const vxg_status ensured = (call);                                                         \
        if (ensured != VXG_OK)                                                                     \
            return ensured;                                                                        \
    } while (0)

#define SEED(name)                                                                                 \
    {                                                                                              \
        name, VXG_INTEGER, VXG_PER_AXIS, "0", "[0, inf)", .help = "The index of a voxel."          \
    }
#define HEIGHT                                                                                     \
    {                                                                                              \
        "height", VXG_REAL, 0, "2", "[0, inf)",                                                    \
            .help = "In the image's values. For integers, a fraction is dropped."                  \
    }

/* A voxel's number has 31 bits. Tests lower this limit. */
extern int64_t most_relief_voxels;
/* For generate_output_information. */
vxg_status check_relief_size(vxg_job *job);
/* There too: a parameter that is the index of one voxel. */
vxg_status check_seed(vxg_job *job, const char *parameter);
int64_t seed_offset(vxg_job *job, const char *parameter);

/* The grid of input 0. */
relief_grid grid_of(vxg_job *job, bool is_fully_connected);
key_code code_of(vxg_type type, vxg_order order);
/* The key of the type's last finite value in that order. */
uint64_t last_key(vxg_type type, const key_code *code);

/* Gives new scratch: u64 for values of 64 bits, and else u32. */
const vxg_view *load_keys(vxg_job *job, const vxg_view *in, key_code code);
vxg_status store_keys(vxg_job *job, const vxg_view *keys, key_code code, const vxg_view *out);

/* The memory of new scratch, or NULL. */
void *scratch_memory(vxg_job *job, vxg_type type, int64_t count);

#endif
