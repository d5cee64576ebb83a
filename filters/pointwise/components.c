/* Filters that put the components of vector images together and take them apart. */
#include "pixel_values.h"

#include <inttypes.h>
#include <stdio.h>

static vxg_status list_inputs(vxg_job *job)
{
    char list[VXG_MAX_INPUTS * sizeof ",in255" + 2];
    size_t length = 0;
    for (int input = 0; input < vxg_job_inputs(job); input++) {
        if (!vxg_job_input_info(job, input))
            return vxg_fail(VXG_ERROR_ARGUMENT, "in%d is not connected, but in%d is", input,
                            vxg_job_inputs(job) - 1);
        length += (size_t)snprintf(list + length, sizeof list - length, "%cin%d", input ? ',' : '[',
                                   input);
    }
    snprintf(list + length, sizeof list - length, "]");
    vxg_job_set_expression(job, list);
    return set_component_kind(job, vxg_job_inputs(job));
}

const vxg_filter_type compose_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "compose",
    .help = "Makes a vector image with one component from each input.",
    .inputs = 1,
    .optional_inputs = VXG_MAX_INPUTS - 1,
    .outputs = 1,
    .parameters = PARAMETERS(COMPONENT_KIND),
    .generate_output_information = list_inputs,
};

static vxg_status select_component(vxg_job *job)
{
    int64_t index = vxg_job_integer(job, "index"), count = vxg_job_input_info(job, 0)->components;
    if (index >= count)
        return vxg_fail(VXG_ERROR_ARGUMENT,
                        "index=%" PRId64 " is beyond the last component, %" PRId64, index,
                        count - 1);
    char selection[32];
    snprintf(selection, sizeof selection, "a[%" PRId64 "]", index);
    return vxg_job_set_expression(job, selection);
}

const vxg_filter_type vector_index_selection_cast_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "vector_index_selection_cast",
    .help = "Takes one component of a vector image.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .parameters = PARAMETERS(
        {"index", VXG_INTEGER, 0, "0", "[0, inf)", .help = "The component, counted from 0."},
        OUTPUT_PIXEL_TYPE),
    .generate_output_information = select_component,
};

/* The squares of integers cannot overflow in f64, and a whole length must stay whole. */
static vxg_status choose_length(vxg_job *job)
{
    bool is_integer = vxg_type_is_integer(vxg_job_input_info(job, 0)->type);
    return vxg_job_set_expression(job, is_integer ? "sqrt(sum(square(real(a))))" : "norm(a)");
}

const vxg_filter_type vector_magnitude_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "vector_magnitude",
    .help = "Takes the Euclidean length of each vector.",
    .inputs = 1,
    .outputs = 1,
    .flags = VXG_VECTORS,
    .generate_output_information = choose_length,
};
