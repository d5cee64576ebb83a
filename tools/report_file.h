/* The files of --table and --stats. Like images, they replace an earlier one only when complete. */
#ifndef TOOLS_REPORT_FILE_H
#define TOOLS_REPORT_FILE_H

#include <stdio.h>

typedef struct report_file {
    FILE *stream;
    const char *path;
    char *target, *draft; /* NULL for a device, a pipe or standard output */
} report_file;

/* All three complain, and give an exit status. A path of NULL passes the check. */
int report_file_check(const char *path);
int report_file_open(report_file *self, const char *path);
int report_file_close(report_file *self);

#endif
