"""DICOM series from Python."""

import tempfile
from pathlib import Path
from unittest import SkipTest

import numpy as np
import voxgraft
from helpers import raises, ramp, same

DEVICES = ["cpu"]


def test_series_are_written_listed_and_read_as_lists():
    voxels = ramp(3, 4, 5, dtype=np.int16)
    with tempfile.TemporaryDirectory() as folder:
        try:
            for name in "ab":
                voxgraft.write(voxels, Path(folder, f"{name}%d.dcm"), description=name)
        except voxgraft.UnsupportedError as error:
            raise SkipTest(str(error)) from error
        first, second = voxgraft.list_series(folder)
        assert (second.series, second.description, second.size) == (2, "b", (5, 4, 3))
        assert first.uid != second.uid and first.refusal is None
        same(voxgraft.read(second.files), voxels)
        same(voxgraft.read([Path(one) for one in first.files[1:]]), voxels[1:])
        raises(voxgraft.ArgumentError, "empty", voxgraft.read, [])
        raises(voxgraft.FileError, "absent", voxgraft.list_series, Path(folder, "absent"))
