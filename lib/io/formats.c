/* The list of formats, and how a file's is found. */
#include "io/format.h"

#include "core/error.h"
#include "io/words.h"
#include "io/zarr/store.h"

#include <string.h>

typedef struct known_format {
    const char *name;
    const file_format *format; /* NULL if this build lacks it */
    const char *package;
    const char *extensions[10];
    /* Bytes that mark a file as this format's, whatever its name. */
    const char *signatures[5];
    size_t signature_offset;
} known_format;

#define IF_BUILT(have, format) IF_BUILT_EXPANDED(have, format)
#define IF_BUILT_EXPANDED(have, format) IF_BUILT_##have(format)
#define IF_BUILT_0(format) NULL
#define IF_BUILT_1(format) &(format)

/* DICOM comes first, since its files may start with another format's signature. */
static const known_format FORMATS[] = {
    {"DICOM",
     IF_BUILT(HAVE_DICOM, dicom_format),
     "libgdcm-dev",
     {".dcm", ".dicom", ".ima"},
     .signatures = {"DICM"},
     .signature_offset = 128},
    {"MetaImage", &metaimage_format, .extensions = {".mha", ".mhd"}},
    {"NRRD", &nrrd_format, .extensions = {".nrrd", ".nhdr"}, .signatures = {"NRRD000"}},
    {"NIfTI", IF_BUILT(HAVE_NIFTI, nifti_format), "libnifti2-dev",
     .extensions = {".nii", ".nii.gz", ".hdr", ".hdr.gz", ".img", ".img.gz"}},
    {"VTK", &vtk_format, .extensions = {".vtk"}, .signatures = {"# vtk DataFile"}},
    {"PNG", IF_BUILT(HAVE_PNG, png_format), "libpng-dev", {".png"}, .signatures = {"\x89PNG"}},
    {"JPEG",
     IF_BUILT(HAVE_JPEG, jpeg_format),
     "libjpeg-dev",
     {".jpg", ".jpeg"},
     .signatures = {"\xff\xd8\xff"}},
    {"TIFF",
     IF_BUILT(HAVE_TIFF, tiff_format),
     "libtiff-dev",
     {".tif", ".tiff", ".btf"},
     .signatures = {"II*", "MM.*", "II+", "MM.+"}},
    {"NumPy", &npy_format, .extensions = {".npy"}, .signatures = {"\x93NUMPY"}},
    {"HDF5",
     IF_BUILT(HAVE_HDF5, hdf5_format),
     "libhdf5-dev",
     {".h5", ".hdf5"},
     .signatures = {"\x89HDF\r\n", "MATLAB 7"}},
    {"MGH", &mgh_format, .extensions = {".mgz", ".mgh", ".mgh.gz"}},
    /* Older ones have no signature, so the name decides, and the signature serves other names. */
    {"MRC", &mrc_format,
     .extensions = {".mrc", ".mrcs", ".map", ".ccp4", ".rec", ".st", ".ali", ".mrc.gz", ".map.gz"}},
    {"MRC", &mrc_format, .signatures = {"MAP "}, .signature_offset = 208},
    {"Zarr", &zarr_format, .extensions = {".zarr"}},
    {"raw", &raw_format, .extensions = {".raw", ".raw.gz"}},
    {0},
};

static const known_format *const DICOM = &FORMATS[0];

static const file_format *built(const known_format *known)
{
    if (!known->format)
        vxg_fail(VXG_ERROR_UNSUPPORTED,
                 "this build lacks %s files: install the package %s and build again", known->name,
                 known->package);
    return known->format;
}

static const known_format *by_extension(const char *path)
{
    for (const known_format *known = FORMATS; known->name; known++)
        for (const char *const *extension = known->extensions; *extension; extension++)
            if (ends_with(path, *extension))
                return known;
    return NULL;
}

/* A dot in a signature stands for a zero byte. */
static bool has_signature(const char *bytes, const char *signature)
{
    for (; *signature; bytes++, signature++)
        if (*bytes != (*signature == '.' ? '\0' : *signature))
            return false;
    return true;
}

static const known_format *by_content(const char *start)
{
    for (const known_format *known = FORMATS; known->name; known++)
        for (const char *const *signature = known->signatures; *signature; signature++)
            if (has_signature(start + known->signature_offset, *signature))
                return known;
    return dicom_starts_bare(start) ? DICOM : NULL;
}

static const file_format *refuse(const char *cause, bool for_writing)
{
    text extensions = {0};
    for (const known_format *known = FORMATS; known->name; known++)
        for (const char *const *extension = known->extensions; *extension; extension++)
            text_printf(&extensions, " %s", *extension);
    vxg_fail(for_writing ? VXG_ERROR_ARGUMENT : VXG_ERROR_IO, "%s; the extensions are%s", cause,
             text_string(&extensions));
    text_free(&extensions);
    return NULL;
}

const file_format *format_for_reading(const char *path)
{
    if (path_is_folder(path))
        return zarr_marker(path) || zarr_is_named(path) ? &zarr_format : built(DICOM);
    char start[256] = {0};
    size_t length = 0;
    if (input_file_start(path, start, sizeof start, &length) != VXG_OK)
        return NULL;
    if (length == 0) {
        vxg_fail(VXG_ERROR_IO, "the file is empty, or truncated");
        return NULL;
    }
    /* Formats without a signature may hold any bytes, so for them the name decides. */
    const known_format *named = by_extension(path), *found = by_content(start);
    bool is_dicom_image = found == DICOM && has_signature(start + 128, "DICM");
    const known_format *known =
        named && (!found || (!named->signatures[0] && !is_dicom_image)) ? named : found;
    return known ? built(known) : refuse("the format is unknown", false);
}

const file_format *format_for_writing(const char *path)
{
    const known_format *known = by_extension(path);
    return known ? built(known) : refuse("the extension names no format", true);
}

bool format_has_series(const char *path)
{
    const known_format *known = by_extension(path);
    return known && strcmp(known->name, "TIFF") == 0;
}

const file_format *format_of_dicom(void)
{
    return built(DICOM);
}

bool format_is_dicom(const file_format *format)
{
    return format && format == DICOM->format;
}

bool has_dicom_extension(const char *path)
{
    return by_extension(path) == DICOM;
}

bool dicom_starts_bare(const char *start)
{
    bool is_early_group = (start[0] == 2 || start[0] == 8) && start[1] == 0;
    return is_early_group && start[3] == 0 && (start[4] || start[5]);
}
