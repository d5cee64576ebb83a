#!/usr/bin/env python3
"""HDF5, MRC and MGH files go between us and SimpleITK, h5py, mrcfile and nibabel."""

import gzip
import io
import struct
from pathlib import Path

from peers import attempt, np, peer, refuses, report, run, same, sitk

TO_LPS = np.diag([-1, -1, 1, 1])


def ramp(*shape, dtype="i2"):
    return (np.arange(np.prod(shape)) * 37 % 251).reshape(shape).astype(dtype)


def load(*sources):
    """What we read from each, as SimpleITK's images."""
    run(*(f"read {source} ! write got{i}.nrrd" for i, source in enumerate(sources)))
    return [sitk.ReadImage(f"got{i}.nrrd") for i in range(len(sources))]


def require_voxels(image, wanted):
    got = sitk.GetArrayFromImage(image)
    assert (got.dtype.name, got.shape) == (wanted.dtype.name, wanted.shape), (got.dtype, got.shape)
    np.testing.assert_array_equal(got, wanted)


def affine_of(image):
    n = image.GetDimension()
    affine = np.eye(4)
    affine[:3, :3] = (np.reshape(image.GetDirection(), (n, n)) * image.GetSpacing())[:3, :3]
    affine[:3, 3] = image.GetOrigin()[:3]
    return affine


def require_image(got, wanted):
    require_voxels(got, sitk.GetArrayFromImage(wanted))
    for name in "GetSpacing", "GetOrigin", "GetDirection":
        same(getattr(got, name)(), getattr(wanted, name)(), 1e-5)


def placed(voxels, is_vector=False, is_turned=False):
    image = sitk.GetImageFromArray(voxels, is_vector)
    n = image.GetDimension()
    image.SetSpacing((0.5, 1.25, 2, 3)[:n])
    image.SetOrigin((-10.5, 20.25, 3, 0)[:n])
    direction = np.eye(n)
    direction[:2, :2] = [[0.6, -0.8], [0.8, 0.6]] if is_turned else np.eye(2)
    image.SetDirection(direction.ravel())
    return image


def exchange_with_itk(extension, images, options=("",)):
    for i, image in enumerate(images):
        sitk.WriteImage(image, f"itk{i}.{extension}")
    numbers = range(len(images))
    for got, image in zip(load(*(f"itk{i}.{extension}" for i in numbers)), images, strict=True):
        require_image(got, image)
    for option in options:
        run(*(f"read got{i}.nrrd ! write ours{i}.{extension} {option}" for i in numbers))
        for i, image in enumerate(images):
            require_image(sitk.ReadImage(f"ours{i}.{extension}"), image)


def patch(name, offset, layout, *values):
    content = bytearray(Path(name).read_bytes())
    struct.pack_into(layout, content, offset, *values)
    Path(name).write_bytes(content)


# ---- HDF5 ----


