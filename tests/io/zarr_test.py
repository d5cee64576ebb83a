#!/usr/bin/env python3
"""zarr-python reads the stores that we write, and we read its own."""

import itertools
import json
import sys
import warnings
from pathlib import Path

sys.dont_write_bytecode = True
try:
    import numcodecs
    import numpy as np
    import zarr
    from microscopy import near, ramp, read, rearranged, refused, report, run, same, source
    from zarr import codecs
except ImportError:
    print("1..0 # SKIP needs zarr and NumPy")
    sys.exit(0)

TESTS = []
test = TESTS.append
TYPES = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
AXES = {"t": {"type": "time", "unit": "millisecond"}, "c": {"type": "channel"}}


def array(voxels, name="a.zarr", **options):
    options.setdefault("chunks", (2, 3, 4)[-voxels.ndim :])
    made = zarr.create_array(
        name, shape=voxels.shape, dtype=voxels.dtype, overwrite=True, **options
    )
    made[...] = voxels
    return name


def pyramid(levels, axes, version, name="a.zarr", **more):
    """Each level is an array, a scale and a translation."""
    space = {"type": "space", "unit": "micrometer"}
    image = {"axes": [{"name": n, **AXES.get(n, space)} for n in axes], "datasets": [], **more}
    group = zarr.open_group(name, mode="w", zarr_format=version)
    for number, (voxels, scale, translation) in enumerate(levels):
        steps = [
            {"type": "scale", "scale": scale},
            {"type": "translation", "translation": translation},
        ]
        image["datasets"].append({"path": f"s{number}", "coordinateTransformations": steps})
        array(
            voxels, f"{name}/s{number}", chunks=(1, 2, 3, 4, 4)[-len(axes) :], zarr_format=version
        )
    about = {"multiscales": [image]}
    group.attrs.update({"ome": about} if version == 3 else about)
    return name


def edit(path, **changes):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | changes))


@test
def zarr_reads_ours():
    kinds = itertools.product((2, 3), ("none", "gzip", "zstd", "blosc"))
    for turn, (version, compressor) in enumerate(kinds):
        shape, axes = [((2, 3, 6, 7, 2), "tzyxc"), ((35, 5, 7), "zyx"), ((6, 7, 3), "yxc")][
            turn % 3
        ]
        voxels = ramp(*shape, dtype=TYPES[turn + 2])
        words = [f"zarr_format={version}", *[f"compressor={compressor}"] * (compressor != "none")]
        read_it = source(voxels, shape[-1] if "c" in axes else 1)
        run(*read_it, "spacing=0.25", "origin=-3", "!", "write", "a.zarr", *words)
        group = zarr.open_group("a.zarr", mode="r")
        about = group.attrs["ome"] if version == 3 else group.attrs["multiscales"][0]
        assert about["version"] == {2: "0.4", 3: "0.5"}[version]
        image = about["multiscales"][0] if version == 3 else about
        names = "".join(axis["name"] for axis in image["axes"])
        assert names == "".join(n for n in "tczyx" if n in axes), names
        assert image["axes"][-1]["unit"] == "millimeter"
        (dataset,) = image["datasets"]
        scale, translation = dataset["coordinateTransformations"]
        assert scale["scale"] == [1 if n == "c" else 0.25 for n in names]
        assert translation["translation"] == [0 if n == "c" else -3 for n in names]
        stored = group[dataset["path"]]
        assert compressor in (str(stored.compressors).lower() if stored.compressors else "none")
        same(rearranged(stored[...], names, axes), voxels)


@test
def a_level_finds_its_group_two_folders_up():
    group = zarr.open_group("a.zarr", mode="w")
    group.create_array("scale0/image", data=ramp(6, 7))
    steps = [{"type": "scale", "scale": [2, 3]}]
    datasets = [{"path": "scale0/image", "coordinateTransformations": steps}]
    group.attrs["ome"] = {"multiscales": [{"axes": ["y", "x"], "datasets": datasets}]}
    for name in ("a.zarr", "a.zarr/scale0/image"):
        near(read(name).spacing, [3, 2])


@test
def every_type_is_read():
    for turn, dtype in enumerate([*TYPES, "?", "f2", "c8", "c16"]):
        voxels = ramp(3, 4, 5, dtype=dtype) * (1 + 2j if dtype[0] == "c" else True)
        name = array(voxels, zarr_format=2 + turn % 2, compressors=None)
        if dtype[0] == "c":
            voxels = np.stack([voxels.real, voxels.imag], -1)
        same(read(name).voxels, voxels.astype({"?": "u1", "f2": "f4"}.get(dtype, voxels.dtype)))


@test
def version_2_is_read():
    voxels = ramp(3, 4, 5)
    for options in (
        {"compressors": numcodecs.Zlib(), "order": "F"},
        {"compressors": numcodecs.GZip(), "chunk_key_encoding": {"name": "v2", "separator": "/"}},
        {"compressors": numcodecs.Zstd(), "chunks": (9, 9, 9)},
        {"compressors": numcodecs.Blosc("lz4", shuffle=numcodecs.Blosc.BITSHUFFLE)},
    ):
        same(read(array(voxels.astype(">u2"), zarr_format=2, **options)).voxels, voxels)
        edit("a.zarr/.zarray", dimension_separator=None)
        same(read("a.zarr").voxels, voxels)


