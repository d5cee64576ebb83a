/* The text that is compiled for a call: the prelude, definitions, fused programs, the kernel's own
 * text, and an entry that calls the kernel, so that the compiler checks the arguments. */
#include "device/diagnostics.h"
#include "expression/generator.h"
#include "job/job.h"
#include "job/mismatch.h"
#include "kernels/runtime/point_map.cuh.h"
#include "kernels/runtime/prelude.cuh.h"
#include "kernels/runtime/sampler.cuh.h"

#include <inttypes.h>
#include <string.h>

static void write_definition(text *source, const argument *one)
{
    if (one->kind == TYPE_NAME)
        text_printf(source, "typedef %s %s;\n", cuda_type_name(one->type), one->name);
    else if (one->kind == MACRO)
        text_printf(source, "#define %s (%" PRId64 ")\n", one->name, one->value);
    else if (one->kind == INCLUDED_TEXT)
        text_printf(source, "#line 1 \"included\"\n%s\n", one->included);
}

static void write_type(text *source, const argument *one, int which)
{
    if (one->kind == INTEGER_VALUE || one->kind == REAL_VALUE) {
        text_add(source, one->kind == REAL_VALUE ? "double" : "int64_t");
        return;
    }
    if (one->kind == STRUCT_VALUE) {
        text_printf(source, "vxg_struct<%" PRId64 ">", one->value);
        return;
    }
    if (one->kind == SAMPLER) {
        text_printf(source, "vxg_fixed_sampler<%d, %d, %d>", (int)one->type, (int)one->border,
                    one->dimension);
        return;
    }
    if (one->kind == TEXTURE) {
        text_add(source, "cudaTextureObject_t");
        return;
    }
    const char *pixel = cuda_type_name(one->type);
    bool reads = one->kind == INPUT_PORT;
    if (one->kind == POINTER)
        text_printf(source, "%s%s *", one->is_writable ? "" : "const ", pixel);
    else if (one->fused)
        text_printf(source, "vxg_%s_port<%s, vxg_program%d>", reads ? "input" : "output", pixel,
                    which);
    else
        text_printf(source, "vxg_%s_port<%s, vxg_plain_%s<%s, %d>>", reads ? "input" : "output",
                    pixel, reads ? "load" : "store", pixel, one->is_aligned);
}

static void write_argument_struct(text *source, const vxg_kernel *kernel)
{
    text_add(source, "struct alignas(8) vxg_arguments {\n");
    for (int which = 0; which < kernel->arguments.count; which++) {
        if (argument_is_definition(&kernel->arguments.items[which]))
            continue;
        text_add(source, "    ");
        write_type(source, &kernel->arguments.items[which], which);
        text_printf(source, " vxg_%d;\n", which);
    }
    text_printf(source, "};\nstatic_assert(sizeof(vxg_arguments) == %zu, \"\");\n",
                kernel->byte_count);
}

static void write_entry(text *source, const vxg_kernel *kernel, int threads, const char *entry)
{
    text_printf(source,
                "\n#line 1 \"call\"\n#ifndef VXG_MIN_BLOCKS\n#define VXG_MIN_BLOCKS 0\n#endif\n"
                "VXG_ENTRY(%s, %d, VXG_MIN_BLOCKS, vxg_arguments)\n{\n    %s(",
                entry, threads, kernel->name);
    const char *separator = "";
    for (int which = 0; which < kernel->arguments.count; which++) {
        if (!argument_is_definition(&kernel->arguments.items[which])) {
            text_printf(source, "%sarguments.vxg_%d", separator, which);
            separator = ", ";
        }
    }
    text_add(source, ");\n}\n");
}

static bool mentions(const vxg_kernel *kernel, const char *name)
{
    bool does = strstr(kernel->source, name);
    for (int which = 0; which < kernel->arguments.count; which++) {
        const char *included = kernel->arguments.items[which].included;
        does |= included && strstr(included, name);
    }
    return does;
}

/* These headers take time to compile, so only kernels that use them get them. */
static void write_headers(text *source, const vxg_kernel *kernel)
{
    bool maps = mentions(kernel, "vxg_point_map") || mentions(kernel, "vxg_map_");
    bool samples = maps || mentions(kernel, "vxg_sample") || mentions(kernel, "vxg_border");
    for (int which = 0; which < kernel->arguments.count; which++)
        samples |= kernel->arguments.items[which].kind == SAMPLER;
    text_add(source, samples ? sampler_cuh : "");
    text_add(source, maps ? point_map_cuh : "");
}

static vxg_status add(const vxg_kernel *kernel, int threads, bool with_checks,
                      cached_kernel **added)
{
    const argument *arguments = kernel->arguments.items;
    text source = {0}, entry = {0};
    /* Profilers show the entry's name. */
    text_printf(&entry, "vxg_%.*s_kernel", (int)identifier_length(kernel->name), kernel->name);
    text_add(&source, prelude_cuh);
    write_headers(&source, kernel);
    for (int which = 0; which < kernel->arguments.count; which++)
        if (arguments[which].fused)
            generate_program(&source, arguments[which].fused, which, arguments[which].is_aligned);
    write_argument_struct(&source, kernel);
    for (int which = 0; which < kernel->arguments.count; which++)
        write_definition(&source, &arguments[which]);
    text_printf(&source, "#line 1 \"kernel\"\n%s", kernel->source);
    if (with_checks)
        mismatch_write_checks(&source, kernel);
    write_entry(&source, kernel, threads, text_string(&entry));

    vxg_context *context = kernel->job->queue->context;
    vxg_status status = entry.failed ? text_status(&entry) : text_status(&source);
    if (status == VXG_OK && !(*added = kernel_cache_add(&context->kernels, context->device,
                                                        kernel->key, kernel->job->queue->update,
                                                        text_string(&source), text_string(&entry))))
        status = VXG_ERROR_MEMORY;
    text_free(&source);
    text_free(&entry);
    return status;
}

/* The checks cost nothing until a call is refused, or has an integer that a parameter might cut. */
static bool has_wide_integer(const vxg_kernel *kernel)
{
    bool has = false;
    for (int which = 0; which < kernel->arguments.count; which++)
        has |= kernel->arguments.items[which].width != NARROW;
    return has;
}

vxg_status kernel_add_to_cache(const vxg_kernel *kernel, int threads, cached_kernel **added)
{
    return add(kernel, threads, has_wide_integer(kernel), added);
}

static vxg_status finish(cached_kernel *added)
{
    vxg_status status = compilation_finish(&added->work);
    if (status != VXG_OK)
        cached_kernel_release(added);
    return status;
}

vxg_status kernel_compile(const vxg_kernel *kernel, int threads, cached_kernel **added)
{
    vxg_status status = finish(*added);
    if (status != VXG_OK && !has_wide_integer(kernel) && is_refused_by_compiler()) {
        TRY(add(kernel, threads, true, added));
        status = finish(*added);
    }
    return status != VXG_OK && is_refused_by_compiler() ? mismatch_explain(kernel) : status;
}
