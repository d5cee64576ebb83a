/* A user's formula. The library parses it, so it never reaches a compiler as code. */
#include "family.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LETTERS = 26 };

static vxg_type type_holding_inputs(const vxg_job *job)
{
    for (int input = 0; input < vxg_job_inputs(job); input++) {
        const vxg_info *info = vxg_job_input_info(job, input);
        if (info && vxg_stencil_type(info->type, VXG_F32) == VXG_F64)
            return VXG_F64;
    }
    return VXG_F32;
}

/* A first line makes each input a real. Error messages quote no line but the one at fault. */
static vxg_status generate_output_information(vxg_job *job)
{
    if (vxg_job_count(job, "output_pixel_type") == 0)
        vxg_job_output_info(job, 0)->type = type_holding_inputs(job);

    const char *formula = vxg_job_text(job, "formula");
    size_t size = LETTERS * sizeof "z = real(z); in25 = z;" + strlen(formula) + 2, length = 0;
    char *text = malloc(size);
    if (!text)
        return vxg_fail(VXG_ERROR_MEMORY, "out of memory");
    for (int input = 0; input < vxg_job_inputs(job); input++)
        if (vxg_job_input_info(job, input))
            length += (size_t)snprintf(text + length, size - length, "%c = real(%c); in%d = %c;",
                                       'a' + input, 'a' + input, input, 'a' + input);
    snprintf(text + length, size - length, "\n%s", formula);
    vxg_status status = vxg_job_set_expression(job, text);
    free(text);
    return status;
}

const vxg_filter_type expression_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "expression",
    .help = "Computes a formula over the inputs, such as sqrt(a*a + b*b) > 3, in real arithmetic.",
    .inputs = 1,
    .optional_inputs = LETTERS - 1,
    .outputs = 1,
    .flags = VXG_VECTORS | VXG_COMPLEX_ARITHMETIC | VXG_MIXED_TYPES,
    .parameters = PARAMETERS(
        {"formula", VXG_TEXT,
         .help = "About a, b, c and so on, which are in0, in1, in2. Any other name in it becomes a "
                 "real parameter."},
        {"output_pixel_type", VXG_PIXEL_TYPE, VXG_OPTIONAL,
         .help = "The output's pixel type; by default f32, or f64 where an input needs that."}),
    .generate_output_information = generate_output_information,
    .example = "'sqrt(a * a + 9) / 2'",
};
