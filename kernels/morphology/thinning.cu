#include "thinning.h"
