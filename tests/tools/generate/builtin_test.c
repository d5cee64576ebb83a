#include "support/images.h"

#include <voxgraft/builtin.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

START_TEST(builds_a_pipeline)
{
    vxg_pipeline *pipeline = vxg_pipeline_new(test_context("cpu"));
    vxg_filter *sevens = vxg_add_constant(pipeline);
    assert_ok(vxg_constant_set_constant(sevens, 7));
    assert_ok(vxg_constant_set_size_per_axis(sevens, 2, (int64_t[]){3, 2}));
    assert_ok(vxg_constant_set_spacing(sevens, 0.5));
    assert_ok(vxg_constant_set_direction(sevens, 4, (double[]){0, 1, 1, 0}));
    assert_ok(vxg_constant_set_output_pixel_type(sevens, VXG_I16));
    vxg_filter *more = vxg_add_add(pipeline, sevens, NULL);
    assert_ok(vxg_add_set_constant(more, 4));
    vxg_filter *scaled = vxg_add_expression(pipeline, vxg_add_subtract(pipeline, sevens, more));
    assert_ok(vxg_expression_set_formula(scaled, "a / 8"));
    vxg_filter *statistics = vxg_add_statistics(pipeline, scaled);

    double sum = 0;
    assert_ok(vxg_update(statistics));
    assert_ok(vxg_statistics_get_sum(statistics, &sum));
    ck_assert_double_eq(sum, -3);
    const vxg_info *info = vxg_output_info(more, 0);
    ck_assert(info->type == VXG_I16 && info->spacing[1] == 0.5 && info->direction[0][1] == 1);
    assert_fails(vxg_constant_set_size(sevens, 0), VXG_ERROR_ARGUMENT, "size=0");
    vxg_pipeline_free(pipeline);
}
END_TEST

START_TEST(reference_has_every_filter_and_parameter)
{
    FILE *file = fopen(FILTER_REFERENCE, "r");
    char *page = NULL;
    size_t capacity = 0;
    ck_assert(file && getdelim(&page, &capacity, '\0', file) > 0);
    const vxg_filter_type *type = NULL;
    for (int i = 0; (type = vxg_filter_type_at(i)); i++) {
        const char *at = strstr(page, formatted("\n### %s\n", type->name));
        for (const vxg_parameter *each = type->parameters; at && each && each->name; each++)
            at = strstr(at, formatted("\n| `%s` |", each->name));
        ck_assert_msg(at, "%s is incomplete", type->name);
    }
    ck_assert(strstr(page, "| `inside_value` | whole number in [0, 255] | `1` |"));
    free(page);
    fclose(file);
}
END_TEST

TESTS(builtin)
{
    ADD(builds_a_pipeline);
    ADD(reference_has_every_filter_and_parameter);
}
