/* For filters that fuse the segmentations of several raters, which are their inputs. */
#ifndef FILTERS_LABELS_RATERS_H
#define FILTERS_LABELS_RATERS_H

#include "labels/changes.h"

#define RATER_INPUTS                                                                               \
    .inputs = 1, .optional_inputs = VXG_MAX_INPUTS - 1, .outputs = 1, .types = VXG_INTEGER_TYPES
#define THREE_RATERS                                                                               \
    "in2=@c " TWO_RATERS " , @in0 ! expression sum(index)/12+0.2 output_pixel_type=u8 name=c"
#define LABEL_FOR_UNDECIDED_PIXELS                                                                 \
    {                                                                                              \
        "label_for_undecided_pixels", VXG_REAL, VXG_OPTIONAL, NULL, ANY_NUMBER,                    \
            .help = "What a tie gives; by default one more than the highest label."                \
    }

/* A vote is a label's bits with the sign flipped, so that votes rise as the labels do. */
typedef struct vote_patterns {
    int raters;
    int64_t count;
    uint64_t sign;         /* the bit that is flipped */
    const uint64_t *votes; /* of each pattern, `pitch` apart */
    int64_t pitch;
    const double *voxels; /* how many have each pattern */
    uint64_t *results;    /* for each pattern, the bits of a sample of the output */
} vote_patterns;

/* A whole data hook. It lists the distinct patterns of votes on the host, in a fixed order, has
 * `decide` give their results, and paints those. */
vxg_status decide_by_pattern(vxg_job *job, vxg_status decide(vxg_job *job, vote_patterns *of));

/* A generate_output_information for a filter with LABEL_FOR_UNDECIDED_PIXELS. */
vxg_status check_undecided(vxg_job *job);
/* A parameter's value as a vote. */
uint64_t vote_for(vxg_job *job, const char *parameter);
/* Gives the vote for a tie, and says whether the type has one. If not, a tie must refuse_tie. */
bool find_undecided(vxg_job *job, uint64_t highest, uint64_t *vote);
vxg_status refuse_tie(void);
/* Whether one of `count` votes is the most frequent. */
bool find_majority(const uint64_t *given, int count, uint64_t *winner);

/* A whole data hook. */
vxg_status vote_by_voxel(vxg_job *job);

#endif
