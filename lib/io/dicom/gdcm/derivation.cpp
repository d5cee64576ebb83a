// Builds the attributes that all new files have.
#include "io/dicom/gdcm/reading.h"
#include "io/dicom/gdcm/writing.h"

#include <gdcmWriter.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <limits>
#include <random>
#include <sstream>

namespace dicom
{

enum { LONGEST_SHORT_VALUE = 0xfffe, LONGEST_DECIMAL = 16, DEEPEST_COPY = 16 };

// Such pixels are inverted when they are read, so their window misses the values that are written.
static const char INVERTED[] = "MONOCHROME1";
static const uint32_t WINDOW[] = {0x00281050, 0x00281051, 0x00281055};

// ---- Elements ----

[[noreturn]] static void refuse(uint32_t tag, const std::string &why)
{
    throw std::runtime_error("the tag " + Tag(tag).PrintAsPipeSeparatedString() + " " + why);
}

static bool fits(VR::VRType representation, const std::string &bytes)
{
    return representation & VR::VL32 || bytes.size() <= LONGEST_SHORT_VALUE;
}

static void put_bytes(DataSet &set, uint32_t tag, VR::VRType representation, std::string bytes)
{
    if (!fits(representation, bytes))
        refuse(tag, "is too long");
    if (bytes.size() % 2 != 0)
        bytes += is_text(representation) && representation != VR::UI ? ' ' : '\0';
    gdcm::DataElement element(Tag(tag), 0, representation);
    element.SetByteValue(bytes.data(), static_cast<uint32_t>(bytes.size()));
    set.Replace(element);
}

template <typename Number> static std::string pack(uint32_t tag, const Numbers &numbers)
{
    using Limits = std::numeric_limits<Number>;
    std::string bytes;
    for (const double number : numbers) {
        if (std::isfinite(number) ? number < Limits::lowest() || number > Limits::max()
                                  : Limits::is_integer)
            refuse(tag, "is out of range");
        const auto packed = static_cast<Number>(number);
        bytes.append(reinterpret_cast<const char *>(&packed), sizeof packed);
    }
    return bytes;
}

static std::string decimals(const Numbers &numbers)
{
    std::string text;
    for (const double number : numbers) {
        char digits[32];
        for (int precision = 15; std::snprintf(digits, sizeof digits, "%.*g", precision,
                                               number + 0.0) > LONGEST_DECIMAL;)
            precision--;
        text += (text.empty() ? "" : "\\") + std::string(digits);
    }
    return text;
}

static VR::VRType listed_representation(uint32_t tag)
{
    return representation_of(DataSet(), tag);
}

void put(DataSet &set, uint32_t tag, const Numbers &numbers)
{
    const VR::VRType as = listed_representation(tag);
    put_bytes(set, tag, as,
              as == VR::US   ? pack<uint16_t>(tag, numbers)
              : as == VR::SS ? pack<int16_t>(tag, numbers)
              : as == VR::UL ? pack<uint32_t>(tag, numbers)
              : as == VR::SL ? pack<int32_t>(tag, numbers)
              : as == VR::FL ? pack<float>(tag, numbers)
              : as == VR::FD ? pack<double>(tag, numbers)
              : as == VR::AT ? pack<uint16_t>(tag, numbers)
                             : decimals(numbers));
}

void put(DataSet &set, uint32_t tag, double number)
{
    put(set, tag, Numbers{number});
}

static bool is_binary_number(VR::VRType representation)
{
    return representation & (VR::US | VR::SS | VR::UL | VR::SL | VR::FL | VR::FD);
}

void put(DataSet &set, uint32_t tag, const std::string &text)
{
    const VR::VRType representation = listed_representation(tag);
    Numbers numbers;
    if (is_text(representation))
        put_bytes(set, tag, representation, text);
    else if (!is_binary_number(representation))
        refuse(tag, "is unknown, or is neither text nor numbers");
    else if (parse_numbers(text, numbers))
        put(set, tag, numbers);
    else
        refuse(tag, "should be numbers, but is \"" + text + "\"");
}

void put_if_missing(DataSet &set, uint32_t tag, const std::string &text)
{
    if (text_of(set, tag).empty())
        put(set, tag, text);
}

void put_items(DataSet &set, uint32_t tag, const std::vector<DataSet> &items)
{
    const gdcm::SmartPointer<gdcm::SequenceOfItems> sequence = new gdcm::SequenceOfItems;
    for (const DataSet &nested : items) {
        gdcm::Item item;
        item.SetVLToUndefined();
        item.SetNestedDataSet(nested);
        sequence->AddItem(item);
    }
    gdcm::DataElement element(Tag(tag), 0, VR::SQ);
    element.SetValue(*sequence);
    element.SetVLToUndefined();
    set.Replace(element);
}

std::string new_uid()
{
    std::random_device random;
    uint32_t words[] = {random(), (random() & 0xffff0fff) | 0x4000,
                        (random() & 0x3fffffff) | 0x80000000, random()};
    std::string digits;
    while (words[0] || words[1] || words[2] || words[3]) {
        uint64_t rest = 0;
        for (uint32_t &word : words) {
            rest = rest << 32 | word;
            word = static_cast<uint32_t>(rest / 10);
            rest %= 10;
        }
        digits.insert(digits.begin(), static_cast<char>('0' + rest));
    }
    return "2.25." + digits;
}

DataSet source_item(const dicom_plane &plane)
{
    DataSet item;
    put(item, REFERENCED_CLASS_UID, plane.source->class_uid);
    put(item, REFERENCED_INSTANCE_UID, plane.source->instance_uid);
    if (plane.source_frame)
        put(item, REFERENCED_FRAME, static_cast<double>(plane.source_frame));
    return item;
}

// ---- Taking attributes over ----

// Gives every element an explicit representation, and text in UTF-8. Private ones describe the
// reference's pixels in ways that nobody can check, so they stay behind.
static DataSet copy_of(const DataSet &top, const DataSet &set, bool (*keeps)(uint32_t), int depth)
{
    DataSet copy;
    for (const gdcm::DataElement &element : set.GetDES()) {
        const uint32_t tag = element.GetTag().GetElementTag();
        if (!Tag(tag).IsPublic() || Tag(tag).GetElement() == 0 || Tag(tag).GetGroup() < 8 ||
            tag >= FLOAT_PIXEL_DATA || (depth == 0 && !keeps(tag)))
            continue;
        const VR::VRType representation = representation_of(set, tag);
        const std::string bytes =
            is_text(representation) ? words_of(top, set, tag) : bytes_of(set, tag);
        if (representation == VR::SQ) {
            const Items items(set, tag);
            std::vector<DataSet> copies;
            for (size_t i = 0; i < items.size() && depth < DEEPEST_COPY; i++)
                copies.push_back(copy_of(top, items[i], keeps, depth + 1));
            put_items(copy, tag, copies);
        } else if (representation != VR::UN && tag != CHARACTER_SET &&
                   fits(representation, bytes)) {
            put_bytes(copy, tag, representation, bytes);
        }
    }
    return copy;
}

// Public ones only, and none of the file's own group.
static std::map<uint32_t, std::string> parse_tags(const char *const *given)
{
    std::map<uint32_t, std::string> tags;
    for (; *given; given += 2) {
        unsigned group = 0, element = 0;
        if (std::strspn(*given, "0123456789abcdefABCDEF|") == 9 && std::strlen(*given) == 9 &&
            std::sscanf(*given, "%4x|%4x", &group, &element) == 2 && group % 2 == 0 && group >= 8 &&
            element != 0)
            tags[group << 16 | element] = given[1];
    }
    return tags;
}

static std::string now(const char *format)
{
    const std::time_t seconds = std::time(nullptr);
    std::tm parts = {};
    char text[32] = "";
    std::strftime(text, sizeof text, format, localtime_r(&seconds, &parts));
    return text;
}

Derivation::Derivation(const dicom_encoding &given)
    : encoding(given), tags(parse_tags(given.tags)), study_uid(new_uid()), series_uid(new_uid()),
      frame_uid(new_uid()), date(now("%Y%m%d")), time(now("%H%M%S"))
{
    if (!encoding.reference) {
        if (tags.count(PHOTOMETRIC) && tags[PHOTOMETRIC] == INVERTED)
            for (const uint32_t tag : WINDOW)
                tags.erase(tag);
        return;
    }
    reference = read_attributes(encoding.reference);
    // The tags of another series may be another patient's.
    if (tags.count(SERIES_UID) && tags[SERIES_UID] != text_of(reference, SERIES_UID))
        tags.clear();
    std::string value;
    for (auto each = tags.begin(); each != tags.end();) {
        const bool is_same = has(reference, each->first) &&
                             spell_value(reference, each->first, value) && value == each->second;
        each = is_same ? tags.erase(each) : std::next(each);
    }
}

// Some tags of a 4-D image list the values of all its volumes.
static std::string value_in_volume(uint32_t tag, const std::string &value, const vxg_info &info,
                                   int64_t volume)
{
    const size_t each = tag == GRADIENT ? 3 : 1, first = each * static_cast<size_t>(volume);
    if (tag != ECHO_TIME && tag != INVERSION_TIME && tag != B_VALUE && tag != GRADIENT)
        return value;
    const std::vector<std::string> parts = split(value);
    if (parts.size() != each * static_cast<size_t>(info.size[3]))
        return parts.size() > each ? "" : value;
    std::string own = parts[first];
    for (size_t i = 1; i < each; i++)
        own += "\\" + parts[first + i];
    return own;
}

DataSet Derivation::start_file(const dicom_plane &plane, bool (*keeps)(uint32_t)) const
{
    const bool has_own = plane.source && !plane.source_frame;
    const DataSet model = has_own ? read_attributes(plane.source_path) : reference;
    DataSet set = copy_of(model, model, keeps, 0);
    if (text_of(model, PHOTOMETRIC) == INVERTED)
        for (const uint32_t tag : WINDOW)
            set.Remove(Tag(tag));
    for (const auto &each : tags)
        if (keeps(each.first) && (is_text(listed_representation(each.first)) ||
                                  is_binary_number(listed_representation(each.first))))
            put(set, each.first,
                value_in_volume(each.first, each.second, *encoding.info, plane.volume));
    put(set, CHARACTER_SET, "ISO_IR 192");
    put(set, INSTANCE_UID, new_uid());
    put(set, SERIES_UID, series_uid);
    for (const uint32_t tag : {CREATION_DATE, CONTENT_DATE})
        put(set, tag, date);
    for (const uint32_t tag : {CREATION_TIME, CONTENT_TIME})
        put(set, tag, time);
    // PET's decay correction counts from the time of the series, so that stays.
    put_if_missing(set, SERIES_DATE, date);
    put_if_missing(set, SERIES_TIME, time);
    put_if_missing(set, STUDY_UID, study_uid);
    put_if_missing(set, FRAME_OF_REFERENCE_UID, frame_uid);
    Numbers number;
    parse_numbers(text_of(set, SERIES_NUMBER), number);
    put(set, SERIES_NUMBER, std::floor(std::fmod(std::fabs(first_or(number, 0)), 1e9)) + 1000);
    if (encoding.description)
        put(set, SERIES_DESCRIPTION, encoding.description);
    for (const uint32_t tag :
         {STUDY_DATE, STUDY_TIME, ACCESSION_NUMBER, MANUFACTURER, REFERRING_PHYSICIAN, PATIENT_NAME,
          PATIENT_ID, PATIENT_BIRTH_DATE, PATIENT_SEX, STUDY_ID, POSITION_REFERENCE})
        put_if_missing(set, tag, ""); // these must be there, if only empty
    return set;
}

// ---- The grid and the pixels ----

// Under a gantry tilt, slices are nearer to each other than their corners.
void Derivation::put_measures(DataSet &set) const
{
    const vxg_info &info = *encoding.info;
    double upright = 0;
    for (int row = 0; row < 3; row++) {
        const double *next = info.direction[(row + 1) % 3], *last = info.direction[(row + 2) % 3];
        upright += info.direction[row][2] * (next[0] * last[1] - last[0] * next[1]);
    }
    put(set, PIXEL_SPACING, Numbers{info.spacing[1], info.spacing[0]});
    put(set, SPACING_BETWEEN_SLICES, info.spacing[2] * std::fabs(upright));
    put(set, SLICE_THICKNESS, info.spacing[2] * std::fabs(upright));
}

void Derivation::put_orientation(DataSet &set) const
{
    Numbers axes;
    for (int i = 0; i < 6; i++)
        axes.push_back(encoding.info->direction[i % 3][i / 3]);
    put(set, IMAGE_ORIENTATION, axes);
}

void put_pixel_format(DataSet &set, const vxg_info &info, int components, int bits, bool is_signed)
{
    put(set, SAMPLES_PER_PIXEL, components);
    put(set, PHOTOMETRIC, components > 1 ? "RGB" : "MONOCHROME2");
    if (components > 1)
        put(set, PLANAR_CONFIGURATION, 0.0);
    put(set, ROWS, static_cast<double>(info.size[1]));
    put(set, COLUMNS, static_cast<double>(info.size[0]));
    put(set, BITS_ALLOCATED, bits);
    put(set, BITS_STORED, bits);
    put(set, HIGH_BIT, bits - 1);
    put(set, PIXEL_REPRESENTATION, is_signed);
}

std::string serialize(const DataSet &set)
{
    std::ostringstream bytes;
    gdcm::Writer writer;
    writer.SetStream(bytes);
    writer.GetFile().SetDataSet(set);
    writer.GetFile().GetHeader().SetDataSetTransferSyntax(
        gdcm::TransferSyntax::ExplicitVRLittleEndian);
    require(writer.Write() && bytes.good(), "GDCM cannot encode the attributes");
    return bytes.str();
}

} // namespace dicom
