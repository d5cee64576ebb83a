#include "cases.h"

#include "../command.h"
#include "../ranks.h"
#include "clashes.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

vxg_status string_list_add(string_list *self, char *string)
{
    bool is_full = (self->count & (self->count - 1)) == 0;
    char **items =
        is_full ? realloc(self->items, (2 * (size_t)self->count + 1) * sizeof *items) : self->items;
    self->items = items ? items : self->items;
    if (!items || !string) {
        free(string);
        return fail_no_memory();
    }
    items[self->count++] = string;
    return VXG_OK;
}

void string_list_free(string_list *self)
{
    for (int i = 0; i < self->count; i++)
        free(self->items[i]);
    free(self->items);
    *self = (string_list){0};
}

/* ---- Matching ---- */

static int compare_paths(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* A path that two patterns match is one case. `seen` is a tree of those in the list. */
static vxg_status add_case(string_list *cases, void **seen, const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    char *copy = strndup(path, length);
    if (copy && tfind(copy, seen, compare_paths)) {
        free(copy);
        return VXG_OK;
    }
    if (string_list_add(cases, copy) != VXG_OK)
        return vxg_last_status();
    return tsearch(cases->items[cases->count - 1], seen, compare_paths) ? VXG_OK : fail_no_memory();
}

/* A folder that cannot be listed would lose its cases without a word. */
static int stop_at_closed_folder(const char *path, int error)
{
    return error != ENOENT && error != ENOTDIR &&
           vxg_fail(VXG_ERROR_IO, "cannot list '%s': %s", path, strerror(error));
}

static vxg_status add_matches(string_list *cases, void **seen, const char *pattern)
{
    if (access(pattern, F_OK) == 0)
        return add_case(cases, seen, pattern);
    glob_t found = {0};
    int outcome = glob(pattern, GLOB_BRACE | GLOB_TILDE, stop_at_closed_folder, &found);
    vxg_status status = outcome == GLOB_NOMATCH
                            ? vxg_fail(VXG_ERROR_IO, "no file matches '%s'", pattern)
                        : outcome == GLOB_ABORTED ? VXG_ERROR_IO
                        : outcome                 ? fail_no_memory()
                                                  : VXG_OK;
    for (size_t i = 0; status == VXG_OK && i < found.gl_pathc; i++)
        status = add_case(cases, seen, found.gl_pathv[i]);
    globfree(&found);
    return status;
}

static void keep_path(void *path)
{
    (void)path;
}

static vxg_status match_patterns(const string_list *patterns, string_list *cases)
{
    void *seen = NULL;
    vxg_status status = VXG_OK;
    for (int i = 0; i < patterns->count && status == VXG_OK; i++)
        status = add_matches(cases, &seen, patterns->items[i]);
    tdestroy(seen, keep_path);
    return status;
}

/* ---- Skipping ---- */

/* When the case's file was changed, in nanoseconds, or -1. Numbered files go by their folder. */
static int64_t changed_at(const path_template *path, const char *of_case)
{
    char *file = template_fill(path->text, of_case, false);
    struct stat facts;
    bool is_found =
        file && (stat(file, &facts) == 0 ||
                 (path->is_image && strchr(path->text, '%') && stat(dirname(file), &facts) == 0));
    free(file);
    return is_found ? facts.st_mtim.tv_sec * INT64_C(1000000000) + facts.st_mtim.tv_nsec : -1;
}

/* An image may be several files, and a kill among their renames leaves one that is refused. */
static bool can_be_opened(const path_template *path, const char *of_case)
{
    char *name = template_fill(path->text, of_case, true);
    bool has_header = name && !strcasestr(strrchr(name, '/') ? strrchr(name, '/') : name, ".raw");
    vxg_file *file = has_header ? vxg_file_open(name) : NULL;
    bool can = file || (name && !has_header);
    vxg_file_close(file);
    free(name);
    return can;
}

static bool is_done(const path_templates *paths, const char *of_case)
{
    int64_t oldest_output = INT64_MAX, newest_input = 0;
    for (const path_template *path = paths->items; path < paths->items + paths->count; path++) {
        int64_t time = changed_at(path, of_case);
        if (path->is_written && (time < 0 || (path->is_image && !can_be_opened(path, of_case))))
            return false;
        if (path->is_written && time < oldest_output)
            oldest_output = time;
        if (!path->is_written && time > newest_input)
            newest_input = time;
    }
    return oldest_output >= newest_input;
}

static vxg_status leave_out_done(const path_templates *paths, string_list *cases, int *skipped)
{
    bool writes = false;
    for (int i = 0; i < paths->count; i++)
        writes |= paths->items[i].is_written;
    if (!writes)
        return vxg_fail(
            VXG_ERROR_ARGUMENT,
            "--skip-done goes by the files that a case writes, and this pipeline writes none");
    int kept = 0;
    for (int i = 0; i < cases->count; i++) {
        if (is_done(paths, cases->items[i]))
            free(cases->items[i]);
        else
            cases->items[kept++] = cases->items[i];
    }
    *skipped = cases->count - kept;
    cases->count = kept;
    return VXG_OK;
}

/* ---- Telling the other ranks, in one text where each path follows its length ---- */

static vxg_status share(string_list *cases)
{
    memory_stream packed;
    vxg_status status = memory_stream_open(&packed);
    for (int i = 0; status == VXG_OK && i < cases->count; i++)
        fprintf(packed.stream, "%zu:%s", strlen(cases->items[i]), cases->items[i]);
    char *text = memory_stream_close(&packed, status);
    status = text ? ranks_share_text(&text) : vxg_last_status();
    for (char *at = text; status == VXG_OK && !is_first_rank() && *at;) {
        size_t length = strtoul(at, &at, 10);
        status = string_list_add(cases, strndup(at + 1, length));
        at += 1 + length;
    }
    free(text);
    return status;
}

vxg_status cases_find(const each_request *request, const path_templates *paths, string_list *cases,
                      int *skipped)
{
    if (is_first_rank() &&
        (match_patterns(&request->patterns, cases) != VXG_OK ||
         refuse_clashes(request, paths, cases) != VXG_OK ||
         (request->skips_done && leave_out_done(paths, cases, skipped) != VXG_OK)))
        return vxg_last_status();
    return share(cases);
}
