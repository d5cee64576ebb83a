// What comes after sampler.cuh, before the text of a kernel that maps points.
#include "../../lib/include/voxgraft/point_map.h"
