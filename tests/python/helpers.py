"""What the cases share."""

import importlib
from contextlib import contextmanager
from unittest import SkipTest, TestCase

import numpy as np
import voxgraft

raises = TestCase().assertRaisesRegex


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


def no_transfers():
    return counting(0, "uploads", "downloads")
