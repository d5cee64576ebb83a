#include "job/launch.h"

#include "core/region.h"
#include "core/type.h"
#include "expression/generator.h"
#include "job/job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 4000, FIELD = 8, THREADS_IN_A_ROW = 256, MOST_THREADS = 1024 };

void kernel_init(vxg_kernel *kernel, vxg_job *job)
{
    kernel->job = job;
    kernel->source = kernel->name = NULL;
    kernel->arguments.items = NULL;
    kernel->arguments.count = kernel->arguments.capacity = 0;
}

void kernel_free(vxg_kernel *kernel)
{
    free(kernel->arguments.items);
}

void kernel_begin(vxg_kernel *kernel, const char *source, const char *name)
{
    kernel->source = source;
    kernel->name = name;
    kernel->arguments.count = 0;
    kernel->byte_count = 0;
    kernel->key = (hash){0};
    text_memo_add_to_hash(&kernel->job->queue->kernel_texts, &kernel->key, source);
    hash_add_string(&kernel->key, name);
}

vxg_kernel *vxg_job_kernel(vxg_job *job, const char *source, const char *name)
{
    if (!job_allows(job, __func__, COMPUTING))
        return NULL;
    if (job->side != ON_DEVICE)
        job_check(job, vxg_fail(VXG_ERROR_ARGUMENT, "only gpu_generate_data launches kernels"));
    else if (!source || !name)
        job_check(job, error_null(__func__, source ? "the name" : "the source"));
    else
        kernel_begin(&job->kernel, source, name);
    return job->failure.status == VXG_OK ? &job->kernel : NULL;
}

static bool is_open(vxg_kernel *kernel)
{
    if (!kernel || kernel->job->failure.status != VXG_OK)
        return false;
    return kernel->source ||
           job_check(kernel->job, vxg_fail(VXG_ERROR_ARGUMENT,
                                           "each launch begins with its own vxg_job_kernel"));
}

static void declare(vxg_kernel *kernel, const argument *added)
{
    enum { USUAL_ARGUMENTS = 24 };
    hash *key = &kernel->key;
    const uint8_t traits[8] = {added->kind,       added->type,      added->is_writable,
                               added->is_aligned, added->dimension, added->border,
                               added->width};
    uint64_t word = 0;
    memcpy(&word, traits, sizeof word);
    hash_add_integer(key, word);
    hash_add_integer(key, (uint64_t)added->value);
    for (size_t at = 0; at < sizeof added->name && added->name[at]; at += sizeof word) {
        memcpy(&word, added->name + at, sizeof word);
        hash_add_integer(key, word);
    }
    if (added->included)
        text_memo_add_to_hash(&kernel->job->queue->kernel_texts, key, added->included);
    if (added->fused)
        hash_add(key, &added->fused->fingerprint, sizeof(hash));
    if (list_make_room(&kernel->arguments.items, &kernel->arguments.capacity,
                       (int)max_i64(kernel->arguments.count + 1, USUAL_ARGUMENTS), sizeof *added))
        kernel->arguments.items[kernel->arguments.count++] = *added;
    else
        job_check(kernel->job, VXG_ERROR_MEMORY);
}

static void add_bytes(vxg_kernel *kernel, const void *bytes, size_t count)
{
    size_t padded = (count + FIELD - 1) / FIELD * FIELD;
    if (count > MOST_BYTES || padded > MOST_BYTES - kernel->byte_count) {
        job_check(kernel->job, vxg_fail(VXG_ERROR_ARGUMENT,
                                        "the arguments of %s exceed %d bytes: "
                                        "pass a vxg_job_table",
                                        kernel->name, MOST_BYTES));
        return;
    }
    memset(kernel->bytes + kernel->byte_count, 0, padded);
    memcpy(kernel->bytes + kernel->byte_count, bytes, count);
    kernel->byte_count += padded;
}

static void define(vxg_kernel *kernel, const char *name, argument *added)
{
    if (!is_open(kernel))
        return;
    size_t length = name ? identifier_length(name) : 0;
    if (length == 0 || name[length] || length >= sizeof added->name ||
        (added->kind == TYPE_NAME && !type_is_valid(added->type))) {
        job_check(kernel->job, vxg_fail(VXG_ERROR_ARGUMENT, "\"%s\" cannot be defined so for %s",
                                        name ? name : "", kernel->name));
        return;
    }
    memcpy(added->name, name, length);
    declare(kernel, added);
}

