#!/usr/bin/env python3
"""tifffile reads the stacks that we write, and we read its own, ImageJ's and OME's."""

import itertools
import os
import sys
from pathlib import Path

sys.dont_write_bytecode = True
try:
    import numpy as np
    import tifffile
    from microscopy import near, ramp, read, rearranged, refused, report, run, same, source
except ImportError:
    print("1..0 # SKIP needs tifffile and NumPy")
    sys.exit(0)

TESTS = []
test = TESTS.append


def tiff(voxels, name="a.tif", **options):
    tifffile.imwrite(name, voxels, **{"photometric": "minisblack", **options})
    return name


def imagej(voxels, axes="ZYX", **entries):
    return tiff(voxels, imagej=True, resolution=(4, 5), metadata={"axes": axes, **entries})


def ome(body, uuid="urn:uuid:1"):
    return f'<?xml version="1.0"?><OME UUID="{uuid}">{body}</OME>'


def pixels(planes, z=2, c=2, more=""):
    sizes = f'SizeX="7" SizeY="6" SizeZ="{z}" SizeC="{c}" SizeT="1" {more}'
    return f'<Image><Pixels DimensionOrder="XYZCT" {sizes}>{planes}</Pixels></Image>'


def described(voxels, description, name="a.tif"):
    return tiff(voxels, name, description=description, metadata=None)


@test
def axes_come_in_any_order():
    voxels = ramp(2, 3, 4, 6, 7)
    for order, name in itertools.product(itertools.permutations("TZC"), ("a.tif", "a.ome.tif")):
        axes = "".join(order) + "YX"
        same(read(tiff(voxels, name, metadata={"axes": axes})).voxels, rearranged(voxels, axes))


@test
def ome_sizes_have_units():
    sizes = {"PhysicalSizeX": 0.2, "PhysicalSizeY": 250, "PhysicalSizeYUnit": "nm"}
    sizes |= {"PhysicalSizeZ": 15, "PhysicalSizeZUnit": "Å"}
    sizes |= {"TimeIncrement": 2, "TimeIncrementUnit": "min"}
    name = tiff(ramp(2, 5, 6, 7), "a.ome.tif", metadata={"axes": "TZYX", **sizes})
    near(read(name).spacing, [0.2e-3, 0.25e-3, 1.5e-6, 120])
    near(read(tiff(ramp(5, 6, 7), name, metadata={"axes": "TYX", **sizes})).spacing[2], 120)
    latin = ome(pixels("", 2, 1, 'PhysicalSizeX="3" PhysicalSizeXUnit="µm"')).encode("latin-1")
    near(read(described(ramp(2, 6, 7), latin)).spacing[0], 3e-3)


@test
def ome_colours_are_one_channel():
    voxels = ramp(2, 6, 7, 3, dtype="u1")
    name = tiff(voxels, "a.ome.tif", photometric="rgb", metadata={"axes": "ZYXS"})
    same(read(name).voxels, voxels)


@test
def ome_images_are_picked():
    images = {"overview": ramp(4, 5, dtype="u1"), "cells": ramp(3, 6, 7)}
    with tifffile.TiffWriter("a.ome.tif") as file:
        for name, voxels in images.items():
            about = {"Name": name, "axes": "ZYX"[-voxels.ndim :]}
            file.write(voxels, photometric="minisblack", metadata=about)
    refused('2: "cells"', "a.ome.tif")
    refused("no such image", "a.ome.tif", "series=3")
    same(read("a.ome.tif", "series=1").voxels, images["overview"])
    same(read("a.ome.tif", "series=cells").voxels, images["cells"])
    refused("only OME-TIFF", tiff(ramp(6, 7)), "series=1")


@test
def ome_planes_lie_where_the_xml_says():
    pages = ramp(4, 6, 7)
    planes = "".join(
        f'<TiffData IFD="{3 - i}" FirstZ="{i // 2}" FirstC="{i % 2}"/>' for i in range(4)
    )
    got = read(described(pages, ome(pixels(planes)))).voxels
    same(got, rearranged(pages[::-1].reshape(2, 2, 6, 7), "ZCYX"))
    refused("truncated", described(pages[:3], ome(pixels(planes))))
    refused("4 of 6 planes", described(pages, ome(pixels(planes, z=3))))
    refused("pages of 7 x 6", described(pages[:, :5], ome(pixels(planes))))
    refused("OME-XML", described(pages, ome(pixels(planes))[:-9]))


