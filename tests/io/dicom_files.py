"""Makes DICOM files with pydicom, and runs the program on them."""

import os
import subprocess

import numpy as np
import SimpleITK as sitk
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset

AXIAL = [1, 0, 0, 0, 1, 0]
OBLIQUE = [0.6, 0.8, 0, -0.64, 0.48, 0.6]
NORMAL = np.cross(OBLIQUE[:3], OBLIQUE[3:])


class NotBuilt(Exception):
    pass


def ramp(*shape, dtype="u2"):
    return np.arange(np.prod(shape)).reshape(shape).astype(dtype)


def item(**values):
    made = Dataset()
    for keyword, value in values.items():
        setattr(made, keyword, value)
    return made


def image(pixels, kind=uid.MRImageStorage, **values):
    """`pixels` has frames, rows, columns and perhaps colours."""
    bits = 8 * pixels.itemsize
    made = item(
        SOPClassUID=kind,
        SOPInstanceUID=uid.generate_uid(),
        StudyInstanceUID="2.25.1",
        SeriesInstanceUID="2.25.2",
        Modality="MR",
        Rows=pixels.shape[1],
        Columns=pixels.shape[2],
        PixelRepresentation=int(pixels.dtype.kind == "i"),
        BitsAllocated=bits,
        BitsStored=bits,
        HighBit=bits - 1,
        SamplesPerPixel=1,
        PhotometricInterpretation="MONOCHROME2",
        PixelData=pixels.tobytes(),
    )
    if len(pixels) > 1:
        made.NumberOfFrames = len(pixels)
    if pixels.ndim == 4:
        made.update(item(SamplesPerPixel=3, PhotometricInterpretation="RGB", PlanarConfiguration=0))
    made.update(item(**values))
    made.file_meta = FileMetaDataset()
    made.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return made


def at(depth, axes=AXIAL, digits=8):
    place = np.array([10, 20, 30]) + depth * np.cross(axes[:3], axes[3:])
    return {
        "PixelSpacing": [2, 0.5],
        "ImagePositionPatient": place.round(digits).tolist(),
        "ImageOrientationPatient": axes,
    }


def enhanced(pixels, depths, kind=uid.EnhancedMRImageStorage, **measures):
    shared = item(
        PixelMeasuresSequence=[item(PixelSpacing=[2, 0.5], **measures)],
        PlaneOrientationSequence=[item(ImageOrientationPatient=AXIAL)],
    )
    frames = [item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, z])]) for z in depths]
    return image(
        pixels,
        kind,
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=frames,
    )


def save(made, path, implicit=False):
    """In a folder, it gets a name that says nothing of its order."""
    path = path / f"{uid.generate_uid()}.dcm" if path.is_dir() else path
    if implicit:
        made.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    made.save_as(path, enforce_file_format=True)
    return path


def attempt(*words):
    command = [os.environ["VOXGRAFT"], *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    if "this build lacks" in done.stderr:
        raise NotBuilt
    return done


def run(*words):
    done = attempt("run", "--device", "cpu", *words)
    assert done.returncode == 0 and not done.stderr, done.stderr


def refuses(cause, *words):
    done = attempt("run", "--device", "cpu", *words)
    assert done.returncode == 1 and cause in done.stderr, f"'{cause}' is not in: {done.stderr}"


def read(path, *more):
    """What the program reads, as SimpleITK's image."""
    copy = os.path.join(os.environ["COPIES"], "copy.mha")
    run("read", path, *more, "!", "write", copy)
    return sitk.ReadImage(copy)


def same(got, wanted, tolerance=0.0):
    got = sitk.GetArrayFromImage(got) if isinstance(got, sitk.Image) else np.asarray(got)
    assert got.shape == np.shape(wanted), f"the shape is {got.shape}, not {np.shape(wanted)}"
    assert np.allclose(got, wanted, 0, tolerance), f"{got.ravel()[:9]} != {np.ravel(wanted)[:9]}"


def near(got, wanted):
    same(got, wanted, 1e-5)


def same_grid(got, wanted):
    for name in ("GetSize", "GetSpacing", "GetOrigin", "GetDirection"):
        near(getattr(got, name)(), getattr(wanted, name)())
