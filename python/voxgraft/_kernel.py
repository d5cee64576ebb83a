"""Launches of the user's own kernel text, as the hook of a filter that exists for one call."""

from __future__ import annotations

import ctypes as ct
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _library as c
from ._calls import device_for
from ._conversion import asimage
from ._image import Image
from ._interrupts import PipelineHandle
from ._sharing import Writable
from .errors import ArgumentError, UnsupportedError

ANY_INPUTS = 0b111  # vectors, mixed types and mixed grids
CANCELLED = 6


def _integer(value: Any, bits: int = 64) -> int:
    if not -(1 << bits - 1) <= (whole := int(value)) < 1 << bits - 1:
        raise ArgumentError(f"{value} does not fit into {bits} bits with a sign")
    return whole


def _argument(value: Any) -> int | float | bytes | Image | Writable:
    if isinstance(value, (int, np.integer, np.bool_)):
        return _integer(value)
    if isinstance(value, (float, np.floating)):
        return float(value)
    if isinstance(value, (bytes, np.void, ct.Structure)):
        return bytes(memoryview(value))  # type: ignore[arg-type]
    return value if isinstance(value, Writable) else asimage(value)


def _three(lengths: int | Sequence[int], kind: Any) -> Any:
    values = [_integer(length, 32) for length in np.atleast_1d(lengths)]
    if not 1 <= len(values) <= 3 or min(values) < 1:
        raise ArgumentError(f"a grid or block has 1 to 3 positive lengths, not {lengths}")
    return (kind * 3)(*values)


class Kernel:
    """A __global__ function in CUDA C++. It is compiled for the types of each call's arguments,
    so one of the wrong type is an error, and a template needs no explicit types."""

    def __init__(self, source: str, name: str) -> None:
        self._text = (c.encode(source), c.encode(name))

    def __call__(
        self,
        *arguments: object,
        grid: int | Sequence[int] | None = None,
        block: int | Sequence[int] | None = None,
        shared_bytes: int = 0,
    ) -> None:
        """Runs the kernel, and waits for it.

        An array or image is a const pointer, unless it is marked with `voxgraft.writable`.
        Numbers convert to the parameter's type, and bytes are a struct. Without a grid and a block,
        there is at least a thread for each sample of the first array, numbered by vxg_thread().
        """
        values = [_argument(value) for value in arguments]
        images = [asimage(one) for one in values if isinstance(one, (Image, Writable))]
        written = [one.image for one in values if isinstance(one, Writable)]
        if grid is not None and block is not None:
            shape = _three(grid, ct.c_int64), _three(block, ct.c_int), _integer(shared_bytes, 32)
        elif grid is not None or block is not None or shared_bytes or not images:
            raise ArgumentError("give both a grid and a block")

        def launch(job: int) -> int:
            kernel = c.job_kernel(job, *self._text)
            _pass(job, kernel, values)
            if grid is None:
                return int(c.launch_over(kernel, math.prod(images[0].shape)))
            return int(c.launch(kernel, *shape))

        for image in written:
            image._prepare_to_change()
        _run_hook(launch, images, [one for one in values if isinstance(one, Image)])
        for image in written:
            image._publish_change()


def _pass(job: int, kernel: int, values: Sequence[object]) -> None:
    inputs = 0
    for value in values:
        if isinstance(value, Writable):
            c.pass_view(kernel, c.job_edit(job, value.image._computed()))
        elif isinstance(value, Image):
            c.pass_view(kernel, c.job_input(job, inputs, 0))
            inputs += 1
        elif isinstance(value, bytes):
            c.pass_struct(kernel, value, len(value))
        else:
            (c.pass_integer if isinstance(value, int) else c.pass_real)(kernel, value)


def _run_hook(hook: Callable[[int], int], images: list[Image], inputs: list[Image]) -> None:
    place, raised = device_for(images), []
    if place.kind == "cpu":
        raise UnsupportedError(f'a kernel needs the device "cuda" or "sim", not {place!r}')

    def guarded(job: int) -> int:
        try:
            return hook(job)
        except BaseException as error:  # none can pass through C
            raised.append(error)
            return CANCELLED

    descriptor = c.FilterType(ct.sizeof(c.FilterType), b"launch", b"Runs a kernel", len(inputs))
    descriptor.flags, descriptor.gpu_generate_data = ANY_INPUTS, c.Hook(guarded)
    for image in images:
        image._current()
    pipeline = PipelineHandle(place)
    sink = c.add_type(pipeline, descriptor, None)
    try:
        for number, image in enumerate(inputs):
            c.connect(sink, number, c.add_image(pipeline, image._computed()), 0)
        c.update(sink)
    finally:
        del pipeline  # before its descriptor
        if raised:
            raise raised[0]
