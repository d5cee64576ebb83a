/* Which kernels a hook runs, and when they are compiled. A hook that has general kernels is first
 * tried with its special ones. If one of those is missing, the rest of that call is a dry run, and
 * so is a second call with the general ones. The third is real, with whichever are ready sooner. */
#ifndef JOB_VARIANTS_H
#define JOB_VARIANTS_H

#include "job/launch.h"

#include <voxgraft/filter.h>

typedef enum kernel_variant {
    NOT_ASKED,
    SPECIAL_IF_READY,
    SPECIAL_DRY_RUN,
    GENERAL_DRY_RUN,
    SPECIAL,
    GENERAL
} kernel_variant;

typedef struct variant_choice {
    kernel_variant variant;
    bool has_launched;  /* while it was SPECIAL_IF_READY */
    bool lacks_general; /* so this is the filter's first call */
} variant_choice;

/* Calls a data hook as often as that takes. */
vxg_status variants_call(vxg_job *job, vxg_hook *hook);
/* Then launches do nothing, and new scratch and tables have no memory. */
bool is_dry_run(const vxg_job *job);
/* Whether the hook is giving this call as a general one. */
bool is_general(const vxg_kernel *kernel);
/* Launches the kernel now, or once it is compiled, or in a dry run only sees to the compiling. */
vxg_status variants_launch(vxg_kernel *kernel, const device_launch *call);

#endif
