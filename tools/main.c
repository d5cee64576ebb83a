/* The programs voxgraft and voxgraft-mpi. */
#include "command.h"
#include "ranks.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const command *const commands[] = {&run_command,
                                   &info_command,
                                   &series_command,
                                   &list_command,
                                   &help_command,
                                   &devices_command,
                                   &new_filter_command,
                                   &register_command,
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

/* An image's file would otherwise get the number of a closed stream, and what is printed there.
 * The stand-in fails as the closed one does. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    /* A limit on file sizes then fails a write, which cleans up, instead of killing us. */
    signal(SIGXFSZ, SIG_IGN);
    ranks_start(&argc, &argv);
    int status = dispatch(argc, argv);
    if (flush_output() != VXG_OK)
        status = report_failure();
    return ranks_end(status);
}
