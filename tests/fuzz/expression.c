/* Expressions, parsed and run. An input's length chooses the images. */
#include "fuzz/fuzz.h"

static void add_seeds(void)
{
    add_seed("x = [a, b, 2][1]; quotient(i32(x), i32(b)) % 7 | xor(u8(a), 3) & 15", NULL);
    add_seed("a(1, 0, -1) > nan || !b ? fma(a, pi, -inf) : atan2(rint(a), size[0])", NULL);
    add_seed("sum(to_physical(per_axis(a(1) / spacing + index + axis))) + u64(a)", NULL);
    for (int i = 0; vxg_filter_type_at(i); i++)
        if (vxg_filter_type_at(i)->expression)
            add_seed(vxg_filter_type_at(i)->expression, NULL);
}

static void try_input(char *input, size_t size)
{
    vxg_pipeline *pipeline = pipeline_with_sources((vxg_type)(VXG_U8 + size % 10),
                                                   1 + (int)(size / 10 % 4), size % 7 ? 1 : 3);
    vxg_filter *filter = vxg_add(pipeline, "expression", vxg_find(pipeline, "a"));
    vxg_connect(filter, 1, vxg_find(pipeline, "b"), 0);
    vxg_set_text(filter, "formula", input);
    is_accepted(vxg_update(filter) == VXG_OK);
    vxg_pipeline_free(pipeline);
}

const fuzzer expression_fuzzer = {"expression", add_seeds, try_input};
