#include "pipeline/graph.h"
#include "pipeline/recorded_step.h"

void cache_drop_results(vxg_filter *filter)
{
    for (int output = 0; output < filter->type->outputs; output++)
        image_set(&filter->outputs[output].cache.result.image, NULL);
    image_set(&filter->cache.measured, NULL);
    for (int i = 0; filter->cache.objects && i < filter_object_count(filter); i++) {
        vxg_object_unref(filter->cache.objects[i]);
        filter->cache.objects[i] = NULL;
    }
    table_clear(&filter->cache.table);
    filter->cache.computed_version = 0;
}

void cache_drop_shown(vxg_filter *filter)
{
    for (int output = 0; output < filter->type->outputs; output++)
        image_set(&filter->outputs[output].cache.shown, NULL);
}

void cache_put_result(vxg_filter *filter, int output, vxg_image *image, const vxg_region *region,
                      bool is_transient)
{
    output_cache *cache = &filter->outputs[output].cache;
    image_set(&cache->result.image, image);
    cache->result.region = *region;
    cache->result.is_transient = is_transient;
    cache->result_stamp = buffer_stamp(image->buffer);
}

void cache_free(vxg_filter *filter)
{
    cache_drop_results(filter);
    cache_drop_shown(filter);
    program_free(&filter->cache.program);
    recorded_step_free(filter->cache.recorded);
}
