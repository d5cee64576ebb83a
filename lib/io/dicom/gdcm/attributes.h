// The values of attributes. GDCM's own accessors assert that files follow the standard.
#ifndef IO_DICOM_GDCM_ATTRIBUTES_H
#define IO_DICOM_GDCM_ATTRIBUTES_H

#include "io/dicom/gdcm/tags.h"
#include "io/dicom/module.h"

#include <gdcmFile.h>
#include <gdcmSequenceOfItems.h>

#include <string>
#include <vector>

namespace dicom
{

using gdcm::DataSet;
using gdcm::Tag;
using gdcm::VR;
using Numbers = std::vector<double>;

void require(bool holds, const char *otherwise);
// All but the pixels, unless those are floats.
DataSet read_attributes(const char *path);

bool has(const DataSet &set, uint32_t tag);
// The element's own, or else the dictionary's.
VR::VRType representation_of(const DataSet &set, uint32_t tag);
bool is_text(VR::VRType representation);
std::string bytes_of(const DataSet &set, uint32_t tag);
// In ASCII, for codes and numbers.
std::string text_of(const DataSet &set, uint32_t tag);
// In UTF-8. `top` says which character set the file has.
std::string words_of(const DataSet &top, const DataSet &set, uint32_t tag);
// The parts between backslashes.
std::vector<std::string> split(const std::string &text);
// Of text or binary: none, or at least `least`.
Numbers numbers_of(const DataSet &set, uint32_t tag, size_t least = 1);
Numbers binary_numbers(const std::string &bytes, VR::VRType representation);
// False if it is not numbers between backslashes or blanks.
bool parse_numbers(std::string text, Numbers &numbers);
uint16_t short_of(const DataSet &set, uint32_t tag, uint16_t otherwise);
// The tag of an element in a maker's block of an odd group, or 0 if there is no such block.
uint32_t private_tag(const DataSet &set, uint16_t group, const char *creator, uint8_t element);

inline double first_or(const Numbers &numbers, double otherwise)
{
    return numbers.empty() ? otherwise : numbers[0];
}

// The items of a sequence. One that is not there is empty.
class Items
{
  public:
    Items(const DataSet &set, uint32_t tag);
    size_t size() const;
    const DataSet &operator[](size_t index) const;

  private:
    gdcm::SmartPointer<gdcm::SequenceOfItems> sequence;
    DataSet none;
};

// Enhanced images keep attributes in groups, for each frame or for all. Others have them on top.
class Attributes
{
  public:
    explicit Attributes(const DataSet &set);
    // The frame's own group, or else the shared one.
    Items group(size_t frame, uint32_t tag) const;
    Numbers find(size_t frame, uint32_t group, uint32_t tag, size_t least = 1) const;

    const DataSet &top;
    const Items shared, per_frame;
};

} // namespace dicom

#endif