def test_hdf5_in_itks_layout():
    images = []
    for i, dtype in enumerate(["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]):
        shape = (2, 3, 4, 5)[i % 3 :] + (3,) * (i % 2)
        images.append(placed(ramp(*shape, dtype=dtype), bool(i % 2), True))
    exchange_with_itk("h5", images, ["", "compress=1"])


def test_hdf5_keeps_kinds_and_keys_but_no_patient():
    image = placed(ramp(3, 4, dtype="c8"))
    sitk.WriteImage(image, "a.nrrd")
    image.SetMetaData("stain", "H & E")
    image.SetMetaData("0010|0010", "Doe^Jane")
    sitk.WriteImage(image, "itk.h5")
    run("read a.nrrd ! write a.h5", "read itk.h5 ! write ours.h5")
    require_image(*load("a.h5"), image)
    assert sitk.ReadImage("ours.h5").GetMetaData("stain") == "H & E"
    assert b"Doe" not in Path("ours.h5").read_bytes()


def test_h5py_reads_ours():
    h5py = peer("h5py")
    voxels = ramp(3, 601, 500, dtype="f4")
    np.save("a.npy", voxels)
    run("read a.npy ! write plain.h5", "read a.npy ! write packed.h5 compress=1")
    for name, compression in ("plain.h5", None), ("packed.h5", "gzip"):
        with h5py.File(name, "a") as file:
            file["more"] = [1, 2]
        with h5py.File(name) as file:
            assert file["ITKImage/0/VoxelData"].compression == compression
            assert (file["ITKImage/0/VoxelData"][()] == voxels).all()


def test_hdf5_arrays_of_any_type_and_storage():
    h5py = peer("h5py")
    shapes = {">i2": (4, 5), "f2": (3, 4, 5), "?": (3, 4, 5), "c16": (4, 5), "u8": (2, 3, 4, 5, 2)}
    arrays = [ramp(*shape, dtype=dtype) for dtype, shape in shapes.items()]
    with h5py.File("a.nxs", "w") as file:
        for i, array in enumerate(arrays):
            storage = {"chunks": (2,) * array.ndim, "compression": "gzip", "shuffle": True}
            file.create_dataset(f"group/{i}", data=array, **storage if i % 2 else {})
        file["group/1"].attrs["element_size_um"] = [2, 0.5, 0.25]
    images = load(*(f"a.nxs dataset=/group/{i}" for i in range(len(arrays))))
    for image, array in zip(images, arrays, strict=True):
        widened = {"float16": "f4", "bool": "u1"}.get(array.dtype.name, array.dtype)
        require_voxels(image, array.astype(widened))
    same(images[1].GetSpacing(), [0.00025, 0.0005, 0.002], 1e-15)
    refuses("read a.nxs", "dataset=", "group/1: f32 (3, 4, 5)")
    refuses("read a.nxs dataset=group", 'no dataset "group"', "group/4")
    refuses("read got0.nrrd dataset=group", "only from an HDF5 file")


def test_hdf5_is_read_in_pieces_that_are_thinner_than_its_chunks():
    voxels = ramp(14, 8, 5, dtype="c8")
    with peer("h5py").File("a.h5", "w") as file:
        file.create_dataset("data", data=voxels, chunks=(4, 3, 2), compression="gzip")
    crops = {"1,1,1": voxels[1:, 1:, 1:], "0,0,3": voxels[3:]}
    images = load(*(f"a.h5 ! crop {lower}" for lower in crops))
    for image, wanted in zip(images, crops.values(), strict=True):
        require_voxels(image, wanted)


def test_hdf5_says_no_more_than_its_error_of_a_damaged_file():
    with peer("h5py").File("a.h5", "w", libver="latest") as file:
        file["data"] = ramp(3, 4)
    patch("a.h5", Path("a.h5").read_bytes().rindex(b"OHDR") + 20, "<i", 12345)
    complaint = attempt(["read a.h5"], ASAN_OPTIONS="detect_leaks=0").stderr  # HDF5 leaks here
    assert "checksum" in complaint and complaint.count("\n") == 1, complaint


def test_hdf5_finds_the_only_array_also_in_numbered_files():
    h5py = peer("h5py")
    for i in range(3):
        with h5py.File(f"{i}.h5", "w", userblock_size=512) as file:
            file["title"], file["angles"], file["data"] = "scan", [1, 2], ramp(3, 4, 5)[i]
    one, stack = load("1.h5", "%d.h5 dataset=data")
    require_voxels(one, ramp(3, 4, 5)[1])
    require_voxels(stack, ramp(3, 4, 5))


def test_hdf5_virtual_datasets_need_their_sources():
    h5py = peer("h5py")
    Path("scan").mkdir()
    layout = h5py.VirtualLayout((2, 4, 5), "i2")
    for i in range(2):
        with h5py.File(f"scan/{i}.h5", "w") as file:
            file["data"] = ramp(2, 4, 5)[i]
        layout[i] = h5py.VirtualSource(f"{i}.h5", "data", (4, 5))
    with h5py.File("scan/all.h5", "w") as file:
        file.create_virtual_dataset("data", layout)
    require_voxels(*load("scan/all.h5"), ramp(2, 4, 5))
    Path("scan/1.h5").unlink()
    refuses("read scan/all.h5", "'1.h5' is missing")


def test_hdf5_says_why_it_refuses():
    h5py = peer("h5py")
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("empty", (10**4,) * 3, "f4", chunks=(8, 8, 8))
        file.create_dataset("lzf", data=ramp(40, 50), compression="lzf")
        file["words"], file["six"] = "text", ramp(*[1] * 6)
        file.create_group("minc-2.0")
    causes = {"empty": "never filled", "lzf": '"lzf"', "words": "no numbers", "six": "6 axes"}
    for name, cause in causes.items():
        refuses(f"read a.h5 dataset={name}", cause)
    refuses("read a.h5", "MINC")
    sitk.WriteTransform(sitk.AffineTransform(3), "t.h5")
    refuses("read t.h5", "holds a transform")


# ---- MRC ----


def test_mrc_and_itk():
    images = [placed(ramp(3, 4, 8, dtype=dtype)) for dtype in ["u1", "i2", "u2", "f4"]]
    exchange_with_itk("mrc", images)


def test_mrc_and_mrcfile():
    mrcfile = peer("mrcfile")
    arrays = [ramp(3, 4, 5, dtype=dtype) for dtype in ["i1", ">i2", "u2", "f2", ">f4", "c8"]]
    arrays += [ramp(4, 5), ramp(2, 3, 4, 5), (ramp(3, 4, 5) * 1e-6 - 1e-4).astype("f2")]
    names = [f"{i}.map{'.gz' * (i == 2)}" for i in range(len(arrays))]
    for name, array in zip(names, arrays, strict=True):
        with mrcfile.new(name, array, "gzip" if name.endswith("gz") else None) as file:
            file.voxel_size = 1.5, 2, 3
            file.set_extended_header(np.zeros(13, "V1"))
    images = load(*names)
    run(*(f"read {name} ! write ours{name}" for name in names))
    for name, array, image in zip(names, arrays, images, strict=True):
        require_voxels(image, np.float32(array) if array.dtype == "f2" else array)
        same(image.GetSpacing()[:3], [1.5, 2, 3][: array.ndim])
        complaints = io.StringIO()
        assert mrcfile.validate(f"ours{name}", complaints), complaints.getvalue()
        with mrcfile.open(f"ours{name}") as file:
            same(file.data, array)
            same(file.voxel_size.tolist()[:2], [1.5, 2])
            assert name.endswith("gz") or array.dtype == "c8" or file.header.dmax == array.max()


def test_mrc_keeps_a_crystals_cell_and_order_of_axes():
    sitk.WriteImage(sitk.GetImageFromArray(ramp(3, 4, 5)), "a.mrc")
    patch("a.mrc", 16, "<6i6f3i", 1, 2, 3, 10, 10, 10, 10, 20, 30, 90, 90, 120, 3, 1, 2)
    steps = np.transpose([[0, 0, 3], [1, 0, 0], [-1, 3**0.5, 0]])
    Path("a.mrc").rename("a.unknown")
    run("read a.unknown ! write b.ccp4")
    for image in load("a.unknown", "b.ccp4"):
        same(affine_of(image)[:3], np.column_stack([steps, steps @ [1, 2, 3]]), 1e-5)


def test_mrc_tells_signed_bytes_from_unsigned_ones():
    voxels = ramp(3, 4, 5, dtype="u1")
    sitk.WriteImage(sitk.GetImageFromArray(voxels), "a.mrc")
    patch("a.mrc", 76, "<2f", 0, -1)
    require_voxels(*load("a.mrc"), voxels)
    patch("a.mrc", 108, "<i", 20140)
    require_voxels(*load("a.mrc"), voxels.view("i1"))
    patch("a.mrc", 152, "<2i", 1146047817, 0)
    require_voxels(*load("a.mrc"), voxels)


def test_mrc_says_why_it_refuses():
    sitk.WriteImage(placed(ramp(3, 4, 5), is_turned=True), "a.nrrd")
    refuses("read a.nrrd ! write a.mrc", "turned")
    refuses("read a.nrrd ! cast f64 ! write a.mrc", "not f64")
    faults = [(8, 4, "truncated"), (8, 2**31 - 1, "truncated"), (12, 101, "4 bits")]
    for offset, value, cause in [*faults, (64, 2, "no order"), (92, -4, "negative")]:
        sitk.WriteImage(placed(ramp(3, 4, 5)), "a.mrc")
        patch("a.mrc", offset, "<i", value)
        refuses("read a.mrc", cause)


# ---- MGH ----


def test_mgh_and_nibabel():
    nibabel = peer("nibabel")
    affine = np.array([[0, 0, -2, 5], [0.6, -1.2, 0, -7], [0.8, 0.9, 0, 11], [0, 0, 0, 1]])
    arrays = [ramp(5, 4, 3, dtype=dtype) for dtype in ["u1", "i2", "u2", "i4"]]
    arrays += [ramp(5, 4, 3, 2, dtype="f4"), ramp(5, 4, 3, 2)]
    names = [f"{i}.mg{'zh'[i % 2]}" for i in range(len(arrays))]
    for name, array in zip(names, arrays, strict=True):
        written = nibabel.MGHImage(array, affine)
        written.header["tr"] = 2500
        written.to_filename(name)
    images = load(*names)
    run(*(f"read {name} ! write ours{name}" for name in names))
    for name, array, image in zip(names, arrays, images, strict=True):
        require_voxels(image, array.T)
        same(affine_of(image), TO_LPS @ affine, 1e-5)
        same(image.GetSpacing()[3:], [2.5] * (array.ndim - 3))
        ours = nibabel.load(f"ours{name}")
        assert ours.get_data_dtype().name == array.dtype.name
        same(ours.dataobj, array)
        same(ours.affine, affine, 1e-5)
        same(ours.header.get_zooms()[3:], [2500] * (array.ndim - 3))


def test_mgh_has_components_as_frames_and_a_default_grid():
    sitk.WriteImage(placed(ramp(2, 4, 6, 3), True), "a.nrrd")
    run("read a.nrrd ! write a.mgh")
    patch("a.mgh", 28, ">h", 0)
    (image,) = load("a.mgh")
    require_voxels(image, np.moveaxis(ramp(2, 4, 6, 3), -1, 0))
    same((TO_LPS @ affine_of(image))[:3], [[-1, 0, 0, 3], [0, 0, 1, -1], [0, -1, 0, 2]])


def test_mgh_says_why_it_refuses():
    sitk.WriteImage(placed(ramp(3, 4, 5)), "a.nrrd")
    refuses("read a.nrrd ! cast f64 ! write a.mgz", "not f64")
    run("read a.nrrd ! write a.mgh")
    whole = Path("a.mgh").read_bytes()
    Path("cut.mgz").write_bytes(gzip.compress(whole)[:-30])
    refuses("read cut.mgz", "truncated")
    faults = [(16, 2**30, "truncated"), (12, 2**30, "truncated"), (20, 2, "type 2")]
    for offset, value, cause in [*faults, (0, 2, "no MGH"), (30, 0, "no spacing")]:
        Path("a.mgh").write_bytes(whole)
        patch("a.mgh", offset, ">i", value)
        Path("a.mgz").write_bytes(gzip.compress(Path("a.mgh").read_bytes()))
        refuses("read a.mgz", cause)


if __name__ == "__main__":
    report(globals())
