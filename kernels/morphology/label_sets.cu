#include "label_sets.h"
