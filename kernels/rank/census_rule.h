/* What a census makes of a voxel and its count, for the host and the kernel alike. */
#ifndef KERNELS_CENSUS_RULE_H
#define KERNELS_CENSUS_RULE_H

/* Which voxels a birth can change. */
enum { CENSUS_NONE, CENSUS_ONE_VALUE, CENSUS_ALL };

/* Values are the bits of samples. Thresholds are at most one more than the largest count. */
typedef struct census_rule {
    uint64_t counted, born_from, born_as, dying, dead, rest;
    uint32_t birth, survival;
} census_rule;

#endif
