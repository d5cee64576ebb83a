#include "pipeline/named.h"

#include "core/text.h"
#include "expression/parser.h"
#include "pipeline/parameters.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETERS = 64, LONGEST_NAME = 63 };

typedef struct grown_type {
    own_type own;
    vxg_parameter parameters[MOST_PARAMETERS + 1];
    char names[MOST_PARAMETERS][LONGEST_NAME + 1];
} grown_type;

static bool has_word(const char *words, const char *name)
{
    for (size_t length = 0; *words; words += length ? length : 1) {
        length = identifier_length(words);
        if (length == strlen(name) && strncmp(words, name, length) == 0)
            return true;
    }
    return false;
}

bool named_is_welcome(const vxg_filter *filter, const char *name)
{
    int position = parameter_position(filter->type, "formula");
    if (position < 0 || filter->type->parameters[position].kind != VXG_TEXT || !name ||
        !is_identifier(name) || parameter_position(filter->type, name) >= 0)
        return false;
    return !filter->values[position].text || has_word(filter->values[position].text, name);
}

static vxg_status take_own_type(vxg_filter *filter)
{
    if (filter->own_type)
        return VXG_OK;
    parameter_value *values = realloc(filter->values, (MOST_PARAMETERS + 1) * sizeof *values);
    filter->values = values ? values : filter->values;
    int *counts = realloc(filter->value_counts, (MOST_PARAMETERS + 1) * sizeof *counts);
    filter->value_counts = counts ? counts : filter->value_counts;
    filter_reconfigured(filter);
    grown_type *grown = values && counts ? calloc(1, sizeof *grown) : NULL;
    if (!grown)
        return error_no_memory();
    hash_add_integer(&grown->own.identity, (uintptr_t)filter->type);
    grown->own.type = *filter->type;
    grown->own.type.parameters = memcpy(grown->parameters, filter->type->parameters,
                                        (size_t)filter->parameter_count * sizeof(vxg_parameter));
    filter->own_type = &grown->own;
    filter->type = &grown->own.type;
    return VXG_OK;
}

vxg_status named_add(vxg_filter *filter, const char *name)
{
    int position = filter->parameter_count;
    if (position >= MOST_PARAMETERS)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "%s is one more than the %d parameters that it can have", name,
                        MOST_PARAMETERS);
    if (strlen(name) > LONGEST_NAME)
        return vxg_fail(VXG_ERROR_ARGUMENT, "a parameter's name has over %d characters",
                        LONGEST_NAME);
    TRY(take_own_type(filter));
    grown_type *grown = (grown_type *)filter->own_type;
    grown->parameters[position] =
        (vxg_parameter){memcpy(grown->names[position], name, strlen(name) + 1), VXG_REAL,
                        VXG_OPTIONAL, .help = "A value for the formula."};
    filter->values[position] = (parameter_value){0};
    filter->value_counts[position] = 0;
    filter->parameter_count++;
    hash_add_string(&grown->own.identity, name);
    filter_reconfigured(filter);
    return VXG_OK;
}

vxg_status named_check(const vxg_filter *filter)
{
    for (int position = 0; filter->own_type && position < filter->parameter_count; position++) {
        const char *name = filter->type->parameters[position].name;
        int input = find_input((word){name, strlen(name)});
        if (filter->value_counts[position] && input >= 0 && input < filter->input_count &&
            filter->input_infos[input])
            return vxg_fail(VXG_ERROR_ARGUMENT, "%s stands for in%d, so a value needs another name",
                            name, input);
    }
    return VXG_OK;
}