@test
def an_ome_set_is_read_from_any_of_its_files():
    planes = "".join(
        f'<TiffData FirstC="{c}"><UUID FileName="{c}.tif">urn:uuid:{c}</UUID></TiffData>'
        for c in range(3)
    )
    whole, voxels = pixels(planes, c=3, more='PhysicalSizeZ="4"'), ramp(3, 2, 6, 7)
    Path("set.companion.ome").write_text(ome(whole, "urn:uuid:9"))
    bodies = whole, *(f'<BinaryOnly MetadataFile="{n}"/>' for n in ("0.tif", "set.companion.ome"))
    for c, body in enumerate(bodies):
        described(voxels[c], ome(body, f"urn:uuid:{c}"), f"{c}.tif")
    for c in range(3):
        got = read(f"{c}.tif")
        same(got.voxels, rearranged(voxels, "CZYX"))
        near(got.spacing[2], 4e-3)
    same(read("%d.tif").voxels, voxels)
    described(voxels[2], ome(bodies[2], "urn:uuid:7"), "2.tif")
    refused("another set", "0.tif")
    os.remove("set.companion.ome")
    refused("set.companion.ome", "2.tif")
    os.remove("2.tif")
    refused("2.tif", "0.tif")
    os.remove("1.tif")
    os.rename("0.tif", "renamed.tif")
    same(read("renamed.tif").voxels, voxels[0])


@test
def shapes_are_kept():
    for shape in ((2, 5, 6, 7), (1, 5, 1, 6, 7), (5, 6, 7, 1), (2, 3, 1, 7)):
        for options in ({}, {"truncate": True}, {"compression": "zlib"}):
            got = read(tiff(ramp(*shape), **options)).voxels
            same(got.squeeze(), ramp(*shape).squeeze())
    five = ramp(2, 3, 4, 6, 7)
    same(read(tiff(five)).voxels, rearranged(five, "TZCYX"))
    same(
        read(tiff(five, truncate=True, metadata={"axes": "TCZYX"})).voxels,
        rearranged(five, "TCZYX"),
    )
    same(read(tiff(five, metadata={"axes": "TZYXC"})).voxels, five)
    same(read(described(ramp(6, 6, 7), "shape=(2,3,6,7)")).voxels, ramp(2, 3, 6, 7))
    same(read(described(ramp(5, 6, 7), '{"shape": [2, 3, 6, 7]}')).voxels, ramp(5, 6, 7))
    refused("6 axes", tiff(ramp(2, 2, 2, 2, 6, 7)))


@test
def arrays_in_a_row_are_stacked():
    for voxels in (ramp(3, 6, 7), ramp(3, 2, 6, 7)):
        with tifffile.TiffWriter("a.tif") as file:
            for part in voxels:
                file.write(part, photometric="minisblack")
        same(read("a.tif").voxels, voxels)


@test
def every_half_float_is_read():
    halves = np.arange(1 << 16, dtype="u2").view("f2").reshape(2, 128, 256)
    for options in ({"byteorder": ">"}, {"tile": (48, 48), "compression": "zlib"}):
        same(read(tiff(halves, **options)).voxels, halves.astype("f4"))


@test
def imagej_calibrates_values():
    x = ramp(2, 6, 7)
    same(read(imagej(x, cf=0, c0=-32768.0, c1=1.0)).voxels, (x.astype("i4") - 32768).astype("i2"))
    same(read(imagej(x, cf=0, c0=-1024.0, c1=1.0)).voxels, x.astype("i4") - 1024)
    same(read(imagej(x.astype("i2") - 9, cf=0, c0=-32768, c1=1)).voxels, x.astype("i2") - 9)
    same(read(imagej(x.astype("f4"), cf=0, c0=5, c1=2)).voxels, x.astype("f4"))
    v = x.astype(float)
    for function, values in {
        2: 0.5 + 0.25 * v + 3 * v**2 + 2 * v**3,
        4: 0.5 * np.exp(0.25 * v),
        5: 0.5 * v**0.25,
        7: 2 - 1.5 / (1 + (v / 3) ** 0.25),
        21: np.log10(255 / v),
    }.items():
        near(read(imagej(x.astype("u1"), cf=function, c0=0.5, c1=0.25, c2=3, c3=2)).voxels, values)
    about = {"axes": "ZCYX", "cf": 0, "c0": 0.5, "c1": 2}
    run_of_pages = tiff(ramp(3, 2, 6, 7), imagej=True, truncate=True, metadata=about)
    near(read(run_of_pages).voxels, rearranged(ramp(3, 2, 6, 7), "ZCYX") * 2 + 0.5)
    colours = {"photometric": "palette", "colormap": ramp(3, 256)}
    about["axes"] = "ZYX"
    near(read(tiff(x.astype("u1"), imagej=True, metadata=about, **colours)).voxels, x * 2 + 0.5)
    refused("cf=15", imagej(x, cf=15))
    refused("c1", imagej(x, cf=0, c0=1))


