/* The fuzzers share one program. Each works in the current folder, which is its own. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <voxgraft/voxgraft.h>

typedef struct fuzzer {
    const char *name;
    void (*add_seeds)(void);
    /* The input is the fuzzer's to change, and a zero follows it. */
    void (*try_input)(char *input, size_t size);
} fuzzer;

extern const fuzzer image_fuzzer, pipeline_fuzzer, expression_fuzzer, transform_fuzzer,
    geometry_fuzzer, deflate_fuzzer;

/* A seed is `head`, and then the bytes of the file at `path` unless that is NULL. */
void add_seed(const char *head, const char *path);
void put_file(const char *path, const void *bytes, size_t size);
/* Ends the run as a finding. */
void require(bool holds, const char *promise);
/* Returns `succeeded`. A failure must have left a message. */
bool is_accepted(bool succeeded);

/* A pipeline on the CPU with two small sources, `a` and `b`. */
vxg_pipeline *pipeline_with_sources(vxg_type type, int dimension, int64_t components);

#endif
