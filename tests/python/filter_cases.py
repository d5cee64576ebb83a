"""Functions, operators and pipelines. No device is involved in them, so they run on the CPU."""

import ast
import copy
import inspect
import operator
import sys
import threading
from pathlib import Path

import numpy as np
import voxgraft
from helpers import counting, limited, raises, ramp, same

DEVICES = ["cpu"]


def test_the_gradient_pipeline():
    volume = voxgraft.asimage(ramp(3, 4, 5, dtype=np.uint8), spacing=(0.5, 1, 2), origin=7)
    voxgraft.write(volume, Path("volume.mha"))
    gradient = voxgraft.forward_difference_gradient(
        voxgraft.cast(voxgraft.read("volume.mha"), "f32")
    )
    assert (gradient.shape, gradient.size) == ((3, 4, 5, 3), (5, 4, 3))
    assert (gradient.spacing, gradient.origin) == ((0.5, 1, 2), (7, 7, 7))
    same(np.asarray(gradient)[1, 1, 1], np.float32([2, 5, 10]))


def test_every_filter_has_help_and_a_stub():
    stubs = ast.parse(Path(voxgraft.__file__).with_name("filters.pyi").read_text())
    names = {node.name for node in stubs.body if isinstance(node, ast.FunctionDef)}
    assert names == {name for name in vars(voxgraft.filters) if name[0] != "_"} > {"and_", "fdk"}
    assert inspect.signature(voxgraft.discrete_gaussian).parameters["maximum_error"].default == 0.01
    assert "The square of sigma" in voxgraft.discrete_gaussian.__doc__


def test_errors_are_exceptions_at_the_call():
    own = voxgraft.asimage(ramp(2, 3)).copy()
    for kind, words, call in [
        (ValueError, "variance", lambda: voxgraft.discrete_gaussian(own, varianse=1)),
        (ValueError, "outside", lambda: voxgraft.discrete_gaussian(own, -1)),
        (ValueError, "null", lambda: voxgraft.read("a\0b")),
        (ValueError, "spacing", lambda: voxgraft.asimage(own, spacing=0)),
        (ValueError, "complex", lambda: voxgraft.median(np.zeros(2, complex))),
        (ValueError, "empty", lambda: voxgraft.abs(np.zeros((0, 2)))),
        (ValueError, "5 axes", lambda: voxgraft.abs(np.zeros((1,) * 5))),
        (voxgraft.MismatchError, "3 x 2", lambda: own + voxgraft.asimage(ramp(3, 2)).copy()),
        (OSError, "missing.mha", lambda: voxgraft.read("missing.mha")),
        (AttributeError, "median", lambda: voxgraft.mediann),
        (TypeError, "by name", lambda: voxgraft.abs(own, own)),
    ]:
        raises(kind, words, call)


def test_parameters_keep_their_values():
    large = 2**63 + 1
    same(voxgraft.add(np.zeros(1, np.uint64), constant=large), np.uint64([large]))
    same(voxgraft.flip(ramp(2, 3), [True, np.False_]), ramp(2, 3)[:, ::-1])
    assert voxgraft.cast(ramp(2), "u8").dtype == voxgraft.cast(ramp(2), np.uint8).dtype == np.uint8
    moved = voxgraft.resample(ramp(2, 3), transform=voxgraft.Transform.translation([1, 0]))
    same(moved, np.float32([[1, 2, 0], [4, 5, 0]]))
    assert voxgraft.compare(ramp(4), in1=ramp(4) + 2)["rmse"] == 2


def test_a_displacement_field_is_copied():
    field = np.zeros((2, 3, 2), np.float32) + np.float32([1, 0])
    transform = voxgraft.Transform.displacement_field(field)
    field[...] = 0
    same(voxgraft.resample(ramp(2, 3), transform=transform), np.float32([[1, 2, 0], [4, 5, 0]]))


def test_a_geometry_view_by_view():
    views = [voxgraft.Projection(600, 1200, 90 * i, projection_offset=(8, -3)) for i in range(4)]
    geometry = voxgraft.Geometry(views, detector_radius=900)
    orbit = "orbit:views=4,sid=600,sdd=1200,proj_iso_x=8,proj_iso_y=-3,rad_cyl=900"
    grid = {"size": (7, 5, 4), "spacing": (40, 40, 1)}
    wanted = np.asarray(voxgraft.project_shepp_logan(geometry=orbit, **grid))
    assert wanted.any()
    same(voxgraft.project_shepp_logan(geometry=geometry, **grid), wanted)
    geometry.write("scan.xml")
    assert "<GantryAngle>270</GantryAngle>" in Path("scan.xml").read_text()
    with raises(voxgraft.ArgumentError, "source_offset has 3 values"):
        voxgraft.Geometry([voxgraft.Projection(600, 1200, 0, source_offset=(1, 2, 3))])


def test_a_table_is_a_dict_of_columns():
    labels = np.uint64([[7, 2**63 + 1, 7], [7, 7, 2**63 + 1]])
    table = voxgraft.label_statistics(labels, ramp(2, 3))
    same(table["label"], np.uint64([7, 2**63 + 1]))
    same(table["count"], np.int64([4, 2]))
    same(table["mean"], np.float64([2.25, 3]))


