/* Lets code that knows no pipeline, such as a decoder, heed the cancellation of an update. */
#ifndef CORE_CANCELLATION_H
#define CORE_CANCELLATION_H

#include <stdatomic.h>
#include <voxgraft/status.h>

/* Makes the calling thread watch that flag, or none. Returns the one that it watched before. */
const atomic_bool *cancellation_watch(const atomic_bool *flag);
const atomic_bool *cancellation_flag(void);
/* Fails with VXG_ERROR_CANCELLED if the flag is set. */
vxg_status cancellation_check(void);

#endif
