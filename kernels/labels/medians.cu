#include "medians.h"
