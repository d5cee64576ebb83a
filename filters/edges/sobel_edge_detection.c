/* Differences along each axis, smoothed across it with ITK's weights: 1 2 1 in a picture, and in a
 * volume 6 for the centre, 3 for the sides and 1 for the corners. The spacing is ignored. */
#include "hooks.h"

#include <voxgraft/body.h>

VXG_BODY(sobel, (), {
    real squares = 0;
    FOR_AXES (axis) {
        const vxg_step along = STEP(axis), across = STEP((axis + 1) % DIMENSION);
        real slope = 0;
        FOR_FIRST (line, 6 * DIMENSION - 9) {
            const int i = line % 3 - 1, j = DIMENSION == 3 ? line / 3 - 1 : 0;
            const int weight = DIMENSION == 2 ? 2 - i * i : i && j ? 1 : i || j ? 3 : 6;
            const vxg_step step = i * across + j * STEP((axis + 2) % DIMENSION);
            slope = fma((real)weight, IN(0, step + along) - IN(0, step - along), slope);
        }
        squares = fma(slope, slope, squares);
    }
    OUT(0, sqrt(squares));
});

const vxg_filter_type sobel_edge_detection_filter = {
    .struct_size = sizeof(vxg_filter_type),
    .name = "sobel_edge_detection",
    .help =
        "The length of the gradient by Sobel's operator, in 2 or 3 dimensions. Integers give f32.",
    .inputs = 1,
    .outputs = 1,
    .dimensions = VXG_BIT(2) | VXG_BIT(3),
    .generate_output_information = give_real_output,
    .traversal = VXG_TRAVERSAL(&sobel, .radius = {1, 1, 1}),
};
