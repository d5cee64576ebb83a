/* Decodes compressed pixels in a child process, since GDCM prints and aborts on damaged ones.
 * Forking costs time in a large process, so a child serves all the files that one thread reads. */
#ifndef IO_DICOM_ISOLATION_H
#define IO_DICOM_ISOLATION_H

#include "io/dicom/module.h"

#include <sys/types.h>

/* Starts zeroed. */
typedef struct isolated_decoder {
    pid_t child, parent;
    int socket;
} isolated_decoder;

/* Like the module's `decode`. Where no process can be started, it runs in this one. */
vxg_status isolated_decode(isolated_decoder *self, const dicom_module *module, const char *path,
                           size_t file_bytes, void *samples, size_t bytes);
void isolated_stop(isolated_decoder *self);

#endif
