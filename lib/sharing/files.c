#include "sharing/files.h"

#include "plan/team.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static vxg_status open_temporary(shared_file *self, const team *members, const vxg_filter *writer)
{
    if (!(self->temporary = calloc(PATH_MAX, 1)))
        return error_no_memory();
    if (members->rank == 0) {
        self->owner = vxg_writer_new_with(writer->file.path, writer->input_infos[0],
                                          &writer->file.options, NULL);
        const char *temporary = self->owner ? vxg_writer_share(self->owner) : NULL;
        if (!temporary)
            return vxg_last_status();
        snprintf(self->temporary, PATH_MAX, "%s", temporary);
    }
    return VXG_OK;
}

vxg_status shared_file_open(shared_file *self, team *members, node *writer)
{
    TRY(filter_blame(writer->filter, open_temporary(self, members, writer->filter)));
    TRY(members->merge(members, self->temporary, PATH_MAX));
    writer->shared_file = self->temporary;
    return members->note_temporary(members, self->temporary);
}

vxg_status shared_file_flush(const node *writer)
{
    vxg_writer *guest = writer->filter->file.writer;
    return guest ? filter_blame(writer->filter, vxg_writer_commit(guest)) : VXG_OK;
}

void shared_file_close(shared_file *self, node *writer, vxg_status status)
{
    if (!self->temporary)
        return;
    if (status != VXG_OK)
        cache_drop_results(writer->filter);
    vxg_writer_free(writer->filter->file.writer);
    writer->filter->file.writer = self->owner;
    writer->shared_file = NULL;
    free(self->temporary);
}
