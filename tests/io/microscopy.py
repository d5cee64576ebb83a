"""What the comparisons with tifffile and zarr share. Arrays have the axes t, z, y, x, component."""

import os
import subprocess
import tempfile
import traceback
from pathlib import Path
from types import SimpleNamespace

import numpy as np

META_TYPES = {
    "MET_UCHAR": "u1",
    "MET_CHAR": "i1",
    "MET_USHORT": "u2",
    "MET_SHORT": "i2",
    "MET_UINT": "u4",
    "MET_INT": "i4",
    "MET_ULONG_LONG": "u8",
    "MET_LONG_LONG": "i8",
    "MET_FLOAT": "f4",
    "MET_DOUBLE": "f8",
}


class NotBuilt(Exception):
    pass


def ramp(*shape, dtype="u2"):
    return (np.arange(np.prod(shape)) % 30011 + 1).reshape(shape).astype(dtype)


def attempt(*words):
    command = [os.environ["VOXGRAFT"], "run", "--device", "cpu", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    if "this build lacks" in done.stderr:
        raise NotBuilt
    return done


def run(*words):
    done = attempt(*words)
    assert done.returncode == 0 and not done.stderr, done.stderr


def refused(cause, *words):
    done = attempt("read", *words, "!", "write", "refused.mha")
    assert done.returncode > 0 and cause in done.stderr, done.stderr


def read(*words, options=()):
    run(*options, "read", *words, "!", "write", "result.mha")
    header, voxels = Path("result.mha").read_bytes().split(b"ElementDataFile = LOCAL\n", 1)
    fields = dict(line.split(" = ") for line in header.decode().splitlines())
    shape = [int(size) for size in fields["DimSize"].split()[::-1]]
    if int(fields.get("ElementNumberOfChannels", 1)) > 1:
        shape.append(int(fields["ElementNumberOfChannels"]))
    return SimpleNamespace(
        voxels=np.frombuffer(voxels, META_TYPES[fields["ElementType"]]).reshape(shape),
        spacing=np.array(fields["ElementSpacing"].split(), float),
        origin=np.array(fields["Offset"].split(), float),
    )


def source(voxels, components):
    """The words that read an array whose last axis has the components, if there are several."""
    voxels.tofile("source.bin")
    size = ",".join(map(str, voxels.shape[: voxels.ndim - (components > 1)][::-1]))
    pixel_type = f"pixel_type={voxels.dtype.kind}{8 * voxels.itemsize}"
    return "read", "source.bin", f"size={size}", pixel_type, f"components={components}"


def rearranged(array, axes, wanted="TZYXCS"):
    return array.transpose([axes.index(letter) for letter in wanted if letter in axes])


def same(got, wanted):
    assert got.dtype == wanted.dtype, f"{got.dtype}, not {wanted.dtype}"
    assert got.shape == wanted.shape, f"{got.shape}, not {wanted.shape}"
    np.testing.assert_array_equal(got, wanted)


def near(got, wanted):
    np.testing.assert_allclose(got, wanted, rtol=1e-6)


def report(tests):
    """Runs each in a folder of its own, and reports in TAP."""
    os.environ["VOXGRAFT"] = os.path.abspath(os.environ["VOXGRAFT"])
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                test()
                print(f"ok {number} - {test.__name__}")
            except NotBuilt:
                print(f"ok {number} - {test.__name__} # SKIP built without the format's library")
            except Exception:
                print(f"not ok {number} - {test.__name__}")
                print("#", traceback.format_exc().strip().replace("\n", "\n# "))
            os.chdir("/")
