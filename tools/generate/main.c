#include "generate.h"

#include <voxgraft/registry.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words)
{
    bool wants_header = count == 2 && strcmp(words[1], "header") == 0;
    if (!wants_header && (count != 2 || strcmp(words[1], "reference") != 0)) {
        fputs("Usage: generate header|reference\n", stderr);
        return 2;
    }
    if (!vxg_filter_type_at(0)) {
        fprintf(stderr, "generate: %s\n", vxg_last_error());
        return EXIT_FAILURE;
    }
    if (wants_header)
        print_header();
    else
        print_reference();
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
