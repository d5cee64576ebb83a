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

int ranks_count(void)
{
    return 1;
}

int ranks_number(void)
{
    return 0;
}

void ranks_send(const char *text)
{
    (void)text;
}

char *ranks_receive(int rank)
{
    (void)rank;
    return NULL;
}

vxg_status ranks_commit_own(vxg_transaction *files)
{
    return vxg_transaction_commit(files);
}

int ranks_sum(int value)
{
    return value;
}

int ranks_abandon(int exit_status)
{
    return exit_status;
}
