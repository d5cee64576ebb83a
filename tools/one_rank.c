#include "ranks.h"

// NOLINTNEXTLINE(readability-non-const-parameter): MPI may change the arguments
void ranks_start(int *argc, char ***argv)
{
    (void)argc, (void)argv;
}

int ranks_end(int exit_status)
{
    return exit_status;
}

bool is_first_rank(void)
{
    return true;
}

FILE *complaints(void)
{
    return stderr;
}

vxg_context *ranks_new_context(const char *device)
{
    return vxg_context_start(device);
}

vxg_status ranks_share_text(char **text)
{
    (void)text;
    return VXG_OK;
}

vxg_status ranks_update(vxg_pipeline *pipeline)
{
    return vxg_update_all(pipeline, 0, NULL);
}

vxg_status ranks_commit(vxg_transaction *files)
{
    return vxg_transaction_commit(files);
}

void ranks_print(FILE *to)
{
    (void)to;
}
