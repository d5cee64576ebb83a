// The header of a new segmentation.
#include "io/dicom/gdcm/writing.h"

#include <set>

namespace dicom
{

// The patient, the study and the frame of reference.
static bool keeps(uint32_t tag)
{
    static const uint32_t others[] = {
        STUDY_DATE,         STUDY_TIME,        ACCESSION_NUMBER, REFERRING_PHYSICIAN,
        0x00081030, // the study's description
        STUDY_UID,          STUDY_ID,          SERIES_NUMBER,    FRAME_OF_REFERENCE_UID,
        POSITION_REFERENCE, LOSSY_COMPRESSION, CONTENT_LABEL,    CONTENT_DESCRIPTION,
        CONTENT_CREATOR};
    for (const uint32_t other : others)
        if (tag == other)
            return true;
    return tag >> 16 == 0x10 || tag >> 16 == 0x12;
}

static void put_code(DataSet &set, uint32_t tag, const char *scheme, const char *value,
                     const char *meaning)
{
    DataSet code;
    put(code, CODE_VALUE, value);
    put(code, CODING_SCHEME, scheme);
    put(code, CODE_MEANING, meaning);
    put_items(set, tag, {code});
}

template <typename Value>
static void put_group(DataSet &groups, uint32_t group, uint32_t tag, const Value &value)
{
    DataSet item;
    put(item, tag, value);
    put_items(groups, group, {item});
}

// A name has one value of up to 64 characters.
static std::string label_of(const dicom_segment &segment)
{
    if (!segment.name || !*segment.name)
        return segment.label ? "Segment " + std::to_string(segment.label) : "Background";
    std::string label;
    int characters = 0;
    for (const char *at = segment.name; *at && ((*at & 0xc0) == 0x80 || ++characters <= 64); at++)
        label += *at == '\\' || static_cast<unsigned char>(*at) < ' ' ? ' ' : *at;
    return label;
}

static void put_segments(DataSet &set, const dicom_encoding &encoding)
{
    std::vector<DataSet> items(static_cast<size_t>(encoding.segment_count));
    for (size_t i = 0; i < items.size(); i++) {
        const dicom_segment &segment = encoding.segments[i];
        put(items[i], SEGMENT_NUMBER, segment.label);
        put(items[i], SEGMENT_LABEL, label_of(segment));
        put(items[i], SEGMENT_ALGORITHM_TYPE, "AUTOMATIC");
        put(items[i], SEGMENT_ALGORITHM_NAME, "Voxgraft");
        for (const uint32_t tag : {SEGMENT_CATEGORY, SEGMENT_TYPE})
            if (segment.label)
                put_code(items[i], tag, "SCT", "85756007", "Tissue");
            else
                put_code(items[i], tag, "DCM", "125040", "Background");
    }
    put_items(set, SEGMENTS, items);
    put(set, SEGMENTS_OVERLAP, encoding.segments_overlap ? "YES" : "NO");
}

static void put_dimensions(DataSet &set, bool has_segment_frames)
{
    DataSet organization;
    put(organization, DIMENSION_ORGANIZATION_UID, new_uid());
    put_items(set, DIMENSION_ORGANIZATIONS, {organization});
    std::vector<DataSet> dimensions;
    const auto add = [&](uint32_t group, uint32_t tag) {
        const auto halves = [](uint32_t whole) {
            return Numbers{static_cast<double>(whole >> 16), static_cast<double>(whole & 0xffff)};
        };
        dimensions.push_back(organization);
        put(dimensions.back(), DIMENSION_POINTER, halves(tag));
        put(dimensions.back(), GROUP_POINTER, halves(group));
    };
    if (has_segment_frames)
        add(SEGMENT_IDENTIFICATION, REFERENCED_SEGMENT);
    add(PLANE_POSITION, IMAGE_POSITION);
    put_items(set, DIMENSIONS, dimensions);
}

static DataSet frame_groups(const dicom_plane &plane, bool has_segment_frames)
{
    DataSet groups;
    Numbers indices = {static_cast<double>(plane.slice + 1)};
    if (has_segment_frames) {
        indices.insert(indices.begin(), plane.label);
        put_group(groups, SEGMENT_IDENTIFICATION, REFERENCED_SEGMENT, plane.label);
    }
    put_group(groups, FRAME_CONTENT, DIMENSION_INDICES, indices);
    put_group(groups, PLANE_POSITION, IMAGE_POSITION, Numbers(plane.position, plane.position + 3));
    std::vector<DataSet> derivations(plane.source ? 1 : 0);
    for (DataSet &derivation : derivations) {
        DataSet source = source_item(plane);
        put_code(source, PURPOSE_CODE, "DCM", "121322",
                 "Source image for image processing operation");
        put_items(derivation, SOURCE_IMAGES, {source});
        put_code(derivation, DERIVATION_CODE, "DCM", "113076", "Segmentation");
    }
    put_items(groups, DERIVATION_IMAGES, derivations);
    return groups;
}

// Viewers find the scan by this.
static void put_referenced_series(DataSet &set, const dicom_encoding &encoding)
{
    std::set<const dicom_header *> seen;
    std::vector<DataSet> instances;
    DataSet series;
    for (int64_t i = 0; i < encoding.plane_count; i++) {
        dicom_plane whole = encoding.planes[i];
        whole.source_frame = 0;
        if (whole.source && seen.insert(whole.source).second) {
            instances.push_back(source_item(whole));
            put(series, SERIES_UID, whole.source->series_uid);
        }
    }
    if (instances.empty())
        return;
    put_items(series, REFERENCED_INSTANCES, instances);
    put_items(set, REFERENCED_SERIES, {series});
}

void encode_segmentation(const dicom_encoding &encoding, dicom_header_sink *sink, void *data)
{
    const Derivation derivation(encoding);
    const bool is_binary = encoding.content == DICOM_BINARY_SEGMENTS;
    DataSet set = derivation.start_file(encoding.planes[0], keeps);
    put(set, CLASS_UID,
        is_binary ? "1.2.840.10008.5.1.4.1.1.66.4" : "1.2.840.10008.5.1.4.1.1.66.7");
    put(set, SEGMENTATION_TYPE, is_binary ? "BINARY" : "LABELMAP");
    put(set, IMAGE_TYPE, "DERIVED\\PRIMARY");
    put(set, MODALITY, "SEG");
    for (const uint32_t tag : {MANUFACTURER, MODEL_NAME})
        put(set, tag, "Voxgraft");
    put(set, SOFTWARE_VERSIONS, PACKAGE_VERSION);
    put(set, SERIAL_NUMBER, "0");
    put(set, INSTANCE_NUMBER, 1);
    put_if_missing(set, SERIES_DESCRIPTION, "Segmentation");
    put_if_missing(set, LOSSY_COMPRESSION, "00");
    put_if_missing(set, CONTENT_LABEL, "SEGMENTATION");
    put_if_missing(set, CONTENT_DESCRIPTION, "");
    put_if_missing(set, CONTENT_CREATOR, "");
    put_pixel_format(set, *encoding.info, 1,
                     is_binary                        ? 1
                     : encoding.stored_type == VXG_U8 ? 8
                                                      : 16,
                     false);
    put(set, NUMBER_OF_FRAMES, static_cast<double>(encoding.plane_count));
    put_segments(set, encoding);
    put_dimensions(set, is_binary);
    put_referenced_series(set, encoding);

    DataSet shared, measures, orientation;
    derivation.put_measures(measures);
    derivation.put_orientation(orientation);
    put_items(shared, PIXEL_MEASURES, {measures});
    put_items(shared, PLANE_ORIENTATION, {orientation});
    put_items(set, SHARED_GROUPS, {shared});
    std::vector<DataSet> frames;
    for (int64_t i = 0; i < encoding.plane_count; i++)
        frames.push_back(frame_groups(encoding.planes[i], is_binary));
    put_items(set, PER_FRAME_GROUPS, frames);
    const std::string bytes = serialize(set);
    require(sink(data, 0, bytes.data(), bytes.size(), encoding.stored_type),
            "the file cannot be written");
}

} // namespace dicom
