#include "sharing/files.h"

#include "pipeline/team.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static vxg_status open_temporary(team *members, vxg_filter *writer)
{
    written_file *file = &writer->file;
    if (!(file->temporary = calloc(PATH_MAX, 1)))
        return error_no_memory();
    if (members->rank == 0) {
        file->owner = vxg_writer_new(file->path, writer->input_infos[0], file->flags, NULL);
        const char *temporary = file->owner ? vxg_writer_share(file->owner) : NULL;
        if (!temporary)
            return vxg_last_status();
        snprintf(file->temporary, PATH_MAX, "%s", temporary);
    }
    return VXG_OK;
}

vxg_status shared_file_open(team *members, vxg_filter *writer)
{
    TRY(filter_blame(writer, open_temporary(members, writer)));
    TRY(members->merge(members, writer->file.temporary, PATH_MAX));
    return members->note_temporary(members, writer->file.temporary);
}

vxg_status shared_file_flush(vxg_filter *writer)
{
    vxg_writer *guest = writer->file.writer;
    return guest ? filter_blame(writer, vxg_writer_commit(guest)) : VXG_OK;
}

void shared_file_close(vxg_filter *writer, vxg_status status)
{
    written_file *file = &writer->file;
    if (!file->temporary)
        return;
    if (status != VXG_OK)
        filter_drop_results(writer);
    vxg_writer_free(file->writer);
    free(file->temporary);
    file->writer = file->owner;
    file->owner = NULL;
    file->temporary = NULL;
}
