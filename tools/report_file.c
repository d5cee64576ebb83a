#include "report_file.h"

#include <stdlib.h>
#include <string.h>

/* It goes through the stream, to keep its order with the rest that is printed. */
static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

vxg_status report_file_check(const char *path)
{
    if (!path || is_standard_output(path))
        return VXG_OK;
    vxg_transaction *trial = vxg_transaction_new();
    vxg_status status = vxg_transaction_add_bytes(trial, path, "", 0);
    vxg_transaction_free(trial);
    return status;
}

vxg_status report_file_open(report_file *self, const char *path)
{
    *self = (report_file){.stream = stdout, .path = path};
    if (is_standard_output(path))
        return VXG_OK;
    vxg_status status = memory_stream_open(&self->memory);
    self->stream = self->memory.stream;
    return status;
}

vxg_status report_file_close(report_file *self, vxg_transaction *files)
{
    if (self->stream == stdout)
        return VXG_OK;
    char *text = memory_stream_close(&self->memory, VXG_OK);
    vxg_status status =
        text ? vxg_transaction_add_bytes(files, self->path, text, self->memory.length)
             : vxg_last_status();
    free(text);
    return status;
}
