/* An ITK program in which one filter has moved to Voxgraft: ITK makes a volume, Voxgraft smooths
 * it, and ITK finds the peak. Neither border copies the voxels.
 *
 * Usage: itk_one_filter [DEVICE] */
#include <voxgraft/itk.hpp>
#include <voxgraft/voxgraft.h>

#include <itkMinimumMaximumImageCalculator.h>

#include <iostream>

using Volume = itk::Image<float, 3>;

static Volume::Pointer bright_voxel()
{
    auto volume = Volume::New();
    volume->SetRegions(Volume::SizeType{{32, 24, 16}});
    volume->SetSpacing(0.5);
    volume->SetOrigin(Volume::PointType(100.0));
    volume->Allocate(true);
    volume->SetPixel({{10, 12, 8}}, 1000);
    return volume;
}

/* In place of itk::DiscreteGaussianImageFilter. The result outlives its pipeline. */
static Volume::Pointer smooth(const Volume *input, double variance, const char *device)
{
    std::unique_ptr<vxg_context, void (*)(vxg_context *)> context(vxg_context_new(device),
                                                                  vxg_context_free);
    std::unique_ptr<vxg_pipeline, void (*)(vxg_pipeline *)> pipeline(
        vxg_pipeline_new(context.get()), vxg_pipeline_free);

    vxg_filter *source = vxg_add_image(pipeline.get(), voxgraft::from_itk(input).get());
    vxg_filter *blur = vxg_add(pipeline.get(), "discrete_gaussian", source);
    vxg_set_real(blur, "variance", variance);
    if (vxg_update(blur) != VXG_OK)
        throw std::runtime_error(vxg_last_error());
    return voxgraft::to_itk<Volume>(vxg_output(blur, 0));
}

int main(int argc, char **argv)
try {
    Volume::Pointer smoothed = smooth(bright_voxel(), 0.25, argc > 1 ? argv[1] : nullptr);

    auto extremes = itk::MinimumMaximumImageCalculator<Volume>::New();
    extremes->SetImage(smoothed);
    extremes->Compute();
    Volume::PointType peak;
    smoothed->TransformIndexToPhysicalPoint(extremes->GetIndexOfMaximum(), peak);
    std::cout << "The peak of " << extremes->GetMaximum() << " is at " << peak << '\n';
    return EXIT_SUCCESS;
} catch (const std::exception &error) {
    std::cerr << "itk_one_filter: " << error.what() << '\n';
    return EXIT_FAILURE;
}
