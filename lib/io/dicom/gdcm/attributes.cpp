#include "io/dicom/gdcm/attributes.h"

#include <gdcmDicts.h>
#include <gdcmGlobal.h>
#include <gdcmReader.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iconv.h>
#include <sstream>
#include <stdexcept>

namespace dicom
{

void require(bool holds, const char *otherwise)
{
    if (!holds)
        throw std::runtime_error(otherwise);
}

DataSet read_attributes(const char *path)
{
    gdcm::Reader reader;
    reader.SetFileName(path);
    require(reader.ReadUpToTag(Tag(PIXEL_DATA), {Tag(PIXEL_DATA)}), "GDCM cannot parse the file");
    return reader.GetFile().GetDataSet();
}

bool has(const DataSet &set, uint32_t tag)
{
    return set.FindDataElement(Tag(tag));
}

VR::VRType representation_of(const DataSet &set, uint32_t tag)
{
    if (has(set, tag)) {
        const VR::VRType own = set.GetDataElement(Tag(tag)).GetVR();
        if (own != VR::INVALID && own != VR::UN)
            return own;
    }
    if (!Tag(tag).IsPublic())
        return VR::UN;
    if (tag == SEGMENTS_OVERLAP) // newer than GDCM's dictionary
        return VR::CS;
    const VR::VRType listed =
        gdcm::Global::GetInstance().GetDicts().GetPublicDict().GetDictEntry(Tag(tag)).GetVR();
    if (listed == VR::US_SS)
        return short_of(set, PIXEL_REPRESENTATION, 0) ? VR::SS : VR::US;
    return listed == VR::INVALID ? VR::UN : VR(listed).IsDual() ? VR::OW : listed;
}

bool is_text(VR::VRType representation)
{
    return representation &
           (VR::AE | VR::AS | VR::CS | VR::DA | VR::DS | VR::DT | VR::IS | VR::LO | VR::LT |
            VR::PN | VR::SH | VR::ST | VR::TM | VR::UC | VR::UI | VR::UR | VR::UT);
}

std::string bytes_of(const DataSet &set, uint32_t tag)
{
    const gdcm::ByteValue *value =
        has(set, tag) ? set.GetDataElement(Tag(tag)).GetByteValue() : nullptr;
    return value && value->GetPointer() ? std::string(value->GetPointer(), value->GetLength()) : "";
}

// ---- Text ----

static std::string unpadded(std::string text)
{
    text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
    return text;
}

static std::string in_ascii(std::string text)
{
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    return text;
}

std::string text_of(const DataSet &set, uint32_t tag)
{
    return in_ascii(unpadded(bytes_of(set, tag)));
}

// The name that iconv has for a SpecificCharacterSet. Files without one are often in Latin-1.
static const char *encoding_named(const std::string &name)
{
    static const char *const known[][2] = {
        {"192", "UTF-8"},         {"GB18030", "GB18030"},  {"GBK", "GBK"},
        {"159", "ISO-2022-JP-2"}, {"87", "ISO-2022-JP-2"}, {"149", "EUC-KR"},
        {"58", "GB2312"},         {"101", "ISO-8859-2"},   {"109", "ISO-8859-3"},
        {"110", "ISO-8859-4"},    {"144", "ISO-8859-5"},   {"127", "ISO-8859-6"},
        {"126", "ISO-8859-7"},    {"138", "ISO-8859-8"},   {"148", "ISO-8859-9"},
        {"203", "ISO-8859-15"},   {"166", "TIS-620"},      {"13", "SHIFT_JIS"}};
    for (const auto &each : known)
        if (name.find(each[0]) != std::string::npos)
            return each[1];
    return "ISO-8859-1";
}

std::string words_of(const DataSet &top, const DataSet &set, uint32_t tag)
{
    std::string bytes = unpadded(bytes_of(set, tag));
    std::replace(bytes.begin(), bytes.end(), '\0', ' ');
    if (std::all_of(bytes.begin(), bytes.end(), [](char c) { return !(c & 0x80) && c != '\033'; }))
        return bytes;
    // These only announce the characters with the highest bit, which the encodings have anyway.
    for (const char *escape : {"\033$)", "\033-", "\033)"})
        for (size_t at = 0; (at = bytes.find(escape, at)) != std::string::npos;)
            bytes.erase(at, std::strlen(escape) + 1);
    std::string words(4 * bytes.size(), '\0');
    const iconv_t converter = iconv_open("UTF-8", encoding_named(text_of(top, CHARACTER_SET)));
    if (converter == reinterpret_cast<iconv_t>(-1))
        return in_ascii(bytes);
    char *from = &bytes[0], *to = &words[0];
    size_t left = bytes.size(), room = words.size();
    for (; iconv(converter, &from, &left, &to, &room) == SIZE_MAX && left && room; from++, left--) {
        *to++ = '?';
        room--;
    }
    iconv_close(converter);
    words.resize(words.size() - room);
    return words;
}

std::vector<std::string> split(const std::string &text)
{
    std::vector<std::string> parts;
    std::istringstream whole(text);
    for (std::string part; std::getline(whole, part, '\\');)
        parts.push_back(unpadded(part));
    return parts;
}

// ---- Numbers ----

template <typename Number> static Numbers unpack(const std::string &bytes)
{
    Numbers numbers;
    for (size_t at = 0; at + sizeof(Number) <= bytes.size(); at += sizeof(Number)) {
        Number number;
        std::memcpy(&number, &bytes[at], sizeof number);
        numbers.push_back(static_cast<double>(number));
    }
    return numbers;
}

Numbers binary_numbers(const std::string &bytes, VR::VRType representation)
{
    return representation == VR::US   ? unpack<uint16_t>(bytes)
           : representation == VR::SS ? unpack<int16_t>(bytes)
           : representation == VR::UL ? unpack<uint32_t>(bytes)
           : representation == VR::SL ? unpack<int32_t>(bytes)
           : representation == VR::FL ? unpack<float>(bytes)
           : representation == VR::FD ? unpack<double>(bytes)
                                      : Numbers();
}

bool parse_numbers(std::string text, Numbers &numbers)
{
    std::replace(text.begin(), text.end(), '\\', ' ');
    std::istringstream words(text);
    words.imbue(std::locale::classic());
    for (double number = 0; words >> number;)
        numbers.push_back(number);
    return words.eof();
}

Numbers numbers_of(const DataSet &set, uint32_t tag, size_t least)
{
    if (!has(set, tag))
        return {};
    const VR::VRType representation = representation_of(set, tag);
    Numbers numbers = binary_numbers(bytes_of(set, tag), representation);
    if ((is_text(representation) && !parse_numbers(text_of(set, tag), numbers)) ||
        (!numbers.empty() && numbers.size() < least))
        throw std::runtime_error("the attribute " + Tag(tag).PrintAsPipeSeparatedString() +
                                 " should be " + std::to_string(least) + " number(s), but is \"" +
                                 text_of(set, tag) + "\"");
    return numbers;
}

uint16_t short_of(const DataSet &set, uint32_t tag, uint16_t otherwise)
{
    return static_cast<uint16_t>(first_or(unpack<uint16_t>(bytes_of(set, tag)), otherwise));
}

// ---- Where attributes are ----

uint32_t private_tag(const DataSet &set, uint16_t group, const char *creator, uint8_t element)
{
    const uint32_t start = static_cast<uint32_t>(group) << 16;
    for (uint32_t block = 0x10; block <= 0x1f; block++)
        if (text_of(set, start | block) == creator)
            return start | block << 8 | element;
    return 0;
}

Items::Items(const DataSet &set, uint32_t tag)
{
    if (has(set, tag) && representation_of(set, tag) == VR::SQ)
        sequence = set.GetDataElement(Tag(tag)).GetValueAsSQ();
}

size_t Items::size() const
{
    return sequence ? sequence->GetNumberOfItems() : 0;
}

const DataSet &Items::operator[](size_t index) const
{
    return index < size() ? sequence->GetItem(index + 1).GetNestedDataSet() : none;
}

Attributes::Attributes(const DataSet &set)
    : top(set), shared(set, SHARED_GROUPS), per_frame(set, PER_FRAME_GROUPS)
{
}

Items Attributes::group(size_t frame, uint32_t tag) const
{
    const Items own(per_frame[frame], tag);
    return own.size() ? own : Items(shared[0], tag);
}

Numbers Attributes::find(size_t frame, uint32_t group, uint32_t tag, size_t least) const
{
    Numbers numbers = numbers_of(Items(per_frame[frame], group)[0], tag, least);
    if (numbers.empty())
        numbers = numbers_of(Items(shared[0], group)[0], tag, least);
    return numbers.empty() ? numbers_of(top, tag, least) : numbers;
}

} // namespace dicom
