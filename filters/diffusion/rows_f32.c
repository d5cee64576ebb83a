#include <stdint.h>

typedef float real;
typedef uint32_t real_bits;
#include "rows_in_any_precision.h"

const row_functions diffusion_rows_f32 = {step_row, sum_squared_gradients};
