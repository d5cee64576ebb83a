/* `voxgraft devices`: where filters can run here. */
#include "command.h"

#include <stdlib.h>

static bool print_if_present(const char *device)
{
    vxg_context *context = vxg_context_new(device);
    if (!context)
        return false;
    printf("%-8s %s\n", device, vxg_context_description(context));
    vxg_context_free(context);
    return true;
}

static void print_absence(const char *device)
{
    printf("%-8s not available: %s\n", device, vxg_last_error());
}

static void print_cards(void)
{
    for (int card = 0;; card++) {
        char name[32];
        snprintf(name, sizeof name, "cuda:%d", card);
        if (!print_if_present(name)) {
            if (card == 0)
                print_absence("cuda");
            return;
        }
    }
}

static int devices(int count, char **words)
{
    (void)count, (void)words;
    if (!print_if_present("cpu"))
        return report_failure();
    print_cards();
    if (!print_if_present("sim"))
        print_absence("sim");
    return EXIT_SUCCESS;
}

const command devices_command = {
    .name = "devices",
    .help = "list the devices, and say why one is missing",
    .run = devices,
};
