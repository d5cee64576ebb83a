#include "running_mean.h"
