"""Arrays of CuPy, PyTorch and PyCUDA go in and out without a transfer."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import voxgraft
from helpers import check_forked_workers, need, no_transfers, raises, ramp, same

DEVICES = ["cuda"]

PICTURE = ramp(210, 350, dtype=np.uint8)
# Long enough that whoever fails to wait reads the old values.
SLOW_FILL = """extern "C" __global__ void fill(float *x, float value) {
    for (long long start = clock64(); clock64() - start < 100000000;) {}
    x[threadIdx.x] = value;
}"""


def test_a_forked_worker_takes_the_cpu_or_names_the_fork():
    check_forked_workers("auto")
    check_forked_workers("cuda")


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


def test_an_update_follows_pytorchs_current_stream():
    torch = need("torch")
    for frame in [
        torch.zeros(64, 64, device="cuda"),
        torch.zeros(64, 64, 2, device="cuda")[..., 0],
    ]:
        out, kept = torch.zeros(64, 64, device="cuda"), torch.zeros(64, 64, device="cuda")
        image = voxgraft.asimage(frame)
        step = voxgraft.add(voxgraft.Pipeline().source(frame), constant=1).bind(out)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            for value in range(1, 13):  # the last ones run as a graph
                torch.cuda._sleep(20_000_000)
                kept.copy_(out)
                frame.fill_(value)
                step.update()
                assert (out == value + 1).all() and (kept == (value if value > 1 else 0)).all()
                torch.cuda._sleep(20_000_000)
                frame.fill_(-value)
                assert (np.asarray(image) == -value).all()


def test_an_update_follows_cupys_current_stream():
    cupy = need("cupy")
    fill, frame = cupy.RawKernel(SLOW_FILL, "fill"), cupy.zeros(64, np.float32)
    bare = SimpleNamespace(__cuda_array_interface__=frame.__cuda_array_interface__)
    for given in (frame, bare):
        step = voxgraft.square(voxgraft.Pipeline().source(given))
        with cupy.cuda.Stream(non_blocking=True):
            for value in (2, 3):
                fill((1,), (64,), (frame, np.float32(value)))
                same(step.update(), np.full(64, value**2, np.float32))


def test_memory_is_not_reused_while_pytorch_reads_it():
    torch = need("torch")
    ones, kept = torch.ones(64, 64, device="cuda"), torch.zeros(64, 64, device="cuda")
    torch.cuda.synchronize()
    for value in (2, 3, 4):
        result = torch.from_dlpack(voxgraft.add(ones, constant=value))
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(100_000_000)
            kept.copy_(result)
        del result
        voxgraft.add(ones, constant=-9)
        torch.cuda.synchronize()
        assert (kept == value + 1).all()


def test_dropping_things_spoils_no_capture():
    torch = need("torch")
    ones = torch.ones(32, 32, device="cuda")
    step = voxgraft.square(voxgraft.Pipeline().source(ones))
    for _ in range(12):  # until it has a graph of its own
        step.update()
    things = {
        "a result": torch.from_dlpack(voxgraft.square(ones)),
        "a writable result": torch.from_dlpack(voxgraft.square(ones).writable()),
        "a wrapped tensor": torch.from_dlpack(voxgraft.asimage(ones + 1)),
        "a pipeline": step,
    }
    del step
    for name in list(things):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            doubled = ones * 2
            del things[name]
            result = doubled + 1
        graph.replay()
        assert (result == 3).all(), name


def test_an_array_of_jax_is_only_read():
    ones = need("jax.numpy").ones(4, np.float32)
    raises(ValueError, "read-only", (voxgraft.Pipeline().source(ones) * 2).bind, ones + 0)
    same(voxgraft.add(ones, ones), np.full(4, 2, np.float32))


def test_calls_keep_to_pytorchs_stream_without_a_wait():
    torch = need("torch")
    calls = [
        lambda x: voxgraft.square(x),
        lambda x: voxgraft.square(voxgraft.asimage(x, spacing=2)),
        lambda x: voxgraft.square(voxgraft.add(x, constant=0)),
    ]
    for stream, call in product([torch.cuda.default_stream(), torch.cuda.Stream()], calls):
        with torch.cuda.stream(stream):
            tensor, results = torch.zeros(256, 256, device="cuda"), []
            torch.from_dlpack(call(tensor.fill_(1))).clone()
            torch.cuda.synchronize()
            for value in (2, 3, 4):
                torch.cuda._sleep(100_000_000)
                results.append(torch.from_dlpack(call(tensor.fill_(value))).clone())
                tensor.fill_(-1)
                assert value > 2 or not stream.query()
            assert [result.unique().tolist() for result in results] == [[4], [9], [16]]


def test_a_result_is_complete_for_a_stream_that_did_not_ask_for_it():
    torch, cupy = need("torch"), need("cupy")
    tensor, side = torch.zeros(64, 64, device="cuda"), torch.cuda.Stream()
    for value in (2, 3, 4):
        torch.cuda._sleep(100_000_000)
        image = voxgraft.square(tensor.fill_(value))
        with torch.cuda.stream(side), cupy.cuda.Stream(non_blocking=True):
            array = cupy.asarray(image) if value == 3 else torch.from_dlpack(image)
            assert (array == value**2).all()


def test_the_short_way_treats_tensors_as_the_usual_one_does():
    torch = need("torch")
    host = ramp(6, 8)
    tensor = torch.from_numpy(host).cuda()
    for _ in range(2):
        same(voxgraft.add(tensor.T, tensor.T), 2 * host.T)
        same(voxgraft.multiply(tensor, constant=-0.0), -0.0 * host)
        same(voxgraft.mean(tensor[:4], radius=[1, 0]), np.asarray(voxgraft.mean(host[:4], [1, 0])))
        wrapped = voxgraft.asimage(tensor, spacing=[2, 3])
        same(voxgraft.laplacian(wrapped), np.asarray(voxgraft.laplacian(wrapped.copy())))
        raises(voxgraft.ArgumentError, "radius", voxgraft.mean, tensor, radius=-1)
        raises(BufferError, "grad", voxgraft.square, tensor.clone().requires_grad_())
    grafted = voxgraft.change_information(tensor, output_spacing=2)
    held = torch.cuda.memory_allocated()
    voxgraft.square(tensor + 1)
    assert torch.cuda.memory_allocated() == held
    tensor.fill_(0)
    same(grafted, host)


def test_an_interface_shows_what_was_written_since_the_last():
    cupy = need("cupy")
    image = voxgraft.square(cupy.asarray(ramp(4)))
    same(cupy.asarray(image).get(), ramp(4) ** 2)
    np.asarray(voxgraft.asimage(image, spacing=2).writable())[:] = 7
    same(cupy.asarray(image).get(), np.full(4, 7, np.float32))
