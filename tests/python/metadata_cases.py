"""Metadata on images, through filters, and beside SimpleITK's."""

import pickle

import numpy as np
import voxgraft
from helpers import need, raises, ramp, same

DEVICES = ["cpu"]
KEYS = {"organ": "l\u00e9ver", "two\nlines": "a\\n\nb"}


def test_it_passes_through_lazy_calls_and_copies():
    plain = voxgraft.asimage(ramp(3, 4)).copy()
    image = voxgraft.asimage(plain, metadata=KEYS)
    lazy = voxgraft.median(image * 2)
    assert lazy.metadata == KEYS and lazy._voxels.call
    for kept in lazy.compute(), image.copy(), image.to("cpu"), pickle.loads(pickle.dumps(image)):
        assert kept.metadata == KEYS
    for dropped in (
        plain,
        plain + image,
        voxgraft.shrink(image, 2),
        voxgraft.asimage(image, spacing=2),
        voxgraft.asimage(lazy, metadata={}),
    ):
        assert dropped.metadata == {}
    assert voxgraft.copy_metadata(plain, image, keys="o*").metadata == {"organ": KEYS["organ"]}
    raises(voxgraft.ArgumentError, "is text", voxgraft.asimage, plain, metadata={"a": 1})
    raises(voxgraft.ArgumentError, "empty", voxgraft.asimage, plain, metadata={"": "a"})
    assert not hasattr(image.metadata, "__setitem__")


def test_a_pipeline_follows_its_sources_and_arrays_their_changes():
    array = ramp(3, 4)
    pipeline = voxgraft.Pipeline()
    source = pipeline.source(voxgraft.asimage(array, metadata=KEYS))
    last = voxgraft.remove_metadata(source + 1, "two*")
    assert last.metadata == {"organ": KEYS["organ"]}
    array += 1
    first = last.update()
    same(first, array + 1)
    view = voxgraft.asimage(first, metadata={"own": "1"})
    source.set_image(array)
    assert last.update().metadata == {}
    np.asarray(view.writable())[:] = 0
    assert first.metadata == {"organ": KEYS["organ"]} and view.metadata == {"own": "1"}


def test_files_keep_it_as_simpleitk_sees_it():
    sitk = need("SimpleITK")
    theirs = sitk.GetImageFromArray(ramp(2, 3, 4))
    wanted = {"Segment0_Name": "a\\b c", "long": "x" * 5000}
    for key, value in {**wanted, "0010|0010": "Secret"}.items():
        theirs.SetMetaData(key, value)
    for extension in "nrrd", "mha":
        sitk.WriteImage(theirs, f"theirs.{extension}")
        read = voxgraft.read(f"theirs.{extension}")
        assert read.metadata["0010|0010"] == "Secret"
        for image in read, theirs:
            awkward = {"Color": "red", "Comment": "x" * 999, "huge": "x" * 40000, "empty": ""}
            image = voxgraft.asimage(image)
            image = voxgraft.asimage(image, metadata={**image.metadata, **awkward})
            voxgraft.write(image, path=f"ours.{extension}")
            back = sitk.ReadImage(f"ours.{extension}")
            assert {key: back.GetMetaData(key) for key in wanted} == wanted
            assert not back.HasMetaDataKey("0010|0010")


def test_bytes_that_are_not_utf_8_survive():
    with open("latin.nrrd", "wb") as file:
        file.write(b"NRRD0004\ntype: uchar\ndimension: 1\nsizes: 1\nencoding: raw\nu:=\xb5m\n\nx")
    metadata = voxgraft.read("latin.nrrd").metadata
    voxgraft.write(voxgraft.asimage(ramp(2), metadata=metadata), path="again.nrrd")
    with open("again.nrrd", "rb") as file:
        assert b"\nu:=\xb5m\n" in file.read()
