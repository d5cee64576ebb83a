// The parts of the module that make new files. They throw what they fail on.
#ifndef IO_DICOM_GDCM_WRITING_H
#define IO_DICOM_GDCM_WRITING_H

#include "io/dicom/gdcm/attributes.h"

#include <map>

namespace dicom
{

// ---- derivation.cpp ----

// As the dictionary's value representation wants them.
void put(DataSet &set, uint32_t tag, const std::string &text);
void put(DataSet &set, uint32_t tag, const Numbers &numbers);
void put(DataSet &set, uint32_t tag, double number);
void put_items(DataSet &set, uint32_t tag, const std::vector<DataSet> &items);
void put_if_missing(DataSet &set, uint32_t tag, const std::string &text);
// A new UID, made of a random UUID.
std::string new_uid();
// The reference to the image that a plane was made from.
DataSet source_item(const dicom_plane &plane);

// What the files of a new series take over from the reference and the tags, and have in common.
class Derivation
{
  public:
    explicit Derivation(const dicom_encoding &encoding);
    // `keeps` chooses the attributes that are taken over.
    DataSet start_file(const dicom_plane &plane, bool (*keeps)(uint32_t tag)) const;
    // Puts the spacings and the thickness, and the orientation.
    void put_measures(DataSet &set) const;
    void put_orientation(DataSet &set) const;

  private:
    const dicom_encoding &encoding;
    DataSet reference;
    std::map<uint32_t, std::string> tags; // those that differ from the reference's
    std::string study_uid, series_uid, frame_uid, date, time;
};

void put_pixel_format(DataSet &set, const vxg_info &info, int components, int bits, bool is_signed);
// The file up to its pixel data, in explicit little endian.
std::string serialize(const DataSet &set);

// ---- derived_series.cpp and segmentation.cpp ----

void encode_series(const dicom_encoding &encoding, dicom_header_sink *sink, void *data);
void encode_segmentation(const dicom_encoding &encoding, dicom_header_sink *sink, void *data);

} // namespace dicom

#endif
