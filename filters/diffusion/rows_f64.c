#include <stdint.h>

typedef double real;
typedef uint64_t real_bits;
#include "rows_in_any_precision.h"

const row_functions diffusion_rows_f64 = {step_row, sum_squared_gradients};
