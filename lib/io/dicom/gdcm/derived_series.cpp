// The headers of a new series with a file for each slice.
#include "io/dicom/gdcm/writing.h"

#include <algorithm>

namespace dicom
{

// Not what describes the reference's own pixels, frames, grid or signatures.
static bool keeps(uint32_t tag)
{
    static const uint32_t kept_of_pixels[] = {
        0x00280051,        0x00280301, 0x00280302,   0x00280303, // corrections and what identifies
        0x00281050,        0x00281051, RESCALE_TYPE, 0x00281055, // the window
        LOSSY_COMPRESSION, 0x00282112, 0x00282114};
    static const uint32_t dropped[][2] = {
        {0x00080014, 0x00080014}, // the creator
        {0x0008001a, 0x0008001b}, // related classes
        {0x00081140, 0x00081140}, // the localizer
        {0x00082111, SOURCE_IMAGES},
        {0x00089000, 0x0008ffff}, // enhanced images
        {0x00181063, 0x00181065}, // frame times
        {IMAGER_PIXEL_SPACING, IMAGER_PIXEL_SPACING},
        {0x00181600, 0x00181624}, // shutters
        {SCANNED_PIXEL_SPACING, SCANNED_PIXEL_SPACING},
        {ULTRASOUND_REGIONS, ULTRASOUND_REGIONS},
        {0x00200020, 0x00200037}, // orientations and positions
        {TEMPORAL_POSITION, TEMPORAL_RESOLUTION},
        {0x00201002, 0x00201002}, // images in the acquisition
        {0x00201041, 0x00201041}, // the slice's location
        {0x00209000, 0x0020ffff}, // dimensions
        {0x00409096, 0x00409096}, // real world values
        {0x00480000, 0x0048ffff}, // slides
        {0x00540010, 0x00540012}, // the frames of nuclear medicine
        {0x00540020, 0x00540060},
        {0x00540080, 0x00540080},
        {0x00540090, 0x00540100},
        {0x00620000, 0xffffffff}, // segments, icons, signatures, doses, frames and overlays
    };
    if (tag >> 16 == 0x28)
        return std::count(std::begin(kept_of_pixels), std::end(kept_of_pixels), tag);
    return std::none_of(std::begin(dropped), std::end(dropped),
                        [&](const uint32_t *span) { return tag >= span[0] && tag <= span[1]; });
}

// CT, MR and PET stay so. All else is a secondary capture.
static bool put_class(DataSet &set, const vxg_info &info, bool was_segmented)
{
    const std::string modality = text_of(set, MODALITY);
    const char *end = info.components > 1 ? nullptr
                      : modality == "CT"  ? "2"
                      : modality == "MR"  ? "4"
                      : modality == "PT"  ? "128"
                                          : nullptr;
    put(set, CLASS_UID, std::string("1.2.840.10008.5.1.4.1.1.") + (end ? end : "7"));
    put(set, IMAGE_TYPE,
        !end               ? "DERIVED\\SECONDARY"
        : modality == "CT" ? "DERIVED\\SECONDARY\\AXIAL"
        : modality == "MR" ? "DERIVED\\SECONDARY\\OTHER"
                           : "DERIVED\\PRIMARY");
    if (!end)
        put(set, CONVERSION_TYPE, "WSD");
    if (modality.empty() || was_segmented)
        put(set, MODALITY, "OT");
    return end;
}

static void put_place(DataSet &set, const dicom_encoding &encoding, int64_t index)
{
    const dicom_plane &plane = encoding.planes[index];
    put(set, IMAGE_POSITION, Numbers(plane.position, plane.position + 3));
    put(set, INSTANCE_NUMBER, static_cast<double>(index + 1));
    if (text_of(set, MODALITY) == "PT") {
        put(set, NUMBER_OF_SLICES, static_cast<double>(encoding.info->size[2]));
        put(set, IMAGE_INDEX, static_cast<double>((index + 1) % (UINT16_MAX + 1)));
    }
    if (encoding.info->dimension > 3) {
        put(set, TEMPORAL_POSITION, static_cast<double>(plane.volume + 1));
        put(set, TEMPORAL_POSITIONS, static_cast<double>(encoding.info->size[3]));
        put(set, TEMPORAL_RESOLUTION, 1000 * encoding.info->spacing[3]);
    }
    if (plane.source)
        put_items(set, SOURCE_IMAGES, {source_item(plane)});
}

void encode_series(const dicom_encoding &encoding, dicom_header_sink *sink, void *data)
{
    const Derivation derivation(encoding);
    const vxg_info &info = *encoding.info;
    for (int64_t index = 0; index < encoding.plane_count; index++) {
        DataSet set = derivation.start_file(encoding.planes[index], keeps);
        const bool is_scan = put_class(set, info, text_of(set, MODALITY) == "SEG");
        // A scan's pixels have 16 bits.
        const vxg_type stored =
            encoding.stored_type == VXG_U8 && is_scan ? VXG_U16 : encoding.stored_type;
        put_pixel_format(set, info, static_cast<int>(info.components), stored == VXG_U8 ? 8 : 16,
                         stored == VXG_I16);
        const bool is_rescaled = encoding.slope != 1 || encoding.intercept != 0;
        if (is_rescaled || (is_scan && text_of(set, MODALITY) != "MR")) {
            put(set, RESCALE_INTERCEPT, encoding.intercept);
            put(set, RESCALE_SLOPE, encoding.slope);
        }
        if (is_rescaled && !is_scan)
            put_if_missing(set, RESCALE_TYPE, "US");
        derivation.put_measures(set);
        derivation.put_orientation(set);
        put_place(set, encoding, index);
        const std::string bytes = serialize(set);
        require(sink(data, index, bytes.data(), bytes.size(), stored), "a file cannot be written");
    }
}

} // namespace dicom
