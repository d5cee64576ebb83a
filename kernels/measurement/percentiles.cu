#include "percentiles.h"

__global__ void select_items(const selection &work, int64_t count)
{
    if (vxg_thread() < count)
        select_item(&work, vxg_thread());
}
