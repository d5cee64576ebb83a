/* libFuzzer's entry points. $VOXGRAFT_FUZZER names the fuzzer, whose seeds go into ./corpus. */
#include "fuzz/fuzz.h"

#include "device/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const fuzzer *chosen;
static vxg_context *context;

void require(bool holds, const char *promise)
{
    if (holds)
        return;
    fprintf(stderr, "broken: %s (the last error: %s)\n", promise, vxg_last_error());
    abort();
}

bool is_accepted(bool succeeded)
{
    require(succeeded || (vxg_last_status() != VXG_OK && *vxg_last_error()),
            "a refusal names its cause");
    return succeeded;
}

void put_file(const char *path, const void *bytes, size_t size)
{
    remove(path); /* some file systems flush a file that is cut short and rewritten */
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "a file is written");
}

void add_seed(const char *head, const char *path)
{
    static int count;
    text seed = {0}, content = {0};
    require(!path || file_read_all(path, &content), "a seed is read");
    text_add(&seed, head);
    text_add_bytes(&seed, text_string(&content), content.length);
    char name[32];
    snprintf(name, sizeof name, "corpus/seed%d", count++);
    put_file(name, text_string(&seed), seed.length);
    text_free(&seed);
    text_free(&content);
}

vxg_pipeline *pipeline_with_sources(vxg_type type, int dimension, int64_t components)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_info info = VXG_INFO(.type = type, .dimension = dimension, .components = components,
                             .size = {5, 4, 3, 2});
    for (const char *const *name = (const char *const[]){"a", "b", NULL}; *name; name++) {
        vxg_image *image = vxg_image_new(&info);
        unsigned char *bytes = vxg_image_edit(image, type);
        for (size_t i = 0; i < vxg_info_bytes(vxg_image_info(image)); i++)
            bytes[i] = i / 8 % 3 ? (unsigned char)(i * (size_t) * *name) : i / 8 % 2 * 255;
        vxg_set_name(vxg_add_image(pipeline, image), *name);
        vxg_image_unref(image);
    }
    return pipeline;
}

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count;
    (void)arguments;
    const fuzzer *all[] = {&image_fuzzer,     &pipeline_fuzzer, &expression_fuzzer,
                           &transform_fuzzer, &geometry_fuzzer, &deflate_fuzzer};
    const char *name = getenv("VOXGRAFT_FUZZER");
    for (size_t i = 0; name && i < sizeof all / sizeof *all; i++)
        if (strcmp(all[i]->name, name) == 0)
            chosen = all[i];
    require(chosen, "VOXGRAFT_FUZZER names a fuzzer");
    context = vxg_context_new("cpu");
    vxg_context_set(context, VXG_OPTION_THREADS, 1);
    chosen->add_seeds();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *input = calloc(size + 1, 1);
    require(input, "there is memory for the input");
    memcpy(input, bytes, size);
    vxg_fail(VXG_OK, "%s", "");
    chosen->try_input(input, size);
    free(input);
    vxg_context_trim(context);
    return 0;
}
