"""What the cases share."""

import importlib
import multiprocessing
from contextlib import contextmanager
from unittest import SkipTest, TestCase

import numpy as np
import voxgraft

raises = TestCase().assertRaisesRegex


class Unversioned:
    """A producer and consumer from before DLPack 1."""

    def __init__(self, array):
        self.array, self.__dlpack_device__ = array, array.__dlpack_device__

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


class Foreign(Unversioned):
    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def need(module):
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise SkipTest(f"needs {module}: {error}") from error


def ramp(*shape, dtype=np.float32):
    return np.arange(np.prod(shape)).astype(dtype).reshape(shape).copy()


def same(got, wanted):
    got = np.asarray(got)
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype), (got.shape, got.dtype)
    np.testing.assert_array_equal(got, wanted)


@contextmanager
def counting(wanted, *counters):
    before = sum(map(voxgraft.device().count, counters))
    yield
    counted = sum(map(voxgraft.device().count, counters)) - before
    assert counted == wanted, f"{counted} {counters}, not {wanted}"


@contextmanager
def limited(room):
    """Leaves the default device so many more bytes on the host."""
    device = voxgraft.device()
    device.trim()
    device.set_limits(memory=device.count("host_bytes") + room)
    try:
        yield
    finally:
        device.set_limits(memory=0)


def no_transfers():
    return counting(0, "uploads", "downloads")


def check_forked_workers(name):
    """The parent uses the card, under that name for it."""
    voxgraft.set_device(name)
    step = voxgraft.square(voxgraft.Pipeline().source(ramp(4)))
    named = voxgraft.square(voxgraft.Pipeline(device="cuda").source(ramp(4)))
    on_card = step.update()
    lazy = voxgraft.square(voxgraft.Pipeline(device="cpu").source(ramp(4)).update())
    assert on_card.device.kind == lazy.device.kind == "cuda"

    def work():
        for call in [lambda: voxgraft.square(ramp(4)), step.update, lazy.compute]:
            if name == "auto":
                same(call(), ramp(4) ** 2)
                assert call().device.name == voxgraft.device().name == "cpu"
            else:
                raises(voxgraft.UnsupportedError, "fork", call)
        for call in [lambda: np.asarray(on_card), lambda: voxgraft.device("cuda"), named.update]:
            raises(voxgraft.UnsupportedError, "fork", call)
        assert voxgraft.device("auto").name == "cpu"

    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    assert step.update().device.kind == "cuda"
