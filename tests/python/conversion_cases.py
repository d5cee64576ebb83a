"""What comes in keeps its grid and its meaning, or is refused."""

import array
import pickle
from types import SimpleNamespace

import numpy as np
import voxgraft
from helpers import Foreign, Unversioned, need, raises, ramp, same

DEVICES = ["cpu"]


def test_a_result_with_measurements_is_a_pair_and_an_image():
    both = voxgraft.connected_component(voxgraft.asimage(np.eye(3, dtype=np.uint8), spacing=2))
    labels, counts = both
    wanted = np.diag(np.uint32([1, 2, 3]))
    assert isinstance(both, tuple) and len(both) == 2 and both[1] == counts == {"object_count": 3}
    assert both.spacing == (2, 2) and repr(both) == repr((labels, counts))
    for image in [both, labels, np.from_dlpack(Foreign(both)), pickle.loads(pickle.dumps(both))]:
        same(image, wanted)
    same(both == 2, np.uint8(wanted == 2))
    same(labels < both, np.zeros((3, 3), np.uint8))
    for doubled in [both * 2, 2 * both, both + both, wanted + both, voxgraft.add(both, both)]:
        same(doubled, 2 * wanted)
    same(voxgraft.compose(both), wanted)
    assert voxgraft.statistics(both)["sum"] == 6
    same(
        voxgraft.otsu_threshold(voxgraft.Pipeline().source(wanted)).update() > 9,
        np.uint8(0 * wanted),
    )


def test_a_list_gives_the_inputs_of_a_filter_that_takes_many():
    voxels = ramp(2, 3)
    image = voxgraft.asimage(voxels, spacing=2)
    source = voxgraft.Pipeline().source(image)
    for pair in [[image, image], (voxels, image)]:
        assert voxgraft.compose(pair).spacing == (2, 2)
    for got in [voxgraft.compose([voxels, voxels]), voxgraft.compose([source, image]).update()]:
        same(got, np.stack([voxels, voxels], -1))
    same(voxgraft.join_series([image, image]), np.stack([voxels, voxels]))
    same(voxgraft.expression([[1.0, 2.0]], formula="2 * a"), np.float64([[2, 4]]))
    same(voxgraft.square([voxels, voxels]), np.stack([voxels, voxels]) ** 2)
    for nested in [[image, image], [[voxels], [image]]]:
        raises(ValueError, "join_series", voxgraft.square, nested)


def test_a_mask_is_not_dropped():
    masked = np.ma.masked_greater(ramp(2, 3), 3)
    image = voxgraft.asimage(ramp(2, 3))
    for call in [voxgraft.statistics, voxgraft.Pipeline().source, image.__add__]:
        for given in [masked, masked.T, [masked, masked]]:
            raises(ValueError, "mask", call, given)
    whole = np.ma.masked_greater(ramp(4), 9)
    measure = voxgraft.statistics(voxgraft.Pipeline().source(whole))
    assert measure.update()["sum"] == 6
    whole[0] = np.ma.masked
    raises(ValueError, "mask", measure.update)


def test_an_image_of_simpleitk_keeps_its_grid():
    sitk = need("SimpleITK")
    for voxels, is_vector in [(ramp(3, 4), False), (ramp(3, 4, 2), True)]:
        theirs = sitk.GetImageFromArray(voxels, isVector=is_vector)
        theirs.SetSpacing((0.5, 3))
        theirs.SetOrigin((10, 20))
        theirs.SetDirection((0, -1, 1, 0))
        ours = voxgraft.add(voxels, theirs)
        same(ours, 2 * voxels)
        corner = ours.origin + ours.direction @ (np.multiply(ours.spacing, (3, 2)))
        assert tuple(corner) == theirs.TransformIndexToPhysicalPoint((3, 2))
    raises(ValueError, "copy", voxgraft.Pipeline().source(ours).bind, theirs)


def test_an_unknown_grid_is_not_dropped():
    face = {"__array_interface__": (voxels := ramp(4)).__array_interface__}
    same(voxgraft.square(SimpleNamespace(**face)), voxels**2)
    for grid in [{"GetSpacing": None}, {"spacing": (2,), "origin": (0,)}]:
        raises(ValueError, "grid", voxgraft.square, SimpleNamespace(**face, **grid))


class Converted:
    """As an array on disk is."""

    def __array__(self, dtype=None, copy=None):
        return ramp(4)


class Copying(Foreign):
    def __dlpack__(self, **options):
        return voxgraft.asimage(self.array).__dlpack__(**options, copy=True)


class WithInterface(Unversioned):
    def __array__(self, dtype=None, copy=None):
        return self.array


class Immutable(Unversioned):
    def __array__(self, dtype=None, copy=None):
        return np.broadcast_to(self.array, self.array.shape)


def test_nothing_is_written_into_a_copy_or_an_immutable_array():
    doubled = voxgraft.Pipeline().source(ramp(4)) * 2
    for target, words in [
        ([np.float32(0)] * 4, "copy"),
        (Converted(), "copy"),
        (Copying(ramp(4)), "copy"),
        (Immutable(ramp(4)), "read-only"),
        (Unversioned(ramp(4)), "does not say"),
    ]:
        raises(ValueError, words, doubled.bind, target)
        raises(ValueError, words, lambda one: np.asarray(voxgraft.writable(one)), target)
    for target in [WithInterface(ramp(4)), array.array("f", [0] * 4)]:
        doubled.bind(target).update()
        same(target, 2 * ramp(4))


def test_an_array_of_jax_is_only_read():
    jax = need("jax")
    ones = jax.device_put(np.ones(4, np.float32), jax.devices("cpu")[0])
    raises(ValueError, "read-only", (voxgraft.Pipeline().source(ones) * 2).bind, ones + 0)
    same(voxgraft.add(ones, ones), np.full(4, 2, np.float32))


def test_astype_never_gives_the_array_itself():
    voxels = ramp(4)
    converted = voxgraft.asimage(voxels).astype(voxels.dtype)
    voxels[:] = 0
    same(converted, ramp(4))
