/* The rule of kernels/watersheds/flood.h, solved on each processor. */
#ifndef FILTERS_WATERSHEDS_FLOOD_H
#define FILTERS_WATERSHEDS_FLOOD_H

#include "reconstruction/relief.h"

#include "kernels/watersheds/flood.h"

/* A word has a bit for each neighbour. */
#define FLOODED_DIMENSIONS (VXG_BIT(1) | VXG_BIT(2) | VXG_BIT(3))

#define MARK_WATERSHED_LINE                                                                        \
    {                                                                                              \
        "mark_watershed_line", VXG_BOOLEAN, 0, "1",                                                \
            .help = "Leaves a line of 0 where two floods meet."                                    \
    }

vxg_status flood_pass_on_host(vxg_job *job, const flood *self, flood_pass pass);
vxg_status flood_pass_on_device(vxg_job *job, const flood *self, flood_pass pass);

/* These fill the waters. `heights` is the view of the flood's own. */
vxg_status flood_on_host(vxg_job *job, const flood *self, const vxg_view *heights);
vxg_status flood_on_device(vxg_job *job, flood *self, const vxg_view *heights);

#endif
