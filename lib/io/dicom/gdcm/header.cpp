// What a file says of itself and of each frame, and its tags as text.
#include "io/dicom/gdcm/reading.h"

#include <gdcmPhotometricInterpretation.h>
#include <gdcmRescaler.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <map>

namespace dicom
{

using gdcm::PixelFormat;
using Photometric = gdcm::PhotometricInterpretation;

// ---- Pixels ----

static vxg_type type_of(PixelFormat::ScalarType type)
{
    switch (type) {
    case PixelFormat::SINGLEBIT:
    case PixelFormat::UINT8:
        return VXG_U8;
    case PixelFormat::INT8:
        return VXG_I8;
    case PixelFormat::UINT16:
        return VXG_U16;
    case PixelFormat::INT16:
        return VXG_I16;
    case PixelFormat::UINT32:
        return VXG_U32;
    case PixelFormat::INT32:
        return VXG_I32;
    default:
        return VXG_F64;
    }
}

static void describe_pixels(const DataSet &set, dicom_header &header)
{
    const std::string photometric = text_of(set, PHOTOMETRIC);
    const bool is_grey = photometric.empty() || photometric.rfind("MONOCHROME", 0) == 0;
    const bool has_palette = photometric == "PALETTE COLOR";
    const int samples = short_of(set, SAMPLES_PER_PIXEL, 1),
              bits = short_of(set, BITS_ALLOCATED, 0);
    const bool has_floats = has(set, FLOAT_PIXEL_DATA) || has(set, DOUBLE_PIXEL_DATA);
    header.type = !has_floats                  ? type_of(pixel_format(set).GetScalarType())
                  : has(set, FLOAT_PIXEL_DATA) ? VXG_F32
                                               : VXG_F64;
    require(!has_floats || bits == (header.type == VXG_F32 ? 32 : 64),
            "BitsAllocated does not fit the floats");
    require(Photometric::GetPIType(photometric.empty() ? "MONOCHROME2" : photometric.c_str()) !=
                    Photometric::PI_END &&
                (is_grey || has_palette) == (samples == 1),
            "PhotometricInterpretation is unknown, or does not fit SamplesPerPixel");
    const double frames = first_or(numbers_of(set, NUMBER_OF_FRAMES), 1);
    header.columns = short_of(set, COLUMNS, 0);
    header.rows = short_of(set, ROWS, 0);
    require(header.columns > 0 && header.rows > 0 && frames >= 0 && frames <= DICOM_MOST_FRAMES,
            "Rows, Columns or NumberOfFrames is out of range");
    header.frames = std::max<int64_t>(static_cast<int64_t>(frames), 1);
    // The palette of a label map only says how to show it.
    header.components = is_grey || (has_palette && header.content == DICOM_LABEL_MAP) ? 1 : 3;
    header.has_bits = bits == 1;
    const int stored = photometric == "YBR_FULL_422" ? 2 : samples;
    header.uncompressed_bytes = header.columns * header.rows * header.frames * stored * bits / 8;
    require(header.components == 1 || !has_palette || has(set, RED_PALETTE_DESCRIPTOR),
            "the palette is missing");
    require(header.components == 1 || !(header.has_bits || has_floats || header.content),
            "bits, floats and segments cannot have colours");
    if (has_modality_table(set))
        header.type = VXG_U16;
}

// GDCM's choice, as in ITK: the narrowest integer type that holds every result, or else f64.
static vxg_type rescaled_type(const PixelFormat &format, const dicom_frame &frame)
{
    if (frame.slope == 1 && frame.intercept == 0)
        return type_of(format.GetScalarType());
    for (const int64_t end : {format.GetMin(), format.GetMax()})
        if (std::fabs(frame.slope * static_cast<double>(end)) + std::fabs(frame.intercept) >
            INT32_MAX)
            return VXG_F64;
    gdcm::Rescaler rescaler;
    rescaler.SetPixelFormat(format);
    rescaler.SetSlope(frame.slope);
    rescaler.SetIntercept(frame.intercept);
    return type_of(rescaler.ComputeInterceptSlopePixelType());
}

static void describe_values(const Attributes &attributes, const dicom_header &header, size_t index,
                            dicom_frame &frame)
{
    const DataSet &set = attributes.top;
    frame.slope = 1;
    frame.rescaled_type = header.type;
    if (header.components > 1 || header.content != DICOM_PICTURE || has_modality_table(set))
        return;
    const double dose = first_or(numbers_of(set, DOSE_GRID_SCALING), 0);
    const double slope =
        dose != 0 ? dose
                  : first_or(attributes.find(index, PIXEL_VALUE_TRANSFORMATION, RESCALE_SLOPE), 1);
    frame.slope = slope != 0 ? slope : 1;
    if (dose == 0)
        frame.intercept =
            first_or(attributes.find(index, PIXEL_VALUE_TRANSFORMATION, RESCALE_INTERCEPT), 0);
    if (header.type != VXG_F32 && header.type != VXG_F64)
        frame.rescaled_type = rescaled_type(pixel_format(set), frame);
}

// ---- What tells the images in one place apart. A malformed value there counts as none. ----

static Numbers loose_numbers(const DataSet &set, uint32_t tag)
{
    Numbers numbers = binary_numbers(bytes_of(set, tag), representation_of(set, tag));
    if (numbers.empty() && !parse_numbers(text_of(set, tag), numbers))
        return {};
    const bool is_finite =
        std::all_of(numbers.begin(), numbers.end(), [](double x) { return std::isfinite(x); });
    return is_finite ? numbers : Numbers();
}

// Of a date and a time that are written as one.
static double seconds_of(const std::string &moment)
{
    std::tm time = {};
    double seconds = 0;
    if (std::sscanf(moment.c_str(), "%4d%2d%2d%2d%2d%9lf", &time.tm_year, &time.tm_mon,
                    &time.tm_mday, &time.tm_hour, &time.tm_min, &seconds) < 5 ||
        !std::isfinite(seconds))
        return 0;
    time.tm_year -= 1900;
    time.tm_mon -= 1;
    return static_cast<double>(timegm(&time)) + seconds;
}

static double acquired_at(const DataSet &set, const DataSet &content)
{
    const std::string date = text_of(set, ACQUISITION_DATE);
    return seconds_of(has(content, FRAME_ACQUISITION_TIME)
                          ? text_of(content, FRAME_ACQUISITION_TIME)
                          : (date.size() == 8 ? date : "19700102") +
                                text_of(set, ACQUISITION_TIME));
}

static double complex_part(const DataSet &set, const DataSet &frame_type)
{
    std::vector<std::string> words = split(text_of(set, IMAGE_TYPE));
    if (has(frame_type, COMPLEX_COMPONENT))
        words = {text_of(frame_type, COMPLEX_COMPONENT)};
    for (const std::string &word : words) {
        if (word == "P" || word == "PHASE")
            return 1;
        if (word == "R" || word == "REAL")
            return 2;
        if (word == "I" || word == "IMAGINARY")
            return 3;
    }
    return 0;
}

static void describe_diffusion(const Attributes &attributes, size_t index, double *keys)
{
    const DataSet &set = attributes.top;
    const Items group = attributes.group(index, MR_DIFFUSION);
    const auto siemens = [&](uint8_t tag) {
        return private_tag(set, 0x19, "SIEMENS MR HEADER", tag);
    };
    Numbers b_value = loose_numbers(group.size() ? group[0] : set, B_VALUE);
    Numbers gradient = loose_numbers(Items(group[0], GRADIENT_SEQUENCE)[0], GRADIENT);
    if (gradient.empty())
        gradient = loose_numbers(set, GRADIENT);
    if (b_value.empty()) {
        b_value = loose_numbers(set, siemens(0xc));
        gradient = binary_numbers(bytes_of(set, siemens(0xe)), VR::FD);
    }
    keys[DICOM_KEY_B_VALUE] = first_or(b_value, 0);
    for (size_t row = 0; row < 3 && row < gradient.size(); row++)
        keys[DICOM_KEY_GRADIENT + row] = std::isfinite(gradient[row]) ? gradient[row] : 0;
}

static void describe_keys(const Attributes &attributes, size_t index, double *keys)
{
    const DataSet &set = attributes.top;
    const auto on_top = [&](uint32_t tag) { return first_or(loose_numbers(set, tag), 0); };
    const auto in = [&](uint32_t group, uint32_t tag, double otherwise) {
        return first_or(loose_numbers(attributes.group(index, group)[0], tag), otherwise);
    };
    const Items content = attributes.group(index, FRAME_CONTENT);
    // In PET each bed position has its own time, which still orders the images in one place.
    const double milliseconds = on_top(TRIGGER_TIME) + on_top(FRAME_REFERENCE_TIME);
    keys[DICOM_KEY_TEMPORAL_POSITION] =
        in(FRAME_CONTENT, TEMPORAL_INDEX, on_top(TEMPORAL_POSITION));
    keys[DICOM_KEY_TIME] = in(TEMPORAL_POSITION_GROUP, TEMPORAL_OFFSET,
                              in(CARDIAC_SYNCHRONIZATION, TRIGGER_DELAY, milliseconds) / 1000);
    keys[DICOM_KEY_ACQUISITION] = on_top(ACQUISITION_NUMBER);
    keys[DICOM_KEY_PART] = complex_part(set, attributes.group(index, MR_FRAME_TYPE)[0]);
    keys[DICOM_KEY_ECHO_TIME] = in(MR_ECHO, EFFECTIVE_ECHO_TIME, on_top(ECHO_TIME));
    keys[DICOM_KEY_ECHO] = on_top(ECHO_NUMBERS);
    keys[DICOM_KEY_INVERSION_TIME] = on_top(INVERSION_TIME);
    keys[DICOM_KEY_ACQUIRED] = acquired_at(set, content[0]);
    keys[DICOM_KEY_INSTANCE] = on_top(INSTANCE_NUMBER);
    Numbers indices = loose_numbers(content[0], DIMENSION_INDICES);
    indices.resize(DICOM_KEY_B_VALUE - DICOM_KEY_DIMENSIONS);
    std::copy(indices.begin(), indices.end(), keys + DICOM_KEY_DIMENSIONS);
    describe_diffusion(attributes, index, keys);
}

// ---- The header ----

// Text that is too long ends with a whole character.
template <size_t ROOM> static void copy_text(char (&to)[ROOM], const std::string &text)
{
    size_t length = std::min(text.size(), ROOM - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    to[text.copy(to, length)] = '\0';
}

static dicom_content content_of(const DataSet &set)
{
    const std::string type = text_of(set, SEGMENTATION_TYPE);
    return type == "BINARY"       ? DICOM_BINARY_SEGMENTS
           : type == "FRACTIONAL" ? DICOM_FRACTIONAL_SEGMENTS
           : type == "LABELMAP"   ? DICOM_LABEL_MAP
                                  : DICOM_PICTURE;
}

// For each segment's number, its rank among those that are described or have frames.
static std::map<int, int> rank_segments(const Attributes &attributes)
{
    std::map<int, int> ranks;
    const Items segments(attributes.top, SEGMENTS);
    for (size_t i = 0; i < segments.size(); i++)
        ranks[short_of(segments[i], SEGMENT_NUMBER, 1)] = 0;
    for (size_t i = 0; i < std::max<size_t>(attributes.per_frame.size(), 1); i++) {
        const Items named = attributes.group(i, SEGMENT_IDENTIFICATION);
        if (named.size() || ranks.empty())
            ranks[short_of(named[0], REFERENCED_SEGMENT, 1)] = 0;
    }
    int rank = 0;
    for (auto &each : ranks)
        each.second = rank++;
    return ranks;
}

static void identify(const DataSet &set, dicom_header &header)
{
    copy_text(header.class_uid, text_of(set, CLASS_UID));
    copy_text(header.instance_uid, text_of(set, INSTANCE_UID));
    copy_text(header.series_uid, text_of(set, SERIES_UID));
    std::string description = words_of(set, set, SERIES_DESCRIPTION);
    std::replace_if(
        description.begin(), description.end(), [](unsigned char c) { return c < ' '; }, '?');
    copy_text(header.description, description);
    copy_text(header.modality, text_of(set, MODALITY));
    const double number = first_or(loose_numbers(set, SERIES_NUMBER), 0);
    header.series_number = std::fabs(number) < 1e15 ? static_cast<int64_t>(number) : 0;
    header.time_step = first_or(loose_numbers(set, TEMPORAL_RESOLUTION), 0) / 1000;
    header.content = content_of(set);
}

void read_header(const char *path, dicom_header &header, dicom_frame_visitor *visit, void *data)
{
    const DataSet set = read_attributes(path);
    const Attributes attributes(set);
    identify(set, header);
    describe_pixels(set, header);
    const Geometry geometry(attributes, header);
    const bool has_segments = header.content != DICOM_PICTURE && header.content != DICOM_LABEL_MAP;
    std::map<int, int> ranks = has_segments ? rank_segments(attributes) : std::map<int, int>();
    header.segments = static_cast<int>(ranks.size());
    dicom_frame frame = {};
    for (size_t index = 0; index < static_cast<size_t>(header.frames); index++) {
        if (index <= attributes.per_frame.size()) { // the others are like the last one
            describe_values(attributes, header, index, frame);
            describe_keys(attributes, index, frame.keys);
        }
        geometry.place(index, frame);
        if (has_segments) {
            frame.label = short_of(attributes.group(index, SEGMENT_IDENTIFICATION)[0],
                                   REFERENCED_SEGMENT, static_cast<uint16_t>(ranks.begin()->first));
            frame.segment = ranks[frame.label];
        }
        require(visit(data, &frame), "the frames cannot be listed");
    }
}

// ---- Tags ----

bool spell_value(const DataSet &top, uint32_t tag, std::string &value)
{
    const VR::VRType representation = representation_of(top, tag);
    value.clear();
    if (is_text(representation)) {
        value = tag == CHARACTER_SET ? "ISO_IR 192" : words_of(top, top, tag);
        return true;
    }
    for (const double number : binary_numbers(bytes_of(top, tag), representation)) {
        char digits[32];
        for (int precision = representation == VR::FL ? 7 : 15; precision <= 17; precision++) {
            std::snprintf(digits, sizeof digits, "%.*g", precision, number);
            if (representation == VR::FL ? std::strtof(digits, nullptr) == number
                                         : std::strtod(digits, nullptr) == number)
                break;
        }
        value += (value.empty() ? "" : "\\") + std::string(digits);
    }
    return !value.empty();
}

// With the keys of 3D Slicer's segmentations.
static void name_segments(const DataSet &set, bool are_components, dicom_tag_visitor *visit,
                          void *data)
{
    const Items segments(set, SEGMENTS);
    std::map<int, int> ranks = rank_segments(Attributes(set));
    int count = 0;
    for (size_t i = 0; i < segments.size(); i++) {
        const int label = short_of(segments[i], SEGMENT_NUMBER, 1);
        if (label == 0) // the background of a label map
            continue;
        const std::string prefix = "Segment" + std::to_string(count++) + "_";
        const std::string entries[][2] = {
            {"ID", "Segment_" + std::to_string(label)},
            {"Name", words_of(set, segments[i], SEGMENT_LABEL)},
            {"LabelValue", std::to_string(are_components ? 1 : label)},
            {"Layer", std::to_string(are_components ? ranks[label] : 0)}};
        for (const auto &entry : entries)
            require(visit(data, (prefix + entry[0]).c_str(), entry[1].c_str()),
                    "the tags cannot be listed");
    }
}

void read_tags(const char *path, bool segments_are_components, dicom_tag_visitor *visit, void *data)
{
    const DataSet set = read_attributes(path);
    std::string value;
    for (const gdcm::DataElement &element : set.GetDES()) {
        const Tag &tag = element.GetTag();
        char key[16];
        std::snprintf(key, sizeof key, "%04x|%04x", tag.GetGroup(), tag.GetElement());
        if (tag.IsPublic() && tag.GetElement() != 0 && spell_value(set, tag.GetElementTag(), value))
            require(visit(data, key, value.c_str()), "the tags cannot be listed");
    }
    if (content_of(set) != DICOM_PICTURE)
        name_segments(set, segments_are_components, visit, data);
}

} // namespace dicom
