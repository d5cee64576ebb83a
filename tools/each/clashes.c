#include "clashes.h"

#include "../command.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MOST_LINKS = 40, NUMBER_MARK = '\1' };

typedef struct file_use {
    char *key; /* the same for all spellings of one file */
    int owner; /* a case, or -1 for the run itself */
    const path_template *path;
} file_use;

typedef struct file_uses {
    const string_list *cases;
    file_use *items;
    size_t count;
} file_uses;

/* Like realpath, but the file and its folders need not be there yet. */
static void resolve(const char *path, int links, char real[PATH_MAX])
{
    if (realpath(path, real))
        return;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX], target[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash - path) + (slash == path) : 1,
             slash ? path : ".");
    if (strlen(folder) < strlen(path))
        resolve(folder, links, real);
    else if (!realpath(folder, real))
        *real = '\0';
    size_t length = strlen(real);
    ssize_t count = links < MOST_LINKS ? readlink(path, target, sizeof target - 1) : -1;
    if (count > 0) {
        target[count] = '\0';
        int fitted = snprintf(folder, sizeof folder, "%s/%s", *target == '/' ? "" : real, target);
        if (fitted < PATH_MAX)
            resolve(folder, links + 1, real);
    } else if (strcmp(name, "..") == 0 && strrchr(real, '/')) {
        *strrchr(real, '/') = '\0';
    } else if (*name && strcmp(name, ".") != 0) {
        snprintf(real + length, PATH_MAX - length, "%s%s", length == 1 ? "" : "/", name);
    }
}

/* Turns %% into %, and a number's place, however wide, into one mark. */
static void unescape(char *path)
{
    char *to = strrchr(path, '/') ? strrchr(path, '/') : path;
    for (const char *from = to; *from; from++) {
        const char *end = from + 1 + strspn(from + 1, ".0123456789");
        bool is_number = *from == '%' && *end && strchr("diu", *end);
        bool is_escape = *from == '%' && from[1] == '%';
        *to++ = is_number ? NUMBER_MARK : *from;
        from = is_number ? end : from + is_escape;
    }
    *to = '\0';
}

/* Writing either file of an Analyze pair writes both. */
static void name_header_of_pair(char *path)
{
    size_t length = strlen(path);
    length -= length > 3 && strcasecmp(path + length - 3, ".gz") == 0 ? 3 : 0;
    if (length > 4 && strncasecmp(path + length - 4, ".img", 4) == 0)
        for (int i = 0; i < 3; i++)
            path[length - 3 + i] =
                isupper((unsigned char)path[length - 3 + i]) ? "HDR"[i] : "hdr"[i];
}

static vxg_status add_use(file_uses *uses, const path_template *path, int owner)
{
    char *filled = owner < 0 ? strdup(path->text)
                             : template_fill(path->text, uses->cases->items[owner], path->is_image);
    if (!filled)
        return fail_no_memory();
    char real[PATH_MAX] = "";
    if (path->is_image) {
        unescape(filled);
        name_header_of_pair(filled);
    }
    resolve(filled, 0, real);
    free(filled);
    uses->items[uses->count] = (file_use){strdup(real), owner, path};
    return uses->items[uses->count++].key ? VXG_OK : fail_no_memory();
}

/* Those who write a file come before those who read it. */
static int compare_uses(const void *first, const void *second)
{
    const file_use *a = first, *b = second;
    int order = strcmp(a->key, b->key);
    return order                                        ? order
           : a->path->is_written != b->path->is_written ? b->path->is_written - a->path->is_written
                                                        : a->owner - b->owner;
}

static vxg_status refuse(const file_uses *uses, const file_use *writer, const file_use *other)
{
    const char *first = writer->owner < 0 ? "--stats" : uses->cases->items[writer->owner];
    const char *second = uses->cases->items[other->owner];
    char *file = template_fill(other->path->text, second, false);
    if (!file)
        return vxg_last_status();
    if (other->path->is_written && writer->owner == other->owner)
        vxg_fail(VXG_ERROR_ARGUMENT, "'%s' would write '%s' twice", second, file);
    else if (other->path->is_written)
        vxg_fail(VXG_ERROR_ARGUMENT,
                 "'%s' and '%s' would both write '%s': tell their files apart by {stem}, {name} or "
                 "{parent}",
                 first, second, file);
    else if (writer->owner == other->owner)
        vxg_fail(VXG_ERROR_ARGUMENT,
                 "'%s' replaces its own input, so --skip-done cannot tell whether it is done",
                 first);
    else
        vxg_fail(VXG_ERROR_ARGUMENT,
                 "'%s' would write '%s', which '%s' reads: write into another folder, or narrow "
                 "the pattern",
                 first, file, second);
    free(file);
    return VXG_ERROR_ARGUMENT;
}

static int compare_key(const void *key, const void *use)
{
    return strcmp(key, ((const file_use *)use)->key);
}

/* The numbered files of "a1" would count among those of "a". */
static const file_use *series_around(const file_uses *uses, const file_use *use)
{
    char key[PATH_MAX];
    snprintf(key, sizeof key, "%s", use->key);
    for (char *mark = strchr(key, NUMBER_MARK); mark && isdigit((unsigned char)mark[-1]); mark--) {
        memmove(mark - 1, mark, strlen(mark) + 1);
        const file_use *found = bsearch(key, uses->items, uses->count, sizeof *found, compare_key);
        if (found)
            return found;
    }
    return NULL;
}

static vxg_status find_clash(const file_uses *uses, bool skips_done)
{
    const file_use *first = uses->items;
    for (const file_use *use = uses->items; use < uses->items + uses->count; use++) {
        if (strcmp(use->key, first->key) != 0)
            first = use;
        if (use != first && first->path->is_written &&
            (use->path->is_written || use->owner != first->owner || skips_done))
            return refuse(uses, first, use);
        const file_use *series =
            use->path->is_written && use->owner >= 0 ? series_around(uses, use) : NULL;
        if (series)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "the numbered files of '%s' would pass for those of '%s': put a _ "
                            "before the number",
                            uses->cases->items[use->owner], uses->cases->items[series->owner]);
    }
    return VXG_OK;
}

vxg_status refuse_clashes(const each_request *request, const path_templates *paths,
                          const string_list *cases)
{
    file_uses uses = {cases,
                      calloc((size_t)cases->count * (size_t)paths->count + 1, sizeof(file_use)), 0};
    const path_template stats = {(char *)request->stats, .is_written = true};
    vxg_status status = !uses.items  ? fail_no_memory()
                        : stats.text ? add_use(&uses, &stats, -1)
                                     : VXG_OK;
    for (int owner = 0; owner < cases->count; owner++)
        for (int i = 0; i < paths->count && status == VXG_OK; i++)
            status = add_use(&uses, &paths->items[i], owner);
    if (status == VXG_OK) {
        qsort(uses.items, uses.count, sizeof(file_use), compare_uses);
        status = find_clash(&uses, request->skips_done);
    }
    for (size_t i = 0; i < uses.count; i++)
        free(uses.items[i].key);
    free(uses.items);
    return status;
}
