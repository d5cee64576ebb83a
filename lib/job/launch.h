/* A call of a kernel, from its first argument to its launch. */
#ifndef JOB_LAUNCH_H
#define JOB_LAUNCH_H

#include "core/hash.h"
#include "core/list.h"
#include "expression/program.h"
#include "memory/kernels.h"

#include <voxgraft/kernel.h>

#include <stdalign.h>

enum { DEFINITION_NAME_CAPACITY = 48 };

typedef enum argument_kind {
    MACRO, /* these three are definitions, and take no bytes */
    TYPE_NAME,
    INCLUDED_TEXT,
    POINTER,
    INPUT_PORT,
    OUTPUT_PORT,
    INTEGER_VALUE,
    REAL_VALUE,
    STRUCT_VALUE,
    SAMPLER,
    TEXTURE
} argument_kind;

/* What an integer needs: an int, an unsigned int, or 64 bits. */
typedef enum integer_width { NARROW, UNSIGNED_WIDE, WIDE } integer_width;

/* What the kernel's text depends on. */
typedef struct argument {
    argument_kind kind;
    vxg_type type;
    bool is_writable, is_aligned;
    int64_t value; /* of a macro, or the size of a struct */
    int dimension; /* these two of a sampler */
    vxg_border border;
    integer_width width;
    int64_t given; /* an integer, for messages only */
    const char *included;
    const program *fused;
    char name[DEFINITION_NAME_CAPACITY]; /* padded with zeros */
} argument;

static inline bool argument_is_definition(const argument *one)
{
    return one->kind <= INCLUDED_TEXT;
}

struct vxg_kernel {
    vxg_job *job;
    const char *source, *name; /* NULL between calls */
    LIST(argument) arguments;
    hash key;
    size_t byte_count;
    alignas(16) unsigned char bytes[DEVICE_ARGUMENT_BYTES];
};

void kernel_init(vxg_kernel *kernel, vxg_job *job);
void kernel_free(vxg_kernel *kernel);
void kernel_begin(vxg_kernel *kernel, const char *source, const char *name);
void kernel_pass_pointer(vxg_kernel *kernel, const void *memory, vxg_type type, bool is_writable);

/* entry.c: gives the cache the text, with an entry that calls the kernel with these arguments. */
vxg_status kernel_add_to_cache(const vxg_kernel *kernel, int threads, cached_kernel **added);
/* Waits for that to compile. If it fails, it releases it, and says what is wrong with the call. */
vxg_status kernel_compile(const vxg_kernel *kernel, int threads, cached_kernel **added);

#endif
