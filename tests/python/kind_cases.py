"""Complex arrays beside NumPy's, and kinds in files beside SimpleITK's."""

import pickle

import numpy as np
import voxgraft
from helpers import Foreign, need, raises, ramp, same

DEVICES = ["cpu", "sim", "cuda"]


def noise(dtype, seed=0, exponents=(0, 1)):
    random = np.random.default_rng(seed)
    values = random.normal(0, 2, (5, 40, 2)) @ [1, 1j]
    return (values * 2.0 ** random.integers(*exponents, values.shape)).astype(dtype)


def close(got, wanted, units=4):
    """Within so many units of the modulus's last place, wherever the result fits."""
    got, limits = np.asarray(got), np.finfo(np.asarray(got).dtype)
    assert got.shape == wanted.shape and np.iscomplexobj(got) == np.iscomplexobj(wanted)
    fits = np.maximum(abs(wanted.real), abs(wanted.imag)) < limits.max
    error = abs(got[fits] - wanted[fits])
    assert fits.any() and (error <= units * limits.eps * abs(wanted[fits]) + limits.tiny).all()


def test_complex_arrays_come_and_go_as_complex():
    for dtype in np.complex64, np.complex128:
        array = noise(dtype)
        for given in array, array.T, array[::2, ::-3], Foreign(array), Foreign(array[:, ::2]):
            image, wanted = voxgraft.asimage(given), getattr(given, "array", given)
            assert (image.kind, image.dtype, image.shape) == ("complex", dtype, wanted.shape)
            same(image.copy(), wanted)
            same(np.from_dlpack(image.copy().to("cpu")), wanted)
            same(pickle.loads(pickle.dumps(image)), wanted)
    parts = voxgraft.asimage(array, kind="vector")
    same(parts, np.stack([array.real, array.imag], -1))
    same(voxgraft.asimage(parts, kind="complex"), array)
    raises(voxgraft.ArgumentError, "does not fit", voxgraft.asimage, parts, kind="colour")
    raises(voxgraft.MismatchError, "vectors of complex", voxgraft.asimage, array, vector=True)


def test_operators_are_numpys():
    a, b, real = noise(np.complex64), noise(np.complex128, 1), ramp(5, 40) + 1
    images = [voxgraft.asimage(one) for one in (a, b, real)]
    for formula in [
        lambda z, w, x: (z * w + 2) / x - 1.5j,
        lambda z, w, x: (x - z) / w,
        lambda z, w, x: 1 / -z,
        lambda z, w, x: (2 - z) * (1 + 2j),
        lambda z, w, x: abs(z) * 1j,
        lambda z, w, x: w**0.3 * 2**w,
        lambda z, w, x: x.astype(np.complex128),
    ]:
        got, wanted = np.asarray(formula(*images)), formula(a, b, real)
        assert got.dtype == wanted.dtype
        np.testing.assert_allclose(got, wanted, rtol=2e-6)
    same(images[0] == complex(a[0, 0]), np.uint8(a == a[0, 0]))
    raises(voxgraft.ArgumentError, "complex", lambda: images[0] < 1)
    raises(voxgraft.MismatchError, "complex", images[0].astype, np.float32)


def test_a_result_that_fits_comes_out_right_at_any_scale():
    for dtype, most in (np.complex64, 125), (np.complex128, 1021):
        z, w = (noise(dtype, seed, (-most, most)) for seed in (1, 2))
        top = np.finfo(dtype).max
        z[0, :4] = [top * (0.9 + 0.9j), top * (0.9 + 0.9j), top * (0.93 + 0.39j), 2]
        w[0, :4] = [top * (0.9 - 0.9j), 1 + 1j, 1.12 + 0.46j, np.inf]
        exact_z, exact_w = z.astype(np.clongdouble), w.astype(np.clongdouble)
        with np.errstate(all="ignore"):
            close(voxgraft.divide(z, w), exact_z / exact_w)
            close(voxgraft.multiply(z, w), exact_z * exact_w)
            close(voxgraft.abs(z), abs(exact_z))
            close(voxgraft.sqrt(z), np.sqrt(exact_z))
            close(voxgraft.log(z), np.log(exact_z))
            small = noise(dtype)
            small[0, 0] = np.log(top) + 0.2 + 0.8j
            close(voxgraft.exp(small), np.exp(small.astype(np.clongdouble)))


def test_files_keep_kinds_as_simpleitk_sees_them():
    sitk = need("SimpleITK")
    array = noise(np.complex64)
    colour = voxgraft.asimage(ramp(2, 3, 4, 3, dtype=np.uint8), vector=True, kind="colour")
    tensor = voxgraft.asimage(ramp(2, 3, 4, 6), vector=True, kind="symmetric_tensor")
    for image, extensions in [
        (voxgraft.asimage(array), ["nrrd", "nii", "nii.gz"]),
        (colour, ["nrrd", "nii", "vtk", "tif"]),
        (tensor, ["nrrd", "nii", "nii.gz"]),
    ]:
        for path in ["kinds." + extension for extension in extensions]:
            voxgraft.write(image, path=path)
            assert voxgraft.read(path).kind == image.kind, path
            same(voxgraft.read(path), np.asarray(image))
            if image is not tensor:  # which SimpleITK cannot read
                same(sitk.GetArrayFromImage(sitk.ReadImage(path)), np.asarray(image))
    planes = np.fromfile("kinds.nii", np.float32, offset=352).reshape(6, -1)
    same(planes[:, 0], np.float32([0, 1, 3, 2, 4, 5]))  # xx, yx, yy, zx, zy, zz
    sitk.WriteImage(sitk.GetImageFromArray(array), "kinds.nrrd")
    voxgraft.write(voxgraft.read("kinds.nrrd"), path="kinds.npy")
    same(np.load("kinds.npy"), array)
    same(voxgraft.asimage(sitk.GetImageFromArray(array)), array)
