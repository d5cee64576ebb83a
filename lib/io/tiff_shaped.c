/* tifffile's description, which has an array's shape, and perhaps letters for its axes. */
#include "io/tiff_stack.h"

#include "core/error.h"
#include "core/number.h"
#include "io/grid.h"
#include "io/json.h"
#include "io/words.h"

#include <string.h>

enum { MOST_AXES = 32 };

/* Without the axes of length 1. The fastest axis comes first. */
typedef struct array_shape {
    int rank;
    int64_t size[MOST_AXES + 1];
    char letter[MOST_AXES + 1]; /* 0 for none */
    bool is_truncated;          /* only the first page has a directory */
} array_shape;

static bool is_channel(char letter)
{
    return letter == 'C' || letter == 'S';
}

static void take_shape(const json_t *root, array_shape *shape)
{
    const json_t *sizes = json_object_get(root, "shape");
    const char *letters = json_text(root, "axes");
    size_t rank = json_array_size(sizes);
    shape->is_truncated = json_is_true(json_object_get(root, "truncated"));
    for (size_t i = rank <= MOST_AXES ? rank : 0; i-- > 0;) {
        int64_t size = json_integer_value(json_array_get(sizes, i));
        if (size < 1 || size > INT32_MAX) {
            shape->rank = 0;
            return;
        }
        if (size > 1 && strlen(letters) == rank)
            shape->letter[shape->rank] = (char)(letters[i] & ~('a' - 'A'));
        if (size > 1)
            shape->size[shape->rank++] = size;
    }
}

/* Early versions wrote "shape=(2,5,6,7)". Text that is neither form leaves the rank at 0. */
static vxg_status parse_shape(const char *description, array_shape *shape)
{
    const char *tuple = after_prefix(description, "shape=(");
    text spelled = {0};
    if (tuple)
        text_printf(&spelled, "{\"shape\": [%.*s]}", (int)strcspn(tuple, ")"), tuple);
    json_t *root = NULL;
    vxg_status status = text_status(&spelled);
    if (status == VXG_OK && (tuple || *description == '{'))
        status = json_parse(tuple ? text_string(&spelled) : description, &root);
    take_shape(root, shape);
    json_decref(root);
    text_free(&spelled);
    return status == VXG_ERROR_MEMORY ? status : VXG_OK;
}

/* How many axes lie within a page, or -1 if the shape is not that of such pages. */
static int count_page_axes(const array_shape *shape, const vxg_info *page)
{
    double samples = (double)page->components * (double)page->size[0] * (double)page->size[1];
    double product = 1;
    int axes = 0;
    while (axes < shape->rank && product < samples)
        product *= (double)shape->size[axes++];
    return product == samples ? axes : -1;
}

static vxg_status refuse_axes(const array_shape *shape)
{
    return vxg_fail(VXG_ERROR_UNSUPPORTED,
                    "tifffile's shape has %d axes, which do not fit 4 dimensions and components",
                    shape->rank);
}

/* An array that ends in channels may be stored as pages of channels by x. */
static vxg_status take_interleaved(const array_shape *shape, tiff_stack *stack)
{
    if (shape->rank > VXG_AXES + 1)
        return refuse_axes(shape);
    grid_reset(&stack->shape, shape->rank - 1);
    stack->shape.components = shape->size[0];
    memcpy(stack->shape.size, shape->size + 1, (size_t)(shape->rank - 1) * sizeof *shape->size);
    return VXG_OK;
}

/* Axes that their letters do not place take what is left, in ImageJ's order. */
static vxg_status place_axes(const array_shape *shape, int first, tiff_stack *stack)
{
    if (shape->rank - first > STACK_AXES)
        return refuse_axes(shape);
    int axis_of[STACK_AXES] = {-1, -1, -1}, unplaced[STACK_AXES] = {0}, count = 0;
    for (int axis = first; axis < shape->rank; axis++) {
        char letter = shape->letter[axis];
        int role = is_channel(letter) ? CHANNELS
                   : letter == 'Z'    ? SLICES
                   : letter == 'T'    ? FRAMES
                                      : STACK_AXES;
        if (role < STACK_AXES && axis_of[role] < 0)
            axis_of[role] = axis;
        else
            unplaced[count++] = axis;
    }
    bool needs_channels = count > (axis_of[SLICES] < 0) + (axis_of[FRAMES] < 0);
    for (int role = needs_channels ? CHANNELS : SLICES, i = 0; role < STACK_AXES; role++)
        if (axis_of[role] < 0 && i < count)
            axis_of[role] = unplaced[i++];
    for (int role = 0; role < STACK_AXES; role++) {
        stack->size[role] = axis_of[role] < 0 ? 1 : shape->size[axis_of[role]];
        stack->step[role] = 1;
        for (int axis = first; axis < axis_of[role]; axis++)
            stack->step[role] *= shape->size[axis];
    }
    return VXG_OK;
}

vxg_status shaped_describe(const tiff_contents *file, tiff_stack *stack)
{
    array_shape shape = {0};
    TRY(parse_shape(file->description, &shape));
    int page_axes = count_page_axes(&shape, &file->page);
    if (shape.rank == 0 || page_axes < 0)
        return VXG_OK;
    double planes = 1;
    for (int axis = page_axes; axis < shape.rank; axis++)
        planes *= (double)shape.size[axis];
    bool is_run = shape.is_truncated && file->could_start_run && planes < INT32_MAX;
    /* Another program may have taken some pages out, and kept the description. */
    if (!is_run && (planes > (double)file->pages || file->pages % (int64_t)planes != 0))
        return VXG_OK;
    if (!is_run && (double)file->pages > planes) /* several arrays, one after another */
        shape.size[shape.rank++] = file->pages / (int64_t)planes;
    if (is_channel(shape.letter[0]) && file->page.components == 1 && !is_run && page_axes == 2 &&
        shape.rank > page_axes)
        return take_interleaved(&shape, stack);
    return place_axes(&shape, page_axes, stack);
}