def test_operators_agree_with_numpy():
    array = ramp(2, 3, dtype=np.uint8) + 1
    image = voxgraft.asimage(array, spacing=2)
    for name in ["add", "sub", "mul", "truediv", "lt", "ge", "eq", "ne"]:
        apply = getattr(operator, name)
        for other in [3, -0.5, array[::-1], array.astype(np.float32)]:
            for got, wanted in [
                (apply(image, other), apply(array, other)),
                (apply(other, image), apply(other, array)),
            ]:
                same(got, wanted.astype(np.uint8) if wanted.dtype == bool else wanted)
                assert got.spacing == (2, 2)
    same(voxgraft.asimage(np.float32([0.1])) == 0.1, np.uint8([1]))
    assert image not in (None, "text")
    same(-image, -array)
    same(abs(-(image**2.0)), array**2.0)
    same((image & 3) | (image ^ image), array & 3)
    rgb = voxgraft.asimage(array, vector=True)
    same((9 - rgb) * array / 2, (9 - array) * array / 2)


def test_comparisons_keep_64_bits():
    for dtype, first in [(np.uint64, 2**63), (np.int64, -(2**62))]:
        labels = np.arange(3, dtype=dtype) + dtype(first)
        image = voxgraft.asimage(labels)
        same(image == first + 1, np.uint8([0, 1, 0]))
        same(image > dtype(first), np.uint8([0, 1, 1]))
        same(image < labels[::-1], np.uint8([1, 0, 0]))


def test_seeds_must_have_the_images_dimension():
    volume = np.ones((2, 2, 2), np.uint8)
    same(voxgraft.connected_threshold(volume, seed_list=[(0, 0, 0), (1, 1, 1)]), volume)
    with raises(voxgraft.ArgumentError, "the dimension 2"):
        voxgraft.connected_threshold(volume, seed_list=[(0, 0), (1, 1), (0, 1)])


def test_lists_of_points_are_not_regrouped():
    corners = np.array([(0, 0), (1, 0), (0, 1)])
    fit = voxgraft.landmark_based_transform_initializer
    found = fit(fixed_landmarks=corners, moving_landmarks=corners + 2)
    assert np.allclose(found(corners), corners + 2)
    with raises(voxgraft.Error, "the landmarks have the dimension 2, and in0 has 3"):
        fit(np.ones((2, 2, 2)), fixed_landmarks=corners, moving_landmarks=corners)
    with raises(voxgraft.Error, "the points have the dimension 2, and the transform has 3"):
        voxgraft.transform_points(transform=voxgraft.Transform.euler([0, 0, 1]), points=corners)
    with raises(voxgraft.ArgumentError, "seed_points2 have the dimension 2, and must have 3"):
        voxgraft.colliding_fronts(
            np.ones((2, 2, 2)), seed_points1=[(0, 0, 0)], seed_points2=corners
        )


def test_a_call_on_an_array_is_computed_at_once():
    array = ramp(4)
    results = [voxgraft.asimage(array) * 1, voxgraft.change_information(array, output_spacing=2)]
    array[:] = 0
    for result in results:
        same(result, ramp(4))


def test_a_long_or_forked_chain_is_right():
    image = voxgraft.asimage(np.ones(2)).copy()
    for _ in range(200):
        image = image + image
    same(image, np.full(2, 2.0**200))
    same(voxgraft.rescale_intensity(voxgraft.asimage(ramp(2)).copy()) + 1, np.float32([1, 256]))


def test_a_pipeline_runs_what_has_changed():
    pipeline, array, target = voxgraft.Pipeline(), ramp(4), np.zeros(4, np.float32)
    source = pipeline.source(voxgraft.asimage(array).copy())
    mean = voxgraft.statistics(source).measured("mean")
    last = voxgraft.shift_scale(source * 2, shift=mean)
    first = last.update()
    with counting(0, "filters_run"):
        last.update()
    raises(ValueError, "scale", last.set, scael=2)
    last.set(scale=2).bind(target)
    source.set_image(array)
    pipeline.update()
    same(target, (array * 2 + 1.5) * 2)
    array[:] = 1
    same(last.update(), np.full(4, 6, np.float32))
    same(first, ramp(4) * 2 + 1.5)
    text = voxgraft.Pipeline("constant size=2,2 ! add constant=3 ! statistics name=s")
    assert text["s"].update()["sum"] == 12


def test_other_threads_run_during_an_update():
    pipeline = voxgraft.Pipeline("constant size=256,256,256 ! bilateral domain_sigma=4 name=slow")
    slow, done = pipeline["slow"], threading.Event()

    def cancel():
        while not done.wait(0.01):
            pipeline.cancel()

    thread = threading.Thread(target=cancel)
    thread.start()
    try:
        raises(voxgraft.CancelledError, "", slow.update)
    finally:
        done.set()
        thread.join()


def test_an_image_shows_itself_and_can_be_copied():
    image = voxgraft.asimage(ramp(3, 4, 5), spacing=2, direction=np.eye(3)[::-1])
    assert image._repr_png_().startswith(b"\x89PNG")
    twin = copy.deepcopy(image)
    same(twin, ramp(3, 4, 5))
    same(twin.direction, np.eye(3)[::-1])
    assert repr(twin) == "<Image 5 x 4 x 3 of float32, spacing (2.0, 2.0, 2.0), on cpu>"


def test_a_failed_import_releases_the_array():
    array = np.zeros((1,) * 6)
    before = sys.getrefcount(array)
    raises(ValueError, "axes", voxgraft.asimage, array)
    assert sys.getrefcount(array) == before


def test_a_limit_cuts_a_job_into_pieces():
    volume = voxgraft.asimage(ramp(64, 64, 64))
    whole = np.array(voxgraft.flip(volume, flip_axes=(0, 0, 1)))
    voxgraft.write(volume, "volume.mha")
    pipeline = voxgraft.Pipeline("read volume.mha ! flip flip_axes=0,0,1 ! write flipped.mha")
    with limited(1 << 18):
        pipeline.update()
        raises(MemoryError, "out of host memory", voxgraft.read("volume.mha").compute)
    assert "pieces" in pipeline.explain()
    same(voxgraft.read("flipped.mha"), whole)
