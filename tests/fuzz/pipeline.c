/* Pipeline text: its words, every filter's parameters, and the grids that follow from them. */
#include "fuzz/fuzz.h"

#include "core/text.h"

#include <string.h>

static void add_seeds(void)
{
    add_seed("@a ! statistics name=s , @b ! add in1=@a.0 ! shift_scale shift=@s.mean # sum", NULL);
    add_seed("@a ! expression 'a + \"1\"' ! write \"x y.mha\" compress=true", NULL);
    for (int i = 0; vxg_filter_type_at(i); i++) {
        const vxg_filter_type *type = vxg_filter_type_at(i);
        text seed = {0};
        text_printf(&seed, "%s%s", type->inputs ? "@a ! " : "", type->name);
        for (const vxg_parameter *one = type->parameters; one && one->name; one++)
            if (one->initial && !(type->example && strstr(type->example, one->name)))
                text_printf(&seed, " %s=%s", one->name, one->initial);
        if (type->example)
            text_printf(&seed, " %.*s", (int)strcspn(type->example, "\n"), type->example);
        if (type->inputs > 1 && !strstr(text_string(&seed), "in1="))
            text_add(&seed, " in1=@b");
        add_seed(text_string(&seed), NULL);
        text_free(&seed);
    }
}

/* Nothing is computed: a sound text may ask for any amount of work. */
static void try_input(char *input, size_t size)
{
    if (strchr(input, '/'))
        return; /* paths stay in this folder */
    vxg_pipeline *pipeline = pipeline_with_sources(size % 2 ? VXG_F32 : VXG_U8, 3, 1);
    bool follows_measurement = false;
    for (const char *at = strchr(input, '@'); at; at = strchr(at + 1, '@'))
        follows_measurement |= memchr(at, '.', strcspn(at, " ")) != NULL;
    if (is_accepted(vxg_parse(pipeline, input) == VXG_OK) && !follows_measurement)
        for (int i = 0; vxg_filter_at(pipeline, i); i++)
            is_accepted(vxg_output_info(vxg_filter_at(pipeline, i), 0));
    vxg_pipeline_free(pipeline);
}

const fuzzer pipeline_fuzzer = {"pipeline", add_seeds, try_input};
