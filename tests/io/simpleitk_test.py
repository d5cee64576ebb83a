#!/usr/bin/env python3
"""SimpleITK reads what we write, and we read what it writes. Reports in TAP."""

import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
    import SimpleITK as sitk
except ImportError:
    print("1..0 # SKIP needs SimpleITK and NumPy")
    sys.exit(0)

TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "u8", "i8", "f8"]
GRID = ("Spacing", "Origin", "Direction")
EVERYTHING = (TYPES, (2, 3, 4), (1, 2, 3, 5), GRID)

# For each extension: pixel types, dimensions, components, and what ITK reads of the grid.
FORMATS = {
    "mha": EVERYTHING,
    "mhd": EVERYTHING,
    "nrrd": EVERYTHING,
    "nhdr": EVERYTHING,
    "nii": EVERYTHING,
    "nii.gz": EVERYTHING,
    "hdr": EVERYTHING,
    "vtk": (TYPES, (2, 3), (1, 2, 3, 5), GRID),
    "png": (["u1", "u2"], (2,), (1, 3, 4), ("Spacing",)),
    "jpg": (["u1"], (2,), (1, 3), ("Spacing",)),
    "tif": (TYPES[:7], (2, 3), (1, 3, 4, 5), ("Spacing",)),
}
COMPRESSIBLE = {"mha", "mhd", "nrrd", "nhdr", "tif"}


class NotBuilt(Exception):
    pass


def make_image(pixel_type, dimension, components):
    shape = (2, 3, 4, 5)[-dimension:] + ((components,) if components > 1 else ())
    random = np.random.default_rng(dimension * components)
    if pixel_type[0] == "f":
        voxels = random.normal(0, 1e3, shape).astype(pixel_type)
    else:
        limits = np.iinfo(pixel_type)
        voxels = random.integers(limits.min, limits.max, shape, pixel_type, endpoint=True)
    image = sitk.GetImageFromArray(voxels, isVector=components > 1)
    direction = np.eye(dimension)
    direction[:2, :2] = [[0.6, -0.8], [0.8, 0.6]]
    image.SetDirection(direction.ravel())
    image.SetSpacing((0.5, 0.25, 2.25, 3)[:dimension])
    image.SetOrigin((-10.5, 20.25, 3, 7)[:dimension])
    return image


def convert(*jobs):
    """Each job is a file to read, a file to write, and further words."""
    words = []
    for source, target, *more in jobs:
        words += [",", "read", source, "!", "write", target, *more]
    command = [os.environ["VOXGRAFT"], "run", "--device", "cpu", *map(str, words[1:])]
    done = subprocess.run(command, capture_output=True, text=True)
    if "this build lacks" in done.stderr:
        raise NotBuilt
    assert done.returncode == 0 and not done.stderr, done.stderr


def compare(path, wanted, grid=GRID, tolerance=0):
    got = sitk.ReadImage(path)
    assert got.GetPixelID() == wanted.GetPixelID(), f"{path.name}: pixel type"
    a, b = sitk.GetArrayFromImage(got), sitk.GetArrayFromImage(wanted)
    assert a.shape == b.shape, f"{path.name}: shape {a.shape}"
    same = np.abs(a.astype(float) - b).max() <= tolerance if tolerance else (a == b).all()
    assert same, f"{path.name}: voxels"
    axes = 2 if path.suffix == ".tif" else None  # ITK ignores the spacing between pages
    for name in grid:
        a, b = (getattr(image, "Get" + name)()[:axes] for image in (got, wanted))
        assert np.allclose(a, b, atol=1e-5), f"{path.name}: {name} {a}"


