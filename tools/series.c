/* `voxgraft series`: the DICOM series in a folder. */
#include "command.h"
#include "json.h"

#include <inttypes.h>
#include <stdlib.h>

static bool as_json;

static const option options[] = {
    {"--json", NULL, "print a JSON object on a line for each series, with its files", parse_flag,
     &as_json},
    {0},
};

static void print_size(const vxg_info *info, const char *between)
{
    for (int axis = 0; axis < info->dimension; axis++)
        printf("%s%" PRId64, axis ? between : "", info->size[axis]);
}

static void print_plain(int number, const vxg_series *series)
{
    int files = 0;
    while (series->files[files])
        files++;
    printf("  %d: %s \"%s\", ", number, series->modality, series->description);
    if (series->info) {
        printf("%s ", vxg_type_name(series->info->type));
        print_size(series->info, " x ");
        fputs(", ", stdout);
    }
    printf("%d file%s, %s\n", files, files == 1 ? "" : "s", series->uid);
    if (series->refusal)
        printf("     refused: %s\n", series->refusal);
}

static void print_member(const char *key, const char *text)
{
    printf(", \"%s\": ", key);
    if (text)
        print_json_path(stdout, text);
    else
        fputs("null", stdout);
}

static void print_json(const char *path, int number, const vxg_series *series)
{
    printf("{\"series\": %d", number);
    print_member("path", path);
    print_member("uid", series->uid);
    print_member("description", series->description);
    print_member("modality", series->modality);
    printf(", \"series_number\": %" PRId64, series->series_number);
    print_member("type", series->info ? vxg_type_name(series->info->type) : NULL);
    if (series->info) {
        printf(", \"components\": %" PRId64 ", \"size\": [", series->info->components);
        print_size(series->info, ", ");
        fputs("], \"spacing\": [", stdout);
        for (int axis = 0; axis < series->info->dimension; axis++) {
            fputs(axis ? ", " : "", stdout);
            print_json_number(stdout, series->info->spacing[axis]);
        }
        fputs("]", stdout);
    } else {
        fputs(", \"components\": null, \"size\": null, \"spacing\": null", stdout);
    }
    print_member("refusal", series->refusal);
    fputs(", \"files\": [", stdout);
    for (int i = 0; series->files[i]; i++) {
        fputs(i ? ", " : "", stdout);
        print_json_path(stdout, series->files[i]);
    }
    puts("]}");
}

static int list_series(int count, char **paths)
{
    if (count == 0)
        return complain(EXIT_USAGE, "series needs a folder");
    int status = EXIT_SUCCESS;
    for (int i = 0; i < count; i++) {
        vxg_series_list *list = vxg_series_list_new(paths[i]);
        if (!list)
            status = report_failure();
        else if (!as_json)
            puts(paths[i]);
        for (int index = 0; vxg_series_at(list, index); index++)
            if (as_json)
                print_json(paths[i], index + 1, vxg_series_at(list, index));
            else
                print_plain(index + 1, vxg_series_at(list, index));
        vxg_series_list_free(list);
    }
    return status;
}

const command series_command = {
    .name = "series",
    .operands = "FOLDER...",
    .help = "list the DICOM series in a folder",
    .options = options,
    .run = list_series,
};
