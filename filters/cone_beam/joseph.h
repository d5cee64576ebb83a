/* Joseph's projector and its exact adjoint. Each writes the whole of its f32 output view, adding to
 * what that holds if `adds`. The input may have any pixel type. The stack may be a piece, and so
 * may the volume where it is the output. */
#ifndef FILTERS_CONE_BEAM_JOSEPH_H
#define FILTERS_CONE_BEAM_JOSEPH_H

#include "family.h"

vxg_status joseph_project_on_host(vxg_job *job, const vxg_view *stack, const vxg_view *volume,
                                  bool adds);
vxg_status joseph_project_on_device(vxg_job *job, const vxg_view *stack, const vxg_view *volume,
                                    bool adds);
vxg_status joseph_back_project_on_host(vxg_job *job, const vxg_view *stack, const vxg_view *volume,
                                       bool adds);
/* Sums in no fixed order, so the last bits differ from run to run. */
vxg_status joseph_back_project_on_device(vxg_job *job, const vxg_view *stack,
                                         const vxg_view *volume, bool adds);

#endif
