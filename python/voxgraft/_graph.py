"""The steps that lazy images and explicit pipelines share: parameters in, measurements out."""

from __future__ import annotations

import keyword
import os
from collections.abc import Callable, Mapping
from ctypes import c_double, memmove, string_at
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, Union

import numpy as np

from . import _library as c
from ._descriptors import PIXEL_TYPE, TEXT, Descriptor
from ._geometry import Geometry
from ._objects import Object
from ._transform import Transform
from .errors import ArgumentError

DTYPES = [np.dtype(f"{name[0]}{int(name[1:]) // 8}") for name in c.TYPE_NAMES]
POINT_LISTS = {
    **dict.fromkeys(
        ["seed_list", "trial_points", "target_points", "seed_points1", "seed_points2"],
        "seed_dimension",
    ),
    **dict.fromkeys(["points", "fixed_landmarks", "moving_landmarks"], "dimension"),
}


@dataclass(frozen=True)
class Measured:
    """A measurement, object or column for a parameter to follow. Get one from `Filter.measured`."""

    _pipeline: c.Handle
    _filter: int
    name: str | None  # None for the only object that fits


Setting = Union[str, Object, Measured]
Owning = Callable[[c.Handle], c.Handle]  # copies an image whose voxels someone else may change
CLASSES: dict[int | None, type[Object]] = {
    c.address_of("transform_type").value: Transform,
    c.address_of("geometry_type").value: Geometry,
}


def spell_type(value: Any) -> str:
    if isinstance(value, str) and (value in c.TYPE_NAMES or value not in np.sctypeDict):
        return value
    dtype = np.dtype(value)
    return f"{dtype.kind}{8 * dtype.itemsize}"


def _spell(value: Any, kind: int) -> Setting:
    if type(value) in (int, float) and kind != PIXEL_TYPE:
        return str(value)
    if isinstance(value, (Object, Measured)):
        return value
    if hasattr(value, "_as_setting"):
        return value._as_setting()  # type: ignore[no-any-return]
    if kind == PIXEL_TYPE:
        return spell_type(value)
    if isinstance(value, (str, os.PathLike)) or (isinstance(value, bytes) and kind == TEXT):
        return os.fsdecode(value)
    if isinstance(value, Mapping):  # as SimpleITK takes a change_map
        value = list(value.items())
    values = np.asarray(value, object).ravel()
    plain = [one.item() if isinstance(one, np.generic) else one for one in values]
    return ",".join(str(int(one) if isinstance(one, bool) else one) for one in plain)


def settings_of(descriptor: Descriptor, parameters: Mapping[str, object]) -> dict[str, Setting]:
    """Spells the values as the command line does. The library checks them, and their names."""
    settings = {}
    for given, value in parameters.items():
        name = given[:-1] if keyword.iskeyword(given[:-1]) and given[-1] == "_" else given
        known = descriptor.parameters.get(name)
        if (descriptor.name, name) == ("read", "path") and isinstance(value, (list, tuple)):
            value = "".join(os.fsdecode(one) + "\n" for one in value) or "\n"
        if value is not None:
            settings[name] = _spell(value, known.kind if known else TEXT)
    _note_dimension(descriptor, parameters, settings)
    return settings


def _note_dimension(
    descriptor: Descriptor, parameters: Mapping[str, object], settings: dict[str, Setting]
) -> None:
    """A flat list loses the length of its points, so the filter gets that to check."""
    for name, value in parameters.items():
        key = POINT_LISTS.get(name, "")
        if value is None or key not in descriptor.parameters:
            continue
        shape = np.asarray(value, object).shape
        if len(shape) > 1 and settings.setdefault(key, str(shape[-1])) != str(shape[-1]):
            raise ArgumentError(
                f"{descriptor.name}: the points of {name} have the dimension {shape[-1]}, "
                f"and must have {settings[key]}"
            )
    lists_seeds = any(POINT_LISTS.get(name) == "seed_dimension" for name in settings)
    if lists_seeds and "seed_dimension" in descriptor.parameters:
        settings.setdefault("seed_dimension", "0")  # in place of an earlier list's


def configure(filter: int, settings: Mapping[str, Setting]) -> None:
    # A formula brings the names of further parameters.
    for name, value in sorted(settings.items(), key=lambda setting: setting[0] != "formula"):
        if isinstance(value, Object):
            c.set_object(filter, name, value._handle)
        elif isinstance(value, Measured):
            c.set_measured(filter, name, value._filter, value.name)
        else:
            c.set_text(filter, name, value)


def retained_output(filter: int, output: int) -> c.Handle:
    return c.Handle(c.image_ref(c.output(filter, output)), c.image_unref)


def _copy_of(column: c.Column) -> Any:
    values = np.empty(column.rows, DTYPES[column.type - 1])
    memmove(values.ctypes.data, column.values, values.nbytes)
    return values


def _object_of(pointer: int, kind: int, own: Owning) -> Object | str:
    if kind == c.address_of("text_type").value:
        return os.fsdecode(string_at(c.object_data(pointer, kind)))
    given = CLASSES.get(kind, Object)._retain(pointer)
    return given._with_images(own) if isinstance(given, Transform) else given


def measurements_of(filter: int, descriptor: Descriptor, own: Owning) -> dict[str, Any]:
    """Its measurements and objects, and the columns of its table."""
    values: dict[str, Any] = {}
    value = c_double()
    for name in descriptor.measurements:
        c.measurement(filter, name, value)
        values[name] = value.value
    for name, kind in descriptor.objects.items():
        values[name] = _object_of(c.output_object(filter, name), kind, own)
    if descriptor.makes_table:
        for column in takewhile(lambda one: one.name, c.columns(filter)):
            values[column.name.decode()] = _copy_of(column)
    return values
