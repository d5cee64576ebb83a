// Decodes a file's pixels into grey or RGB samples.
#include "io/dicom/gdcm/reading.h"
#include "io/dicom/rle.h"

#include <gdcmPixmapReader.h>
#include <gdcmSequenceOfFragments.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

namespace dicom
{

using gdcm::PixelFormat;
using Photometric = gdcm::PhotometricInterpretation;

bool has_modality_table(const DataSet &set)
{
    const int bits = short_of(set, BITS_ALLOCATED, 0);
    return Items(set, MODALITY_TABLE).size() > 0 && (bits == 8 || bits == 16) &&
           text_of(set, PHOTOMETRIC).rfind("MONOCHROME", 0) == 0 && !has(set, SEGMENTATION_TYPE);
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

static void interleave(char *samples, const gdcm::Pixmap &image, size_t bytes)
{
    const size_t size = image.GetPixelFormat().GetBitsAllocated() / 8;
    const size_t pixels = static_cast<size_t>(image.GetColumns()) * image.GetRows();
    for (char *frame = samples; frame < samples + bytes; frame += 3 * pixels * size) {
        const std::vector<char> planes(frame, frame + 3 * pixels * size);
        for (size_t i = 0; i < 3 * pixels; i++)
            std::memcpy(frame + i * size, &planes[(i % 3 * pixels + i / 3) * size], size);
    }
}

static void ybr_to_rgb(uint8_t *samples, size_t bytes)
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
template <typename Sample>
static void invert(char *samples, size_t bytes, const PixelFormat &format)
{
    const auto ends = static_cast<Sample>(format.GetMin() + format.GetMax());
    auto *values = reinterpret_cast<Sample *>(samples);
    for (size_t i = 0; i < bytes / sizeof(Sample); i++)
        values[i] = static_cast<Sample>(ends - values[i]);
}

// A JPEG 2000 stream may be unsigned where the header is signed, and GDCM then leaves it so.
static void extend_signs(char *samples, size_t bytes, const PixelFormat &declared)
{
    if (declared.GetScalarType() != PixelFormat::INT16)
        return;
    const int range = 1 << declared.GetBitsStored();
    auto *values = reinterpret_cast<int16_t *>(samples);
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        if (values[i] >= range / 2 && values[i] < range)
            values[i] = static_cast<int16_t>(values[i] - range);
}

// ---- Stored samples ----

static void copy_bytes(const gdcm::DataElement &pixels, char *samples, size_t bytes)
{
    const gdcm::ByteValue *value = pixels.GetByteValue();
    require(value && value->GetLength() >= bytes,
            "pixels that are bits or floats are compressed or truncated");
    std::memcpy(samples, value->GetPointer(), bytes);
}

static void decode_rle(const gdcm::Pixmap &image, char *samples, size_t bytes)
{
    const size_t size = image.GetPixelFormat().GetBitsAllocated() / 8;
    const size_t pixels = static_cast<size_t>(image.GetColumns()) * image.GetRows();
    const gdcm::SequenceOfFragments *frames = image.GetDataElement().GetSequenceOfFragments();
    require(frames && frames->GetNumberOfFragments() * 3 * pixels * size == bytes,
            "the RLE frames do not fit the header");
    for (size_t i = 0; i < frames->GetNumberOfFragments(); i++) {
        const gdcm::ByteValue *frame = frames->GetFragment(i).GetByteValue();
        require(frame && rle_decode(reinterpret_cast<const uint8_t *>(frame->GetPointer()),
                                    frame->GetLength(), pixels, 3, size,
                                    reinterpret_cast<uint8_t *>(samples) + i * 3 * pixels * size),
                "the RLE pixels are damaged");
    }
}

static void decode_stored(const gdcm::Pixmap &image, const DataSet &set, char *samples,
                          size_t bytes)
{
    require(image.GetBufferLength() == bytes, "the pixels do not fit the header");
    const bool has_colours = image.GetPixelFormat().GetSamplesPerPixel() == 3;
    if (has_colours && image.GetPixelFormat().GetBitsAllocated() > 8 &&
        image.GetTransferSyntax() == gdcm::TransferSyntax::RLELossless) {
        decode_rle(image, samples, bytes);
        return;
    }
    require(image.GetBuffer(samples), "the pixels are damaged, or GDCM lacks their compression");
    if (image.GetPixelFormat().GetBitsAllocated() == 32 &&
        image.GetTransferSyntax() == gdcm::TransferSyntax::ExplicitVRBigEndian)
        for (char *at = samples; at < samples + bytes; at += 4) // GDCM swaps within the halves only
            std::swap_ranges(at, at + 2, at + 2);
    if (has_colours && image.GetPlanarConfiguration() == 1)
        interleave(samples, image, bytes);
    extend_signs(samples, bytes, pixel_format(set));
}

// ---- What they stand for ----

// Values beyond the table's ends get its first or last entry.
static void decode_by_table(const gdcm::Pixmap &image, const DataSet &set, char *samples,
                            size_t bytes)
{
    const PixelFormat format = pixel_format(set);
    const bool is_signed = format.GetPixelRepresentation(), is_wide = format.GetBitsAllocated() > 8;
    const Items tables(set, MODALITY_TABLE);
    const Numbers layout = binary_numbers(bytes_of(tables[0], TABLE_DESCRIPTOR), VR::US);
    const std::string data = bytes_of(tables[0], TABLE_DATA);
    require(layout.size() == 3 && layout[2] >= 1 && layout[2] <= 16,
            "the modality table's descriptor is damaged");
    const int count = layout[0] != 0 ? static_cast<int>(layout[0]) : 1 << 16;
    const int start =
        static_cast<int>(layout[1]) - (is_signed && layout[1] > INT16_MAX ? 1 << 16 : 0);
    Numbers table = binary_numbers(data, VR::US);
    if (layout[2] <= 8 && table.size() < static_cast<size_t>(count)) {
        table.clear();
        for (const char entry : data)
            table.push_back(static_cast<uint8_t>(entry));
    }
    require(table.size() >= static_cast<size_t>(count), "the modality table is truncated");
    if (image.GetPhotometricInterpretation() == Photometric::MONOCHROME1)
        for (double &entry : table)
            entry = std::max((1 << static_cast<int>(layout[2])) - 1 - entry, 0.0);

    decode_stored(image, set, samples, is_wide ? bytes : bytes / 2);
    auto *values = reinterpret_cast<uint16_t *>(samples);
    for (size_t i = bytes / 2; i-- > 0;) { // from the end, as bytes widen in place
        const uint16_t bits = is_wide ? values[i] : static_cast<uint8_t>(samples[i]);
        const int stored = !is_signed ? bits
                           : is_wide  ? static_cast<int16_t>(bits)
                                      : static_cast<int8_t>(bits);
        values[i] = static_cast<uint16_t>(table[std::min(std::max(stored - start, 0), count - 1)]);
    }
}

static void decode_picture(const gdcm::Pixmap &image, const DataSet &set, char *samples,
                           size_t bytes)
{
    const PixelFormat &format = image.GetPixelFormat();
    const Photometric::PIType photometric = image.GetPhotometricInterpretation();
    const int bits = format.GetBitsAllocated();
    if (has_modality_table(set)) {
        decode_by_table(image, set, samples, bytes);
    } else if (photometric == Photometric::PALETTE_COLOR && !has(set, SEGMENTATION_TYPE)) {
        std::vector<char> entries(bytes / 3);
        decode_stored(image, set, entries.data(), entries.size());
        require(image.GetLUT().Decode(samples, bytes, entries.data(), entries.size()),
                "the palette is damaged");
    } else {
        decode_stored(image, set, samples, bytes);
        if (photometric == Photometric::YBR_FULL || photometric == Photometric::YBR_FULL_422) {
            require(bits == 8, "YBR is read only with 8 bits");
            ybr_to_rgb(reinterpret_cast<uint8_t *>(samples), bytes);
        }
        if (photometric == Photometric::MONOCHROME1)
            (bits == 8    ? invert<uint8_t>
             : bits == 16 ? invert<uint16_t>
                          : invert<uint32_t>)(samples, bytes, pixel_format(set));
    }
}

static void decode_mosaic(const gdcm::Pixmap &image, const DataSet &set, const Mosaic &mosaic,
                          char *samples, size_t bytes)
{
    const auto slices = static_cast<size_t>(mosaic.slices),
               tiles = static_cast<size_t>(mosaic.tiles);
    const size_t rows = image.GetRows() / tiles;
    require(rows > 0 && bytes % (slices * rows) == 0, "the mosaic does not fit the header");
    const size_t row_bytes = bytes / slices / rows;
    std::vector<char> sheet(tiles * tiles * rows * row_bytes);
    decode_picture(image, set, sheet.data(), sheet.size());
    for (size_t slice = 0; slice < slices; slice++)
        for (size_t y = 0; y < rows; y++, samples += row_bytes)
            std::memcpy(samples,
                        &sheet[((slice / tiles * rows + y) * tiles + slice % tiles) * row_bytes],
                        row_bytes);
}

static std::string start_of_file(const char *path, size_t bytes)
{
    std::string content(bytes, '\0');
    std::ifstream file(path, std::ios::binary);
    require(file.read(&content[0], static_cast<std::streamsize>(bytes)).good(),
            "the file cannot be read");
    return content;
}

// GDCM finds no image in a class that it does not know, so a label map poses as the older kind of
// segmentation. The file names its class twice, near its start.
static std::string with_known_class(std::string content)
{
    const std::string label_map = "1.2.840.10008.5.1.4.1.1.66.7", start = content.substr(0, 4096);
    size_t at = 0;
    for (int i = 0; i < 2 && (at = start.find(label_map, at)) != std::string::npos; i++) {
        at += label_map.size();
        content[at - 1] = '4';
    }
    return content;
}

// PixmapReader, unlike ImageReader, leaves the geometry alone. It fails on some files that it has
// parsed, such as those with floats.
void decode(const char *path, size_t file_bytes, char *samples, size_t bytes)
{
    std::istringstream content(with_known_class(start_of_file(path, file_bytes)));
    gdcm::PixmapReader reader;
    reader.SetStream(content);
    const bool is_picture = reader.Read();
    const DataSet &set = reader.GetFile().GetDataSet();
    for (const uint32_t tag : {FLOAT_PIXEL_DATA, DOUBLE_PIXEL_DATA, PIXEL_DATA})
        if (has(set, tag) && (tag != PIXEL_DATA || short_of(set, BITS_ALLOCATED, 0) == 1)) {
            copy_bytes(set.GetDataElement(Tag(tag)), samples, bytes);
            return;
        }
    require(is_picture, "GDCM cannot parse the file");
    const Mosaic mosaic(set);
    if (mosaic.slices)
        decode_mosaic(reader.GetPixmap(), set, mosaic, samples, bytes);
    else
        decode_picture(reader.GetPixmap(), set, samples, bytes);
}

} // namespace dicom
