// The parts of the module that read a file. They throw what they fail on.
#ifndef IO_DICOM_GDCM_READING_H
#define IO_DICOM_GDCM_READING_H

#include "io/dicom/gdcm/attributes.h"

#include <gdcmPixelFormat.h>

namespace dicom
{

// ---- geometry.cpp ----

// Siemens lays the slices of a volume side by side, in one picture.
struct Mosaic {
    explicit Mosaic(const DataSet &set);

    bool is_one = false;
    int64_t slices = 0, tiles = 1; // no slices if their number is unknown; tiles along a side
    Numbers normal;                // the way in which they are stacked, if it is known
};

// Where the frames lie.
class Geometry
{
  public:
    // Completes a header that has the size of the stored frames.
    Geometry(const Attributes &attributes, dicom_header &header);
    void place(size_t index, dicom_frame &frame) const;

  private:
    void measure(dicom_header &changed) const;
    void orient(dicom_header &changed);
    void cut_mosaic(dicom_header &changed);
    void follow_detector();

    const Attributes &attributes;
    const dicom_header &header;
    DataSet detector;
    Numbers normal, corner;
    Numbers depths; // of the frames behind the corner, where the file gives them that way
};

// ---- pixels.cpp ----

bool has_modality_table(const DataSet &set);
gdcm::PixelFormat pixel_format(const DataSet &set);
void decode(const char *path, size_t file_bytes, char *samples, size_t bytes);

// ---- header.cpp ----

void read_header(const char *path, dicom_header &header, dicom_frame_visitor *visit, void *data);
// False for a sequence, or for bytes.
bool spell_value(const DataSet &top, uint32_t tag, std::string &value);
void read_tags(const char *path, bool segments_are_components, dicom_tag_visitor *visit,
               void *data);

} // namespace dicom

#endif
