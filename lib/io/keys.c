#include "io/keys.h"

#include "io/input.h"
#include "io/words.h"

#include <string.h>

/* What ITK's readers note of a header, and its writers then put among the keys. */
static const char *const ITK_NOTES[] = {"ITK_InputFilterName",
                                        "ITK_original_*",
                                        "ITK_sform_corrected",
                                        "nifti_type",
                                        "dim[*]",
                                        "pixdim[*]",
                                        "datatype",
                                        "bitpix",
                                        "vox_offset",
                                        "scl_slope",
                                        "scl_inter",
                                        "xyzt_units",
                                        "toffset",
                                        "qfac",
                                        "qto_xyz",
                                        "qform_code*",
                                        "sform_code*",
                                        "quatern_*",
                                        "qoffset_*",
                                        "srow_*",
                                        NULL};

/* The file's own group, the pixels' format, scaling and tables, and the place and spacing. */
static const char *const STORAGE_TAGS[] = {
    "0002|",     "0028|00",   "0028|01",   "0028|1052", "0028|1053", "0028|11",
    "0028|12",   "0028|3000", "3004|000c", "3004|000e", "0018|0088", "0018|1164",
    "0020|0032", "0020|0037", "0020|1041", "7fe0|",     NULL};

static bool starts_with_tag(const char *key)
{
    static const char digits[] = "0123456789abcdefABCDEF";
    return strspn(key, digits) == 4 && key[4] == '|' && strspn(key + 5, digits) >= 4;
}

/* Converters of diffusion scans write tags as DICOM_0018_0080_RepetitionTime. Group 0010 is the
 * patient's. NIfTI's extension with the code 2 holds a DICOM header. */
static bool is_dicom_tag(const char *key)
{
    return starts_with_tag(key) || after_prefix(key, "DICOM_0010_") ||
           key_matches(key, "nifti_extension*_code2") ||
           key_matches(key, "nifti_extension*_code2_base64");
}

static bool is_left_out(const char *key, const void *keeps_dicom_tags)
{
    for (const char *const *note = ITK_NOTES; *note; note++)
        if (key_matches(key, *note))
            return true;
    for (const char *const *tag = STORAGE_TAGS; *tag; tag++)
        if (after_prefix(key, *tag))
            return true;
    return strcmp(key, KIND_KEY) == 0 || (!*(const bool *)keeps_dicom_tags && is_dicom_tag(key));
}

vxg_status keys_keep_storable(vxg_metadata **metadata, bool keeps_dicom_tags)
{
    return metadata_remove_if(metadata, is_left_out, &keeps_dicom_tags);
}

vxg_component_kind kind_named(const char *name)
{
    for (vxg_component_kind kind = VXG_KIND_VECTOR; name && vxg_kind_name(kind); kind++)
        if (strcmp(name, vxg_kind_name(kind)) == 0)
            return kind;
    return VXG_KIND_VECTOR;
}

void add_on_one_line(text *to, const char *value)
{
    while (*value) {
        size_t plain = strcspn(value, "\r\n");
        text_add_bytes(to, value, plain);
        value += plain;
        text_add(to, *value ? " " : "");
        value += strspn(value, "\r\n");
    }
}

vxg_status keys_check_lines(text *lines, vxg_status status)
{
    enum { OTHER_LINES_BYTES = 8 << 10 };
    if (status == VXG_OK)
        status = text_status(lines);
    if (status == VXG_OK && lines->length > LONGEST_HEADER - OTHER_LINES_BYTES)
        status = vxg_fail(VXG_ERROR_MISMATCH,
                          "the metadata would make the header longer than the limit of %d MiB: "
                          "take some out with remove_metadata",
                          LONGEST_HEADER >> 20);
    text_free(lines);
    return status;
}
