#include "io/keys.h"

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
    return !*(const bool *)keeps_dicom_tags && is_dicom_tag(key);
}

vxg_status keys_keep_storable(vxg_metadata **metadata, bool keeps_dicom_tags)
{
    return metadata_remove_if(metadata, is_left_out, &keeps_dicom_tags);
}
