/* The public functions for transform files, and how a file's format is found. */
#include "transform/file.h"

#include "core/info.h"
#include "io/format.h"
#include "io/hdf5/file.h"
#include "io/words.h"

#include <string.h>

/* ---- Reading ---- */

static const char *value_of(const vxg_file *file, const char *key)
{
    const char *value = vxg_metadata_get(vxg_file_metadata(file), key);
    return value ? value : "";
}

/* These have the shape of ITK's fields, but hold points or vectors in RAS. NULL for any other. */
static const char *foreign_maker(const vxg_file *file)
{
    const char *name = value_of(file, "nifti_intent_name");
    const char *description = value_of(file, "nifti_descrip");
    if (same_word(name, "NREG_TRANS"))
        return "NiftyReg";
    bool is_spm = same_word(name, "Mapping") || after_prefix(description, "Deformation (") ||
                  is_one_of(description, "Deformation|Inverse Deformation");
    return is_spm ? "SPM" : NULL;
}

static vxg_status check_field(const vxg_file *file)
{
    const vxg_info *info = vxg_file_info(file);
    if (foreign_maker(file))
        return vxg_fail(
            VXG_ERROR_UNSUPPORTED,
            "its header is that of a deformation from %s; if it does hold displacements "
            "in LPS, read it into displacement_field_transform",
            foreign_maker(file));
    if (info->dimension < 2 || info->dimension > 3 || info->components != info->dimension ||
        info->kind != VXG_KIND_VECTOR)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "an image serves as a transform if it has 2 or 3 axes, and vectors with a "
                        "component for each, but this is %s%s",
                        info_format(info).text,
                        info->dimension == 4 && info->size[3] == 3
                            ? "; FSL's warps have other conventions, so convert them"
                        : info->kind != VXG_KIND_VECTOR ? ", of another kind than vectors"
                                                        : "");
    return VXG_OK;
}

static vxg_object *read_field(const char *path)
{
    vxg_file *file = vxg_file_open(path);
    const vxg_info *info = vxg_file_info(file);
    vxg_image *image = NULL;
    if (file && check_field(file) != VXG_OK)
        blame_file(path);
    else if (file)
        image = vxg_image_new(info);
    void *vectors = image ? vxg_image_edit(image, VXG_ANY_TYPE) : NULL;
    vxg_object *made = NULL;
    if (vectors && vxg_file_read(file, 0, info->size[info->dimension - 1], vectors) == VXG_OK)
        made = transform_of_image(FIELD, image);
    vxg_image_unref(image);
    vxg_file_close(file);
    return made;
}

static bool has_text_name(const char *path)
{
    return ends_with(path, ".tfm") || ends_with(path, ".txt");
}

/* Its numbers are in the voxels of two images, which it does not name. */
static bool looks_like_flirt(const char *path, const char *start)
{
    return ends_with(path, ".mat") && *start && start[strspn(start, "0123456789+-.eE \t\r\n")] == 0;
}

/* The start of a text file may have any number of comments, so text is what is nothing else. */
static bool is_image(const char *path, const char *start)
{
    if (has_text_name(path) || after_prefix(start, "#Insight") || after_prefix(start, "Transform:"))
        return false;
    return format_for_reading(path) || vxg_last_status() == VXG_ERROR_UNSUPPORTED;
}

/* Adds none if the file may be an image. A pipe cannot be looked at first, and is taken for text.
 */
static vxg_status read_entries(const char *path, entry_list *entries)
{
    char start[2 * MATLAB_HEADER_BYTES] = "";
    if (!path_is_regular(path))
        return path_is_folder(path) && !has_text_name(path) ? VXG_OK
                                                            : text_file_read(path, entries);
    TRY(input_file_start(path, start, sizeof start - 1, &(size_t){0}));
    vxg_status status = VXG_OK;
    if (memcmp(start, HDF5_SIGNATURE, strlen(HDF5_SIGNATURE)) == 0)
        status = hdf5_file_read(path, entries);
    else if (after_prefix(start, "MATLAB "))
        status = vxg_fail(VXG_ERROR_UNSUPPORTED,
                          "ITK's transforms have MATLAB's format of version 4: save it with -v4");
    else if (matlab_file_starts_with(start))
        status = matlab_file_read(path, entries);
    else if (looks_like_flirt(path, start))
        status = vxg_fail(VXG_ERROR_UNSUPPORTED,
                          "a bare matrix, such as FSL's, does not say which space it is in: "
                          "convert it to one of ITK's transforms");
    else if (is_image(path, start))
        return VXG_OK;
    else
        return text_file_read(path, entries);
    return status == VXG_OK ? VXG_OK : blame_file(path);
}

