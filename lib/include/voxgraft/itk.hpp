/* itk::Image and itk::VectorImage as Voxgraft images and back, with their geometry and without a
 * copy. Either side may be dropped first. Failures throw itk::ExceptionObject.
 *
 * This header is optional: it needs ITK 5 and C++14, and the library knows nothing of it. */
#ifndef VOXGRAFT_ITK_HPP
#define VOXGRAFT_ITK_HPP

#include <voxgraft/dlpack.h>
#include <voxgraft/image.h>

#include <itkImage.h>
#include <itkRGBAPixel.h>
#include <itkRGBPixel.h>
#include <itkSymmetricSecondRankTensor.h>
#include <itkVectorImage.h>

#include <complex>
#include <memory>
#include <type_traits>
#include <utility>

namespace voxgraft
{
namespace detail
{

struct unref {
    void operator()(vxg_image *image) const
    {
        vxg_image_unref(image);
    }
};

template <class Pointer> Pointer checked(Pointer pointer)
{
    if (!pointer)
        itkGenericExceptionMacro(<< vxg_last_error());
    return pointer;
}

/* The type of one component of a pixel. */
template <class Image>
using sample_of = typename itk::NumericTraits<typename Image::PixelType>::ValueType;

template <class Sample> constexpr vxg_type type_of()
{
    static_assert(std::is_arithmetic<Sample>::value && !std::is_same<Sample, bool>::value &&
                      sizeof(Sample) <= 8,
                  "Voxgraft has no such pixel type");
    constexpr bool is_signed = std::is_signed<Sample>::value;
    if (std::is_floating_point<Sample>::value)
        return sizeof(Sample) == 4 ? VXG_F32 : VXG_F64;
    switch (sizeof(Sample)) {
    case 1:
        return is_signed ? VXG_I8 : VXG_U8;
    case 2:
        return is_signed ? VXG_I16 : VXG_U16;
    case 4:
        return is_signed ? VXG_I32 : VXG_U32;
    default:
        return is_signed ? VXG_I64 : VXG_U64;
    }
}

/* Overloads on a pointer to the pixel, so that they also take a class that is derived from it. */
constexpr vxg_component_kind kind_of(const void *)
{
    return VXG_KIND_VECTOR;
}

template <class T> constexpr vxg_component_kind kind_of(const std::complex<T> *)
{
    return VXG_KIND_COMPLEX;
}

template <class T> constexpr vxg_component_kind kind_of(const itk::RGBPixel<T> *)
{
    return VXG_KIND_COLOUR;
}

template <class T> constexpr vxg_component_kind kind_of(const itk::RGBAPixel<T> *)
{
    return VXG_KIND_COLOUR;
}

template <class T, unsigned N>
constexpr vxg_component_kind kind_of(const itk::SymmetricSecondRankTensor<T, N> *)
{
    return VXG_KIND_SYMMETRIC_TENSOR;
}

template <class Image> vxg_info info_of(const Image &image)
{
    static_assert(Image::ImageDimension <= VXG_AXES, "Voxgraft has at most four dimensions");
    const auto &region = image.GetBufferedRegion();
    typename Image::PointType origin;
    image.TransformIndexToPhysicalPoint(region.GetIndex(), origin);

    vxg_info info{};
    info.struct_size = sizeof info;
    info.type = type_of<sample_of<Image>>();
    info.dimension = Image::ImageDimension;
    info.components = image.GetNumberOfComponentsPerPixel();
    info.kind = kind_of(static_cast<const typename Image::PixelType *>(nullptr));
    for (int axis = 0; axis < info.dimension; axis++) {
        info.size[axis] = static_cast<int64_t>(region.GetSize(axis));
        info.spacing[axis] = image.GetSpacing()[axis];
        info.origin[axis] = origin[axis];
        for (int row = 0; row < info.dimension; row++)
            info.direction[row][axis] = image.GetDirection()(row, axis);
    }
    return info;
}

template <class Image> typename Image::Pointer without_voxels(const vxg_info &info)
{
    auto image = Image::New();
    image->SetNumberOfComponentsPerPixel(static_cast<unsigned>(info.components));
    const vxg_info wanted = info_of(*image);
    if (info.type != wanted.type || info.dimension != wanted.dimension ||
        info.components != wanted.components)
        itkGenericExceptionMacro(<< "the image is " << info.dimension << "-D with "
                                 << info.components << " x " << vxg_type_name(info.type)
                                 << ", and the ITK type is " << wanted.dimension << "-D with "
                                 << wanted.components << " x " << vxg_type_name(wanted.type));
    typename Image::SizeType size;
    typename Image::DirectionType direction;
    for (int axis = 0; axis < info.dimension; axis++) {
        size[axis] = static_cast<itk::SizeValueType>(info.size[axis]);
        for (int row = 0; row < info.dimension; row++)
            direction(row, axis) = info.direction[row][axis];
    }
    image->SetRegions(size);
    image->SetSpacing(info.spacing);
    image->SetOrigin(info.origin);
    image->SetDirection(direction);
    return image;
}

/* ITK's grafts share containers, so it is the container that must retain the voxels. */
template <class Image> class container : public Image::PixelContainer
{
  public:
    using Pointer = itk::SmartPointer<container>;
    using Element = typename Image::InternalPixelType;

    static Pointer around(vxg_image *image, bool writable)
    {
        Pointer self = new container;
        self->UnRegister();
        self->tensor =
            checked(vxg_image_to_dlpack(image, nullptr, writable ? VXG_DLPACK_WRITABLE : 0));
        const void *voxels = checked(vxg_image_read(image, VXG_ANY_TYPE));
        self->SetImportPointer(static_cast<Element *>(const_cast<void *>(voxels)),
                               vxg_info_bytes(vxg_image_info(image)) / sizeof(Element));
        return self;
    }

  private:
    /* The members with which every version of DLPack starts a tensor. */
    struct __attribute__((may_alias)) tensor_start {
        uint32_t major, minor;
        void *manager;
        void (*deleter)(DLManagedTensorVersioned *);
    };

    ~container() override
    {
        if (tensor)
            reinterpret_cast<tensor_start *>(tensor)->deleter(tensor);
    }

    DLManagedTensorVersioned *tensor = nullptr;
};

} // namespace detail

using image_ptr = std::unique_ptr<vxg_image, detail::unref>;

/* The buffered region of `image`. After ITK has changed the voxels, call vxg_image_modified.
 *
 * An ITK filter that runs again may reallocate its output: call DisconnectPipeline on such an image
 * first, or wrap it anew after each update. */
template <class Image> image_ptr from_itk(const Image *image)
{
    using Container = typename Image::PixelContainer;
    if (!image || !image->GetBufferPointer())
        itkGenericExceptionMacro(<< "the ITK image has no voxels: allocate or update it first");
    const vxg_info info = detail::info_of(*image);
    auto *voxels = const_cast<Container *>(image->GetPixelContainer());
    if (voxels->Size() * sizeof(typename Container::Element) < vxg_info_bytes(&info))
        itkGenericExceptionMacro(<< "the ITK image has fewer voxels than its buffered region");

    vxg_release *release = [](void *user) { static_cast<Container *>(user)->UnRegister(); };
    image_ptr wrapped(
        detail::checked(vxg_image_wrap(&info, voxels->GetBufferPointer(), release, voxels)));
    voxels->Register();
    return wrapped;
}

template <class Image> image_ptr from_itk(const itk::SmartPointer<Image> &image)
{
    return from_itk(image.GetPointer());
}

/* The voxels on the host. While a writable ITK image lives, it has their only valid copy, and every
 * update takes them from it anew. With to_itk<const Image>, a copy on the device stays valid. */
template <class Image> itk::SmartPointer<Image> to_itk(vxg_image *image)
{
    using Plain = std::remove_const_t<Image>;
    auto wrapped = detail::without_voxels<Plain>(*detail::checked(vxg_image_info(image)));
    wrapped->SetPixelContainer(
        detail::container<Plain>::around(image, !std::is_const<Image>::value));
    return wrapped.GetPointer();
}

} // namespace voxgraft

#endif
