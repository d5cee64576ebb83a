#include "objects.h"
