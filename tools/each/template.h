/* A pipeline whose parameters hold placeholders, such as {stem}. They are filled in after the text
 * has been parsed, so nothing in a file's name can pass for a filter, a key or a reference. */
#ifndef TOOLS_EACH_TEMPLATE_H
#define TOOLS_EACH_TEMPLATE_H

#include "each.h"

/* A file that a parameter names, as the user has typed it. */
typedef struct path_template {
    char *text;
    bool is_written;
    bool is_image; /* in its name, %d stands for numbers and %% for a percent sign */
} path_template;

/* Starts zeroed. */
typedef struct path_templates {
    path_template *items;
    int count;
} path_templates;

/* Checks what can be checked without a case, and lists the files that the pipeline names. */
vxg_status template_survey(const each_request *request, path_templates *paths);
void path_templates_free(path_templates *paths);

/* The text for the case at `path`: a new string, or NULL with a message. */
char *template_fill(const char *text, const char *path, bool is_image);
bool template_has_placeholder(const char *text);
/* Adds the filters for that case. */
vxg_status template_build(const each_request *request, const char *path, vxg_pipeline *pipeline);

#endif
