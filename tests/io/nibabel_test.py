#!/usr/bin/env python3
"""What nibabel finds in our copies of its NIfTI files, and we in those. Reports in TAP."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import nibabel as nib
    import numpy as np
except ImportError:
    print("1..0 # SKIP needs nibabel")
    sys.exit(0)

SCANNER = np.array([[0, -2, 0, 10], [1.5, 0, 0, -20], [0, 0, 3, 30], [0, 0, 0, 1]])
SHEARED = np.array([[1.2, 0.3, 0, -90], [0, 2.2, 0.4, -120], [0, 0, 3.5, -70], [0, 0, 0, 1]])
TO_LPS = np.diag([-1, -1, 1, 1])


def voxgraft(*words):
    done = subprocess.run(
        [os.environ["VOXGRAFT"], *map(str, words)], capture_output=True, text=True
    )
    if "this build lacks" in done.stderr:
        print("1..0 # SKIP built without NIfTI")
        sys.exit(0)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run(*words):
    voxgraft("run", "--device", "cpu", *words)


def info(path):
    return json.loads(voxgraft("info", "--json", path))


def placing(path):
    found, matrix = info(path), np.eye(4)
    matrix[:3, :3] = np.reshape(found["direction"], (3, 3)) * found["spacing"]
    matrix[:3, 3] = found["origin"]
    return TO_LPS @ matrix


def ramp(*shape):
    return np.arange(np.prod(shape), dtype="f4").reshape(shape)


def copied(image):
    nib.save(image, "a.nii")
    run("read", "a.nii", "!", "write", "b.nii")
    return nib.load("b.nii")


def description_intent_and_extensions_survive():
    contents = [(6, b"a\nnote"), (4, b"<AFNI/>!"), (40, bytes(range(256)) + b"x")]
    for kind, order, name, between in [
        (nib.Nifti1Image, "<", "nii.gz", "nii"),
        (nib.Nifti1Pair, ">", "hdr", "hdr"),
        (nib.Nifti2Image, "<", "nii", "nrrd"),
    ]:
        image = kind(ramp(3, 4, 5), SCANNER, kind.header_class(endianness=order))
        image.header.set_intent("f test", (2.5, 0.1), "effect")
        image.header["descrip"], image.header["aux_file"] = "d" * 80, "colours.lut"
        image.header.extensions.extend(nib.nifti1.Nifti1Extension(*one) for one in contents)
        nib.save(image, f"a.{name}")
        run("read", f"a.{name}", "!", "cast", "f64", "!", "write", f"c.{between}")
        run("read", f"c.{between}", "!", "write", f"b.{name}")
        copy = nib.load(f"b.{name}")
        assert np.array_equal(copy.get_fdata(), ramp(3, 4, 5))
        for field in "descrip", "aux_file", "intent_code", "intent_name", "intent_p1":
            assert copy.header[field] == image.header[field], field
        assert [(one.get_code(), one.content) for one in copy.header.extensions] == contents
    assert info("a.nii.gz")["metadata"]["nifti_intent_p2"] == "0.1"


def the_dicom_extension_needs_asking_for():
    image = nib.Nifti1Image(ramp(3, 4, 5), SCANNER)
    image.header.extensions.append(nib.nifti1.Nifti1Extension(2, b"\x10\0\x10\0PN\6\0Secret"))
    nib.save(image, "a.nii")
    run(
        "read",
        "a.nii",
        "name=a",
        "!",
        "write",
        "b.nii",
        ",",
        "@a",
        "!",
        "write",
        "c.nii",
        "dicom_tags=1",
    )
    assert b"Secret" not in Path("b.nii").read_bytes()
    assert Path("c.nii").read_bytes()[348:] == Path("a.nii").read_bytes()[348:]


def both_forms_survive_with_their_codes():
    for qform_code, sform_code, sform, grid in [
        (4, 4, SCANNER, SCANNER),
        (0, 2, SCANNER, SCANNER),
        (3, 0, SCANNER, SCANNER),
        (1, 4, SHEARED, SCANNER),
        (1, 1, SHEARED, SHEARED),
        (0, 4, SHEARED, SHEARED),
        (0, 0, SCANNER, TO_LPS @ np.diag([1.5, 2, 3, 1])),
    ]:
        image = nib.Nifti1Image(ramp(3, 4, 5), None)
        image.header.set_qform(SCANNER, qform_code)
        image.header.set_sform(sform, sform_code)
        copy = copied(image).header
        assert (copy["qform_code"], copy["sform_code"]) == (qform_code, sform_code)
        assert not qform_code or np.allclose(copy.get_qform(), SCANNER, atol=1e-5)
        assert not sform_code or np.allclose(copy.get_sform(), sform, atol=1e-5)
        for name in "a.nii", "b.nii":
            assert np.allclose(placing(name), grid, atol=1e-5), (name, qform_code, sform_code)


def a_template_space_can_follow_onto_another_grid():
    image = nib.Nifti1Image(ramp(3, 4, 5), None)
    image.header.set_qform(SCANNER, 1)
    image.header.set_sform(SHEARED, 4)
    crop = ["name=a", "!", "crop", "1,0,0", "!"]
    nib.save(image, "a.nii")
    run("read", "a.nii", *crop, "copy_metadata", "in1=@a", "!", "write", "b.nii")
    header, shift = nib.load("b.nii").header, nib.affines.from_matvec(np.eye(3), [1, 0, 0])
    assert header["sform_code"] == 4 and np.allclose(header.get_sform(), SHEARED @ shift, atol=1e-4)


def displacements_go_back_to_ras():
    image = nib.Nifti1Image(ramp(3, 4, 5, 1, 3), SCANNER)
    image.header.set_intent(1006)
    copy = copied(image)
    assert copy.header["intent_code"] == 1006
    assert np.array_equal(copy.get_fdata(), image.get_fdata())


def analyze_is_scaled_as_spm_does():
    nib.save(nib.AnalyzeImage(ramp(3, 4, 5).astype("i2"), np.eye(4)), "a.hdr")
    with open("a.hdr", "r+b") as header:
        header.seek(112)
        header.write(np.float32([0.25, -1]).tobytes())
    run("read", "a.hdr", "!", "write", "b.nii")
    copy = nib.load("b.nii")
    assert np.array_equal(copy.get_fdata(), nib.load("a.hdr").get_fdata())
    assert copy.get_fdata().max() == 59 * 0.25 - 1 and copy.header["sform_code"] == 1


def main():
    tests = [
        description_intent_and_extensions_survive,
        the_dicom_extension_needs_asking_for,
        both_forms_survive_with_their_codes,
        a_template_space_can_follow_onto_another_grid,
        displacements_go_back_to_ras,
        analyze_is_scaled_as_spm_does,
    ]
    os.environ["VOXGRAFT"] = os.path.abspath(os.environ["VOXGRAFT"])
    for number, test in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            try:
                test()
                print("ok", number, "-", test.__name__)
            except AssertionError as failure:
                print(
                    "not ok", number, "-", test.__name__, "\n#", str(failure).replace("\n", "\n# ")
                )
    print(f"1..{len(tests)}")


if __name__ == "__main__":
    main()