static vxg_object *read_transform(const char *path, entry_list *entries)
{
    if (read_entries(path, entries) != VXG_OK)
        return NULL;
    if (!entries->composite && entries->parts.count == 0)
        return read_field(path);
    vxg_object *whole = entries_join(entries);
    if (!whole)
        blame_file(path);
    return whole;
}

vxg_object *vxg_transform_read(const char *path)
{
    if (!path) {
        vxg_fail(VXG_ERROR_ARGUMENT, "vxg_transform_read: the path is null");
        return error_no_handle();
    }
    entry_list entries = {0};
    vxg_object *whole = read_transform(path, &entries);
    entries_free(&entries);
    if (!whole && vxg_last_status() == VXG_ERROR_ARGUMENT) /* the fault is the file's */
        vxg_fail(VXG_ERROR_IO, "%s", vxg_last_error());
    return whole ? whole : error_no_handle();
}

/* ---- Writing ---- */

/* The other formats would move the field, or lose that it has vectors. */
static bool keeps_fields(const char *path)
{
    static const char *const extensions[] = {".nii", ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd"};
    bool keeps = false;
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        keeps |= ends_with(path, extensions[i]);
    return keeps;
}

static vxg_status add_field(vxg_transaction *transaction, const char *path,
                            const vxg_object *transform)
{
    const transform_data *self = transform_in(vxg_transform_part(transform, 0));
    if (vxg_transform_part(transform, 1) || self->klass->family != FIELD)
        return vxg_fail(VXG_ERROR_MISMATCH,
                        "'%s': an image can hold a displacement field, but no %s transform: use "
                        ".h5, .tfm or .mat",
                        path, vxg_transform_kind(transform));
    vxg_info info = *vxg_image_info(self->stages->image);
    info.kind = VXG_KIND_VECTOR;
    const void *vectors = vxg_image_read(self->stages->image, VXG_ANY_TYPE);
    vxg_writer *writer = vectors ? vxg_writer_new(path, &info, 0, NULL) : NULL;
    if (writer && vxg_writer_write(writer, 0, info.size[info.dimension - 1], vectors) == VXG_OK)
        return vxg_transaction_add(transaction, writer);
    vxg_writer_free(writer);
    return vxg_last_status();
}

static vxg_status make_bytes(const char *path, const vxg_object *transform, text *bytes)
{
    if (has_text_name(path))
        return text_file_write(transform, bytes);
    if (ends_with(path, ".mat"))
        return matlab_file_write(transform, bytes);
    if (ends_with(path, ".h5") || ends_with(path, ".hdf5"))
        return hdf5_file_write(transform, bytes);
    return vxg_fail(VXG_ERROR_ARGUMENT,
                    "the extension names no format of transforms; those are .tfm .txt .mat .h5 "
                    ".hdf5, and for a displacement field also .nii .nii.gz .nrrd .nhdr .mha .mhd");
}

vxg_status vxg_transaction_add_transform(vxg_transaction *transaction, const char *path,
                                         const vxg_object *transform)
{
    if (!transaction || !path || !transform)
        return error_null(__func__, !transaction ? "transaction" : path ? "transform" : "path");
    if (!transform_in(transform))
        return vxg_last_status();
    if (keeps_fields(path))
        return add_field(transaction, path, transform);
    text bytes = {0};
    vxg_status status =
        make_bytes(path, transform, &bytes) == VXG_OK
            ? vxg_transaction_add_bytes(transaction, path, bytes.characters, bytes.length)
            : blame_file(path);
    text_free(&bytes);
    return status;
}

vxg_status vxg_transform_write(const char *path, const vxg_object *transform)
{
    if (!path || !transform)
        return error_null(__func__, path ? "transform" : "path");
    vxg_transaction *alone = vxg_transaction_new();
    vxg_status status =
        alone ? vxg_transaction_add_transform(alone, path, transform) : vxg_last_status();
    if (status == VXG_OK)
        status = vxg_transaction_commit(alone);
    vxg_transaction_free(alone);
    return status;
}