void vxg_define(vxg_kernel *kernel, const char *name, int64_t value)
{
    define(kernel, name, &(argument){.kind = MACRO, .value = value});
}

void vxg_define_type(vxg_kernel *kernel, const char *name, vxg_type type)
{
    define(kernel, name, &(argument){.kind = TYPE_NAME, .type = type});
}

void vxg_include(vxg_kernel *kernel, const char *source)
{
    if (is_open(kernel) && (source || job_check(kernel->job, error_null(__func__, "the source"))))
        declare(kernel, &(argument){.kind = INCLUDED_TEXT, .included = source});
}

void kernel_pass_pointer(vxg_kernel *kernel, const void *memory, vxg_type type, bool is_writable)
{
    declare(kernel, &(argument){.kind = POINTER, .type = type, .is_writable = is_writable});
    add_bytes(kernel, (const void *)&memory, sizeof memory);
}

static bool is_usable(vxg_kernel *kernel, const vxg_view *view)
{
    return is_open(kernel) && (view || job_check(kernel->job, error_null(kernel->name, "a view")));
}

void vxg_pass_view(vxg_kernel *kernel, const vxg_view *view)
{
    if (!is_usable(kernel, view))
        return;
    if (view->read || view->write || job_is_unfused(kernel->job, __func__))
        kernel_pass_pointer(kernel, ((const lease *)view)->memory, view->type, view->write != NULL);
}

static bool is_aligned(const void *memory)
{
    return (uintptr_t)memory % 16 == 0;
}

static void pass_port(vxg_kernel *kernel, const lease *lent, argument_kind kind)
{
    const invocation *call = &lent->fused;
    argument port = {.kind = kind, .type = lent->view.type, .fused = call->program};
    port.is_aligned = is_aligned(lent->memory) && !is_general(kernel);
    add_bytes(kernel, (const void *)&lent->memory, sizeof lent->memory);
    for (int image = 0; call->program && image < call->program->images.count; image++) {
        port.is_aligned &= is_aligned(call->images[image]);
        add_bytes(kernel, (const void *)&call->images[image], sizeof(void *));
    }
    if (call->measured)
        add_bytes(kernel, (const void *)&call->measured, sizeof call->measured);
    for (int which = 0; call->program && which < call->program->steps.count; which++)
        if (step_is_argument(&call->program->steps.items[which]))
            add_bytes(kernel, &call->values[which], sizeof(sample));
    declare(kernel, &port);
}

void vxg_pass_input(vxg_kernel *kernel, const vxg_view *view)
{
    const lease *lent = (const lease *)view;
    if (!is_usable(kernel, view))
        return;
    if (lent->is_writable && !view->read)
        job_check(kernel->job,
                  vxg_fail(VXG_ERROR_ARGUMENT, "%s: an output cannot be read", __func__));
    else
        pass_port(kernel, lent, INPUT_PORT);
}

void vxg_pass_output(vxg_kernel *kernel, const vxg_view *view)
{
    const lease *lent = (const lease *)view;
    if (!is_usable(kernel, view))
        return;
    if (!lent->is_writable)
        job_check(kernel->job, vxg_fail(VXG_ERROR_ARGUMENT, "%s: the view is read-only", __func__));
    else if (lent->role != UNSTORED_VIEW || job_store_unstored((lease *)lent))
        pass_port(kernel, lent, OUTPUT_PORT);
}

void vxg_pass_stencil(vxg_kernel *kernel, const vxg_view *view)
{
    const lease *lent = (const lease *)view;
    if (!is_usable(kernel, view))
        return;
    if (lent->role != UNSTORED_VIEW) {
        job_check(kernel->job,
                  vxg_fail(VXG_ERROR_ARGUMENT, "%s: no stencil reads this view", __func__));
        return;
    }
    const lease *results = job_stencil_output(kernel->job);
    if (results) {
        pass_port(kernel, lent, OUTPUT_PORT);
        pass_port(kernel, results, OUTPUT_PORT);
    }
}

