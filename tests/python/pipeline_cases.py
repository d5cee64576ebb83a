"""Updates read what the arrays hold now, and leave earlier results and refused calls alone."""

import os

import numpy as np
import voxgraft
from helpers import Foreign, counting, need, raises, ramp, same

DEVICES = ["cpu", "sim", "cuda"]


def test_a_source_of_any_layout_is_read_anew():
    unaligned = np.frombuffer(bytearray(97), np.float32, offset=1).reshape(4, 6)
    for voxels in [ramp(4, 6, 3)[..., 0], ramp(6, 4).T, ramp(4, 6).astype(">f4"), unaligned]:
        givens = [voxels, voxgraft.asimage(voxels, spacing=2)]
        if voxels.dtype.isnative and voxels.flags.aligned:
            givens.append(voxgraft.asimage(Foreign(voxels), spacing=2))
        for given in givens:
            squared = voxgraft.square(voxgraft.Pipeline().source(given))
            for value in (2, 3):
                voxels[:] = wanted = ramp(4, 6) + value
                same(squared.update(), wanted**2)
                same(voxgraft.square(given), wanted**2)
            assert squared.spacing == voxgraft.asimage(given).spacing


def test_a_source_that_moves_its_voxels_is_read_anew():
    values, tensor = [np.float32(1)] * 4, Foreign(ramp(4))
    pipeline = voxgraft.Pipeline()
    first, second = (voxgraft.square(pipeline.source(one)) for one in (values, tensor))
    pipeline.update()
    values[:], tensor.array = [np.float32(3)] * 4, ramp(4) + 1
    same(first.update(), np.full(4, 9, np.float32))
    same(second.update(), (ramp(4) + 1) ** 2)
    tensor.array = ramp(5)
    raises(voxgraft.MismatchError, "shape", second.update)


def test_a_source_from_vtk_is_read_anew():
    maker = need("vtkmodules.vtkImagingSources").vtkImageNoiseSource()
    squared = None
    for length in (4, 900):
        maker.SetWholeExtent(1, length, 0, 0, 0, 0)
        maker.Update()
        if squared is None:
            squared = voxgraft.square(voxgraft.Pipeline().source(maker.GetOutput()))
        assert squared.update().size == (length, 1, 1)


def test_a_bare_array_takes_the_grid_beside_it_or_before_it():
    first = voxgraft.asimage(ramp(2, 3, 2), vector=True, spacing=2)
    source = voxgraft.Pipeline().source(first)
    total = voxgraft.add(source, ramp(2, 3, 2))
    source.set_image(ramp(2, 3, 2) + 1)
    same(total.update(), 2 * ramp(2, 3, 2) + 1)
    assert (total.spacing, total.components) == ((2, 2), 2)


def test_a_call_that_raises_has_no_effect():
    pipeline, target = voxgraft.Pipeline(), np.zeros(4, np.float32)
    source = pipeline.source(ramp(4))
    last = voxgraft.shift_scale(source, shift=1).bind(target)
    mean = voxgraft.statistics(last).measured("mean")
    raises(ValueError, "compress", voxgraft.write, last, path="refused.mha", compress="yes")
    raises(ValueError, "another", voxgraft.add, source, voxgraft.Pipeline().source(ramp(4)))
    raises(ValueError, "axes", voxgraft.compose, source, ramp(4), np.zeros((1,) * 6))
    raises(ValueError, "scale", last.set, shift=5, scale="large")
    raises(ValueError, "cycle", last.set, shift=5, scale=mean)
    raises(ValueError, "unset", last.set, shift=5, output_pixel_type=None)
    pipeline.update()
    same(target, ramp(4) + 1)
    assert not os.path.exists("refused.mha")
    same(last.set(shift=2, scale=3).update(), (ramp(4) + 2) * 3)


def test_collected_results_stay_as_they_were():
    frame, target = ramp(2, 3), ramp(2, 3)
    for make in [
        lambda source: source,
        lambda source: source.astype("f32"),
        lambda source: voxgraft.crop(source, lower_boundary_crop_size=(0, 1)),
        lambda source: voxgraft.change_information(source, output_spacing=2),
        voxgraft.abs,
        lambda source: voxgraft.abs(source).bind(target),
        lambda source: voxgraft.abs(source).bind(target).astype("f32"),
    ]:
        step, results = make(voxgraft.Pipeline().source(frame)), []
        for number in range(4):
            frame[:] = number
            results.append(np.asarray(step.update()) if number == 1 else step.update())
        frame[:] = 9
        make(voxgraft.Pipeline().source(frame)).update()
        assert [np.asarray(one).max() for one in results] == [0, 1, 2, 3]


def test_a_bound_result_that_is_dropped_is_not_copied():
    target = ramp(4)
    step = voxgraft.square(voxgraft.Pipeline().source(ramp(4))).bind(target)
    copies = voxgraft.device("cpu").count("filters_run")
    with counting(3, "filters_run"):
        for _ in range(3):
            step.update()
    if voxgraft.device().kind != "cpu":
        assert voxgraft.device("cpu").count("filters_run") == copies
    last = step.update()
    step.bind(None)
    target[:] = 0
    same(last, ramp(4) ** 2)


def test_a_result_can_be_the_next_source():
    source = voxgraft.Pipeline().source(ramp(4))
    step = voxgraft.square(source).bind(np.zeros(4, np.float32))
    source.set_image(step.update())
    same(step.update(), ramp(4) ** 4)


def test_writing_to_a_result_changes_nothing_else():
    own = voxgraft.asimage(ramp(4)).copy()
    source = voxgraft.Pipeline().source(own)
    for step, wanted in [(voxgraft.square(source), ramp(4) ** 2), (source, ramp(4))]:
        first, second = step.update(), step.update()
        np.asarray(first.writable())[:] = 7
        same(first, np.full(4, 7, np.float32))
        same(second, wanted)
        same(step.update(), wanted)


def test_a_source_cannot_be_bound():
    voxels = ramp(6)
    step = voxgraft.square(voxgraft.Pipeline().source(voxels[:4])).bind(voxels[2:])
    raises(ValueError, "also an input", step.update)
    same(voxels, ramp(6))


def test_a_formula_takes_named_values():
    voxels = np.float32([1, 2, 6])
    same(voxgraft.expression(voxels, gain=3, formula="a * gain"), 3 * voxels)
    source = voxgraft.Pipeline().source(voxels)
    mean = voxgraft.statistics(source).measured("mean")
    centred = voxgraft.expression(source, formula="k * (a - mean)", k=2, mean=mean)
    same(centred.update(), 2 * (voxels - 3))
    same(centred.set(shift=1, formula="a - mean + shift").update(), voxels - 2)
    raises(voxgraft.ArgumentError, "unknown parameter", lambda: centred.set(sift=1, k=0))


def test_a_dict_stands_for_pairs():
    same(voxgraft.change_label(np.uint8([1, 2, 3]), {1: 2, 2: 9}), np.uint8([2, 9, 3]))
