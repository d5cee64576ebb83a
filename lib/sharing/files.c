#include "sharing/files.h"

#include "pipeline/team.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static vxg_status open_draft(team *members, vxg_filter *writer)
{
    written_file *file = &writer->file;
    if (!(file->draft = calloc(PATH_MAX, 1)))
        return error_no_memory();
    if (members->rank == 0) {
        file->owner = vxg_writer_new(file->path, writer->input_infos[0], file->flags, NULL);
        const char *draft = file->owner ? vxg_writer_share(file->owner) : NULL;
        if (!draft)
            return vxg_last_status();
        snprintf(file->draft, PATH_MAX, "%s", draft);
    }
    return VXG_OK;
}

vxg_status shared_file_open(team *members, vxg_filter *writer)
{
    TRY(filter_blame(writer, open_draft(members, writer)));
    TRY(members->merge(members, writer->file.draft, PATH_MAX));
    return members->note_draft(members, writer->file.draft);
}

vxg_status shared_file_commit(vxg_filter *writer)
{
    return writer->file.owner ? filter_blame(writer, vxg_writer_commit(writer->file.owner))
                              : VXG_OK;
}

void shared_file_close(vxg_filter *writer)
{
    vxg_writer_free(writer->file.owner);
    free(writer->file.draft);
    writer->file.owner = NULL;
    writer->file.draft = NULL;
}
