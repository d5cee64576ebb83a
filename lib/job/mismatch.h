/* Says which argument does not fit a kernel. The compiler finds it, through static assertions whose
 * messages are then read back; the kernel's text gives the parameter as its author wrote it. */
#ifndef JOB_MISMATCH_H
#define JOB_MISMATCH_H

#include "core/text.h"
#include "job/launch.h"

/* Adds the assertions to a source that ends with the kernel's text. */
void mismatch_write_checks(text *source, const vxg_kernel *kernel);
/* After a failed compilation with them: replaces the compiler's message if they caused it. */
vxg_status mismatch_explain(const vxg_kernel *kernel);

#endif