@test
def version_3_is_read():
    voxels = ramp(3, 4, 5)
    turned = [codecs.TransposeCodec(order=(2, 0, 1)), codecs.TransposeCodec(order=(1, 0, 2))]
    for options in (
        {"filters": turned[:1], "serializer": codecs.BytesCodec(endian="big")},
        {"filters": turned, "chunks": (2, 2, 2)},
        {"compressors": [codecs.GzipCodec(), codecs.Crc32cCodec()]},
        {"compressors": codecs.BloscCodec(), "chunk_key_encoding": {"name": "v2"}},
        {"chunk_key_encoding": {"name": "default", "separator": "."}},
        {"chunks": (1, 2, 2), "shards": (2, 4, 4)},
        {"chunks": (1, 2, 2), "shards": {"shape": (2, 2, 6), "index_location": "start"}},
    ):
        same(read(array(voxels, **options)).voxels, voxels)


@test
def chunks_that_are_left_out_have_the_fill_value():
    for dtype, fill, options in (
        ("i2", -7, {"shards": (4, 3, 8)}),
        ("f4", np.nan, {"zarr_format": 2}),
        ("f8", -np.inf, {}),
        ("u8", 2**64 - 1, {}),
    ):
        voxels = np.full((5, 4, 5), fill, dtype)
        voxels[3, 1, 1] = 1
        same(read(array(voxels, fill_value=fill, **options)).voxels, voxels)


@test
def a_level_of_a_pyramid_is_picked():
    fine, coarse = ramp(2, 3, 4, 6, 8), ramp(2, 3, 4, 3, 4) + 5
    levels = [(fine, [50, 1, 2, 0.5, 0.25], [0] * 5), (coarse, [50, 1, 2, 1, 0.5], [0, 0, 4, 2, 1])]
    for version in (2, 3):
        shared = [{"type": "scale", "scale": [1, 1, 10, 1, 1]}]
        name = pyramid(levels, "tczyx", version, coordinateTransformations=shared)
        same(read(name).voxels, rearranged(fine, "TCZYX"))
        for got in (read(name, "level=1"), read(f"{name}/s1/")):
            same(got.voxels, rearranged(coarse, "TCZYX"))
            near(got.spacing, [0.5e-3, 1e-3, 20e-3, 0.05])
            near(got.origin, [1e-3, 2e-3, 40e-3, 0])
    refused("the pyramid has 2", name, "level=2")
    refused("only from an OME-Zarr", "result.mha", "level=1")


@test
def axes_go_by_their_names():
    voxels = ramp(4, 5, 6)
    for axes, wanted in (("xyz", voxels.T), ("cyx", np.moveaxis(voxels, 0, -1)), ("tyx", voxels)):
        same(read(pyramid([(voxels, [1] * 3, [0] * 3)], axes, 2)).voxels, wanted)
        same(read(array(voxels, dimension_names=list(axes))).voxels, wanted)
    padded = [(voxels[None, None, :1], [1] * 5, [0] * 5)]
    same(read(pyramid(padded, "tczyx", 3)).voxels, voxels[0])


@test
def early_pyramids_have_five_axes_and_no_scale():
    group = zarr.open_group("a.zarr", mode="w", zarr_format=2)
    group.attrs["multiscales"] = [{"datasets": [{"path": "0"}, {"path": "1"}]}]
    for level, width in enumerate((8, 4)):
        group.create_array(str(level), data=ramp(1, 2, 3, width, width))
    got = read("a.zarr", "level=1")
    same(got.voxels, rearranged(ramp(2, 3, 4, 4), "CZYX"))
    near(got.spacing, [2, 2, 1])


@test
def a_group_of_images_lists_them():
    zarr.open_group("a.zarr", mode="w", zarr_format=2).attrs["bioformats2raw.layout"] = 3
    levels = [(ramp(5, 6), [1, 1], [0, 0])]
    pyramid(levels, "yx", 2, "a.zarr/0")
    same(read("a.zarr").voxels, ramp(5, 6))
    pyramid(levels, "yx", 2, "a.zarr/1")
    refused("members to the path: 0 1", "a.zarr")


@test
def a_store_streams_into_itself():
    voxels = ramp(70, 64, 64)
    array(voxels, chunks=(40, 32, 32))
    run("--memory", "200K", "read", "a.zarr", "!", "flip", "0,0,1", "!", "write", "a.zarr")
    same(zarr.open_array("a.zarr/0")[...], voxels[::-1])


@test
def damage_is_named():
    for options in (
        {"compressors": None},
        {"compressors": codecs.GzipCodec()},
        {"compressors": codecs.ZstdCodec()},
        {"compressors": codecs.BloscCodec()},
        {"shards": (4, 6, 8)},
    ):
        array(ramp(3, 4, 5), **options)
        chunk = Path("a.zarr/c/0/0/0")
        chunk.write_bytes(chunk.read_bytes()[:-5])
        refused("c/0/0/0': ", "a.zarr")
        refused("truncated", "a.zarr")
    chunk.unlink()
    chunk.symlink_to("absent")
    refused("c/0/0/0", "a.zarr")
    Path("a.zarr/zarr.json").write_text('{"zarr_format": 3, "sha')
    refused("truncated", "a.zarr")
    Path("a.zarr/zarr.json").unlink()
    refused("no Zarr store", "a.zarr")


@test
def what_is_not_read_is_named():
    for cause, changes in {
        "lz4": {"compressor": {"id": "lz4"}},
        "delta": {"filters": [{"id": "delta"}]},
        "<U3": {"dtype": "<U3"},
        "limit of a chunk": {"chunks": [2**30] * 3},
        "67108864 chunks": {"shape": [2**20] * 3},
        "has no chunk": {"shape": [2**14] * 3, "chunks": [256] * 3},
    }.items():
        edit(array(np.zeros((3, 4, 5), "u2"), zarr_format=2) + "/.zarray", **changes)
        refused(cause, "a.zarr")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    report(TESTS)
