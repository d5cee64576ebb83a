#include "family.h"

#include <voxgraft/body.h>

VXG_BODY(count, (vxg_sum each, vxg_sum both), {
    const real first = IN(0) != 0, second = IN(1) != 0;
    SUM(each, first + second);
    SUM(both, first * second);
});

VXG_FINISH(report, (double each, double both, double *similarity_index),
           { *similarity_index = each > 0 ? 2 * both / each : 0; });

const vxg_filter_type similarity_index_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "similarity_index",
    .help = "Measures Dice's overlap of what is not 0 in two images. It is 0 if both are empty.",
    .inputs = 2,
    .flags = VXG_MIXED_TYPES,
    .measurements = (const char *const[]){"similarity_index", NULL},
    .traversal = VXG_TRAVERSAL(&count, &report, .components = VXG_EACH_COMPONENT),
};
