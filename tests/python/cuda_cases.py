"""Arrays of CuPy, PyTorch and PyCUDA go in and out without a transfer."""

from types import SimpleNamespace

import numpy as np
import voxgraft
from helpers import need, no_transfers, ramp, same

DEVICES = ["cuda"]

PICTURE = ramp(210, 350, dtype=np.uint8)
# Long enough that whoever fails to wait reads the old values.
SLOW_FILL = """extern "C" __global__ void fill(float *x, float value) {
    for (long long start = clock64(); clock64() - start < 100000000;) {}
    x[threadIdx.x] = value;
}"""


def test_cupy_runs_the_kernel_example():
    cupy, example = need("cupy"), need("opencv_kernel")
    picture = cupy.asarray(PICTURE)
    result = cupy.empty_like(picture)
    with no_transfers():
        example.invert(picture, result)
        flipped = cupy.asarray(voxgraft.flip(result.T[::-1], [True, False]))
        assert cupy.asarray(voxgraft.asimage(picture)).data.ptr == picture.data.ptr
    same(result.get(), 255 - PICTURE)
    same(flipped.get(), (255 - PICTURE).T[::-1, ::-1])


def test_a_bare_array_interface_is_traced_to_its_card():
    cupy = need("cupy")
    last = cupy.cuda.runtime.getDeviceCount() - 1
    with cupy.cuda.Device(last):
        array = cupy.asarray(PICTURE)
    bare = SimpleNamespace(__cuda_array_interface__=array.__cuda_array_interface__, base=array)
    image = voxgraft.asimage(bare)
    assert image.device.name == f"cuda:{last}"
    same(np.asarray(image), PICTURE)


def test_cupy_on_its_own_stream():
    cupy = need("cupy")
    fill = cupy.RawKernel(SLOW_FILL, "fill")
    with no_transfers(), cupy.cuda.Stream(non_blocking=True):
        array = cupy.zeros(64, np.float32)
        for value in (2, 3):  # the second round compiles nothing, so it is the race
            fill((1,), (64,), (array, np.float32(value)))
            image = voxgraft.square(array)
            assert (cupy.from_dlpack(image).get() == value**2).all()
            view = cupy.asarray(image.writable())
            fill((1,), (64,), (view, np.float32(value + 2)))
            assert (cupy.asarray(voxgraft.square(image)).get() == (value + 2) ** 2).all()


def test_pytorch_on_its_own_stream():
    torch = need("torch")
    with no_transfers(), torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros(8, 16, device="cuda")
        for value in (2, 3):
            torch.cuda._sleep(100_000_000)
            tensor.fill_(value)
            image = voxgraft.square(tensor)
            view = torch.from_dlpack(image.writable())
            assert view.is_cuda and view.shape == (8, 16) and (view == value**2).all()
            torch.cuda._sleep(100_000_000)
            view.fill_(value + 2)
            assert (torch.from_dlpack(voxgraft.square(image)) == (value + 2) ** 2).all()
        assert torch.from_dlpack(voxgraft.asimage(tensor)).data_ptr() == tensor.data_ptr()


def test_pycuda_keeps_its_context():
    driver, gpuarray, example = map(need, ["pycuda.driver", "pycuda.gpuarray", "opencv_kernel"])
    driver.init()
    card = driver.Device(0)
    for context in (card.retain_primary_context(), card.make_context()):
        context.push()
        picture, result = gpuarray.to_gpu(PICTURE), gpuarray.empty(PICTURE.shape, np.uint8)
        with no_transfers():
            example.invert(picture, result)
            image = voxgraft.invert_intensity(result)
            address = image.__cuda_array_interface__["data"][0]
            back = gpuarray.GPUArray(image.shape, image.dtype, gpudata=address, base=image)
        same(result.get(), 255 - PICTURE)
        same(back.get(), PICTURE)
        assert driver.Context.get_current() == context
        del picture, result
        context.pop()
    driver.Context.pop()  # make_context has pushed too
