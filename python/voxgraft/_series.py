"""The DICOM series in a folder."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from itertools import count, takewhile

from . import _library as c


@dataclass(frozen=True)
class Series:
    """`read(series.files)` reads it, as does `read(folder, series=series.series)`.
    If it would be refused, `refusal` says why, and it has no size or spacing."""

    series: int
    uid: str
    description: str
    modality: str
    series_number: int
    size: tuple[int, ...] | None
    spacing: tuple[float, ...] | None
    refusal: str | None
    files: tuple[str, ...] = field(repr=False)


def _series_of(number: int, entry: c.SeriesEntry) -> Series:
    info = entry.info.contents if entry.info else None
    return Series(
        series=number,
        uid=entry.uid.decode(),
        description=entry.description.decode(errors="replace"),
        modality=entry.modality.decode(),
        series_number=entry.series_number,
        size=tuple(info.size[: info.dimension]) if info else None,
        spacing=tuple(info.spacing[: info.dimension]) if info else None,
        refusal=entry.refusal.decode(errors="replace") if entry.refusal else None,
        files=tuple(map(os.fsdecode, takewhile(bool, (entry.files[i] for i in count())))),
    )


def list_series(folder: str | os.PathLike[str]) -> list[Series]:
    """The DICOM series in a folder, or in its nearest subfolders that have images."""
    found = c.Handle(c.series_list_new(folder), c.series_list_free)
    entries = takewhile(bool, (c.series_at(found, index) for index in count()))
    return [_series_of(number, entry.contents) for number, entry in enumerate(entries, 1)]