static void pass_value(vxg_kernel *kernel, argument_kind kind, const void *value, size_t size)
{
    if (!is_open(kernel))
        return;
    if (!value || size == 0) {
        job_check(kernel->job, error_null(kernel->name, "a struct"));
        return;
    }
    declare(kernel, &(argument){.kind = kind, .value = (int64_t)size});
    add_bytes(kernel, value, size);
}

void vxg_pass_integer(vxg_kernel *kernel, int64_t value)
{
    if (!is_open(kernel))
        return;
    integer_width width = value < INT32_MIN || value > UINT32_MAX ? WIDE
                          : value > INT32_MAX                     ? UNSIGNED_WIDE
                                                                  : NARROW;
    declare(kernel, &(argument){.kind = INTEGER_VALUE, .width = width, .given = value});
    add_bytes(kernel, &value, sizeof value);
}

void vxg_pass_real(vxg_kernel *kernel, double value)
{
    pass_value(kernel, REAL_VALUE, &value, sizeof value);
}

void vxg_pass_struct(vxg_kernel *kernel, const void *value, size_t size)
{
    pass_value(kernel, STRUCT_VALUE, value, size);
}

void vxg_pass_sampler(vxg_kernel *kernel, const vxg_view *view, vxg_border border)
{
    if (!is_usable(kernel, view))
        return;
    vxg_sampler sampler = vxg_sampler_of(view, border);
    declare(kernel, &(argument){.kind = SAMPLER,
                                .type = sampler.type,
                                .dimension = sampler.dimension,
                                .border = sampler.border});
    add_bytes(kernel, &sampler, sizeof sampler);
}

void vxg_pass_texture(vxg_kernel *kernel, uint64_t texture)
{
    pass_value(kernel, TEXTURE, &texture, sizeof texture);
}

static vxg_status set_shape(device_launch *launch, const int64_t blocks[3], const int threads[3])
{
    if (!blocks || !threads)
        return error_null("vxg_launch", "the grid or the block");
    int64_t total = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t most = axis == 0 ? INT32_MAX : UINT16_MAX;
        if (blocks[axis] < 0 || blocks[axis] > most)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "%" PRId64 " blocks along %c are not between 1 and %" PRId64,
                            blocks[axis], "xyz"[axis], most);
        total *= threads[axis] ? threads[axis] : 1;
        if (total < 1 || total > MOST_THREADS)
            return vxg_fail(VXG_ERROR_ARGUMENT, "a block must have 1 to %d threads", MOST_THREADS);
        launch->blocks[axis] = (unsigned)max_i64(blocks[axis], 1);
        launch->threads[axis] = (unsigned)max_i64(threads[axis], 1);
    }
    return VXG_OK;
}

static vxg_status launch(vxg_kernel *kernel, const int64_t blocks[3], const int threads[3],
                         size_t shared_bytes)
{
    if (kernel->byte_count == 0)
        add_bytes(kernel, "", 1);
    device_launch call = {.shared_bytes = shared_bytes, .arguments = kernel->bytes};
    call.argument_bytes = kernel->byte_count;
    TRY(set_shape(&call, blocks, threads));
    TRY(variants_launch(kernel, &call));
    /* The checking mode waits, so that a fault is blamed on this kernel. */
    return kernel->job->inspection ? fence_wait(kernel->job->queue->fence) : VXG_OK;
}

vxg_status vxg_launch(vxg_kernel *kernel, const int64_t blocks[3], const int threads[3],
                      size_t shared_bytes)
{
    if (!kernel)
        return vxg_last_status() == VXG_OK ? error_null(__func__, "the kernel") : vxg_last_status();
    if (is_open(kernel) && launch(kernel, blocks, threads, shared_bytes) != VXG_OK)
        job_check(kernel->job, error_prefix("the kernel %s", kernel->name));
    kernel->source = NULL;
    return vxg_job_status(kernel->job);
}

vxg_status vxg_launch_over(vxg_kernel *kernel, int64_t count)
{
    int64_t blocks[3] = {count < 0 ? count : divide_up(count, THREADS_IN_A_ROW)};
    return vxg_launch(kernel, blocks, (int[3]){THREADS_IN_A_ROW}, 0);
}
