// The DICOM module: GDCM behind a C interface.
#include "io/dicom/gdcm/reading.h"
#include "io/dicom/gdcm/writing.h"

#include <gdcmTrace.h>

#include <clocale>
#include <cstdio>

namespace
{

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

bool read_header(const char *path, dicom_header *header, dicom_frame_visitor *visit, void *data,
                 char *message)
{
    return guarded(message, [&] { dicom::read_header(path, *header, visit, data); });
}

bool read_tags(const char *path, bool segments_are_components, dicom_tag_visitor *visit, void *data,
               char *message)
{
    return guarded(message, [&] { dicom::read_tags(path, segments_are_components, visit, data); });
}

bool decode(const char *path, size_t file_bytes, void *samples, size_t bytes, char *message)
{
    return guarded(message,
                   [&] { dicom::decode(path, file_bytes, static_cast<char *>(samples), bytes); });
}

bool encode(const dicom_encoding *encoding, dicom_header_sink *sink, void *data, char *message)
{
    return guarded(message, [&] {
        (encoding->content == DICOM_PICTURE ? dicom::encode_series
                                            : dicom::encode_segmentation)(*encoding, sink, data);
    });
}

} // namespace

VXG_API const dicom_module DICOM_MODULE_SYMBOL = {read_header, read_tags, decode, encode};
