"""A Gaussian of an RGBA float picture, here and in OpenCL, and on OpenCL's mapped buffers."""

import math
from typing import Any

import numpy as np
import pyopencl as cl
import voxgraft
from numpy.typing import NDArray

Picture = NDArray[np.float32]
VARIANCE, RADIUS = 1.5, 2

SOURCE = """
const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void gaussian(read_only image2d_t in, write_only image2d_t out, constant float *taps, int r)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int y = -r; y <= r; y++)
        for (int x = -r; x <= r; x++)
            sum += taps[abs(x)] * taps[abs(y)] * read_imagef(in, edge, at + (int2)(x, y));
    write_imagef(out, at, sum);
}
"""


def gaussian(picture: Picture) -> Picture:
    """Beyond the border the edge repeats, as with a clamp-to-edge sampler."""
    rgba = voxgraft.asimage(picture, vector=True)
    return np.asarray(voxgraft.discrete_gaussian(rgba, VARIANCE, maximum_kernel_width=RADIUS))


def gaussian_of_buffers(queue: Any, source: Any, target: Any, shape: tuple[int, ...]) -> None:
    """Reads one OpenCL buffer and fills another, in place."""
    pixels, _ = cl.enqueue_map_buffer(queue, source, cl.map_flags.READ, 0, shape, np.float32)
    result, _ = cl.enqueue_map_buffer(queue, target, cl.map_flags.WRITE, 0, shape, np.float32)
    with pixels.base, result.base:  # unmaps at the end
        rgba = voxgraft.Pipeline().source(voxgraft.asimage(pixels, vector=True))
        smooth = voxgraft.discrete_gaussian(rgba, VARIANCE, maximum_kernel_width=RADIUS)
        smooth.bind(result).update()


def bessel(order: int, x: float) -> float:
    factorial = math.factorial
    return sum((x / 2) ** (2 * k + order) / factorial(k) / factorial(k + order) for k in range(20))


def gaussian_in_opencl(queue: Any, picture: Picture) -> Picture:
    context, flags, size = queue.context, cl.mem_flags, picture.shape[1::-1]
    taps = np.array([bessel(n, VARIANCE) for n in range(RADIUS + 1)], np.float32)
    taps /= 2 * taps.sum() - taps[0]
    source = cl.image_from_array(context, picture, 4)
    target = cl.image_from_array(context, picture, 4, "w")
    weights = cl.Buffer(context, flags.READ_ONLY | flags.COPY_HOST_PTR, hostbuf=taps)
    kernel = cl.Program(context, SOURCE).build().gaussian
    kernel(queue, size, None, source, target, weights, np.int32(RADIUS))
    result = np.empty_like(picture)
    cl.enqueue_copy(queue, result, target, origin=(0, 0), region=size)
    return result


if __name__ == "__main__":
    noise = np.random.default_rng(1).random((48, 64, 4), np.float32)
    theirs = gaussian_in_opencl(cl.CommandQueue(cl.create_some_context(False)), noise)
    print("largest difference:", np.abs(gaussian(noise) - theirs).max())
