/* Transform files, read and applied. */
#include "fuzz/fuzz.h"

#include <string.h>

#define ENTRY(name, parameters, fixed)                                                             \
    "Transform: " name "\nParameters: " parameters "\nFixedParameters: " fixed "\n"

static void add_seeds(void)
{
    add_seed(
        "#Insight Transform File V1.0\n" ENTRY("AffineTransform_float_2_2", "1 2 3 4 5 6", "1 1"),
        NULL);
    add_seed(ENTRY("Euler3DTransform_double_3_3", "0.1 0.2 0.3 1 2 3", "0 0 0 1"), NULL);
    add_seed(ENTRY("Similarity3DTransform_double_3_3", "0 0 0.5 0 0 1 2", "0 0 0"), NULL);
    add_seed(
        ENTRY("ScaleSkewVersor3DTransform_double_3_3", "0 0 0 1 2 3 1 1 1 0 0 0 0 0 1", "0 0 0"),
        NULL);
    add_seed("Transform: CompositeTransform_double_2_2\n" ENTRY(
                 "ScaleLogarithmicTransform_double_2_2", "1 1", "0 0")
                 ENTRY("DisplacementFieldTransform_double_2_2", "0 0 4 8", "2 1 0 2 4 1 1 0 0 1"),
             NULL);
    add_seed("Transform: CompositeTransform_double_2_2\n" ENTRY(
                 "DisplacementFieldTransform_double_2_2", "0 0 4 8", "2 1 0 2 4 1 1 0 0 1")
                 ENTRY("BSplineTransform_double_2_2",
                       "0 0 0 0 0 1 2 0 0 3 4 0 0 0 0 0 0 0 0 0 0 4 3 0 0 2 1 0 0 0 0 0",
                       "4 4 -5 -5 5 5 1 0 0 1"),
             NULL);
    vxg_object *turn = vxg_transform_euler(2, (double[]){1}, NULL, NULL);
    vxg_object *both = vxg_transform_chain(2, (vxg_object *[]){turn, turn});
    for (int i = 0; i < 2; i++) {
        require(vxg_transform_write("x.mat", i ? both : turn) == VXG_OK, "a seed is written");
        add_seed("", "x.mat");
    }
    vxg_object_unref(turn);
    vxg_object_unref(both);
    add_seed(ENTRY("CenteredSimilarity2DTransform_double_2_2", "2 1 3 4 5 6", ""), NULL);
    add_seed(ENTRY("BSplineDeformableTransform_double_2_2",
                   "0 0 0 0 0 1 2 0 0 3 4 0 0 0 0 0 0 0 0 0 0 4 3 0 0 2 1 0 0 0 0 0",
                   "4 4 -5 -5 5 5 1 0 0 1") ENTRY("ScaleTransform_double_2_2", "2 3", "0 0"),
             NULL);
}

static void try_input(char *input, size_t size)
{
    if (strncmp(input, "\x89HDF", 4) == 0) /* the parser of HDF5 is not ours */
        return;
    put_file("x.tfm", input, size);
    vxg_object *transform = vxg_transform_read("x.tfm");
    for (int dimension = 2; is_accepted(transform) && dimension <= 3; dimension++) {
        vxg_pipeline *pipeline = pipeline_with_sources(VXG_I16, dimension, 1);
        vxg_filter *resample = vxg_add(pipeline, "resample", vxg_find(pipeline, "a"));
        vxg_set_object(resample, "transform", transform);
        vxg_set_text(resample, "interpolator", size % 2 ? "linear" : "bspline");
        is_accepted(vxg_update(resample) == VXG_OK);
        vxg_pipeline_free(pipeline);
    }
    vxg_object_unref(transform);
}

const fuzzer transform_fuzzer = {"transform", add_seeds, try_input};
