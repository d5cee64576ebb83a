#include "job/mismatch.h"

#include "expression/generator.h"
#include "job/signature.h"
#include "kernels/runtime/call_checks.cuh.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The message of an assertion is this, a verdict, and the argument's place in the list. */
#define MARK "vxg_verdict_"
typedef enum verdict { NOT_CONST = 'c', WRONG_TYPE = 't', CUT = 'n', WRONG_CALL = 'w' } verdict;

/* Whether the kernel takes `type` in one place, and `others` in the rest. NULL is what was given.
 */
static void write_accepts(text *source, const vxg_kernel *kernel, int place, const char *type,
                          const char *others)
{
    const char *separator = "";
    text_add(source, "vxg_accepts<");
    for (int which = 0; which < kernel->arguments.count; which++) {
        if (argument_is_definition(&kernel->arguments.items[which]))
            continue;
        const char *chosen = which == place ? type : others;
        if (chosen)
            text_printf(source, "%s%s", separator, chosen);
        else
            text_printf(source, "%sdecltype(vxg_arguments::vxg_%d)", separator, which);
        separator = ", ";
    }
    text_add(source, ">");
}

/* An argument is to blame if `better` mends the call, or passes where it alone fails. */
static void write_blame(text *source, const vxg_kernel *kernel, int place, const char *better,
                        verdict found)
{
    text_add(source, "static_assert(vxg_fits || !(");
    write_accepts(source, kernel, place, better, NULL);
    text_add(source, " || (");
    write_accepts(source, kernel, place, better, "vxg_anything");
    text_add(source, " && !");
    write_accepts(source, kernel, place, NULL, "vxg_anything");
    text_printf(source, ")), \"" MARK "%c%d\");\n", found, place);
}

static void write_width_check(text *source, const vxg_kernel *kernel, int place)
{
    bool fits_unsigned = kernel->arguments.items[place].width == UNSIGNED_WIDE;
    text_add(source, "static_assert(!");
    write_accepts(source, kernel, place,
                  fits_unsigned ? "vxg_too_narrow<31>" : "vxg_too_narrow<32>", NULL);
    text_add(source, " || ");
    write_accepts(source, kernel, place, "vxg_unconvertible", NULL);
    text_printf(source, ", \"" MARK "%c%d\");\n", CUT, place);
}

void mismatch_write_checks(text *source, const vxg_kernel *kernel)
{
    text_printf(source, "\n#define VXG_CALLED %s\n%sconstexpr bool vxg_fits = ", kernel->name,
                call_checks_cuh);
    write_accepts(source, kernel, -1, NULL, NULL);
    text_add(source, ";\n");
    for (int place = 0; place < kernel->arguments.count; place++) {
        const argument *one = &kernel->arguments.items[place];
        if (one->kind == POINTER && !one->is_writable) {
            text writable = {0};
            text_printf(&writable, "%s *", cuda_type_name(one->type));
            write_blame(source, kernel, place, text_string(&writable), NOT_CONST);
            source->failed |= writable.failed;
            text_free(&writable);
        }
        if (!argument_is_definition(one))
            write_blame(source, kernel, place, "vxg_anything", WRONG_TYPE);
        if (one->width != NARROW)
            write_width_check(source, kernel, place);
    }
    text_printf(source, "static_assert(vxg_fits, \"" MARK "%c0\");\n", WRONG_CALL);
}

static void describe(text *to, const argument *one)
{
    const char *pixel = vxg_type_name(one->type);
    if (one->kind == POINTER)
        text_printf(to, "a view of %s (%s%s *)", pixel, one->is_writable ? "" : "const ",
                    cuda_type_name(one->type));
    else if (one->kind == INPUT_PORT || one->kind == OUTPUT_PORT)
        text_printf(to, "an %s port of %s", one->kind == INPUT_PORT ? "input" : "output", pixel);
    else if (one->kind == STRUCT_VALUE)
        text_printf(to, "a struct of %" PRId64 " bytes", one->value);
    else if (one->kind == SAMPLER || one->kind == TEXTURE)
        text_add(to, one->kind == SAMPLER ? "a vxg_sampler" : "a texture");
    else
        text_add(to, one->kind == REAL_VALUE ? "a real number" : "an integer");
}

static int arguments_before(const vxg_kernel *kernel, int place)
{
    int count = 0;
    for (int which = 0; which < place; which++)
        count += !argument_is_definition(&kernel->arguments.items[which]);
    return count;
}

static void describe_call(text *message, const vxg_kernel *kernel, const signature *declared)
{
    int given = arguments_before(kernel, kernel->arguments.count);
    if (declared->is_found && given != declared->count)
        text_printf(message, "it takes %d argument%s, but is given %d", declared->count,
                    declared->count == 1 ? "" : "s", given);
    else
        text_add(message, declared->is_found ? "its arguments do not fit together"
                                             : "no __global__ function of that name takes them");
    text_add(message, ": ");
    for (int which = 0; which < kernel->arguments.count; which++) {
        if (argument_is_definition(&kernel->arguments.items[which]))
            continue;
        text_add(message, arguments_before(kernel, which) ? ", " : "");
        describe(message, &kernel->arguments.items[which]);
    }
    text_add(message, given ? "" : "nothing");
    for (int number = 0; number < declared->count; number++) {
        text_add(message, number ? ", " : " for `");
        signature_add_parameter(message, declared, number);
    }
    text_add(message, declared->count ? "`" : "");
}

static void describe_argument(text *message, const vxg_kernel *kernel, const signature *declared,
                              verdict found, int place)
{
    const argument *one = &kernel->arguments.items[place];
    int number = arguments_before(kernel, place);
    text_printf(message, "argument %d is ", number + 1);
    if (found == CUT)
        text_printf(message, "%" PRId64 ", which does not fit ", one->given);
    else {
        describe(message, one);
        text_add(message, ", which does not fit ");
    }
    text_add(message, number < declared->count ? "the parameter `" : "its parameter");
    if (number < declared->count) {
        signature_add_parameter(message, declared, number);
        text_add(message, "`");
    }
    if (found == NOT_CONST)
        text_add(message, ": the view is read-only, so declare the parameter const");
    if (found == CUT)
        text_add(message, ": declare it int64_t");
}

vxg_status mismatch_explain(const vxg_kernel *kernel)
{
    /* An error in the kernel's own text comes first, and may upset the assertions. */
    const char *error = strstr(vxg_last_error(), "error");
    const char *mark = error ? strstr(error, MARK) : NULL;
    if (!mark || mark > error + strcspn(error, "\n") || !mark[strlen(MARK)])
        return vxg_last_status();
    verdict found = (verdict)mark[strlen(MARK)];
    int place = (int)strtol(mark + strlen(MARK) + 1, NULL, 10);

    signature declared = signature_find(kernel->source, kernel->name);
    text message = {0};
    if (found == WRONG_CALL || place < 0 || place >= kernel->arguments.count)
        describe_call(&message, kernel, &declared);
    else
        describe_argument(&message, kernel, &declared, found, place);
    vxg_status status = text_status(&message);
    if (status == VXG_OK)
        status = vxg_fail(VXG_ERROR_MISMATCH, "%s", text_string(&message));
    text_free(&message);
    return status;
}
