"""Streams and forks, in a process of their own on the fake driver. Its kernels do nothing."""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest import SkipTest

import voxgraft
from helpers import Foreign, check_forked_workers, raises, ramp
from voxgraft import _streams, _tensors

DEVICES = ["cpu"]

PER_THREAD = 2


def on_the_fake_driver(function, device):
    fake = Path(os.environ.get("VOXGRAFT", "")).parent / "tests/device/fake/.libs/driver.so"
    if not fake.exists():
        raise SkipTest("needs a build with CUDA")
    with tempfile.TemporaryDirectory() as folder:
        os.symlink(fake, Path(folder, "libcuda.so.1"))
        path = os.pathsep.join(filter(None, [folder, os.environ.get("LD_LIBRARY_PATH")]))
        script = f"from driver_cases import *; {function.__name__}()"
        environment = {**os.environ, "LD_LIBRARY_PATH": path, "VOXGRAFT_DEVICE": device}
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        done = subprocess.run(
            [sys.executable, "-Bc", script], env=environment, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr


def calls():
    trace = ctypes.CDLL("libcuda.so.1").fake_trace
    trace.restype = ctypes.c_char_p
    return trace().decode()


class Tensor(Foreign):
    """Leaves a mark in the trace where a real one would order its stream before the given one."""

    refuses = False

    def __dlpack__(self, **options):
        if self.refuses:
            raise BufferError("another card is current")
        ctypes.CDLL("libcuda.so.1").fake_note(b"order", ctypes.c_void_p(options["stream"]))
        return self.capsules.pop()

    def __init__(self, length=4):
        super().__init__(voxgraft.square(ramp(length)))
        export = self.array.writable()
        self.capsules = [export.__dlpack__(max_version=(1, 0)) for _ in range(20)]


def follow_the_current_stream():
    source, target = Tensor(), Tensor()
    image = voxgraft.asimage(source)
    step = voxgraft.square(voxgraft.Pipeline().source(source)).bind(target)
    for use, arrays in [(step.update, 2), (step.update, 2), (lambda: voxgraft.square(image), 1)]:
        calls()
        use()
        assert (trace := calls()).startswith(arrays * "order legacy;wait legacy;"), trace
    source.refuses = True
    voxgraft.square(image)
    assert (trace := calls()).startswith("wait for all;"), trace


def test_each_use_follows_the_current_stream():
    on_the_fake_driver(follow_the_current_stream, "cuda")


class CuPyArray(Tensor):
    """Stands in for those of a library whose current stream is known."""

    stream = SimpleNamespace(ptr=0)
    data = SimpleNamespace(device_id=0)

    def __dlpack__(self, **options):
        return self.capsules.pop()


def stay_in_order():
    runtime = SimpleNamespace(getDevice=lambda: 0)
    cuda = SimpleNamespace(get_current_stream=lambda: CuPyArray.stream, runtime=runtime)
    sys.modules["cupy"] = SimpleNamespace(ndarray=CuPyArray, cuda=cuda)
    array, handed_on = CuPyArray(), {"stream": 1, "max_version": (1, 0)}
    for use in [
        lambda: voxgraft.square(array),
        lambda: voxgraft.square(voxgraft.asimage(array, spacing=2)),
        lambda: voxgraft.square(voxgraft.square(array)),
    ]:
        for _ in range(3):  # the later ones take memory that was exported
            calls()
            use().__dlpack__(**handed_on)
            assert "launch" in (trace := calls()) and not re.search("wait(?! for event)", trace)
        assert "record all;hold;" in trace

    array, CuPyArray.stream.ptr = CuPyArray(), PER_THREAD
    for finish, wanted in [
        (lambda image: image.__dlpack__(stream=PER_THREAD), "record legacy;hold per-thread;"),
        (lambda image: image.__dlpack__(), "wait;"),
        (lambda image: image.__dlpack__(stream=-1), "wait;"),
        (lambda image: image.__cuda_array_interface__, "wait;"),
        (lambda image: image.compute(), "wait;"),
    ]:
        calls()
        result = voxgraft.square(array)
        assert (trace := calls()).startswith("record per-thread;hold legacy;"), trace
        assert trace.endswith("launch;record legacy;hold per-thread;"), trace
        finish(result)
        assert (trace := calls()) == wanted, trace

    raises(voxgraft.ArgumentError, "consta", voxgraft.add, array, consta=1)
    raises(voxgraft.MismatchError, "size", voxgraft.add, array, CuPyArray(5))
    assert voxgraft.square(CuPyArray(7)).shape == (7,)
    voxgraft.square(Tensor())
    assert "launch;wait;" in calls()  # its stream is not known


def test_calls_follow_a_known_stream_without_a_wait():
    on_the_fake_driver(stay_in_order, "cuda")


def exchange_in_c():
    made, deleted = [], []
    deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(deleted.append)
    place = ctypes.POINTER(ctypes.c_void_p)

    @ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, place)
    def managed_from_object(array, tensor):
        lent = _tensors.open_capsule(array.capsules[0], _tensors.VERSIONED)
        made.append(_tensors.Versioned.from_buffer_copy(_tensors.Versioned.from_address(lent)))
        made[-1].deleter = ctypes.cast(deleter, ctypes.c_void_p)
        tensor[0] = ctypes.addressof(made[-1])
        return 0

    def current_stream(kind, card, stream):
        stream[0] = PER_THREAD
        return 0

    table = _streams.Exchange(1, 3)
    table.current_stream = type(table.current_stream)(current_stream)
    table.others[2] = ctypes.cast(managed_from_object, ctypes.c_void_p)

    class Exchanged(Tensor):
        __dlpack_c_exchange_api__ = _tensors._new_capsule(
            ctypes.addressof(table), _streams.EXCHANGE, None
        )

    arrays = [Exchanged(), Exchanged()]
    calls()
    assert voxgraft.add(*arrays).shape == (4,)
    assert calls() == "record per-thread;hold legacy;launch;record legacy;hold per-thread;"
    assert deleted == list(map(ctypes.addressof, made)) and len(made) == 2
    assert voxgraft.add(arrays[0], voxgraft.asimage(arrays[1], spacing=3)).spacing == (3,)
    assert len(made) == 4
    assert voxgraft.square(voxgraft.asimage(arrays[0], metadata={"a": "b"})).metadata == {"a": "b"}
    image, arrays[0].capsules = voxgraft.asimage(arrays[0]), Exchanged(5).capsules
    raises(voxgraft.MismatchError, "changed its shape", voxgraft.square, image)
    voxgraft.otsu_threshold(arrays[1])  # which goes the usual way
    assert (trace := calls()).endswith("record legacy;hold per-thread;"), trace


def test_dlpacks_c_functions_give_the_tensor_and_its_stream():
    on_the_fake_driver(exchange_in_c, "cuda")


def drop_tensors():
    for make in [
        lambda: voxgraft.square(ramp(4)).__dlpack__(),
        lambda: voxgraft.square(ramp(4)).writable().__dlpack__(),
        lambda: voxgraft.asimage(Tensor()).__dlpack__(),
        lambda: voxgraft.square(voxgraft.Pipeline().source(ramp(4))),
    ]:
        made = make()
        if isinstance(made, voxgraft.Filter):
            made.update()
        calls()
        del made
        assert all(call.endswith("relaxed") for call in calls().split(";")[:-1])


def test_dropping_things_spoils_no_capture():
    on_the_fake_driver(drop_tensors, "cuda")


def fork_under_auto():
    check_forked_workers("auto")


def fork_under_cuda():
    check_forked_workers("cuda")


def test_a_forked_worker_takes_the_cpu_or_names_the_fork():
    on_the_fake_driver(fork_under_auto, "auto")
    on_the_fake_driver(fork_under_cuda, "cuda")
