/* The description of a TIFF that is written: ImageJ's, or OME-XML if the name asks for it. */
#include "io/tiff_write.h"

#include "core/number.h"
#include "core/region.h"
#include "io/words.h"

#include <inttypes.h>

/* ImageJ has no direction, without which an origin would be of other places. */
static bool has_plain_origin(const vxg_info *info)
{
    bool is_moved = false;
    for (int row = 0; row < 3; row++) {
        is_moved |= info->origin[row] != 0;
        for (int column = 0; column < 3; column++)
            if (info->direction[row][column] != (row == column))
                return false;
    }
    return is_moved;
}

static void describe_for_imagej(const vxg_info *info, const vxg_info *stack, text *to)
{
    enum { MOST_COMPOSITE_CHANNELS = 7 };
    int64_t pages = stack->size[2];
    if (pages == 1 && !has_plain_origin(info))
        return;
    text_printf(to, "ImageJ=1.11a\nimages=%" PRId64 "\n", pages);
    if (stack->components < info->components)
        text_printf(to, "channels=%" PRId64 "\nmode=%s\n", info->components,
                    info->components <= MOST_COMPOSITE_CHANNELS ? "composite" : "grayscale");
    text_printf(to, "slices=%" PRId64 "\n", info->size[2]);
    if (info->size[3] > 1)
        text_printf(to, "frames=%" PRId64 "\nfinterval=%s\n", info->size[3],
                    number_format(info->spacing[3]).text);
    if (pages > info->size[2])
        text_add(to, "hyperstack=true\n");
    text_printf(to, "unit=cm\nspacing=%s\n", number_format(info->spacing[2] / 10).text);
    for (int axis = 0; axis < 3 && has_plain_origin(info); axis++)
        text_printf(to, "%corigin=%s\n", 'x' + axis,
                    number_format(0 - info->origin[axis] / info->spacing[axis]).text);
}

static void describe_for_ome(const vxg_info *info, const vxg_info *stack, text *to)
{
    const char *type = !vxg_type_is_integer(info->type)  ? "float"
                       : vxg_type_lowest(info->type) < 0 ? "int"
                                                         : "uint";
    text_printf(to,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
                "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\">"
                "<Image ID=\"Image:0\"><Pixels ID=\"Pixels:0\" DimensionOrder=\"XYCZT\" "
                "Type=\"%s%s\" SizeC=\"%" PRId64 "\"",
                type, *type == 'f' ? "" : vxg_type_name(info->type) + 1, info->components);
    for (int axis = 0; axis < VXG_AXES; axis++)
        text_printf(to, " Size%c=\"%" PRId64 "\"", "XYZT"[axis], info -> size[axis]);
    for (int axis = 0; axis < min_i64(info->dimension, 3); axis++) /* in the default, microns */
        text_printf(to, " PhysicalSize%c=\"%s\"", 'X' + axis,
                    number_format(info->spacing[axis] * 1000).text);
    if (info->dimension > 3)
        text_printf(to, " TimeIncrement=\"%s\"", number_format(info->spacing[3]).text);
    text_add(to, stack->components > 1 ? " Interleaved=\"true\">" : ">");
    for (int64_t channel = 0; channel < info->components / stack->components; channel++)
        text_printf(to, "<Channel ID=\"Channel:0:%" PRId64 "\" SamplesPerPixel=\"%" PRId64 "\"/>",
                    channel, stack->components);
    text_printf(to, "<TiffData IFD=\"0\" PlaneCount=\"%" PRId64 "\"/></Pixels></Image></OME>",
                stack->size[2]);
}

bool tiff_is_named_ome(const char *path)
{
    return ends_with(path, ".ome.tif") || ends_with(path, ".ome.tiff") ||
           ends_with(path, ".ome.btf");
}

void tiff_describe(const write_request *request, const vxg_info *stack, text *to)
{
    bool is_ome = tiff_is_named_ome(request->path);
    (is_ome ? describe_for_ome : describe_for_imagej)(&request->info, stack, to);
}
