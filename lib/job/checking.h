/* The checking mode, which turns a hook's silent bugs into errors. Without it, these functions
 * only keep track of the job that runs on each thread. */
#ifndef JOB_CHECKING_H
#define JOB_CHECKING_H

#include "job/job.h"

typedef enum loan_kind {
    LOAN_TO_READ,
    LOAN_TO_FILL, /* an output or the measurements */
    LOAN_TO_EDIT, /* an output that starts with an input's voxels */
    LOAN_OF_SCRATCH
} loan_kind;

/* Memory that a hook has borrowed. */
typedef struct loan {
    loan_kind kind;
    char name[32];
    vxg_info info;
    vxg_region region;
    unsigned char *memory, *guards[2];
    unsigned char *copy; /* on the host: an input as it was before, or an output as it is after */
} loan;

/* What is known about one step. An output is filled with a pattern before the hook gets it. A
 * sample that still has the pattern afterwards may have been given that very value, so the hook
 * then runs once more, on another pattern. */
typedef struct inspection {
    LIST(loan) loans, first_loans;
    bool is_repeat, needs_repeat;
} inspection;

void checking_begin(vxg_job *job);
void checking_end(vxg_job *job);
/* The innermost job on this thread, or NULL. */
vxg_job *checking_running_job(void);

/* These two keep a failure as the job's, and return whether there was none. */
bool checking_lend(vxg_job *job, const lease *lent, loan_kind kind);
bool checking_inspect(vxg_job *job);

/* Whether the step must run again, for which this readies the inspection. */
bool inspection_repeats(inspection *self);
void inspection_free(inspection *self);

#endif
