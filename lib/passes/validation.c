#include "passes/validation.h"

#include "body/information.h"
#include "core/info.h"
#include "core/type.h"
#include "job/job.h"
#include "pipeline/named.h"
#include "pipeline/parameters.h"

#include <inttypes.h>
#include <string.h>

void outlet_set_info(outlet *output, const vxg_info *info)
{
    output->info = *info;
    if (!info_equal(&output->stamped_info, info)) {
        output->stamped_info = *info;
        output->info_stamp = stamp_now();
    }
}

static vxg_status refuse_type(const vxg_filter_type *type, vxg_type given)
{
    text allowed = {0};
    for (vxg_type each = VXG_U8; each <= VXG_F64; each++)
        if (type->types & VXG_BIT(each))
            text_printf(&allowed, " %s", vxg_type_name(each));
    vxg_fail(VXG_ERROR_MISMATCH, "in0 has the pixel type %s, and must have one of%s: cast it first",
             vxg_type_name(given), text_string(&allowed));
    text_free(&allowed);
    return VXG_ERROR_MISMATCH;
}

static vxg_status refuse_dimension(const vxg_filter_type *type, int given)
{
    text allowed = {0};
    const char *separator = "";
    for (int each = 1; each <= VXG_AXES; each++) {
        if (type->dimensions & VXG_BIT(each)) {
            text_printf(&allowed, "%s%d", separator, each);
            separator = " or ";
        }
    }
    vxg_fail(VXG_ERROR_MISMATCH, "in0 has the dimension %d, and must have %s", given,
             text_string(&allowed));
    text_free(&allowed);
    return VXG_ERROR_MISMATCH;
}

static vxg_status check_input(const vxg_filter *filter, int input)
{
    const vxg_filter_type *type = filter->type;
    const vxg_info *info = filter->input_infos[input], *first = filter->input_infos[0];
    if (!info)
        return input < type->inputs ? vxg_fail(VXG_ERROR_ARGUMENT, "in%d is not connected", input)
                                    : VXG_OK;
    if (info->components > 1 && !(type->flags & VXG_VECTORS))
        return vxg_fail(VXG_ERROR_MISMATCH, "in%d has %" PRId64 " components, and must have one",
                        input, info->components);
    if (info->kind == VXG_KIND_COMPLEX && (type->flags & VXG_REFUSES_COMPLEX))
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "in%d is complex, and must be real: take its abs, or its parts with "
                        "change_information kind=vector",
                        input);
    if (input == 0 && type->types && !(type->types & VXG_BIT(info->type)))
        return refuse_type(type, info->type);
    if (input == 0 && type->dimensions && !(type->dimensions & VXG_BIT(info->dimension)))
        return refuse_dimension(type, info->dimension);
    if (input == 0 || !first)
        return VXG_OK;
    if (!(type->flags & VXG_MIXED_GRIDS) && info_require_same_grid(first, info) != VXG_OK)
        return error_prefix("in0 and in%d lie on different grids", input);
    if (!(type->flags & VXG_MIXED_TYPES) && info->type != first->type)
        return vxg_fail(VXG_ERROR_MISMATCH, "in0 has the pixel type %s and in%d has %s: cast one",
                        vxg_type_name(first->type), input, vxg_type_name(info->type));
    return VXG_OK;
}

static vxg_status check_parameter(const vxg_filter *filter, int position)
{
    const vxg_parameter *parameter = &filter->type->parameters[position];
    const vxg_info *first = filter->input_infos[0];
    int count = filter->value_counts[position];
    if (count == 0 && !parameter->initial && !(parameter->flags & VXG_OPTIONAL))
        return vxg_fail(VXG_ERROR_ARGUMENT, "the parameter %s is not set", parameter->name);
    if (first && (parameter->flags & VXG_PER_AXIS) && count > 1 && count != first->dimension)
        return vxg_fail(VXG_ERROR_ARGUMENT, "%s has %d values, but the image has %d %s",
                        parameter->name, count, first->dimension,
                        first->dimension == 1 ? "axis" : "axes");
    return VXG_OK;
}

static vxg_info default_output_info(const vxg_filter *filter)
{
    vxg_info info = filter->input_infos[0] ? *filter->input_infos[0] : VXG_INFO(.type = VXG_F32);
    int chosen = parameter_position(filter->type, "output_pixel_type");
    if (filter->type->output_type != VXG_ANY_TYPE)
        info.type = filter->type->output_type;
    if (chosen >= 0 && filter->type->parameters[chosen].kind == VXG_PIXEL_TYPE &&
        filter->value_counts[chosen] > 0)
        info.type = (vxg_type)filter->values[chosen].numbers[0];
    return info;
}

