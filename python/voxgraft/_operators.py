"""Operators and geometry, for images and for the filters of a pipeline.

An operator picks a filter, and the result's type by NumPy's rules.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._graph import DTYPES, spell_type
from .errors import MismatchError

Self = TypeVar("Self", bound="Operand")
COMPLEX = (complex, np.complexfloating)
NUMBERS = (int, float, np.integer, np.floating, np.bool_, *COMPLEX)
SIGNS = {"add": "+", "subtract": "-", "multiply": "*"}


def _common_type(own: Operand, other: Any) -> np.dtype[Any]:
    if isinstance(other, Operand):
        return np.result_type(own.dtype, other.dtype)
    dtype: np.dtype[Any] = (np.zeros(1, own.dtype) + other).dtype  # raises if it does not fit
    return dtype


def _part_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The library's pixel type is that of one part of a complex number."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def _arithmetic(name: str, reflected: bool = False) -> Callable[[Self, object], Self]:
    def operator(self: Self, given: object) -> Self:
        other = self._operand(given)
        if isinstance(other, COMPLEX) and name in SIGNS:  # a parameter cannot hold it
            sides = ["{own}", "{other}"]
            return _formula(SIGNS[name].join(sides[::-1] if reflected else sides), _real)(
                self, other
            )
        dtype = _common_type(self, other)
        own = self._with_type(dtype)
        if isinstance(other, Operand):
            pair = [own, other._with_type(dtype)]
            return self._apply(name, pair[::-1] if reflected else pair)
        if reflected and name == "subtract":
            return self._apply("invert_intensity", [own], maximum=other)
        return self._apply(name, [own], constant=other)

    return operator


def _formula(
    pattern: str, result: Callable[[np.dtype[Any]], object]
) -> Callable[[Self, object], Self]:
    def operator(self: Self, given: object) -> Any:
        if given is None or isinstance(given, str):
            return NotImplemented
        other = self._operand(given)
        if isinstance(other, Operand):
            inputs, text, dtype = [self, other], "b", _common_type(self, other)
        elif isinstance(other, COMPLEX):
            dtype = _common_type(self, other)
            number = complex(dtype.type(other))
            inputs, text = [self], f"complex({number.real!r}, {number.imag!r})"
        else:
            dtype = self.dtype if type(other) is int else _common_type(self, other)
            rounded = np.float32(other) if _part_type(dtype) == np.float32 else other
            is_exact = self.dtype.kind not in "fc" and isinstance(other, (int, np.integer))
            inputs, text = [self], f"({int(other) if is_exact else float(rounded)!r})"
        formula = pattern.format(own="a", other=text)
        return self._apply("expression", inputs, formula=formula, output_pixel_type=result(dtype))

    return operator


def _real(dtype: np.dtype[Any]) -> object:
    return _part_type(dtype) if dtype.kind in "fc" else np.float64


def _comparison(sign: str) -> Callable[[Self, object], Self]:
    return _formula(f"{{own}} {sign} {{other}}", lambda _: np.uint8)


class Operand(ABC):
    __array_priority__ = 100  # so that `array + image` is an image

    @abstractmethod
    def _describe(self) -> c.Info: ...

    @abstractmethod
    def _apply(self: Self, name: str, inputs: list[Any], **parameters: object) -> Self: ...

    @abstractmethod
    def _wrap(self, array: object, like: c.Info) -> Operand: ...

    def _operand(self, value: object) -> Any:
        if isinstance(value, (Operand, *NUMBERS)):
            return value
        return self._wrap(value, self._describe())

    @property
    def dtype(self) -> np.dtype[Any]:
        info = self._describe()
        part = DTYPES[int(info.type) - 1]
        is_complex = c.KIND_NAMES[info.kind] == "complex" and part.kind == "f"
        return np.dtype(f"c{2 * part.itemsize}") if is_complex else part

    @property
    def kind(self) -> str:
        """What the components are: "vector", "complex", "colour" or "symmetric_tensor"."""
        return c.KIND_NAMES[int(self._describe().kind)]

    @property
    def components(self) -> int:
        return int(self._describe().components)

    @property
    def dimension(self) -> int:
        return int(self._describe().dimension)

    @property
    def size(self) -> tuple[int, ...]:
        """Voxels along each axis, x first."""
        return tuple(self._describe().size[: self.dimension])

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the array: x last, and then the components if there are several."""
        has_axis = self.components > 1 and self.dtype.kind != "c"
        return self.size[::-1] + ((self.components,) if has_axis else ())

    @property
    def spacing(self) -> tuple[float, ...]:
        """In millimetres, x first."""
        return tuple(self._describe().spacing[: self.dimension])

    @property
    def origin(self) -> tuple[float, ...]:
        """The centre of the first voxel, x first."""
        return tuple(self._describe().origin[: self.dimension])

    @property
    def direction(self) -> NDArray[np.float64]:
        """Column k is the direction of axis k."""
        matrix = np.array(self._describe().direction)[: self.dimension, : self.dimension]
        matrix.flags.writeable = False
        return matrix

    def astype(self: Self, dtype: object) -> Self:
        """The filter `cast`. A real image can become complex, but not the other way round."""
        name = spell_type(dtype)
        part = {"c64": "f32", "c128": "f64"}.get(name)
        if not part and self.dtype.kind == "c":
            raise MismatchError("the image is complex: take its abs, or one of its components")
        if part and self.kind != "complex":
            return self._apply(
                "expression", [self], formula="complex(a, 0)", output_pixel_type=part
            )
        return self._apply("cast", [self], output_pixel_type=part or name)

    def _with_type(self: Self, dtype: np.dtype[Any]) -> Self:
        part = _part_type(dtype)
        is_same = part == _part_type(self.dtype)
        return self if is_same else self._apply("cast", [self], output_pixel_type=part)

    def __abs__(self: Self) -> Self:
        return self._apply("abs", [self])

    def __neg__(self: Self) -> Self:
        if self.dtype.kind in "fc":
            return self._apply("multiply", [self], constant=-1)
        return self._apply("invert_intensity", [self], maximum=0)

    def __bool__(self) -> bool:
        raise TypeError("an image is neither true nor false")

    __add__ = __radd__ = _arithmetic("add")
    __sub__ = _arithmetic("subtract")
    __rsub__ = _arithmetic("subtract", reflected=True)
    __mul__ = __rmul__ = _arithmetic("multiply")
    __and__ = __rand__ = _arithmetic("and")
    __or__ = __ror__ = _arithmetic("or")
    __xor__ = __rxor__ = _arithmetic("xor")
    __truediv__ = _formula("{own} / {other}", _real)
    __rtruediv__ = _formula("{other} / {own}", _real)
    __pow__ = _formula("pow({own}, {other})", _real)
    __rpow__ = _formula("pow({other}, {own})", _real)
    __lt__ = _comparison("<")
    __le__ = _comparison("<=")
    __gt__ = _comparison(">")
    __ge__ = _comparison(">=")
    __eq__ = _comparison("==")  # type: ignore[assignment]
    __ne__ = _comparison("!=")  # type: ignore[assignment]
