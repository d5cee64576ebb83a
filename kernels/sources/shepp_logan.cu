#include "shepp_logan.h"