static hash form_of(const vxg_filter *filter)
{
    const vxg_info *output = &filter->outputs->info;
    hash form = {0};
    hash_add_string(&form, filter->expression.formula.text);
    hash_add_integer(&form, (uintptr_t)filter->type);
    if (filter->own_type)
        hash_add(&form, &filter->own_type->identity, sizeof(hash));
    hash_add(&form, filter->value_counts, (size_t)filter->parameter_count * sizeof(int));
    for (int input = -1; input < filter->input_count; input++) {
        const vxg_info *info = input < 0 ? output : filter->input_infos[input];
        hash_add_integer(&form, info ? (uint64_t)info->type << 8 | (uint64_t)info->dimension : 0);
        hash_add_integer(&form, info ? (uint64_t)info->components << 4 | info->kind : 0);
    }
    return form;
}

static vxg_status analyse_expression(vxg_filter *filter)
{
    vxg_info *output = &filter->outputs->info;
    const char *expression =
        filter->expression.own ? filter->expression.own : filter->type->expression;
    if (!expression)
        return vxg_fail(VXG_ERROR_ARGUMENT, "it has no expression and no hook that computes");
    for (int input = 0; input < filter->input_count; input++) {
        const vxg_info *info = filter->input_infos[input];
        if (info && (info->dimension != output->dimension ||
                     memcmp(info->size, output->size, sizeof info->size) != 0))
            return vxg_fail(VXG_ERROR_MISMATCH, "in%d has another size than the output", input);
    }
    TRY(named_check(filter));
    filter->expression.formula = (formula){expression,
                                           filter->type->parameters,
                                           filter->value_counts,
                                           filter->input_count,
                                           filter->input_infos,
                                           output,
                                           filter->type->flags & VXG_COMPLEX_ARITHMETIC};
    hash form = form_of(filter);
    if (!hash_equal(form, filter->expression.form)) {
        filter->expression.form = (hash){0};
        TRY(formula_analyse(&filter->expression.formula, &filter->expression.traits));
        filter->expression.form = form;
    }
    output->components = filter->expression.traits.components;
    if (filter->expression.traits.is_complex)
        output->kind = VXG_KIND_COMPLEX;
    else if (output->kind == VXG_KIND_COMPLEX && filter->expression.formula.takes_complex)
        output->kind = VXG_KIND_VECTOR;
    return info_accept(output, output);
}

/* Another number of components may fit a tensor by chance, as three eigenvalues would. */
static void drop_inherited_tensor(const vxg_info *input, vxg_info *output)
{
    if (input && input->kind == VXG_KIND_SYMMETRIC_TENSOR && output->kind == input->kind &&
        output->components != input->components)
        output->kind = VXG_KIND_VECTOR;
}

static vxg_status compute_outputs(vxg_filter *filter)
{
    const vxg_filter_type *type = filter->type;
    for (int output = 0; output < type->outputs; output++) {
        filter->outputs[output].info = default_output_info(filter);
        filter->outputs[output].has_own_metadata = false;
    }
    if (type->traversal)
        TRY(body_begin_information(filter));
    if (type->generate_output_information)
        TRY(job_run_hook(filter, NULL, type->generate_output_information, INFORMING));
    if (type->traversal)
        TRY(body_end_information(filter));
    if (is_composite(filter))
        return job_build_composite(filter);
    for (int output = 0; output < type->outputs; output++)
        TRY(info_accept(&filter->outputs[output].info, &filter->outputs[output].info));
    if (!filter->hooks.generate[ON_HOST] && !filter->hooks.generate[ON_DEVICE])
        TRY(analyse_expression(filter));
    for (int output = 0; output < type->outputs; output++) {
        drop_inherited_tensor(filter->input_infos[0], &filter->outputs[output].info);
        outlet_set_info(&filter->outputs[output], &filter->outputs[output].info);
    }
    return VXG_OK;
}

vxg_status compute_information(vxg_filter *filter)
{
    for (int input = 0; input < filter->input_count; input++) {
        outlet_link from = filter->inputs[input];
        filter->input_infos[input] = from.filter ? &outlet_at(from)->info : NULL;
    }
    for (int input = 0; input < filter->input_count || input < filter->type->inputs; input++)
        TRY(check_input(filter, input));
    for (int position = 0; position < filter->parameter_count; position++) {
        TRY(check_parameter(filter, position));
        filter->values[position].use = UNREAD;
    }
    return compute_outputs(filter);
}
