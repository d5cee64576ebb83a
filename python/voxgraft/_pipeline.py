"""Explicit pipelines, which keep their plans and memory from one update to the next."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from . import _library as c
from . import _metadata
from ._calls import copy_of
from ._conversion import check_writes_arrive, has_grid, is_followed, wrap_like
from ._descriptors import read_descriptor
from ._device import Counter, Device, counter_number
from ._device import device as find_device
from ._graph import Measured, configure, measurements_of, retained_output, settings_of
from ._image import Image, ImageLike, bundle
from ._interrupts import PipelineHandle
from ._operators import Operand
from ._voxels import WeakVoxels
from .errors import ArgumentError, Error

# Results that still lie in a bound array, of whichever pipeline.
_in_bound_arrays = WeakVoxels()


class Attachment:
    """A source's array, or a bound one."""

    def __init__(self, array: ImageLike, like: c.Info | None) -> None:
        self.array, self.like, self.image = array, like, wrap_like(array, like)

    def renew(self) -> Image:
        """A list or a picture is converted again, and VTK may have moved its voxels."""
        if not is_followed(self.array):
            self.image = wrap_like(self.array, self.like)
        return self.image


def _holder_of(result: c.Handle, attachments: Iterable[Attachment]) -> Image | None:
    images = (one.image for one in attachments)
    return next((image for image in images if c.image_overlaps(result, image._computed())), None)


def _save_results_in(bound: c.Handle) -> None:
    for voxels in _in_bound_arrays:
        array, handle = voxels.shows, voxels.computed()
        if array is not None and c.image_overlaps(handle, bound):
            Image(voxels, c.image_info(handle).contents, array.device)._leave_pipeline()
        if voxels.shows is None:
            _in_bound_arrays.discard(voxels)


class Pipeline:
    """Filters that run when they are updated. It belongs to one thread at a time.

    A call that raises leaves it as it was.
    """

    def __init__(self, text: str = "", *, device: str | Device | None = None) -> None:
        """`text` is a pipeline as on the command line: "read ct.mha ! median name=m"."""
        self.device = find_device(device)
        self._device_asked = device or self.device
        self._handle = PipelineHandle(self.device)
        self._sources: dict[int, Attachment] = {}
        self._bound: dict[tuple[int, int], Attachment] = {}
        if text:
            c.parse(self._handle, text)

    @contextmanager
    def _building(self) -> Iterator[list[int]]:
        """Gives a list for new filters, which go again after an exception. That has reported the
        error, so the library need not remember it."""
        added: list[int] = []
        try:
            yield added
        except BaseException:
            for pointer in reversed(added):
                c.remove(pointer)
                self._sources.pop(pointer, None)
            raise
        finally:
            c.pipeline_clear_error(self._handle)

    def _update(self, filter: int | None) -> None:
        find_device(self._device_asked)  # after a fork, "cuda" fails where "auto" takes the CPU
        with self._building():
            for key, bound in self._bound.items():
                bound.renew()._prepare_to_change()
                handle = bound.image._current()
                _save_results_in(handle)
                c.bind_output(*key, handle)
            for pointer, source in self._sources.items():
                c.set_image(pointer, source.renew()._current())
            self._handle.update(filter)
        for bound in self._bound.values():
            bound.image._publish_change()

    def _add_source(self, array: ImageLike, like: c.Info | None, added: list[int]) -> Filter:
        source = Attachment(array, like)
        added.append(c.add_image(self._handle, source.image._current()))
        self._sources[added[-1]] = source
        return Filter(self, added[-1])

    def source(self, array: ImageLike) -> Filter:
        """Adds a source. Each update reads someone else's array anew."""
        with self._building() as added:
            return self._add_source(array, None, added)

    def add(self, name: str, /, *inputs: Filter | ImageLike | None, **parameters: object) -> Filter:
        """Adds any filter. The functions do the same when they are given a `Filter`."""
        like = _grid_for_bare_arrays(inputs)
        with self._building() as added:
            feeds = [
                one
                if one is None or isinstance(one, Filter)
                else self._add_source(one, like, added)
                for one in inputs
            ]
            added.append(c.add(self._handle, name, None))
            new = Filter(self, added[-1])
            for number, feed in enumerate(feeds):
                if feed is not None:
                    c.connect(new._pointer, number, feed._pointer, feed._output)
            configure(new._pointer, settings_of(new._descriptor, parameters))
        return new

    def __getitem__(self, name: str) -> Filter:
        """The filter that has this name in the text."""
        return Filter(self, c.find(self._handle, name))

    def update(self) -> None:
        """Computes all filters that nothing reads, sharing their common work."""
        self._update(None)

    def cancel(self) -> None:
        """Ends a running update, from any thread."""
        self._handle.cancel()

    def count(self, counter: Counter) -> int:
        """What the last update did."""
        return int(c.pipeline_count(self._handle, counter_number(counter)))

    def explain(self) -> str:
        """The steps of the last update: placement, fused filters, buffers and transfers."""
        return str(c.explain(self._handle).decode())


