#include "filters/reconstruction/reliefs.h"

int neighbours_of(const vxg_info *info, int64_t voxel, bool is_full, int64_t *found)
{
    int count = 0;
    for (int way = 0; way < 81; way++) {
        int64_t other = voxel, stride = 1, steps = 0;
        bool is_inside = true;
        for (int axis = 0, rest = way; axis < VXG_AXES && is_inside; rest /= 3) {
            int64_t step = rest % 3 - 1, index = voxel / stride % info->size[axis] + step;
            is_inside = index >= 0 && index < info->size[axis];
            other += step * stride;
            steps += step != 0;
            stride *= info->size[axis++];
        }
        if (is_inside && (steps == 1 || (is_full && steps > 1)))
            found[count++] = other;
    }
    return count;
}

double *values_of(vxg_image *image)
{
    int64_t count = vxg_info_samples(vxg_image_info(image));
    double *values = test_memory((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = sample_at(image, i);
    return values;
}

vxg_image *winding_corridor(int width, int height)
{
    float *voxels = test_memory((size_t)width * (size_t)height * sizeof *voxels);
    for (int y = 1; y < height; y += 2)
        for (int x = 0; x < width; x++)
            voxels[y * width + x] = x == (y % 4 == 1 ? width - 1 : 0) ? 0 : 9;
    return image_of_samples(shape_info(VXG_F32, formatted("%dx%d", width, height)), voxels);
}
