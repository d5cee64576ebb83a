#include "template.h"

#include "../command.h"
#include "../results.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* ---- The parts of a case's path, each as a new string ---- */

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static char *name_of(const char *path)
{
    return strdup(name_in(path));
}

/* A folder has no extension, and digits after a dot are none either, as in a DICOM UID. */
static char *stem_of(const char *path)
{
    struct stat facts;
    char *stem = name_of(path);
    bool has_more = stem && (stat(path, &facts) != 0 || !S_ISDIR(facts.st_mode));
    while (has_more) {
        char *dot = strrchr(stem + strspn(stem, "."), '.');
        if (!dot || !isalpha((unsigned char)dot[1]))
            break;
        has_more = strcasecmp(dot, ".gz") == 0;
        *dot = '\0';
    }
    return stem;
}

static char *folder_of(const char *path)
{
    size_t length = (size_t)(name_in(path) - path);
    return length ? strndup(path, length > 1 ? length - 1 : 1) : strdup(".");
}

static char *parent_of(const char *path)
{
    char *folder = folder_of(path);
    if (!folder)
        return NULL;
    const char *name = name_in(folder);
    char *real = name[strspn(name, ".")] ? NULL : realpath(folder, NULL);
    char *parent = name_of(real ? real : folder);
    free(real);
    free(folder);
    return parent;
}

static const struct placeholder {
    const char *spelling;
    char *(*value)(const char *path);
} PLACEHOLDERS[] = {
    {"{}", strdup},       {"{name}", name_of},     {"{stem}", stem_of},
    {"{dir}", folder_of}, {"{parent}", parent_of}, {0},
};

/* ---- Filling them in ---- */

static const struct placeholder *placeholder_at(const char *text)
{
    for (const struct placeholder *each = PLACEHOLDERS; each->spelling; each++)
        if (strncmp(text, each->spelling, strlen(each->spelling)) == 0)
            return each;
    return NULL;
}

bool template_has_placeholder(const char *text)
{
    for (const char *at = text; (at = strchr(at, '{')); at += at[1] == '{' ? 2 : 1)
        if (placeholder_at(at))
            return true;
    return false;
}

static vxg_status put_value(FILE *to, char *value, bool doubles_percents)
{
    if (!value)
        return fail_no_memory();
    for (const char *at = value, *name = name_in(value); *at; at++) {
        if (*at == '%' && doubles_percents && at >= name)
            fputc('%', to);
        fputc(*at, to);
    }
    free(value);
    return VXG_OK;
}

static vxg_status put_filled(FILE *to, const char *text, const char *path, bool is_image)
{
    for (const char *at = text; *at;) {
        const struct placeholder *found = placeholder_at(at);
        if (found) {
            at += strlen(found->spelling);
            if (put_value(to, found->value(path), is_image && !strchr(at, '/')) != VXG_OK)
                return vxg_last_status();
        } else if (*at == '{' && at[1] != '{') {
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "'%s' has an unknown placeholder: there are {}, {name}, {stem}, {dir} "
                            "and {parent}, and {{ is a brace",
                            text);
        } else {
            fputc(*at, to);
            at += (*at == '{' || *at == '}') && at[1] == *at ? 2 : 1;
        }
    }
    return VXG_OK;
}

char *template_fill(const char *text, const char *path, bool is_image)
{
    memory_stream filled;
    vxg_status status = memory_stream_open(&filled);
    if (status == VXG_OK)
        status = put_filled(filled.stream, text, path, is_image);
    return memory_stream_close(&filled, status);
}

/* ---- Pipelines ---- */

static vxg_parameter_kind kind_of(const vxg_filter *filter, const char *parameter)
{
    const vxg_parameter *each = vxg_filter_type_of(filter)->parameters;
    while (each && each->name && strcmp(each->name, parameter) != 0)
        each++;
    return each && each->name ? each->kind : VXG_REAL;
}

/* A formula is code, and has braces of its own. */
static bool takes_placeholders(const vxg_filter *filter, const char *parameter)
{
    vxg_parameter_kind kind = kind_of(filter, parameter);
    return kind == VXG_OBJECT || (kind == VXG_TEXT && strcmp(parameter, "formula") != 0);
}

static bool names_image(const vxg_filter *filter, const char *parameter)
{
    const char *name = vxg_filter_type_of(filter)->name;
    return strcmp(parameter, "path") == 0 &&
           (strcmp(name, "read") == 0 || strcmp(name, "write") == 0 ||
            strcmp(name, "preview") == 0);
}

static vxg_status parse(const each_request *request, vxg_pipeline *pipeline, vxg_setter *setter,
                        void *user)
{
    return request->text
               ? vxg_parse_with(pipeline, request->text, setter, user)
               : vxg_parse_words_with(pipeline, request->word_count, request->words, setter, user);
}

static vxg_status set_filled(void *path, vxg_filter *filter, const char *parameter,
                             const char *text)
{
    if (!takes_placeholders(filter, parameter))
        return vxg_set_text(filter, parameter, text);
    char *filled = template_fill(text, path, names_image(filter, parameter));
    vxg_status status = filled ? vxg_set_text(filter, parameter, filled) : vxg_last_status();
    free(filled);
    return status;
}

vxg_status template_build(const each_request *request, const char *path, vxg_pipeline *pipeline)
{
    return parse(request, pipeline, set_filled, (void *)path);
}

static vxg_status add_path(path_templates *paths, const char *text, bool is_written, bool is_image)
{
    char *trial = template_fill(text, "case", false);
    if (!trial)
        return vxg_last_status();
    free(trial);
    path_template *grown = realloc(paths->items, (size_t)(paths->count + 1) * sizeof *grown);
    if (!grown)
        return fail_no_memory();
    paths->items = grown;
    grown[paths->count] = (path_template){strdup(text), is_written, is_image};
    return grown[paths->count++].text ? VXG_OK : fail_no_memory();
}

static vxg_status note_path(void *paths, vxg_filter *filter, const char *parameter,
                            const char *text)
{
    const vxg_filter_type *type = vxg_filter_type_of(filter);
    bool is_path = strcmp(parameter, "path") == 0,
         is_object = kind_of(filter, parameter) == VXG_OBJECT;
    if (takes_placeholders(filter, parameter) && (is_path || is_object) &&
        add_path(paths, text, is_path && type->outputs == 0 && !type->objects,
                 names_image(filter, parameter)) != VXG_OK)
        return vxg_last_status();
    /* An object would be loaded from its file, which only a case has. */
    return is_object && template_has_placeholder(text)
               ? VXG_OK
               : set_filled("case", filter, parameter, text);
}

vxg_status template_survey(const each_request *request, path_templates *paths)
{
    vxg_pipeline *trial = vxg_pipeline_new(request->context);
    vxg_status status = trial ? parse(request, trial, note_path, paths) : vxg_last_status();
    if (status == VXG_OK && request->table)
        status =
            last_table(trial) ? add_path(paths, request->table, true, false) : fail_without_table();
    vxg_pipeline_free(trial);
    for (int i = 0; i < paths->count; i++)
        if (template_has_placeholder(paths->items[i].text))
            return status;
    return status != VXG_OK
               ? status
               : vxg_fail(VXG_ERROR_ARGUMENT, "with --each, a path needs a placeholder, as in: "
                                              "read {} ! write out/{stem}.mha");
}

void path_templates_free(path_templates *paths)
{
    for (int i = 0; i < paths->count; i++)
        free(paths->items[i].text);
    free(paths->items);
}
