/* The files of --table and --stats. They take their places together with the run's images. */
#ifndef TOOLS_REPORT_FILE_H
#define TOOLS_REPORT_FILE_H

#include "command.h"

typedef struct report_file {
    FILE *stream; /* to memory, or standard output */
    const char *path;
    memory_stream memory;
} report_file;

/* Fails if the file cannot be written. A path of NULL passes. */
vxg_status report_file_check(const char *path);
vxg_status report_file_open(report_file *self, const char *path);
vxg_status report_file_close(report_file *self, vxg_transaction *files);

#endif
