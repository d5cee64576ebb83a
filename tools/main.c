/* The programs voxgraft and voxgraft-mpi. */
#include "command.h"
#include "ranks.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

const command *const commands[] = {&run_command,
                                   &info_command,
                                   &list_command,
                                   &help_command,
                                   &devices_command,
                                   &new_filter_command,
                                   &simulated_geometry_command,
                                   &forward_projections_command,
                                   &fdk_command,
                                   &sart_command,
                                   &conjugate_gradient_command,
                                   NULL};

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(complaints());
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--version") == 0) {
        printf("voxgraft %s\n", vxg_version());
        return EXIT_SUCCESS;
    }
    bool wants_help = strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0;
    const command *chosen = wants_help ? &help_command : find_command(name);
    if (chosen)
        return execute(chosen, argc - 2, argv + 2);
    complain(EXIT_USAGE, "there is no command '%s'\n", name);
    print_usage(complaints());
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    /* A limit on file sizes then fails a write, which cleans up, instead of killing us. */
    signal(SIGXFSZ, SIG_IGN);
    ranks_start(&argc, &argv);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        status = complain(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
    return ranks_end(status);
}
