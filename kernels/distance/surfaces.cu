#include "surfaces.h"
