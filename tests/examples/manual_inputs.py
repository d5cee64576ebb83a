"""The files and Python variables that the manual's blocks take for granted."""

import shutil
import struct
import subprocess

# With the name that configure gives the library which a file needs.
PIPELINES = {
    None: """
        draw_shepp_logan size=24 spacing=10 name=head ! shift_scale shift=-1 scale=1000
            ! cast i16 name=ct ! write ct.mha , @ct ! write chest.mha , @ct ! write 'chest scan.mha'
        , @head ! write a.mha , @head ! write x.mha , @head ! write moving.mha
        , @head ! square name=b ! write b.mha , @b ! write y.mha , @b ! write fixed.mha
        , @head ! compose in1=@head in2=@head ! write field.mha
        , constant size=512,512 spacing=0.7
            ! expression 'index[0] ? -1024 : 3071' output_pixel_type=i16 ! write slice.mha""",
    "NIFTI": "read ct.mha ! write ct.nii.gz",
    "PNG": "read a.mha ! cast u8 ! write slice%03d.png",
    "TIFF": """
        constant 900 size=16,16 output_pixel_type=u16 ! write flat.tif
        , constant 10 size=16,16 output_pixel_type=u16 ! write dark.tif
        , constant 500 size=16,16,180 output_pixel_type=u16 ! write view%04d.tif""",
}

AFFINE = """Transform: AffineTransform_double_3_3
Parameters: 0 1 0 -1 0 0 0 0 1 5 0 0
FixedParameters: 0 0 0
"""

PYTHON_VARIABLES = """
import numpy as np
import voxgraft
frames = np.ones((3, 16, 16), np.float32)
first_frame, result_array = frames[0], np.empty_like(frames[0])
"""


def dicom_slice(series):
    """Two pixels of a CT, with implicit types and no preamble."""
    shorts = {0x2: 1, 0x10: 1, 0x11: 2, 0x100: 16, 0x101: 16, 0x102: 15, 0x103: 0}
    elements = {
        (0x8, 0x16): b"1.2.840.10008.5.1.4.1.1.2\0",
        (0x20, 0xE): b"1.2.%d\0" % series,
        (0x28, 0x4): b"MONOCHROME2 ",
        (0x7FE0, 0x10): bytes(4),
        **{(0x28, element): struct.pack("<H", value) for element, value in shorts.items()},
    }
    return b"".join(
        struct.pack("<HHI", *tag, len(value)) + value for tag, value in sorted(elements.items())
    )


def make_inputs(folder, docs, features):
    for feature, words in PIPELINES.items():
        if feature is None or feature in features:
            subprocess.run(
                ["voxgraft", "run", "-f", "-"], input=words.encode(), cwd=folder, check=True
            )
    (folder / "affine.tfm").write_text(AFFINE)
    (folder / "scan.bin").write_bytes(bytes(1024 + 2 * 128 * 128 * 64))
    (folder / "dicom_folder").mkdir()
    for series in (1, 2):
        (folder / f"dicom_folder/{series}.dcm").write_bytes(dicom_slice(series))
    shutil.copyfile(docs / "examples/laplacian.c", folder / "laplacian.c")
