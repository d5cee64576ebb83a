/* Kernels choose their ways by an image's shape: by its size, and by whether its rows are aligned.
 * Each way must give the host's bits, which the filters' own tests check against known answers. */
#include "support/images.h"

typedef struct shaped_case {
    vxg_type type;
    const char *shape, *filter;
    const char *kernel; /* the shape of in1 */
} shaped_case;

enum { QUICK_CASES = 13 };
static const shaped_case cases[] = {
    {VXG_U8, "2056x511", "discrete_gaussian", NULL},
    {VXG_U8, "1033x341:3", "convolution in1=@in1 boundary_condition=zero_pad", "7x3"},
    {VXG_F32, "131x19x5", "mean radius=1", NULL},
    {VXG_F32, "70x5x11", "forward_difference_gradient", NULL},
    {VXG_U8, "2101x5", "flip flip_axes=1", NULL},
    {VXG_U8, "75x6:4", "constant_pad pad_lower_bound=19,1 pad_upper_bound=2 constant=7", NULL},
    {VXG_I16, "1101x6", "crop lower_boundary_crop_size=3,1 upper_boundary_crop_size=1", NULL},
    {VXG_U8, "132x140", "permute_axes order=1,0", NULL},
    {VXG_I16, "35x131", "maximum_projection projection_dimension=1", NULL},
    {VXG_U8, "37x21:4", "resample output_spacing=0.7", NULL},
    {VXG_U8, "600x150", "grayscale_dilate", NULL},
    {VXG_U16, "304x9x12", "grayscale_erode kernel_radius=9,3,4 kernel_type=box", NULL},
    {VXG_F32, "41x7x3", "total_variation_denoising gamma=50 number_of_iterations=3", NULL},

    {VXG_U8, "1024x257:4", "discrete_gaussian variance=16", NULL},
    {VXG_U8, "1024x257:4", "convolution in1=@in1", "5x5"},
    {VXG_F32, "300x150:2", "median radius=1,2", NULL},
    {VXG_U8, "1029x1021", "mean radius=2,5", NULL},
    {VXG_I16, "1028x1021", "derivative direction=1", NULL},
    {VXG_F32, "1024x1025", "convolution in1=@in1 boundary_condition=periodic_pad", "5x6"},
    {VXG_U16, "1040x1025", "convolution in1=@in1 output_region_mode=valid normalize=1", "3x3"},
    {VXG_F64, "1027x1025", "abs ! discrete_gaussian ! cast i16", NULL},
    {VXG_U8, "2054x2048", "bin_shrink shrink_factors=2", NULL},
    {VXG_F32, "1026x1024:2", "bin_shrink shrink_factors=2,1", NULL},
    {VXG_U8, "33x3x200:3", "mean_projection projection_dimension=2", NULL},
    {VXG_I16, "77x5x3", "flip flip_axes=1,0,1", NULL},
    {VXG_U8, "77x5:3", "flip flip_axes=1", NULL},
    {VXG_U8, "2101x5", "mirror_pad pad_lower_bound=37,2 pad_upper_bound=21,1", NULL},
    {VXG_U8, "2101x5", "crop lower_boundary_crop_size=5,1 upper_boundary_crop_size=2,0", NULL},
    {VXG_F32, "141x5:2", "shrink shrink_factors=3,1", NULL},
    {VXG_I16, "66x3x70", "permute_axes order=2,1,0", NULL},
    {VXG_U8, "70x66:4", "permute_axes order=1,0", NULL},
    {VXG_U8, "1104x23", "grayscale_dilate kernel_radius=33,11", NULL},
    {VXG_I8, "600x9x8", "grayscale_morphological_closing kernel_radius=4", NULL},
    {VXG_F32, "141x12x9", "grayscale_erode kernel_radius=5", NULL},
    {VXG_F64, "401x5x4x3", "grayscale_dilate kernel_radius=40,2,0,1 kernel_type=box", NULL},
    {VXG_U8, "45x40x30", "grayscale_dilate kernel_radius=0,9,8 kernel_type=annulus", NULL},
    {VXG_I16, "50x45", "resample output_spacing=0.7 interpolator=bspline", NULL},
    {VXG_F32, "301x70:2", "smoothing_recursive_gaussian sigma=3", NULL},
};

static vxg_filter *build_case(const shaped_case *one, const char *device)
{
    vxg_image *in = random_image(shape_info(one->type, one->shape), 1);
    vxg_info kernel = shape_info(VXG_F32, one->kernel ? one->kernel : "1");
    return build_pipeline(device, one->filter, in,
                          one->kernel ? random_image_between(kernel, 2, 0, 0.2) : NULL, NULL);
}

START_TEST(gives_the_bits_of_the_host)
{
    assert_same(updated_output(build_case(&cases[_i], NULL)),
                updated_output(build_case(&cases[_i], "cpu")));
}
END_TEST

START_TEST(computes_a_large_piece_of_a_picture)
{
    vxg_image *in = random_image(shape_info(VXG_U8, "1100x1040"), 1);
    assert_region_agrees(BUILD("discrete_gaussian", in), ((int64_t[]){1, 9}),
                         ((int64_t[]){1048, 1020}));
}
END_TEST

TESTS(shapes)
{
    ADD_ON("sim cuda", gives_the_bits_of_the_host, test_is_full() ? COUNT(cases) : QUICK_CASES);
    ADD_ON("sim cuda", computes_a_large_piece_of_a_picture, 1);
}
