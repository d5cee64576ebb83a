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

/* DICOM's names for what identifies a patient, as spell_plainly gives them. */
static const char *const PATIENT_WORDS[] = {"patient*name*",
                                            "patientid",
                                            "patient*birth*",
                                            "patientsex",
                                            "patientssex",
                                            "patientage",
                                            "patientsage",
                                            "patient*address",
                                            "patient*telephone*",
                                            "patient*weight",
                                            "patientsize",
                                            "patientssize",
                                            "patientcomments",
                                            "otherpatient*",
                                            "accessionnumber",
                                            "*physician*name",
                                            "institutionname",
                                            "institutionaddress",
                                            NULL};

/* Converters of diffusion scans note the scanner and its settings, as in DICOM_0018_0080_Time. */
static const char *const SCANNER_TAGS[] = {"0018*", "00080060*", "00080070*", "00081090*", NULL};

static const char HEX_DIGITS[] = "0123456789abcdefABCDEF";

enum { PLAIN_BYTES = 128 };

static bool matches_any(const char *key, const char *const *patterns)
{
    while (*patterns && !key_matches(key, *patterns))
        patterns++;
    return *patterns;
}

/* Small letters and digits alone, so "(0x0010, 0x0010)" is 00100010. */
static void spell_plainly(const char *key, char plain[PLAIN_BYTES])
{
    int length = 0;
    for (; *key && length < PLAIN_BYTES - 1; key++) {
        if (after_prefix(key, "0x"))
            key++;
        else if (*key >= 'A' && *key <= 'Z')
            plain[length++] = (char)(*key - 'A' + 'a');
        else if ((*key >= 'a' && *key <= 'z') || (*key >= '0' && *key <= '9'))
            plain[length++] = *key;
    }
    plain[length] = '\0';
}

static bool starts_with_tag(const char *key)
{
    key += strspn(key, " \t");
    return strspn(key, HEX_DIGITS) == 4 && key[4] == '|' && strspn(key + 5, HEX_DIGITS) >= 4;
}

/* Other programs' spellings. Bare numbers could be a date, so they count only in the patient's
 * group, 0010. */
static bool is_respelled_tag(const char *key)
{
    char plain[PLAIN_BYTES];
    spell_plainly(key, plain);
    const char *marked = after_prefix(plain, "dicom"), *rest = marked ? marked : plain;
    if (strspn(rest, HEX_DIGITS) < 8)
        return matches_any(rest, PATIENT_WORDS);
    return marked ? !matches_any(rest, SCANNER_TAGS) : key_matches(rest, "0010*");
}

/* NIfTI's extension with the code 2 holds a DICOM header. */
static bool is_dicom_tag(const char *key)
{
    return starts_with_tag(key) || is_respelled_tag(key) ||
           key_matches(key, "nifti_extension*_code2") ||
           key_matches(key, "nifti_extension*_code2_base64");
}

static bool is_left_out(const char *key, const void *keeps_dicom_tags)
{
    if (matches_any(key, ITK_NOTES))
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
