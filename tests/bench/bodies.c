/* A body of each kind, to set beside the tuned filters that do the same. */
#include "bodies.h"

#include <voxgraft/body.h>

VXG_BODY(laplacian, (), {
    real sum = 0;
    FOR_AXES (axis)
        sum += (IN(0, STEP(axis)) - 2 * IN(0) + IN(0, -STEP(axis))) *
               (1 / (SPACING(axis) * SPACING(axis)));
    OUT(0, sum);
});

VXG_BODY(statistics, (vxg_minimum minimum, vxg_maximum maximum, vxg_sum sum, vxg_sum squares), {
    const double value = IN(0);
    MINIMUM(minimum, IN(0));
    MAXIMUM(maximum, IN(0));
    SUM(sum, value);
    SUM(squares, value * value);
});

VXG_BODY(box, (), {
    real sum = 0;
    FOR_NEIGHBOURS (step)
        sum += IN(0, step);
    OUT(0, sum);
});

VXG_BODY(turn, (), {
    const double point[VXG_AXES] = {0.95 * POINT(0) + 0.3 * POINT(1),
                                    0.95 * POINT(1) - 0.3 * POINT(0), POINT(2) + 0.4};
    OUT(0, SAMPLE(0, point).value);
});

VXG_BODY(histogram, (), { ADD_TO_BIN((int64_t)(256 * IN(0)), 1); });

VXG_BODY(smooth, (), {
    STATE(0) += ((PASS == 0 ? IN(0) : KEPT(0)) - STATE(0)) / 4;
    KEPT(0) = STATE(0);
    OUT(0, STATE(0));
});

#define OF_ONE_IMAGE(text) .struct_size = sizeof(vxg_filter_type), .name = (text), .inputs = 1

static const vxg_filter_type filters[] = {
    {OF_ONE_IMAGE("body_laplacian"), .outputs = 1,
     .traversal = VXG_TRAVERSAL(&laplacian, .radius = {1, 1, 1})},
    {OF_ONE_IMAGE("body_statistics"),
     .measurements = (const char *const[]){"minimum", "maximum", "sum", "squares", NULL},
     .traversal = VXG_TRAVERSAL(&statistics)},
    {OF_ONE_IMAGE("body_box_1"), .outputs = 1,
     .traversal = VXG_TRAVERSAL(&box, .radius = {1, 1, 1})},
    {OF_ONE_IMAGE("body_box_2"), .outputs = 1,
     .traversal = VXG_TRAVERSAL(&box, .radius = {2, 2, 2})},
    {OF_ONE_IMAGE("body_turn"), .outputs = 1, .traversal = VXG_TRAVERSAL(&turn)},
    {OF_ONE_IMAGE("body_histogram"), .outputs = 1,
     .traversal = VXG_TRAVERSAL(&histogram, .bins = 256)},
    {OF_ONE_IMAGE("body_lines_x"), .outputs = 1, .traversal = VXG_TRAVERSAL(&smooth, .passes = 2)},
    {OF_ONE_IMAGE("body_lines_z"), .outputs = 1,
     .traversal = VXG_TRAVERSAL(&smooth, .axis = 2, .passes = 2)},
};

bool register_bodies(void)
{
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++)
        if (vxg_register(&filters[i]) != VXG_OK)
            return false;
    return true;
}
