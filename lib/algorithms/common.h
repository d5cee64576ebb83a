/* What the algorithms share: checks of their views, keys, and the stages of their progress. */
#ifndef ALGORITHMS_COMMON_H
#define ALGORITHMS_COMMON_H

#include "core/error.h"
#include "core/region.h"

#include <voxgraft/algorithms.h>

#include "kernels/common/keys.h"

/* Such a function is compiled anew for its caller's constants and instruction set. */
#define INLINED static inline __attribute__((always_inline))

#define REFUSE(...) vxg_fail(VXG_ERROR_ARGUMENT, __VA_ARGS__)

/* The part of a hook's work that its progress is reported on. */
typedef struct stage {
    double from, to;
} stage;

/* Whether the job can run the algorithm. If so, `whole` is the caller's stage. */
bool algorithm_begin(vxg_job *job, const char *function, stage *whole);
/* Reports progress on a part of the caller's stage from now on. */
vxg_status enter_part(vxg_job *job, stage whole, double from, double to);
/* Gives the caller its stage back, and makes a failure the job's. */
vxg_status algorithm_end(vxg_job *job, const char *function, stage whole, vxg_status status);

enum {
    TO_LOAD = 1,
    TO_STORE = 2,
    IN_MEMORY = 4 /* through its pointer, which a filter with VXG_FUSES lacks */
};

/* Checks that a view allows these `uses`, and has at least `samples`. */
vxg_status check_view(const char *name, const vxg_view *view, unsigned uses, int64_t samples);
/* Checks that a view's type can number so many samples. */
vxg_status check_indices(const char *name, const vxg_view *view, int64_t samples);
/* NULL for no view. */
void *memory_of(const vxg_view *view);

/* vxg_job_read_back, for use inside an algorithm. */
vxg_status read_back(vxg_job *job, const vxg_view *view, int64_t offset, int64_t count, void *to);

vxg_status check_order(vxg_order order);
vxg_type unsigned_type(vxg_type type);
key_order order_of(vxg_type type, vxg_order order);

INLINED uint64_t get_word(const void *words, size_t size, int64_t index)
{
    return size == 1   ? ((const uint8_t *)words)[index]
           : size == 2 ? ((const uint16_t *)words)[index]
           : size == 4 ? ((const uint32_t *)words)[index]
                       : ((const uint64_t *)words)[index];
}

INLINED void put_word(void *words, size_t size, int64_t index, uint64_t word)
{
    if (size == 1)
        ((uint8_t *)words)[index] = (uint8_t)word;
    else if (size == 2)
        ((uint16_t *)words)[index] = (uint16_t)word;
    else if (size == 4)
        ((uint32_t *)words)[index] = (uint32_t)word;
    else
        ((uint64_t *)words)[index] = word;
}

/* Calls an INLINED function with the size of a sample as a constant, and then the other arguments.
 */
#define WITH_SIZE(function, size, ...)                                                             \
    ((size) == 1   ? function(1, __VA_ARGS__)                                                      \
     : (size) == 2 ? function(2, __VA_ARGS__)                                                      \
     : (size) == 4 ? function(4, __VA_ARGS__)                                                      \
                   : function(8, __VA_ARGS__))

#endif
