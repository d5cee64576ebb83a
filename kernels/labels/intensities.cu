#include "intensities.h"
