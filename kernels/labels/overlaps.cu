#include "overlaps.h"
