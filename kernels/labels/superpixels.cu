#include "superpixels.h"
