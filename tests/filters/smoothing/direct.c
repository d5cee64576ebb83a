#include "direct.h"

samples samples_of(vxg_image *image)
{
    vxg_image *real = RUN_ON("cpu", "cast f64", image);
    return (samples){vxg_image_info(real), vxg_image_read(real, VXG_F64)};
}

double neighbour_of(samples image, int64_t sample, const int64_t offset[VXG_AXES], int border)
{
    const vxg_info *info = image.info;
    int64_t found = sample % info->components, stride = info->components;
    for (int axis = 0; axis < VXG_AXES; stride *= info->size[axis++]) {
        int64_t size = info->size[axis], index = sample / stride % size + offset[axis];
        if (border == PERIODIC)
            index = (index % size + size) % size;
        if (border == ZEROS && (index < 0 || index >= size))
            return 0;
        found += stride * (index < 0 ? 0 : index < size ? index : size - 1);
    }
    return image.values[found];
}

void offset_in_box(const int64_t size[VXG_AXES], int64_t number, int64_t offset[VXG_AXES])
{
    for (int axis = 0; axis < VXG_AXES; number /= size[axis++])
        offset[axis] = size[axis] / 2 - number % size[axis];
}

vxg_image *image_by_rule(vxg_image *image, sample_rule *rule, const void *data)
{
    samples given = samples_of(image);
    vxg_image *made = owned_image(vxg_image_new(given.info));
    double *values = vxg_image_edit(made, VXG_F64);
    for (int64_t sample = 0; sample < vxg_info_samples(given.info); sample++)
        values[sample] = rule(given, sample, data);
    return made;
}

typedef struct convolution {
    samples kernel;
    int border;
} convolution;

static double convolved(samples image, int64_t sample, const void *data)
{
    const convolution *self = data;
    const vxg_info *info = self->kernel.info;
    double sum = 0;
    for (int64_t tap = 0, offset[VXG_AXES]; tap < vxg_info_samples(info); tap++) {
        offset_in_box(info->size, tap, offset);
        sum += self->kernel.values[tap] * neighbour_of(image, sample, offset, self->border);
    }
    return sum;
}

vxg_image *direct_convolution(vxg_image *image, vxg_image *kernel, int border)
{
    return image_by_rule(image, convolved, &(convolution){samples_of(kernel), border});
}
