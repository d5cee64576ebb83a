#include "voronoi.h"