@test
def imagej_has_units_and_an_origin():
    for unit, size in {"\\u00C5": 1e-7, "micron": 1e-3, "furlong": 1, "pixel": 1}.items():
        got = read(imagej(ramp(5, 6, 7), unit=unit, spacing=2, xorigin=4, yorigin=-10, zorigin=1))
        near(got.spacing / size, [0.25, 0.2, 2])
        near(got.origin / size, [-1, 2, -2])
    got = read(imagej(ramp(2, 5, 6, 7), "TZYX", unit="mm", zunit="um", finterval=50, tunit="ms"))
    near(got.spacing, [0.25, 0.2, 1e-3, 0.05])
    got = read(imagej(ramp(5, 6, 7), "TYX", spacing=7, zorigin=3, finterval=2))
    near([got.spacing[2], got.origin[2]], [2, 0])


@test
def tifffile_reads_our_hyperstacks():
    for turn, (axes, channels, dtype) in enumerate(
        [
            ("YXC", 2, "u1"),
            ("ZYXC", 3, "u2"),
            ("ZYXC", 9, "f4"),
            ("TZYXC", 3, "u1"),
            ("TZYX", 1, "i2"),
        ]
    ):
        dimension = len(axes.rstrip("C"))
        voxels = ramp(*(2, 5, 6, 7)[-dimension:], *[channels] * (channels > 1), dtype=dtype)
        spacing, origin = [0.5, 0.25, 2, 3][:dimension], [1, -2, 8, 0][:dimension]
        grid = [
            f"{k}={','.join(map(str, v))}" for k, v in (("spacing", spacing), ("origin", origin))
        ]
        for name, compress in (("a.tif", turn % 2), ("a.ome.tif", 1 - turn % 2)):
            words = ["hyperstack=1"] * (name == "a.tif" and axes == "ZYXC")
            run(
                *source(voxels, channels), *grid, "!", "write", name, f"compress={compress}", *words
            )
        for name, kind in (("a.tif", "imagej"), ("a.ome.tif", "ome")):
            with tifffile.TiffFile(name) as file:
                series = file.series[0]
                assert series.kind == kind and sorted(series.axes) == sorted(axes), series
                same(rearranged(series.asarray(), series.axes), voxels)
                assert kind != "ome" or 'PhysicalSizeY="250"' in file.ome_metadata
            got = read(name)
            same(got.voxels, voxels)
            near(got.spacing, spacing)
        near(read("a.tif").origin, origin)


@test
def bytes_are_colours_unless_told_otherwise():
    voxels = ramp(2, 6, 7, 3, dtype="u1")
    for words, axes in (((), "ZYXS"), (("hyperstack=1",), "ZCYX")):
        run(*source(voxels, 3), "!", "write", "a.tif", *words)
        with tifffile.TiffFile("a.tif") as file:
            assert file.series[0].axes == axes
            same(rearranged(file.asarray(), axes), voxels)


@test
def only_channels_get_pages_unasked():
    voxels = ramp(2, 6, 7, 5, dtype="u2")
    run(*source(voxels, 5), "!", "write", "vectors.tif")
    run("read", "vectors.tif", "!", "write", "channels.tif", "hyperstack=1")
    for name, axes in (("vectors.tif", "ZYXS"), ("channels.tif", "ZCYX")):
        run("read", name, "!", "cast", "f32", "!", "write", "copy.tif")
        with tifffile.TiffFile("copy.tif") as file:
            assert file.series[0].axes == axes
            same(rearranged(file.asarray(), axes), voxels.astype("f4"))


if __name__ == "__main__":
    report(TESTS)