def _grid_for_bare_arrays(inputs: tuple[Any, ...]) -> c.Info | None:
    if all(one is None or isinstance(one, Filter) or has_grid(one) for one in inputs):
        return None
    with suppress(Error):  # a filter that is not yet complete has none
        return next((one._describe() for one in inputs if isinstance(one, Operand)), None)
    return None


class Filter(Operand):
    """A filter in a `Pipeline`. As an input, it stands for its output."""

    __array_priority__ = 200

    def __init__(self, pipeline: Pipeline, pointer: int, output: int = 0) -> None:
        self.pipeline, self._pointer, self._output = pipeline, pointer, output
        self._descriptor = read_descriptor(c.filter_type_of(pointer).contents)

    def output(self, number: int) -> Filter:
        """Stands for another output."""
        return Filter(self.pipeline, self._pointer, number)

    def set(self, **parameters: object) -> Filter:
        """Changes all of these parameters, or none."""
        if unset := [name for name, value in parameters.items() if value is None]:
            raise ArgumentError(f"{unset[0]} cannot be unset: give a value, or add a new filter")
        settings = settings_of(self._descriptor, parameters)
        with self.pipeline._building() as added:
            if len(settings) > 1 and self._descriptor.parameters:  # a stand-in takes the errors
                kind = c.filter_type_of(self._pointer)
                added.append(c.add_type(self.pipeline._handle, kind, None))
                configure(added[0], settings)
                c.remove(added.pop())
            # Only these can still fail, by making a cycle.
            measured = {name: one for name, one in settings.items() if isinstance(one, Measured)}
            configure(self._pointer, {**measured, **settings})
        return self

    def set_image(self, array: ImageLike) -> None:
        """Swaps a source's image. A bare array of the same shape takes the earlier one's grid.

        With the same type and grid, nothing is planned anew.
        """
        earlier, like = self.pipeline._sources.get(self._pointer), None
        if earlier and not has_grid(array) and np.shape(array) == earlier.image.shape:  # type: ignore[arg-type]
            like = earlier.image._info
        source = Attachment(array, like)
        with self.pipeline._building():
            c.set_image(self._pointer, source.image._current())
        self.pipeline._sources[self._pointer] = source

    def measured(self, name: str) -> Measured:
        """A value that makes a parameter follow a measurement, object or column of this filter.

        For its only object that fits, the filter itself is such a value.
        """
        return Measured(self.pipeline._handle, self._pointer, name)

    def _as_setting(self) -> Measured:
        return Measured(self.pipeline._handle, self._pointer, None)

    def keep(self, keep: bool = True) -> Filter:
        """Keeps the result, so that a change further on does not compute it again."""
        with self.pipeline._building():
            c.keep(self._pointer, keep)
        return self

    def bind(self, array: ImageLike | None) -> Filter:
        """Makes updates fill an array of the output's type and shape. None unbinds."""
        key, bound = (self._pointer, self._output), None
        if array is not None:
            check_writes_arrive(array)
            bound = Attachment(array, self._describe())
            if not bound.image._voxels.owner:
                raise ArgumentError("a filter's result cannot be bound: bind an array")
            bound.image._prepare_to_change()
        with self.pipeline._building():
            c.bind_output(*key, bound and bound.image._current())
        if earlier := self.pipeline._bound.pop(key, None):
            _save_results_in(earlier.image._computed())
        if bound:
            self.pipeline._bound[key] = bound
        return self

    def update(self) -> Any:
        """Runs what has changed, and returns what the filter's function would.

        Later updates leave the result as it is.
        """
        self.pipeline._update(self._pointer)
        outputs = [self._result(which) for which in range(self._descriptor.outputs)]
        found = measurements_of(self._pointer, self._descriptor, self._own)
        return bundle(self._descriptor, outputs, found)

    def _own(self, held: c.Handle) -> c.Handle:
        attached = [*self.pipeline._sources.values(), *self.pipeline._bound.values()]
        holder = _holder_of(held, attached)
        return held if holder is None else copy_of(held, holder.device)

    def _result(self, which: int) -> Image:
        handle, pipeline = retained_output(self._pointer, which), self.pipeline
        bound = _holder_of(handle, pipeline._bound.values())
        if bound is None and (source := _holder_of(handle, pipeline._sources.values())) is not None:
            return Image._of(copy_of(handle, source.device), source.device)  # it was grafted
        result = Image._of(handle, pipeline.device if bound is None else bound.device)
        result._voxels.is_a_pipelines, result._voxels.shows = True, bound
        if bound is not None:  # most loops drop it, so it is copied only when it has to be
            _in_bound_arrays.add(result._voxels)
        return result

    @property
    def metadata(self) -> Mapping[str, str]:
        """That which its output will have."""
        return _metadata.of_output(self._pointer, self._output)

    def _describe(self) -> c.Info:
        return self.pipeline._handle.output_info(self._pointer, self._output)

    def _apply(self, name: str, inputs: list[Any], **parameters: object) -> Filter:
        return self.pipeline.add(name, *inputs, **parameters)

    def _wrap(self, array: Any, like: c.Info) -> Image:
        return wrap_like(array, like)

    def __repr__(self) -> str:
        return f"<Filter {self._descriptor.name}>"
