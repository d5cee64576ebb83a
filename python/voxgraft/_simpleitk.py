"""Reads SimpleITK's images. Whoever has one has imported SimpleITK, so this never does."""

from __future__ import annotations

import sys
from typing import Any

from numpy.typing import ArrayLike, NDArray


def is_simpleitk_image(value: object) -> bool:
    return isinstance(value, getattr(sys.modules.get("SimpleITK"), "Image", ()))


def voxels_of(image: Any) -> NDArray[Any]:
    """A copy, with the components last. SimpleITK moves its voxels when they are next written."""
    voxels: NDArray[Any] = sys.modules["SimpleITK"].GetArrayFromImage(image)
    return voxels.reshape(*image.GetSize()[::-1], -1)


def geometry_of(image: Any) -> dict[str, ArrayLike]:
    spacing, origin, direction = image.GetSpacing(), image.GetOrigin(), image.GetDirection()
    return {"spacing": spacing, "origin": origin, "direction": direction}


def metadata_of(image: Any) -> dict[str, str]:
    """DICOM pads some values with a null character."""
    keys = filter(None, image.GetMetaDataKeys())
    return {key: image.GetMetaData(key).partition("\0")[0] for key in keys}
