/* Transforms in the form that <voxgraft/point_map.h> applies. */
#ifndef TRANSFORM_POINT_MAP_H
#define TRANSFORM_POINT_MAP_H

#include "transform/transform.h"

#include <voxgraft/point_map.h>

/* For the host, outside a job. Free the map afterwards, even after a failure. */
vxg_status point_map_on_host(const vxg_object *object, vxg_point_map *map);
void point_map_free(vxg_point_map *map);

#endif
