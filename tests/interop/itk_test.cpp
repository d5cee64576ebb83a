/* Usage: itk_test TEST [DEVICE]. ITK is slow to compile, so the example is part of this program. */
#define main example
#include "../../docs/examples/itk_one_filter.cpp"
#undef main

#include <itkDiffusionTensor3D.h>
#include <itkRGBPixel.h>

#include <cstring>
#include <map>

#define REQUIRE(condition)                                                                         \
    if (!(condition))                                                                              \
    throw std::logic_error("line " + std::to_string(__LINE__) + ": " #condition)

using voxgraft::from_itk;
using voxgraft::image_ptr;
using voxgraft::to_itk;
using Vectors = itk::VectorImage<short, 3>;
using Colours = itk::Image<itk::RGBPixel<unsigned char>, 3>;

static const char *device;

template <class Call> static bool throws(const char *words, Call call)
{
    try {
        call();
    } catch (const itk::ExceptionObject &error) {
        return std::strstr(error.GetDescription(), words);
    }
    return false;
}

template <class Image> static typename Image::Pointer oblique(unsigned components)
{
    const double spacing[] = {0.5, 2, 3}, origin[] = {10, 20, 30};
    const double rows[3][3] = {{0, -1, 0}, {0, 0, 1}, {-1, 0, 0}};
    typename Image::DirectionType direction;
    direction.GetVnlMatrix().copy_in(rows[0]);
    auto image = Image::New();
    image->SetRegions(typename Image::RegionType({{2, 0, -1}}, {{5, 4, 3}}));
    image->SetSpacing(spacing);
    image->SetOrigin(origin);
    image->SetDirection(direction);
    image->SetNumberOfComponentsPerPixel(components);
    image->Allocate(true);
    return image;
}

template <class Image>
static void round_trip(vxg_type type, unsigned components,
                       vxg_component_kind kind = VXG_KIND_VECTOR)
{
    auto original = oblique<Image>(components);
    image_ptr ours = from_itk(original);
    const vxg_info *info = vxg_image_info(ours.get());
    REQUIRE(info->type == type && info->components == components && info->dimension == 3);
    REQUIRE(info->kind == kind);
    REQUIRE(info->size[0] == 5 && info->size[2] == 3 && info->spacing[1] == 2);
    REQUIRE(info->origin[0] == 10 && info->origin[1] == 17 && info->origin[2] == 29);
    REQUIRE(info->direction[0][1] == -1 && info->direction[1][0] == 0);
    REQUIRE(vxg_image_read(ours.get(), type) == original->GetBufferPointer());

    auto back = to_itk<Image>(ours.get());
    REQUIRE(back->GetBufferPointer() == original->GetBufferPointer());
    REQUIRE(back->GetPixelContainer()->Size() == original->GetPixelContainer()->Size());
    REQUIRE(back->GetNumberOfComponentsPerPixel() == components);
    REQUIRE(back->GetBufferedRegion().GetSize() == original->GetBufferedRegion().GetSize());
    typename Image::PointType was, is;
    original->TransformIndexToPhysicalPoint({{6, 3, 1}}, was);
    back->TransformIndexToPhysicalPoint({{4, 3, 2}}, is);
    REQUIRE(is == was);
}

static void geometry_and_voxels_go_both_ways()
{
    round_trip<Volume>(VXG_F32, 1);
    round_trip<Vectors>(VXG_I16, 5);
    round_trip<Colours>(VXG_U8, 3, VXG_KIND_COLOUR);
    round_trip<itk::Image<std::complex<double>, 3>>(VXG_F64, 2, VXG_KIND_COMPLEX);
    round_trip<itk::Image<itk::DiffusionTensor3D<float>, 3>>(VXG_F32, 6, VXG_KIND_SYMMETRIC_TENSOR);
}

static void each_side_keeps_the_other_alive()
{
    auto original = bright_voxel();
    Volume::PixelContainerPointer watched = original->GetPixelContainer();
    image_ptr ours = from_itk(original);
    original = nullptr;
    REQUIRE(watched->GetReferenceCount() == 2);

    auto graft = Volume::New();
    graft->Graft(to_itk<const Volume>(ours.get()).GetPointer());
    ours = nullptr;
    REQUIRE(watched->GetReferenceCount() == 2 && graft->GetPixel({{10, 12, 8}}) == 1000);
    graft = nullptr;
    REQUIRE(watched->GetReferenceCount() == 1);
}

static void writes_in_itk_are_not_lost()
{
    image_ptr ours = from_itk(bright_voxel());
    vxg_context *context = vxg_context_new(device);
    vxg_pipeline *pipeline = vxg_pipeline_new(context);
    vxg_filter *twice = vxg_add(pipeline, "shift_scale", vxg_add_image(pipeline, ours.get()));
    vxg_set_real(twice, "scale", 2);
    auto writable = to_itk<Volume>(ours.get());
    for (float value : {3.0F, 4.0F}) {
        writable->SetPixel({{1, 2, 3}}, value);
        REQUIRE(vxg_update(twice) == VXG_OK);
        REQUIRE(to_itk<const Volume>(vxg_output(twice, 0))->GetPixel({{1, 2, 3}}) == 2 * value);
    }
    vxg_pipeline_free(pipeline);
    vxg_context_free(context);
}

static void errors_throw()
{
    image_ptr volume = from_itk(bright_voxel());
    image_ptr pairs = from_itk(oblique<itk::VectorImage<unsigned char, 3>>(2));
    REQUIRE(throws("is 3-D with 1 x i16", [&] { to_itk<Vectors>(volume.get()); }));
    REQUIRE(throws("is 3-D with 3 x u8", [&] { to_itk<Colours>(pairs.get()); }));
    REQUIRE(throws("the image", [] { to_itk<Volume>(nullptr); }));
    REQUIRE(throws("no voxels", [] { from_itk(Volume::New()); }));
    auto grown = bright_voxel();
    grown->SetRegions(Volume::SizeType{{64, 64, 64}});
    REQUIRE(throws("fewer voxels", [&] { from_itk(grown); }));
}

int main(int argc, char **argv)
{
#define NAMED(test)                                                                                \
    {                                                                                              \
#test, test                                                                                \
    }
    const std::map<std::string, void (*)()> tests = {
        NAMED(geometry_and_voxels_go_both_ways), NAMED(each_side_keeps_the_other_alive),
        NAMED(writes_in_itk_are_not_lost), NAMED(errors_throw)};
    if (argc < 2)
        return EXIT_FAILURE;
    if (std::strcmp(argv[1], "example") == 0)
        return example(argc - 1, argv + 1);
    device = argv[2];
    tests.at(argv[1])();
    return EXIT_SUCCESS;
}
