// The DICOM module: GDCM behind a C interface.
#include "io/dicom/module.h"

#include <gdcmPixmapReader.h>
#include <gdcmRescaler.h>
#include <gdcmSequenceOfItems.h>
#include <gdcmTrace.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace
{

using gdcm::DataSet;
using gdcm::PixelFormat;
using gdcm::Tag;
using Photometric = gdcm::PhotometricInterpretation;
using Sequence = gdcm::SmartPointer<gdcm::SequenceOfItems>;
using Numbers = std::vector<double>;

// A tag's group and element.
enum : uint32_t {
    MODALITY = 0x00080060,
    SERIES_DESCRIPTION = 0x0008103e,
    SPACING_BETWEEN_SLICES = 0x00180088,
    IMAGER_PIXEL_SPACING = 0x00181164,
    SCANNED_PIXEL_SPACING = 0x00182010,
    SERIES_UID = 0x0020000e,
    INSTANCE_NUMBER = 0x00200013,
    IMAGE_POSITION = 0x00200032,
    IMAGE_ORIENTATION = 0x00200037,
    PLANE_POSITION = 0x00209113,
    PLANE_ORIENTATION = 0x00209116,
    SAMPLES_PER_PIXEL = 0x00280002,
    PHOTOMETRIC = 0x00280004,
    NUMBER_OF_FRAMES = 0x00280008,
    ROWS = 0x00280010,
    COLUMNS = 0x00280011,
    PIXEL_SPACING = 0x00280030,
    BITS_ALLOCATED = 0x00280100,
    BITS_STORED = 0x00280101,
    PIXEL_REPRESENTATION = 0x00280103,
    RESCALE_INTERCEPT = 0x00281052,
    RESCALE_SLOPE = 0x00281053,
    RED_PALETTE_DESCRIPTOR = 0x00281101,
    PIXEL_MEASURES = 0x00289110,
    PIXEL_VALUE_TRANSFORMATION = 0x00289145,
    IMAGE_PLANE_PIXEL_SPACING = 0x30020011,
    GRID_FRAME_OFFSETS = 0x3004000c,
    SHARED_GROUPS = 0x52009229,
    PER_FRAME_GROUPS = 0x52009230,
    PIXEL_DATA = 0x7fe00010,
};

void require(bool holds, const char *otherwise)
{
    if (!holds)
        throw std::runtime_error(otherwise);
}

// ---- Attributes. GDCM's own accessors assert that files follow the standard. ----

std::string bytes_of(const DataSet &set, uint32_t tag)
{
    const gdcm::ByteValue *value =
        set.FindDataElement(Tag(tag)) ? set.GetDataElement(Tag(tag)).GetByteValue() : nullptr;
    return value && value->GetPointer() ? std::string(value->GetPointer(), value->GetLength()) : "";
}

std::string text_of(const DataSet &set, uint32_t tag)
{
    std::string text = bytes_of(set, tag);
    text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
    return text;
}

uint16_t short_of(const DataSet &set, uint32_t tag, uint16_t otherwise)
{
    const std::string bytes = bytes_of(set, tag);
    if (bytes.size() >= sizeof otherwise)
        std::memcpy(&otherwise, bytes.data(), sizeof otherwise);
    return otherwise;
}

// None, or at least `least`.
Numbers numbers_of(const DataSet &set, uint32_t tag, size_t least = 1)
{
    std::string text = text_of(set, tag);
    std::replace(text.begin(), text.end(), '\\', ' ');
    std::istringstream words(text);
    words.imbue(std::locale::classic());
    Numbers numbers;
    for (double number = 0; words >> number;)
        numbers.push_back(number);
    if (!words.eof() || (!numbers.empty() && numbers.size() < least))
        throw std::runtime_error("the attribute " + Tag(tag).PrintAsPipeSeparatedString() +
                                 " should be " + std::to_string(least) + " number(s), but is \"" +
                                 text_of(set, tag) + "\"");
    return numbers;
}

double first_or(const Numbers &numbers, double otherwise)
{
    return numbers.empty() ? otherwise : numbers[0];
}

Sequence sequence_of(const DataSet &set, uint32_t tag)
{
    return set.FindDataElement(Tag(tag)) ? set.GetDataElement(Tag(tag)).GetValueAsSQ() : nullptr;
}

// Enhanced images keep attributes in groups, for each frame or for all. Others have them on top.
class Attributes
{
  public:
    explicit Attributes(const DataSet &set)
        : top(set), shared(sequence_of(set, SHARED_GROUPS)),
          per_frame(sequence_of(set, PER_FRAME_GROUPS))
    {
    }

    Numbers find(size_t frame, uint32_t group, uint32_t tag, size_t least = 1) const
    {
        Numbers numbers = in_group(per_frame, frame, group, tag, least);
        if (numbers.empty())
            numbers = in_group(shared, 0, group, tag, least);
        return numbers.empty() ? numbers_of(top, tag, least) : numbers;
    }

    const DataSet &top;

  private:
    static Numbers in_group(const Sequence &groups, size_t item, uint32_t group, uint32_t tag,
                            size_t least)
    {
        if (!groups || item >= groups->GetNumberOfItems())
            return {};
        const Sequence inner = sequence_of(groups->GetItem(item + 1).GetNestedDataSet(), group);
        if (!inner || inner->GetNumberOfItems() == 0)
            return {};
        return numbers_of(inner->GetItem(1).GetNestedDataSet(), tag, least);
    }

    Sequence shared, per_frame;
};

// ---- Headers ----

vxg_type type_of(PixelFormat::ScalarType type)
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

PixelFormat pixel_format(const DataSet &set)
{
    const uint16_t samples = short_of(set, SAMPLES_PER_PIXEL, 1);
    const uint16_t bits = short_of(set, BITS_ALLOCATED, 0), used = short_of(set, BITS_STORED, bits);
    const uint16_t is_signed = short_of(set, PIXEL_REPRESENTATION, 0);
    require(bits == 1 || bits == 8 || bits == 16 || bits == 32,
            "BitsAllocated is none of 1, 8, 16 and 32");
    require((samples == 1 || samples == 3) && used >= 1 && used <= bits && is_signed <= 1 &&
                (bits > 1 || (samples == 1 && !is_signed)),
            "SamplesPerPixel, BitsStored or PixelRepresentation is out of range");
    return PixelFormat(samples, bits, used, used - 1, is_signed);
}

void describe_pixels(const DataSet &set, dicom_header &header)
{
    const PixelFormat format = pixel_format(set);
    const std::string photometric = text_of(set, PHOTOMETRIC);
    const bool is_grey = photometric.empty() || photometric.rfind("MONOCHROME", 0) == 0;
    const bool has_palette = photometric == "PALETTE COLOR";
    require(Photometric::GetPIType(photometric.empty() ? "MONOCHROME2" : photometric.c_str()) !=
                    Photometric::PI_END &&
                (is_grey || has_palette) == (format.GetSamplesPerPixel() == 1),
            "PhotometricInterpretation is unknown, or does not fit SamplesPerPixel");
    const double frames = first_or(numbers_of(set, NUMBER_OF_FRAMES), 1);
    header.columns = short_of(set, COLUMNS, 0);
    header.rows = short_of(set, ROWS, 0);
    require(header.columns > 0 && header.rows > 0 && frames >= 0 && frames <= 1 << 20,
            "Rows, Columns or NumberOfFrames is out of range");
    header.frames = std::max<int64_t>(static_cast<int64_t>(frames), 1);
    header.components = is_grey ? 1 : 3;
    header.type = type_of(format.GetScalarType());
    const int stored = photometric == "YBR_FULL_422" ? 2 : format.GetSamplesPerPixel();
    header.uncompressed_bytes =
        header.columns * header.rows * header.frames * stored * format.GetBitsAllocated() / 8;
    require(!has_palette || set.FindDataElement(Tag(RED_PALETTE_DESCRIPTOR)),
            "the palette is missing");
}

// Between rows, then between columns. As in ITK, a radiograph has its detector's.
Numbers pixel_spacing(const Attributes &attributes)
{
    const DataSet &set = attributes.top;
    const std::string modality = text_of(set, MODALITY);
    Numbers spacing;
    for (const char *radiograph : {"CR", "DX", "MG", "IO", "XA", "RF"})
        if (modality == radiograph)
            spacing = numbers_of(set, IMAGER_PIXEL_SPACING);
    if (spacing.empty())
        spacing = attributes.find(0, PIXEL_MEASURES, PIXEL_SPACING);
    for (const uint32_t tag :
         {IMAGE_PLANE_PIXEL_SPACING, IMAGER_PIXEL_SPACING, SCANNED_PIXEL_SPACING})
        if (spacing.empty())
            spacing = numbers_of(set, tag);
    return spacing;
}

void describe_geometry(const Attributes &attributes, dicom_header &header)
{
    const Numbers spacing = pixel_spacing(attributes);
    header.spacing[0] = spacing.empty() ? 1 : spacing[spacing.size() > 1];
    header.spacing[1] = first_or(spacing, 1);
    // Millimetres along one axis would not go with pixels along the others.
    header.spacing[2] =
        spacing.empty() ? 1
                        : first_or(attributes.find(0, PIXEL_MEASURES, SPACING_BETWEEN_SLICES), 1);
    for (double &step : header.spacing)
        step = step != 0 ? std::fabs(step) : 1;
    Numbers axes = attributes.find(0, PLANE_ORIENTATION, IMAGE_ORIENTATION, 6);
    if (std::all_of(axes.begin(), axes.end(), [](double cosine) { return cosine == 0; }))
        axes = {1, 0, 0, 0, 1, 0};
    std::copy_n(axes.begin(), 3, header.axes[0]);
    std::copy_n(axes.begin() + 3, 3, header.axes[1]);
}

// GDCM's choice, as in ITK: the narrowest integer type that holds every result, or else f64.
vxg_type rescaled_type(const PixelFormat &format, const dicom_frame &frame)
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

dicom_frame describe_frame(const Attributes &attributes, const dicom_header &header, size_t index,
                           const Numbers &dose_offsets)
{
    dicom_frame frame = {{0, 0, 0}, 1, 0, header.type};
    const Numbers position = attributes.find(index, PLANE_POSITION, IMAGE_POSITION, 3);
    const double depth = index < dose_offsets.size() ? dose_offsets[index] - dose_offsets[0] : 0;
    for (size_t row = 0; row < 3; row++) {
        const size_t next = (row + 1) % 3, last = (row + 2) % 3;
        const double normal = header.axes[0][next] * header.axes[1][last] -
                              header.axes[0][last] * header.axes[1][next];
        frame.position[row] = (position.empty() ? 0 : position[row]) + depth * normal;
    }
    if (header.components > 1)
        return frame;
    frame.slope = first_or(attributes.find(index, PIXEL_VALUE_TRANSFORMATION, RESCALE_SLOPE), 1);
    frame.slope = frame.slope != 0 ? frame.slope : 1;
    frame.intercept =
        first_or(attributes.find(index, PIXEL_VALUE_TRANSFORMATION, RESCALE_INTERCEPT), 0);
    frame.rescaled_type = rescaled_type(pixel_format(attributes.top), frame);
    return frame;
}

void copy_text(char (&to)[DICOM_TEXT], const std::string &text)
{
    std::snprintf(to, sizeof to, "%s", text.c_str());
}

void read_header(const char *path, dicom_header &header, dicom_frame_visitor *visit, void *data)
{
    gdcm::Reader reader;
    reader.SetFileName(path);
    require(reader.ReadUpToTag(Tag(PIXEL_DATA), {Tag(PIXEL_DATA)}), "GDCM cannot parse the file");
    const DataSet &set = reader.GetFile().GetDataSet();
    const Attributes attributes(set);
    copy_text(header.series_uid, text_of(set, SERIES_UID));
    copy_text(header.description, text_of(set, SERIES_DESCRIPTION));
    copy_text(header.modality, text_of(set, MODALITY));
    header.instance = first_or(numbers_of(set, INSTANCE_NUMBER), 0);
    describe_pixels(set, header);
    describe_geometry(attributes, header);
    const Numbers dose_offsets = numbers_of(set, GRID_FRAME_OFFSETS);
    for (size_t index = 0; index < static_cast<size_t>(header.frames); index++) {
        const dicom_frame frame = describe_frame(attributes, header, index, dose_offsets);
        require(visit(data, &frame), "the frames cannot be listed");
    }
}

// ---- Pixels ----

void interleave(char *samples, const gdcm::Pixmap &image, size_t bytes)
{
    const size_t size = image.GetPixelFormat().GetBitsAllocated() / 8;
    const size_t pixels = static_cast<size_t>(image.GetColumns()) * image.GetRows();
    for (char *frame = samples; frame < samples + bytes; frame += 3 * pixels * size) {
        const std::vector<char> planes(frame, frame + 3 * pixels * size);
        for (size_t i = 0; i < 3 * pixels; i++)
            std::memcpy(frame + i * size, &planes[(i % 3 * pixels + i / 3) * size], size);
    }
}

void ybr_to_rgb(uint8_t *samples, size_t bytes)
{
    for (uint8_t *pixel = samples; pixel < samples + bytes; pixel += 3) {
        const double y = pixel[0], blue = pixel[1] - 128, red = pixel[2] - 128;
        const double rgb[] = {y + 1.402 * red,
                              y - (0.114 * 1.772 * blue + 0.299 * 1.402 * red) / 0.587,
                              y + 1.772 * blue};
        for (int colour = 0; colour < 3; colour++)
            pixel[colour] = static_cast<uint8_t>(std::min(std::max(rgb[colour] + 0.5, 0.0), 255.0));
    }
}

// Mirrors the range of stored values, so that white is the highest, as in ITK.
template <typename Sample> void invert(char *samples, size_t bytes, const PixelFormat &format)
{
    const auto ends = static_cast<Sample>(format.GetMin() + format.GetMax());
    auto *values = reinterpret_cast<Sample *>(samples);
    for (size_t i = 0; i < bytes / sizeof(Sample); i++)
        values[i] = static_cast<Sample>(ends - values[i]);
}

// A JPEG 2000 stream may be unsigned where the header is signed, and GDCM then leaves it so.
void extend_signs(char *samples, size_t bytes, const PixelFormat &declared)
{
    if (declared.GetScalarType() != PixelFormat::INT16)
        return;
    const int range = 1 << declared.GetBitsStored();
    auto *values = reinterpret_cast<int16_t *>(samples);
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        if (values[i] >= range / 2 && values[i] < range)
            values[i] = static_cast<int16_t>(values[i] - range);
}

void decode_bits(const gdcm::Pixmap &image, char *samples, size_t bytes)
{
    const gdcm::ByteValue *packed = image.GetDataElement().GetByteValue();
    require(packed && packed->GetLength() >= (bytes + 7) / 8,
            "pixels of one bit are compressed or truncated");
    for (size_t i = 0; i < bytes; i++)
        samples[i] = static_cast<char>(packed->GetPointer()[i / 8] >> i % 8 & 1 ? 255 : 0);
}

void decode_samples(const gdcm::Pixmap &image, char *samples, size_t bytes)
{
    require(image.GetBufferLength() == bytes, "the pixels do not fit the header");
    require(image.GetBuffer(samples), "the pixels are damaged, or GDCM lacks their compression");
    const PixelFormat &format = image.GetPixelFormat();
    const Photometric::PIType photometric = image.GetPhotometricInterpretation();
    const int bits = format.GetBitsAllocated();
    if (format.GetSamplesPerPixel() == 3 && image.GetPlanarConfiguration() == 1)
        interleave(samples, image, bytes);
    if (photometric == Photometric::YBR_FULL || photometric == Photometric::YBR_FULL_422) {
        require(bits == 8, "YBR is read only with 8 bits");
        ybr_to_rgb(reinterpret_cast<uint8_t *>(samples), bytes);
    }
    if (photometric == Photometric::MONOCHROME1)
        (bits == 8    ? invert<uint8_t>
         : bits == 16 ? invert<uint16_t>
                      : invert<uint32_t>)(samples, bytes, format);
}

std::string start_of_file(const char *path, size_t bytes)
{
    std::string content(bytes, '\0');
    std::ifstream file(path, std::ios::binary);
    require(file.read(&content[0], static_cast<std::streamsize>(bytes)).good(),
            "the file cannot be read");
    return content;
}

void decode(const char *path, size_t file_bytes, char *samples, size_t bytes)
{
    std::istringstream content(start_of_file(path, file_bytes));
    gdcm::PixmapReader reader; // unlike ImageReader, it leaves the geometry alone
    reader.SetStream(content);
    require(reader.Read(), "GDCM cannot parse the file");
    const gdcm::Pixmap &image = reader.GetPixmap();
    if (image.GetPixelFormat().GetBitsAllocated() == 1) {
        decode_bits(image, samples, bytes);
    } else if (image.GetPhotometricInterpretation() == Photometric::PALETTE_COLOR) {
        std::vector<char> entries(bytes / 3);
        decode_samples(image, entries.data(), entries.size());
        require(image.GetLUT().Decode(samples, bytes, entries.data(), entries.size()),
                "the palette is damaged");
    } else {
        decode_samples(image, samples, bytes);
        extend_signs(samples, bytes, pixel_format(reader.GetFile().GetDataSet()));
    }
}

// ---- The C interface ----

// Set while the module loads. A fork could leave the guard of a function's static locked.
const locale_t c_locale = [] {
    gdcm::Trace::WarningOff();
    gdcm::Trace::ErrorOff();
    return newlocale(LC_ALL_MASK, "C", nullptr);
}();

// Keeps GDCM silent and in the C locale, and its exceptions inside.
template <typename Work> bool guarded(char *message, Work work)
{
    const locale_t previous = uselocale(c_locale);
    bool succeeded = false;
    try {
        work();
        succeeded = true;
    } catch (const std::exception &failure) {
        std::snprintf(message, DICOM_MESSAGE, "%s", failure.what());
    } catch (...) {
        std::snprintf(message, DICOM_MESSAGE, "GDCM cannot parse the file");
    }
    uselocale(previous);
    return succeeded;
}

bool guarded_read_header(const char *path, dicom_header *header, dicom_frame_visitor *visit,
                         void *data, char *message)
{
    return guarded(message, [&] { read_header(path, *header, visit, data); });
}

bool guarded_decode(const char *path, size_t file_bytes, void *samples, size_t bytes, char *message)
{
    return guarded(message, [&] { decode(path, file_bytes, static_cast<char *>(samples), bytes); });
}

} // namespace

VXG_API const dicom_module DICOM_MODULE_SYMBOL = {guarded_read_header, guarded_decode};
