/* The list of formats, and how a file's is found. */
#include "io/format.h"

#include "core/error.h"
#include "core/text.h"
#include "io/path.h"

typedef struct known_format {
    const char *name;
    const char *extensions[5];
    const file_format *format; /* NULL if this build lacks it */
    const char *package;
} known_format;

#if HAVE_PNG
#define PNG &png_format
#else
#define PNG NULL
#endif

static const known_format FORMATS[] = {
    {"MetaImage", {".mha", ".mhd"}, &metaimage_format, NULL},
    {"PNG", {".png"}, PNG, "libpng-dev"},
    {0},
};

const file_format *format_for_writing(const char *path)
{
    for (const known_format *known = FORMATS; known->name; known++)
        for (const char *const *extension = known->extensions; *extension; extension++)
            if (path_has_extension(path, *extension)) {
                if (!known->format)
                    vxg_fail(VXG_ERROR_UNSUPPORTED, "%s needs %s", known->name, known->package);
                return known->format;
            }
    vxg_fail(VXG_ERROR_ARGUMENT, "the extension names no known format");
    return NULL;
}

const file_format *format_for_reading(const char *path)
{
    const file_format *format = format_for_writing(path);
    if (format && !format->open) {
        vxg_fail(VXG_ERROR_UNSUPPORTED, "this format cannot be read");
        return NULL;
    }
    return format;
}
