#include "pipeline/registry.h"

#include "core/compatibility.h"
#include "core/error.h"
#include "core/list.h"
#include "core/lock.h"
#include "core/suggestion.h"
#include "core/text.h"
#include "pipeline/values.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 128 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST(const vxg_filter_type *) sorted;
static int builtins_listed;

static vxg_status check_parameters(const vxg_parameter *table)
{
    for (const vxg_parameter *parameter = table; parameter && parameter->name; parameter++) {
        for (const vxg_parameter *earlier = table; earlier < parameter; earlier++)
            if (strcmp(earlier->name, parameter->name) == 0)
                return vxg_fail(VXG_ERROR_ARGUMENT, "two parameters are named %s", earlier->name);
        TRY(check_parameter_entry(parameter));
    }
    return VXG_OK;
}

static vxg_status check_objects(const vxg_filter_type *type)
{
    for (const vxg_object_output *each = type->objects; each && each->name; each++) {
        bool is_taken = false;
        for (const vxg_object_output *earlier = type->objects; earlier < each; earlier++)
            is_taken |= strcmp(earlier->name, each->name) == 0;
        for (const char *const *name = type->measurements; name && *name; name++)
            is_taken |= strcmp(*name, each->name) == 0;
        if (is_taken || !is_identifier(each->name) || !each->type)
            return vxg_fail(VXG_ERROR_ARGUMENT,
                            "the object \"%s\" needs a type, and a name of its own, of letters, "
                            "digits and _",
                            each->name);
    }
    return VXG_OK;
}

static vxg_status check_shape(const vxg_filter_type *type)
{
    TRY(check_flags("it", type->flags, 2 * VXG_REFUSES_COMPLEX - 1));
    if (type->inputs < 0 || type->optional_inputs < 0 || type->outputs < 0 ||
        type->inputs > VXG_MAX_INPUTS - type->optional_inputs || type->outputs > VXG_MAX_INPUTS)
        return vxg_fail(VXG_ERROR_ARGUMENT, "inputs and outputs must each number 0 to %d",
                        VXG_MAX_INPUTS);
    bool has_hook = type->generate_data || type->gpu_generate_data || type->traversal;
    int ways = (type->expression != NULL) + has_hook + (type->generate_pipeline != NULL);
    if (ways > 1 || (ways == 0 && !type->generate_output_information))
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "it must have exactly one of an expression, data hooks or a body, "
                        "and generate_pipeline");
    bool measures = type->measurements || type->objects || (type->flags & VXG_MAKES_TABLE);
    if (!has_hook && !type->generate_pipeline && (type->outputs != 1 || measures))
        return vxg_fail(VXG_ERROR_ARGUMENT, "an expression makes one output and no measurement");
    TRY(check_objects(type));
    return check_parameters(type->parameters);
}

vxg_status check_filter_type(const vxg_filter_type *type)
{
    if (!type)
        return error_null("a filter's descriptor", "the pointer");
    TRY(CHECK_STRUCT("a filter's descriptor", type));
    if (!type->name || !is_identifier(type->name))
        return vxg_fail(VXG_ERROR_ARGUMENT, "a filter's name must be letters, digits and _");
    return check_shape(type) == VXG_OK ? VXG_OK : error_prefix("the descriptor of %s", type->name);
}

static vxg_status insert(const vxg_filter_type *type)
{
    int place = 0;
    while (place < sorted.count && strcmp(sorted.items[place]->name, type->name) < 0)
        place++;
    if (place < sorted.count && sorted.items[place] == type)
        return VXG_OK;
    if (place < sorted.count && strcmp(sorted.items[place]->name, type->name) == 0)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a filter named %s exists already", type->name);
    TRY(LIST_ADD(sorted, type));
    for (int i = sorted.count - 1; i > place; i--)
        sorted.items[i] = sorted.items[i - 1];
    sorted.items[place] = type;
    return VXG_OK;
}

static vxg_status list_builtins(void)
{
    for (; vxg_builtin_filters[builtins_listed]; builtins_listed++)
        TRY(insert(vxg_builtin_filters[builtins_listed]));
    return VXG_OK;
}

vxg_status vxg_register(const vxg_filter_type *type)
{
    TRY(check_filter_type(type));
    lock_take(&lock);
    vxg_status status = list_builtins();
    if (status == VXG_OK)
        status = insert(type);
    lock_release(&lock);
    return status;
}

static bool ends_with(const char *name, size_t length, const char *end)
{
    return length > strlen(end) && strncmp(name + length - strlen(end), end, strlen(end)) == 0;
}

/* From "itk::CudaMedianImageFilter" or "sitk.Median", "Median". */
static void strip_itk_words(const char *name, char stem[LONGEST_NAME])
{
    static const char *const starts[] = {"itk::", "rtk::", "sitk.", "itk.", "rtk.",
                                         "itk",   "rtk",   "Cuda",  "GPU"};
    static const char *const ends[] = {"ConeBeamReconstructionFilter", "ImageFilter", "Filter"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            name += strlen(starts[i]);
    size_t length = strnlen(name, LONGEST_NAME - 1);
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        length -= ends_with(name, length, ends[i]) ? strlen(ends[i]) : 0;
    bool is_source = ends_with(name, length, "ImageSource");
    snprintf(stem, LONGEST_NAME, "%.*s%s", (int)(length - (is_source ? strlen("ImageSource") : 0)),
             name, is_source ? "Source" : "");
}

static const vxg_filter_type *find(const char *name)
{
    for (int i = 0; i < sorted.count; i++)
        if (strcmp(sorted.items[i]->name, name) == 0)
            return sorted.items[i];
    char stem[LONGEST_NAME];
    strip_itk_words(name, stem);
    suggestion best = {.wanted = stem};
    for (const vxg_filter_type *const *each = vxg_builtin_filters; *each; each++)
        if (is_spelling_of(stem, (*each)->name))
            return *each;
    for (int i = 0; i < sorted.count; i++)
        suggestion_consider(&best, sorted.items[i]->name);
    vxg_fail(VXG_ERROR_ARGUMENT, "unknown filter \"%s\"%s", name, suggestion_hint(&best));
    return NULL;
}

const vxg_filter_type *vxg_filter_type_find(const char *name)
{
    if (!name) {
        error_null(__func__, "the filter's name");
        return NULL;
    }
    lock_take(&lock);
    const vxg_filter_type *found = list_builtins() == VXG_OK ? find(name) : NULL;
    lock_release(&lock);
    return found;
}

bool is_built_in(const vxg_filter_type *type)
{
    const vxg_filter_type *const *each = vxg_builtin_filters;
    while (*each && *each != type)
        each++;
    return *each;
}

const char *vxg_filter_family(const vxg_filter_type *type)
{
    const char *const *outline = vxg_builtin_families, *family = NULL;
    for (const vxg_filter_type *const *each = vxg_builtin_filters; *each; each++, outline++) {
        while (*outline)
            family = *outline++;
        if (*each == type)
            return family;
    }
    return "plugins";
}

bool is_registered(const vxg_filter_type *type)
{
    bool found = false;
    lock_take(&lock);
    for (int i = 0; i < sorted.count && !found; i++)
        found = sorted.items[i] == type;
    lock_release(&lock);
    return found;
}

const vxg_filter_type *vxg_filter_type_at(int index)
{
    lock_take(&lock);
    bool exists = list_builtins() == VXG_OK && index >= 0 && index < sorted.count;
    const vxg_filter_type *found = exists ? sorted.items[index] : NULL;
    lock_release(&lock);
    return found;
}
