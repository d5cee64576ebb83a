"""Checked launches, and the examples with VTK, OpenCV and OpenCL."""

import io
from contextlib import redirect_stdout
from unittest import SkipTest

import numpy as np
import voxgraft
from helpers import need, raises, ramp, same

DEVICES = ["sim", "cuda"]

ADD = voxgraft.Kernel(
    """extern "C" __global__ void add(float *x, float2 step) {
           if (threadIdx.x < 4) x[threadIdx.x] += step.x * step.y;
       }""",
    "add",
)
STEP = np.float32([2, 0.5]).tobytes()


def printed(function, *arguments):
    with redirect_stdout(io.StringIO()) as output:
        function(*arguments)
    return output.getvalue()


def test_a_kernel_writes_only_what_is_marked():
    array = ramp(4)
    raises(voxgraft.MismatchError, "const", ADD, array, STEP)
    raises(ValueError, "contiguous", ADD, voxgraft.writable(ramp(8)[::2]), STEP)
    raises(ValueError, "block", ADD, array, STEP, grid=1)
    ADD(voxgraft.writable(array), STEP)
    same(array, ramp(4) + 1)


def test_a_kernel_and_a_writable_export_take_turns():
    image = voxgraft.square(ramp(4))
    earlier, voxels = voxgraft.square(image), np.asarray(image.writable())
    for value in (1, 5):
        voxels[:] = value
        ADD(image.writable(), STEP)
        same(voxels, np.full(4, value + 1, np.float32))
    same(earlier, ramp(4) ** 4)


def test_vtk_sees_a_kernels_change():
    example = need("vtk_kernel")
    array = ramp(3, 4, 5, dtype=np.int16) - 20
    voxgraft.write(voxgraft.asimage(array, spacing=(1, 2, 3), origin=(4, 5, 6)), "volume.mhd")
    assert printed(example.main, "volume.mhd") == "minimum before: -20.0\nminimum after: 0.0\n"

    reader = example.vtkMetaImageReader()
    reader.SetFileName("volume.mhd")
    reader.Update()
    data = reader.GetOutput()
    data.SetExtent(1, 5, 0, 3, 0, 2)
    data.SetDirectionMatrix(0, -1, 0, 1, 0, 0, 0, 0, 1)
    image, before = voxgraft.asimage(data), data.GetMTime()
    assert (image.spacing, image.origin, image.direction[0, 1]) == ((1, 2, 3), (4, 6, 6), -1)
    np.asarray(image.writable())[0, 0, 0] = array[0, 0, 0] = 9
    assert data.GetMTime() > before and data.GetScalarComponentAsDouble(1, 0, 0, 0) == 9
    del reader, data
    same(image, array)


def test_a_picture_from_opencv():
    cv2, example = need("cv2"), need("opencv_kernel")
    picture = ramp(21, 35, dtype=np.uint8)
    cv2.imwrite("in.png", picture)
    message = printed(example.main, "in.png", "out.png")
    assert "refused" in message and "u8" in message, message
    same(cv2.imread("out.png", cv2.IMREAD_UNCHANGED), 255 - picture)


def test_a_gaussian_agrees_with_opencl():
    example = need("opencl_gaussian")
    cl, picture = example.cl, np.random.default_rng(1).random((9, 13, 4), np.float32)
    try:
        queue = cl.CommandQueue(cl.create_some_context(False))
    except cl.Error as error:
        raise SkipTest("needs an OpenCL platform") from error
    ours = example.gaussian(picture)
    np.testing.assert_allclose(ours, example.gaussian_in_opencl(queue, picture), atol=1e-6)

    source, target = (
        cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=picture) for _ in range(2)
    )
    example.gaussian_of_buffers(queue, source, target, picture.shape)
    cl.enqueue_copy(queue, picture, target)
    same(picture, ours)
