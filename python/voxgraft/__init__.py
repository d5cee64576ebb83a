"""ITK and RTK's image filters on the GPU and the CPU, for the arrays of any library.

    smooth = np.asarray(voxgraft.discrete_gaussian(array, variance=2))

`help(voxgraft.filters)` lists the filters.
"""

from __future__ import annotations

import os as _os
import typing as _typing

from . import _descriptors, _functions, _library
from . import errors as errors
from . import filters as filters
from ._conversion import asimage as asimage
from ._conversion import writable as writable
from ._device import Device as Device
from ._device import device as device
from ._device import set_device as set_device
from ._geometry import Geometry as Geometry
from ._geometry import Projection as Projection
from ._graph import Measured as Measured
from ._image import Image as Image
from ._image import ImageLike as ImageLike
from ._kernel import Kernel as Kernel
from ._objects import Object as Object
from ._pipeline import Filter as Filter
from ._pipeline import Pipeline as Pipeline
from ._series import Series as Series
from ._series import list_series as list_series
from ._sharing import Writable as Writable
from ._transform import Transform as Transform
from .errors import *  # noqa: F403
from .filters import *  # noqa: F403

__version__: str = _library.version().decode()


def load_plugin(path: str | _os.PathLike[str]) -> None:
    """Adds a function for each filter of a plugin."""
    _library.load_plugin(path)
    for name, function in _functions.all_functions().items():
        vars(filters).setdefault(name, function)


def __getattr__(name: str) -> _typing.Any:
    """Finds the filters of plugins and ITK's spellings, and suggests what is near to others."""
    try:
        found = _descriptors.find_descriptor(name)
    except errors.ArgumentError as error:
        raise AttributeError(f"module 'voxgraft': {error}") from None
    return getattr(filters, found.name)
