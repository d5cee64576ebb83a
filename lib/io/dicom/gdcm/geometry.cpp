// Where a file's pixels lie: each kind of image says that in its own way.
#include "io/dicom/gdcm/reading.h"
#include "io/dicom/siemens.h"

#include <algorithm>
#include <cmath>

namespace dicom
{

static bool image_type_has(const DataSet &set, const char *word)
{
    return text_of(set, IMAGE_TYPE).find(word) != std::string::npos;
}

static Numbers csa_numbers(const DataSet &set, const char *name)
{
    const std::string header = bytes_of(set, private_tag(set, 0x29, "SIEMENS CSA HEADER", 0x10));
    char values[256];
    csa_find(reinterpret_cast<const unsigned char *>(header.data()), header.size(), name, values,
             sizeof values);
    Numbers numbers;
    return parse_numbers(values, numbers) ? numbers : Numbers();
}

Mosaic::Mosaic(const DataSet &set) : is_one(image_type_has(set, "MOSAIC"))
{
    if (!is_one)
        return;
    const double count =
        first_or(csa_numbers(set, "NumberOfImagesInMosaic"),
                 short_of(set, private_tag(set, 0x19, "SIEMENS MR HEADER", 0xa), 0));
    if (!(count >= 1 && count <= UINT16_MAX))
        return;
    const auto side = static_cast<int64_t>(std::ceil(std::sqrt(count)));
    if (short_of(set, ROWS, 0) % side != 0 || short_of(set, COLUMNS, 0) % side != 0 ||
        first_or(numbers_of(set, NUMBER_OF_FRAMES), 1) > 1 || short_of(set, BITS_ALLOCATED, 0) == 1)
        return;
    slices = static_cast<int64_t>(count);
    tiles = side;
    normal = csa_numbers(set, "SliceNormalVector");
}

// ---- Spacing ----

// `classes` are the ends of UIDs, without the part for presentation or processing.
static bool is_of_class(const DataSet &set, std::initializer_list<const char *> classes)
{
    const std::string uid = text_of(set, CLASS_UID);
    return std::any_of(classes.begin(), classes.end(), [&](const char *end) {
        return uid == std::string("1.2.840.10008.5.1.4.1.1.") + end;
    });
}

// The largest region that shows tissue in centimetres. Others show time or velocity.
static Numbers ultrasound_spacing(const DataSet &set)
{
    constexpr double CENTIMETRES = 3;
    const Items regions(set, ULTRASOUND_REGIONS);
    Numbers spacing;
    double largest = -1;
    for (size_t i = 0; i < regions.size(); i++) {
        const auto value = [&](uint32_t tag) { return first_or(numbers_of(regions[i], tag), 0); };
        const double area = std::fabs((value(REGION_RIGHT) - value(REGION_LEFT)) *
                                      (value(REGION_BOTTOM) - value(REGION_TOP)));
        if (value(REGION_X_UNITS) == CENTIMETRES && value(REGION_Y_UNITS) == CENTIMETRES &&
            area > largest) {
            largest = area;
            spacing = {10 * value(REGION_Y_DELTA), 10 * value(REGION_X_DELTA)};
        }
    }
    return spacing;
}

// What GDCM takes for the SOP class, where that is not PixelSpacing.
static Numbers spacing_of_class(const DataSet &set)
{
    if (is_of_class(set,
                    {"1", "1.1", "1.1.1", "1.2", "1.2.1", "1.3", "1.3.1", "12.1", "12.2", "12.3"}))
        return numbers_of(set, IMAGER_PIXEL_SPACING); // radiographs have their detector's
    if (is_of_class(set, {"481.1"}))
        return numbers_of(set, IMAGE_PLANE_PIXEL_SPACING);
    return is_of_class(set, {"3", "3.1", "6", "6.1"}) ? ultrasound_spacing(set) : Numbers();
}

// Between rows, then between columns.
static Numbers pixel_spacing(const Attributes &attributes)
{
    Numbers spacing = spacing_of_class(attributes.top);
    if (spacing.empty())
        spacing = attributes.find(0, PIXEL_MEASURES, PIXEL_SPACING);
    for (const uint32_t tag :
         {IMAGE_PLANE_PIXEL_SPACING, IMAGER_PIXEL_SPACING, SCANNED_PIXEL_SPACING})
        if (spacing.empty())
            spacing = attributes.find(0, FRAME_PIXEL_PROPERTIES, tag);
    return spacing.empty() ? ultrasound_spacing(attributes.top) : spacing;
}

// A thickness is often filled in carelessly, and is only a last resort.
static double length_or_zero(const Attributes &attributes, uint32_t tag)
{
    try {
        return std::fabs(first_or(attributes.find(0, PIXEL_MEASURES, tag), 0));
    } catch (const std::runtime_error &) {
        return 0;
    }
}

void Geometry::measure(dicom_header &changed) const
{
    const Numbers spacing = pixel_spacing(attributes);
    changed.spacing[0] = spacing.empty() ? 1 : spacing[spacing.size() > 1];
    changed.spacing[1] = first_or(spacing, 1);
    for (double &step : changed.spacing)
        step = step != 0 ? std::fabs(step) : 1;
    if (spacing.empty()) // millimetres along one axis would not go with pixels along the others
        return;
    changed.step =
        std::fabs(first_or(attributes.find(0, PIXEL_MEASURES, SPACING_BETWEEN_SLICES), 0));
    changed.thickness = length_or_zero(attributes, SLICE_THICKNESS);
}

// ---- Places ----

static bool differ(const Numbers &a, const Numbers &b)
{
    const auto near = [](double x, double y) { return std::fabs(x - y) < 1e-3; };
    return !a.empty() && !b.empty() && !std::equal(a.begin(), a.end(), b.begin(), b.end(), near);
}

void Geometry::orient(dicom_header &changed)
{
    const Numbers first = attributes.find(0, PLANE_ORIENTATION, IMAGE_ORIENTATION, 6);
    const Numbers spacing = attributes.find(0, PIXEL_MEASURES, PIXEL_SPACING);
    for (size_t i = 1; i < attributes.per_frame.size(); i++) {
        if (differ(spacing, attributes.find(i, PIXEL_MEASURES, PIXEL_SPACING)))
            changed.refusal = "its frames differ in pixel spacing, and make no volume";
        if (differ(first, attributes.find(i, PLANE_ORIENTATION, IMAGE_ORIENTATION, 6))) {
            changed.refusal = "its frames differ in orientation, as a localizer's do, and make no "
                              "volume";
            break;
        }
    }
    Numbers axes = first.empty() ? numbers_of(detector, IMAGE_ORIENTATION, 6) : first;
    if (axes.empty())
        axes = attributes.find(0, VOLUME_PLANE_ORIENTATION, VOLUME_ORIENTATION, 6);
    if (std::all_of(axes.begin(), axes.end(), [](double cosine) { return cosine == 0; }))
        axes = {1, 0, 0, 0, 1, 0};
    std::copy_n(axes.begin(), 3, changed.axes[0]);
    std::copy_n(axes.begin() + 3, 3, changed.axes[1]);
    for (size_t row = 0; row < 3; row++) {
        const size_t next = (row + 1) % 3, last = (row + 2) % 3;
        normal.push_back(axes[next] * axes[3 + last] - axes[last] * axes[3 + next]);
    }
}

static double step_of(const dicom_header &header)
{
    return header.step > 0 ? header.step : header.thickness > 0 ? header.thickness : 1;
}

// The position is that of the whole picture, as if it were centred on the first slice.
void Geometry::cut_mosaic(dicom_header &changed)
{
    const Mosaic mosaic(attributes.top);
    if (mosaic.is_one && !mosaic.slices)
        changed.refusal = "it is a Siemens mosaic whose number of slices is missing or does not "
                          "fit its size, as after anonymizing";
    if (!mosaic.slices)
        return;
    changed.is_mosaic = true;
    changed.frames = mosaic.slices;
    int64_t *const sides[] = {&changed.columns, &changed.rows};
    double along = 0;
    corner.resize(3);
    for (size_t axis = 0; axis < 2; axis++) {
        const double margin = static_cast<double>(*sides[axis] - *sides[axis] / mosaic.tiles) / 2;
        *sides[axis] /= mosaic.tiles;
        for (size_t row = 0; row < 3; row++)
            corner[row] += margin * changed.spacing[axis] * changed.axes[axis][row];
    }
    for (size_t row = 0; row < 3 && row < mosaic.normal.size(); row++)
        along += mosaic.normal[row] * normal[row];
    for (int64_t slice = 0; slice < mosaic.slices; slice++)
        depths.push_back(static_cast<double>(slice) * (along < 0 ? -1 : 1) * step_of(changed));
}

// Nuclear medicine numbers its slices, and stacks them against the normal if the step is negative.
void Geometry::follow_detector()
{
    const double sign =
        first_or(numbers_of(attributes.top, SPACING_BETWEEN_SLICES), 1) < 0 ? -1 : 1;
    const Numbers slices = numbers_of(attributes.top, SLICE_VECTOR);
    for (size_t i = 0; i < static_cast<size_t>(header.frames); i++)
        depths.push_back(sign * step_of(header) *
                         (i < slices.size() ? slices[i] - 1 : static_cast<double>(i)));
}

Geometry::Geometry(const Attributes &given, dicom_header &changed)
    : attributes(given), header(changed)
{
    const DataSet &set = attributes.top;
    const Items detectors(set, DETECTORS);
    const bool is_reconstructed =
        image_type_has(set, "RECON") || has(set, SLICE_VECTOR) ||
        (detectors.size() == 1 && !text_of(set, SPACING_BETWEEN_SLICES).empty());
    if (detectors.size() == 1 || is_reconstructed)
        detector = detectors[0];
    measure(changed);
    orient(changed);
    corner = numbers_of(set, IMAGE_POSITION, 3);
    if (corner.empty())
        corner = numbers_of(detector, IMAGE_POSITION, 3);
    cut_mosaic(changed);
    const Numbers offsets = numbers_of(set, GRID_FRAME_OFFSETS);
    if (depths.empty() && offsets.size() >= static_cast<size_t>(header.frames))
        for (const double offset : offsets)
            depths.push_back(offset - offsets[0]);
    if (depths.empty() && is_reconstructed && (detectors.size() || has(set, SLICE_VECTOR)))
        follow_detector();
    if (has(set, TOTAL_MATRIX_COLUMNS) && header.frames > 1)
        changed.refusal = "its frames are the tiles of a slide, which are not read";
}

void Geometry::place(size_t index, dicom_frame &frame) const
{
    Numbers position;
    if (!header.is_mosaic) {
        const auto in = [&](uint32_t group, uint32_t tag) {
            return numbers_of(attributes.group(index, group)[0], tag, 3);
        };
        position = in(PLANE_POSITION, IMAGE_POSITION);
        if (position.empty())
            position = in(VOLUME_PLANE_POSITION, VOLUME_POSITION);
    }
    const bool is_own =
        !position.empty() && (has(attributes.per_frame[index], PLANE_POSITION) ||
                              has(attributes.per_frame[index], VOLUME_PLANE_POSITION));
    if (position.empty())
        position = corner;
    const bool has_depth = !is_own && index < depths.size();
    frame.is_placed = is_own || has_depth || (header.frames == 1 && !position.empty());
    position.resize(3);
    for (size_t row = 0; row < 3; row++) {
        frame.position[row] = position[row] + (has_depth ? depths[index] * normal[row] : 0);
        require(std::fabs(frame.position[row]) < 1e15, "a frame's position is out of range");
    }
}

} // namespace dicom
