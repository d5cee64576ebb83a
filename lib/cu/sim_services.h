/* What the library does for the shim. This is both C and C++, and no interface for other code. */
#ifndef VXG_CU_SIM_SERVICES_H
#define VXG_CU_SIM_SERVICES_H

#include <voxgraft/cu.h>

VXG_API struct vxg_sim_state vxg_private_sim_state;

/* These two work at once, after all that the running hook has queued. A failure is its job's. */
VXG_API vxg_status vxg_private_sim_launch(const char *name, const unsigned blocks[3],
                                          const unsigned threads[3], size_t shared_bytes,
                                          void (*entry)(const void *call), const void *call);
/* `function` may touch the card's memory, and ask whether a range lies in one allocation. */
VXG_API vxg_status vxg_private_sim_run(const char *name, vxg_status (*function)(void *data),
                                       void *data);
VXG_API bool vxg_private_sim_holds(const void *memory, size_t bytes);

/* Memory that the data manager does not know. */
VXG_API void *vxg_private_sim_allocate(size_t bytes);
VXG_API void vxg_private_sim_free(void *memory);

#endif
