#!/usr/bin/env python3
"""Transform files go between SimpleITK and us, and those of ANTs and Slicer are read."""

import struct
from pathlib import Path

from peers import np, peer, refuses, report, run, same, sitk

RANDOM = np.random.default_rng(1)
BOTH = ["Translation", "Scale", "ScaleLogarithmic", "Affine", "Euler", "Similarity"]
ONLY_3D = ["QuaternionRigid", "Versor", "VersorRigid", "ScaleVersor", "ScaleSkewVersor"]


def shaken(transform):
    transform.SetParameters([p + RANDOM.uniform(-0.2, 0.2) for p in transform.GetParameters()])
    return transform


def linear(name, dimension):
    transform = sitk.Transform(dimension, getattr(sitk, "sitk" + name))
    transform.SetFixedParameters(RANDOM.uniform(3, 7, len(transform.GetFixedParameters())))
    return shaken(transform)


def field_image(dimension):
    shape = (*(7, 8, 9)[-dimension:], dimension)
    image = sitk.GetImageFromArray(RANDOM.uniform(-1, 1, shape), True)
    direction = np.eye(dimension)
    direction[:2, :2] = [[0.8, -0.6], [0.6, 0.8]]
    image.SetDirection(direction.ravel())
    image.SetSpacing((1.5, 1.25, 2)[:dimension])
    image.SetOrigin((1, -3, -1)[:dimension])
    return image


def field(dimension):
    return sitk.DisplacementFieldTransform(field_image(dimension))


def spline(dimension):
    return shaken(sitk.BSplineTransformInitializer(field_image(dimension), [2] * dimension))


def chain(n):
    """It has over ten entries, whose names do not sort as their numbers do."""
    parts = [field(n), linear("Affine", n), spline(n), field(n)]
    return sitk.CompositeTransform(parts + [linear("Euler", n) for _ in range(8)])


def every_kind():
    kinds = [linear(name, 3) for name in ONLY_3D]
    kinds.append(shaken(sitk.ComposeScaleSkewVersor3DTransform()))
    for n in 2, 3:
        kinds += [linear(name, n) for name in ["Identity", *BOTH]]
        kinds += [field(n), spline(n), chain(n)]
    return kinds


def read_by_itk(path):
    """ReadTransform itself fails for the classes that SimpleITK has no wrapper of."""
    return sitk.SimpleITK._SimpleITK.ReadTransform(path)


def require_same_map(path, wanted, tolerance=1e-12):
    got = read_by_itk(path)
    for point in RANDOM.uniform(0, 8, (8, wanted.GetDimension())):
        same(got.TransformPoint(point), wanted.TransformPoint(point), tolerance)
    return got


def convert(*pairs):
    run(*(f"write_transform {target} transform={source}" for source, target in pairs))


def exchange(theirs, ours):
    kinds = every_kind()
    if theirs == "mat":  # ITK leaves a composite's parts out
        kinds = [one for one in kinds if one.GetName() != "CompositeTransform"]
    for i, transform in enumerate(kinds):
        sitk.WriteTransform(transform, f"itk{i}.{theirs}")
    convert(*((f"itk{i}.{theirs}", f"ours{i}.{ours}") for i in range(len(kinds))))
    for i, transform in enumerate(kinds):
        got = require_same_map(f"ours{i}.{ours}", transform)
        kind = transform.GetTransformEnum()
        is_plain_scale = (kind, transform.GetDimension()) == (sitk.sitkScaleLogarithmic, 2)
        assert got.GetTransformEnum() == (sitk.sitkScale if is_plain_scale else kind)


def test_from_h5_to_text():
    exchange("h5", "tfm")


def test_from_text_to_mat():
    exchange("tfm", "mat")


def test_from_mat_to_text():
    exchange("mat", "txt")


def test_from_text_to_h5():
    exchange("tfm", "h5")


def test_a_field_is_an_image_too():
    for extension in "mha", "nrrd", "nii.gz":
        for n in 2, 3:
            image = sitk.Cast(field_image(n), sitk.sitkVectorFloat32)
            sitk.WriteImage(image, f"warp.{extension}")
            convert((f"warp.{extension}", "a.tfm"), (f"warp.{extension}", f"copy.{extension}"))
            wanted = sitk.DisplacementFieldTransform(sitk.Cast(image, sitk.sitkVectorFloat64))
            require_same_map("a.tfm", wanted, 1e-5)
            copy = sitk.ReadImage(f"copy.{extension}")
            same(sitk.GetArrayFromImage(copy), sitk.GetArrayFromImage(image))
            same(copy.GetDirection(), image.GetDirection(), 1e-6)


def test_a_field_in_itks_hdf5():
    image = field_image(3)
    sitk.WriteImage(image, "warp.h5")
    convert(("warp.h5", "a.tfm"))
    require_same_map("a.tfm", sitk.DisplacementFieldTransform(image))


