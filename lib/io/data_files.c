#include "io/data_files.h"

#include "core/error.h"
#include "io/format.h"
#include "io/words.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_NAMES = 100 };

/* ---- The names ---- */

/* ITK takes a name with a % for a pattern, and a line end would end the header's field. */
static char *nth_name(const char *real_header, int n, const char *extension)
{
    char *path = n == 0   ? path_with_extension(real_header, extension)
                 : n == 1 ? path_printf("%s%s", real_header, extension)
                          : path_printf("%s.%d%s", real_header, n, extension);
    for (char *at = path ? path + (path_name(path) - path) : NULL; at && *at; at++)
        if (*at == '%' || (unsigned char)*at < ' ')
            *at = '_';
    return path;
}

char *data_file_spelling(const char *data)
{
    /* Readers drop the blanks before a value, and take LIST for a keyword. */
    const char *name = path_name(data);
    return path_printf("%s%s", *name == ' ' || after_prefix(name, "LIST") ? "./" : "", name);
}

/* Gives the one among the header's names that is the file `named`, or NULL. */
static vxg_status match_name(const char *real_header, const char *named, char **match)
{
    static const char *const extensions[] = {".raw", ".zraw", ".raw.gz", NULL};
    const char *const *extension = extensions;
    while (*extension && !ends_with(named, *extension))
        extension++;
    for (int n = 0; *extension && n < MOST_NAMES; n++) {
        char *name = nth_name(real_header, n, *extension);
        if (!name)
            return VXG_ERROR_MEMORY;
        if (strcmp(path_name(name), path_name(named)) == 0 && path_is_regular(name) &&
            hash_equal(path_version(name), path_version(named))) {
            *match = name;
            break;
        }
        free(name);
    }
    return VXG_OK;
}

vxg_status data_file_find(const char *header, char **earlier)
{
    *earlier = NULL;
    if (!path_exists(header))
        return VXG_OK;
    path_list named = {0};
    char *real = path_resolve(header);
    vxg_status status =
        real ? file_list_data(format_for_writing(header), real, &named) : vxg_last_status();
    if (status == VXG_OK && named.count == 1)
        status = match_name(real, named.items[0], earlier);
    path_list_free(&named);
    free(real);
    return status;
}

/* Readers that come by a link look beside the link first. A file there would hide this one. */
static vxg_status check_hidden(const char *header, const char *data, bool *is_hidden)
{
    char *seen = path_printf("%.*s%s", (int)(path_name(header) - header), header, path_name(data));
    if (!seen)
        return VXG_ERROR_MEMORY;
    vxg_status status = VXG_OK;
    bool is_same = true;
    if (path_exists(seen))
        status = path_compare_places(seen, data, &is_same);
    *is_hidden = !is_same;
    free(seen);
    return status;
}

static bool is_vacant(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) != 0 && errno == ENOENT;
}

vxg_status data_file_choose(const commit *pending, const char *header, const char *extension,
                            const char *replaceable, char **chosen)
{
    *chosen = NULL;
    char *real = path_resolve(header);
    vxg_status status = real ? VXG_OK : vxg_last_status();
    for (int n = 0; status == VXG_OK && n < MOST_NAMES && !*chosen; n++) {
        char *name = nth_name(real, n, extension);
        bool is_hidden = false;
        status = name ? check_hidden(header, name, &is_hidden) : VXG_ERROR_MEMORY;
        if (status == VXG_OK && !is_hidden && !commit_has_target(pending, name) &&
            (is_vacant(name) || (replaceable && strcmp(name, replaceable) == 0)))
            *chosen = name;
        else
            free(name);
    }
    free(real);
    return status;
}

/* ---- The other headers ---- */

void survey_free(header_survey *survey)
{
    free(survey->folder);
    free(survey->named.items);
}

/* A link to a header is the same image, not another. */
static bool is_header(const char *path)
{
    return (ends_with(path, ".mhd") || ends_with(path, ".nhdr")) && !path_is_link(path) &&
           path_is_regular(path);
}

static vxg_status note_header(header_survey *survey, const char *header)
{
    path_list named = {0};
    vxg_status status = file_list_data(format_for_writing(header), header, &named);
    for (int i = 0; status == VXG_OK && i < named.count; i++) {
        struct stat facts;
        if (stat(named.items[i], &facts) == 0)
            status = LIST_ADD(survey->named, facts.st_ino);
    }
    path_list_free(&named);
    return status;
}

static int compare_inodes(const void *first, const void *second)
{
    ino_t a = *(const ino_t *)first, b = *(const ino_t *)second;
    return (a > b) - (a < b);
}

static vxg_status survey_folder(header_survey *survey, const char *file)
{
    char *folder = path_folder(file);
    if (!folder)
        return VXG_ERROR_MEMORY;
    if (survey->folder && strcmp(survey->folder, folder) == 0) {
        free(folder);
        return VXG_OK;
    }
    free(survey->folder);
    survey->folder = folder;
    survey->named.count = 0;
    path_list paths = {0};
    /* A folder that may be written but not listed, such as a drop box, shows no other header. */
    vxg_status status =
        path_list_folder(&paths, folder) == VXG_ERROR_MEMORY ? VXG_ERROR_MEMORY : VXG_OK;
    for (int i = 0; status == VXG_OK && i < paths.count; i++)
        if (is_header(paths.items[i]))
            status = note_header(survey, paths.items[i]);
    path_list_free(&paths);
    if (survey->named.count > 0)
        qsort(survey->named.items, (size_t)survey->named.count, sizeof(ino_t), compare_inodes);
    return status;
}

static int count_headers(const header_survey *survey, const char *data)
{
    struct stat facts;
    const ino_t *all = survey->named.items;
    if (survey->named.count == 0 || stat(data, &facts) != 0)
        return 0;
    const ino_t *end = all + survey->named.count;
    const ino_t *at = bsearch(&facts.st_ino, all, (size_t)(end - all), sizeof *all, compare_inodes);
    while (at && at > all && at[-1] == facts.st_ino)
        at--;
    int count = 0;
    while (at && at + count < end && at[count] == facts.st_ino)
        count++;
    return count;
}

vxg_status data_file_is_shared(header_survey *survey, const char *header, const char *earlier,
                               bool *is_shared)
{
    TRY(survey_folder(survey, earlier));
    char *real = path_resolve(header);
    if (!real)
        return vxg_last_status();
    int own = is_header(real) ? 1 : 0;
    *is_shared = count_headers(survey, earlier) > own;
    free(real);
    return VXG_OK;
}
