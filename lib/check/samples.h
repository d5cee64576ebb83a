/* What the kit's files share. Like any program, they have only the library's public functions. */
#ifndef CHECK_SAMPLES_H
#define CHECK_SAMPLES_H

#include <voxgraft/check.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        vxg_status try_status = (call);                                                            \
        if (try_status != VXG_OK)                                                                  \
            return try_status;                                                                     \
    } while (0)

/* Puts a subject and a colon before the message, unless `status` is VXG_OK. Returns `status`. */
vxg_status kit_blame(vxg_status status, const char *subject);

/* A long double holds every 64-bit integer. */
long double kit_sample(const void *voxels, vxg_type type, int64_t number);
void kit_index(const vxg_info *info, int64_t number, int64_t index[VXG_AXES]);
/* In [0, 1), and fixed by its arguments. */
double kit_chance(uint64_t seed, int64_t number);

typedef double sample_rule(const void *data, const vxg_info *info, int64_t number);
vxg_image *kit_image(const vxg_info *info, sample_rule *rule, const void *data);
/* A copy on the host of a box of voxels, or of all if `index` is NULL. */
vxg_image *kit_copy(vxg_image *image, const int64_t *index, const int64_t *size);

typedef struct phrase {
    char text[128];
} phrase;

/* Such as "u8 13x11 with 3 components". */
phrase phrase_of_info(const vxg_info *info);

#endif