def matrix(name, values, order="<", precision="f4"):
    code = (1000 if order == ">" else 0) + (10 if precision == "f4" else 0)
    header = struct.pack(order + "5i", code, len(values), 1, 0, len(name) + 1)
    return header + name.encode() + b"\0" + np.array(values, order + precision).tobytes()


def test_ants_affine_of_floats_in_either_byte_order():
    wanted = linear("Affine", 3)
    for order in "<>":
        given = matrix("AffineTransform_float_3_3", wanted.GetParameters(), order)
        fixed = matrix("fixed", wanted.GetFixedParameters(), order, "f8")
        Path("0GenericAffine.mat").write_bytes(given + fixed if order == "<" else fixed + given)
        convert(("0GenericAffine.mat", "a.tfm"))
        require_same_map("a.tfm", wanted, 1e-5)


def test_ants_composite_of_floats_with_the_old_names():
    h5py = peer("h5py")
    parts = {"Affine": linear("Affine", 3), "GaussianSmoothingOnUpdateDisplacementField": field(3)}
    with h5py.File("Composite.h5", "w") as file:
        file["TransformGroup/0/TransformType"] = [b"CompositeTransform_float_3_3"]
        for i, (name, part) in enumerate(parts.items(), 1):
            group = file.create_group(f"TransformGroup/{i}")
            group["TransformType"] = [f"{name}Transform_float_3_3".encode()]
            group["TranformFixedParameters"] = part.GetFixedParameters()
            values = np.float32(part.GetParameters())
            group.create_dataset("TranformParameters", data=values, compression="gzip")
    convert(("Composite.h5", "a.tfm"))
    require_same_map("a.tfm", sitk.CompositeTransform(list(parts.values())), 1e-5)

    with h5py.File("Composite.h5", "a") as file:
        file.move("TransformGroup/2", "TransformGroup/3")
    refuses("invert_transform Composite.h5", "TransformGroup/2")
    with h5py.File("Composite.h5", "a") as file:
        file.move("TransformGroup/3", "TransformGroup/2")
        del file["TransformGroup/2/TranformParameters"]
        file.create_dataset("TransformGroup/2/TransformParameters", (10**9,), "f8", chunks=True)
    refuses("invert_transform Composite.h5", "truncated")


def test_itks_further_classes():
    classes = [("CenteredAffine", 3, 15, 3), ("CenteredEuler3D", 3, 9, 3)]
    classes += [("CenteredRigid2D", 2, 5, 0), ("CenteredSimilarity2D", 2, 6, 0)]
    classes += [("FixedCenterOfRotationAffine", 3, 12, 3), ("ScalableAffine", 3, 12, 3)]
    for name, n, count, fixed in classes:
        values, centre = (" ".join(map(str, RANDOM.uniform(0.5, 1, k))) for k in (count, n))
        fixed = centre if fixed else ""
        entry = f"Transform: {name}Transform_double_{n}_{n}\nFixedParameters: {fixed}\n"
        Path("a.tfm").write_text(f"#Insight Transform File V1.0\n{entry}Parameters: {values}\n")
        convert(("a.tfm", "b.tfm"))
        require_same_map("b.tfm", read_by_itk("a.tfm"))


def test_says_why_another_kind_of_file_is_refused():
    sitk.WriteTransform(chain(3), "chain.mat")
    np.savetxt("flirt.mat", np.eye(4))
    Path("later.mat").write_bytes(b"MATLAB 5.0 MAT-file".ljust(200))
    Path("huge.mat").write_bytes(struct.pack("<5i", 0, 2**30, 1, 0, 2) + b"a\0")
    Path("slicer.tfm").write_text("Transform: InverseBSplineTransform_double_3_3\n")
    np.save("fsl.npy", np.zeros((3, 4, 4, 4)))
    causes = {"chain.mat": "parts are missing", "flirt.mat": "FSL", "later.mat": "-v4"}
    causes |= {"huge.mat": "truncated", "slicer.tfm": "Slicer", "fsl.npy": "component for each"}
    for name, cause in causes.items():
        refuses(f"invert_transform {name}", name, cause)


def test_a_field_of_points_is_not_taken_for_displacements():
    nibabel = peer("nibabel")
    marks = {"SPM": ("descrip", "Deformation"), "NiftyReg": ("intent_name", "NREG_TRANS")}
    for maker, (key, value) in marks.items():
        image = nibabel.Nifti1Image(np.ones((4, 4, 4, 1, 3), "f4"), np.eye(4))
        image.header[key] = value
        image.to_filename("y.nii")
        refuses("write_transform a.tfm transform=y.nii", maker)


def test_a_failed_run_replaces_no_transform():
    Path("a.tfm").write_text("earlier")
    chains = "make_transform euler name=t , write_transform a.tfm transform=@t"
    refuses(f"{chains} , write_transform b.xyz transform=@t", "b.xyz")
    assert [one.read_text() for one in Path().iterdir()] == ["earlier"]


if __name__ == "__main__":
    report(globals())
