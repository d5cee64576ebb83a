/* `voxgraft run --each`: one pipeline for many cases, of which a few run at a time. */
#ifndef TOOLS_EACH_H
#define TOOLS_EACH_H

#include <voxgraft/voxgraft.h>

/* It owns its strings, and starts zeroed. */
typedef struct string_list {
    char **items;
    int count;
} string_list;

/* Takes the string over. NULL stands for a want of memory. */
vxg_status string_list_add(string_list *self, char *string);
void string_list_free(string_list *self);

typedef struct each_request {
    vxg_context *context;
    string_list patterns;
    /* The pipeline, with its placeholders: a file's text, or else words. */
    const char *text;
    int word_count;
    const char *const *words;
    const char *table, *stats;
    bool skips_done, explains;
    int threads;           /* 0 for all cores */
    int64_t device_memory; /* 0 for no limit */
} each_request;

/* Returns the exit status. */
int run_each(const each_request *request);

#endif
