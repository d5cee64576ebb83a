#include "../sources/shepp_logan.h"
#include "ray.h"

#include "project_shepp_logan.h"

__global__ void project(float *stack, const double *poses, const exposure &self, bool adds)
{
    const int64_t *size = self.panel.size, pixel = vxg_thread(), line = pixel / size[0];
    if (line >= size[1] * size[2])
        return;
    const pose *view = (const pose *)poses + line / size[1];
    stack[pixel] =
        (adds ? stack[pixel] : 0) + phantom_integral(&self, view, pixel % size[0], line % size[1]);
}