def cases(extension):
    """Every type in every dimension. Components and compression take turns, unless run in full."""
    types, dimensions, components, _ = FORMATS[extension]
    take_all = "VOXGRAFT_TEST_FULL" in os.environ or len(types) < 3
    for turn, (pixel_type, dimension) in enumerate(itertools.product(types, dimensions)):
        for count in components if take_all else [components[turn * 5 // 4 % len(components)]]:
            compress = extension in COMPRESSIBLE and (turn + count) % 2 == 0
            image = make_image(pixel_type, dimension, count)
            if extension == "jpg" and count == 3:  # decoders differ where the hue changes
                grey = make_image(pixel_type, dimension, 1) // 2
                image = sitk.Compose(grey, grey + 40, grey + 80)
            if extension == "vtk":  # it holds reversed axes, but no turned ones
                image.SetDirection(np.diag([-1.0, 1, -1][:dimension]).ravel())
            yield f"{pixel_type}-{dimension}d-{count}", image, compress


def itk_reads_ours(folder, extension):
    images, jobs = [], []
    for name, image, compress in cases(extension):
        source, target = folder / f"in-{name}.mha", folder / f"{name}.{extension}"
        sitk.WriteImage(image, source)
        images.append((target, image))
        jobs.append((source, target, f"compress={int(compress)}"))
    convert(*jobs)
    for path, image in images:
        compare(path, image, FORMATS[extension][3], tolerance=16 * (extension == "jpg"))


def we_read_itks(folder, extension):
    jobs = []
    for name, image, compress in cases(extension):
        jobs.append((folder / f"{name}.{extension}", folder / f"out-{name}.mha"))
        sitk.WriteImage(image, jobs[-1][0], compress)
    convert(*jobs)
    for source, target in jobs:
        compare(target, sitk.ReadImage(source), tolerance=2 * (extension == "jpg"))


def itk_finds_a_tilted_scan_or_refuses_it(folder, extension):
    image = sitk.Image(6, 50, 4, sitk.sitkInt16)
    image.SetDirection([1, 0, 0, 0, 1, 0.28, 0, 0, 0.96])
    sitk.WriteImage(image, folder / "in.mha")
    path = folder / f"tilted.{extension}"
    convert((folder / "in.mha", path))
    convert((path, folder / "back.mha"))
    compare(folder / "back.mha", image)
    try:
        compare(path, image)
    except RuntimeError as refusal:
        assert "orthonormal" in str(refusal), refusal


def itk_opens_a_header_with_an_awkward_name(folder, extension):
    image = make_image("i2", 3, 1)
    sitk.WriteImage(image, folder / "in.mha")
    paths = [folder / f"{name}.{extension}" for name in ("25%dose", "LIST", " blank")]
    convert(*((folder / "in.mha", path) for path in paths))
    for path in paths:
        compare(path, image)


def numpy_agrees(folder, order):
    shapes = [(5,), (4, 5), (3, 4, 5), (2, 3, 4, 5), (2, 3, 4, 5, 3)]
    arrays = {}
    for turn, pixel_type in enumerate(TYPES):
        shape = shapes[turn % len(shapes)]
        array = np.arange(np.prod(shape)).reshape(shape)
        arrays[pixel_type] = array.astype("<>"[turn // 2 % 2] + pixel_type, order)
        np.save(folder / f"in-{pixel_type}.npy", arrays[pixel_type])
    convert(*((folder / f"in-{name}.npy", folder / f"{name}.npy") for name in arrays))
    for name, array in arrays.items():
        got = np.load(folder / f"{name}.npy")
        assert got.dtype == name and np.array_equal(got, array), name


def we_read_itks_dicom(folder, compressor):
    jobs = []
    for pixel_type, components in (("u1", 1), ("u1", 3), ("u2", 1), ("i2", 1)):
        tile = make_image(pixel_type, 2, components)
        image = sitk.JoinSeries([sitk.Expand(tile, (16, 16), sitk.sitkNearestNeighbor)])
        image.SetMetaData("0008|0060", "CT" if components == 1 else "OT")
        name = f"{pixel_type}-{components}"
        jobs.append((folder / f"{name}.dcm", folder / f"{name}.mha"))
        sitk.WriteImage(image, jobs[-1][0], bool(compressor), compressor=compressor)
    convert(*jobs)
    for source, target in jobs:
        compare(target, sitk.ReadImage(source))


def masks_are_no_larger_than_itks(folder, extension):
    z, y, x = np.ogrid[:24, :200, :512]
    waves = np.sin(x / 31 + z / 9) + np.cos(y / 17 + np.sin(x / 23))
    masks = {
        "wide": (waves > 0.5).astype("u1"),
        "narrow": (waves[:, :, :128] > 0.5).astype("u1"),
        "labels": np.digitize(waves, [-1, -0.3, 0.4, 1.2]).astype("u2"),
        "speckled": (np.random.default_rng(0).random((4, 200, 512)) < 0.1).astype("u1"),
        "sparse": np.pad(
            (waves[:9, :30, :30] > 1).astype("u1"), ((60, 60), (241, 241), (241, 241))
        ),
    }
    for name, voxels in masks.items():
        flat = voxels[:70].reshape(-1, voxels.shape[-1])
        image = sitk.GetImageFromArray(flat if extension == "png" else voxels)
        theirs, ours = (folder / f"{name}-{maker}.{extension}" for maker in ("itk", "ours"))
        sitk.WriteImage(image, theirs, True)
        convert((theirs, ours, *["compress=1"] * (extension in COMPRESSIBLE)))
        compare(ours, image, ())
        sizes = ours.stat().st_size, theirs.stat().st_size
        # Both are near deflate's limit for a sparse mask, so the headers of our chunks show.
        assert sizes[0] <= sizes[1] * (1.01 if name == "sparse" else 1), f"{name}: {sizes}"


def main():
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    tests = [
        *itertools.product([itk_reads_ours, we_read_itks], FORMATS),
        *itertools.product([itk_finds_a_tilted_scan_or_refuses_it], ["nii", "hdr", "nrrd"]),
        *itertools.product([itk_opens_a_header_with_an_awkward_name], ["mhd", "nhdr"]),
        *itertools.product(
            [masks_are_no_larger_than_itks], ["nii.gz", "mha", "nrrd", "tif", "png"]
        ),
        *itertools.product([numpy_agrees], "CF"),
        *itertools.product([we_read_itks_dicom], ["", "JPEG", "JPEG2000"]),
    ]
    print(f"1..{len(tests)}")
    for number, (test, argument) in enumerate(tests, 1):
        title = f"{number} - {test.__name__} {argument}".strip()
        try:
            with tempfile.TemporaryDirectory() as folder:
                test(Path(folder), argument)
            print("ok", title)
        except NotBuilt:
            print("ok", title, "# SKIP built without the format's library")
        except (AssertionError, RuntimeError) as failure:
            print("not ok", title, "\n#", str(failure).replace("\n", "\n# "))


if __name__ == "__main__":
    main()
