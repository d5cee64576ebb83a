"""Arrays in and out, on every device."""

import weakref

import numpy as np
import voxgraft
from helpers import Foreign, Unversioned, counting, no_transfers, raises, ramp, same

DEVICES = ["cpu", "sim", "cuda"]


def test_any_layout_gives_the_right_result():
    array = ramp(4, 6)
    unaligned = np.frombuffer(b"\0" + array.tobytes(), np.float32, offset=1)
    views = [array.T, array[::-1, ::2], np.broadcast_to(array[0], (3, 6))]
    for given in [*views, array.astype(">f4"), unaligned]:
        same(voxgraft.square(given), given * given)
        raises(ValueError, "cannot be written", np.asarray, voxgraft.writable(given))
    for given in views[:2]:
        same(voxgraft.square(Foreign(given)), given * given)


def test_a_view_keeps_its_owner_alive():
    for export in [np.asarray, np.from_dlpack, lambda image: np.from_dlpack(Unversioned(image))]:
        array = ramp(4)
        owner, view = weakref.ref(array), export(voxgraft.asimage(array))
        assert np.shares_memory(view, array)
        del array
        same(view, ramp(4))
        assert owner() is not None
        del view
        assert owner() is None
    array = ramp(4)
    owner, unconsumed = weakref.ref(array), voxgraft.asimage(Unversioned(array)).__dlpack__()
    del array, unconsumed
    assert owner() is None


def test_exports_are_read_only_unless_asked():
    image = voxgraft.square(ramp(4))
    assert not np.asarray(image).flags.writeable
    if np.lib.NumpyVersion(np.__version__) >= "2.3.0":
        assert not np.from_dlpack(image, device="cpu").flags.writeable
        assert np.from_dlpack(image.writable(), device="cpu").flags.writeable
        np.from_dlpack(image, device="cpu", copy=True)[:] = 7
    same(image, ramp(4) ** 2)


def test_read_only_memory_is_never_written():
    array = ramp(4)
    array.flags.writeable = False
    same(voxgraft.square(array), array * array)
    raises(ValueError, "read-only", np.asarray, voxgraft.writable(array))
    raises(ValueError, "read-only", voxgraft.Pipeline().source(ramp(4)).bind, array)
    raises(BufferError, "read-only", voxgraft.asimage(array).__dlpack__)


def test_no_write_is_lost_or_seen_too_early():
    image = voxgraft.square(ramp(4))
    earlier, later = voxgraft.square(image), voxgraft.square(voxgraft.Pipeline().source(image))
    voxels = np.asarray(image.writable())
    for value in (2, 3):
        voxels[:] = value
        result, updated = voxgraft.square(image), later.update()
        voxels[:] = 5
        same(result, np.full(4, value * value, np.float32))
        same(updated, np.asarray(result))
    del voxels
    same(later.update(), np.full(4, 25, np.float32))
    same(earlier, ramp(4) ** 4)


def test_a_chain_of_our_images_is_lazy_and_fuses():
    image = voxgraft.square(ramp(4))
    with counting(0, "filters_run"):
        result = voxgraft.sqrt(image) * 2 + 1
    with counting(voxgraft.device().kind != "cpu", "launches"):
        same(result, ramp(4) * 2 + 1)


def test_dlpack_stays_on_the_device():
    image = voxgraft.square(ramp(4))
    with no_transfers():
        result = voxgraft.square(Foreign(image))
    assert result.device is voxgraft.device()
    same(result, ramp(4) ** 4)
