#!/usr/bin/env python3
"""We read pydicom's files, and pydicom and SimpleITK read ours. Reports in TAP.
Words on the command line pick the tests whose names hold them."""

import json
import os
import shutil
import struct
import sys
import tempfile
import traceback
from pathlib import Path

sys.dont_write_bytecode = True
try:
    import numpy as np
    import pydicom
    import SimpleITK as sitk
    from dicom_files import (
        NORMAL,
        OBLIQUE,
        NotBuilt,
        at,
        attempt,
        enhanced,
        image,
        item,
        near,
        ramp,
        read,
        refuses,
        run,
        same,
        same_grid,
        save,
    )
    from pydicom import uid
except ImportError:
    print("1..0 # SKIP needs pydicom, SimpleITK and NumPy")
    sys.exit(0)

TESTS = []


def test(function):
    TESTS.append(function)
    return function


def unreadable(cause, path, *more):
    refuses(cause, "read", path, *more, "!", "statistics")


def tags_of(path, *more):
    done = attempt("info", "--json", path, *more)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["metadata"]


# ---- Places ----


@test
def spect_lies_where_its_detector_says(folder):
    pixels, first = ramp(6, 4, 6), np.array([-280, -270, 950])
    made = image(
        pixels,
        uid.NuclearMedicineImageStorage,
        ImageType=["ORIGINAL", "PRIMARY", "RECON TOMO", "EMISSION"],
        PixelSpacing=[4, 4],
        SpacingBetweenSlices=-4.5,
        SliceVector=[1, 2, 3, 4, 5, 6],
        DetectorInformationSequence=[
            item(ImagePositionPatient=first.tolist(), ImageOrientationPatient=OBLIQUE)
        ],
    )
    got = read(save(made, folder, implicit=True))
    same(got, pixels)
    near(got.TransformIndexToPhysicalPoint((0, 0, 5)), first - 22.5 * NORMAL)
    made.update(item(SliceVector=[1, 2, 3] * 2, SpacingBetweenSlices=4.5))  # gated
    same(read(save(made, folder)), pixels.reshape(2, 3, 4, 6))


def csa(**entries):
    header = b"SV10\4\3\2\1" + struct.pack("<II", len(entries), 77)
    for name, values in entries.items():
        header += struct.pack("<64si4siii", name.encode(), len(values), b"DS", 3, len(values), 77)
        for text in (f"{value}\0".encode() for value in values):
            header += struct.pack("<4i", len(text), len(text), 77, len(text))
            header += text + bytes(-len(text) % 4)
    return header


@test
def mosaics_are_cut_into_volumes(folder):
    tiles = ramp(2, 9, 4, 6)
    for number, volume in enumerate(tiles):
        made = image(
            volume.reshape(3, 3, 4, 6).swapaxes(1, 2).reshape(1, 12, 18),
            ImageType=["ORIGINAL", "PRIMARY", "M", "MOSAIC"],
            SpacingBetweenSlices=3,
            AcquisitionTime=f"1200{2 * number:02}.5",
            **at(0),
        )
        bare = save(made, folder / "bare.dcm")
        unreadable("mosaic", bare)
        bare.unlink()
        header = csa(EchoLinePosition=[1], NumberOfImagesInMosaic=[7], SliceNormalVector=[0, 0, -1])
        made.private_block(0x29, "SIEMENS CSA HEADER", create=True).add_new(0x10, "OB", header)
        save(made, folder, implicit=number == 1)
    got = read(folder)
    same(got, tiles[:, 6::-1])
    near(got.GetSpacing(), [0.5, 2, 3, 2])
    near(got.GetOrigin(), [10 + 6 * 0.5, 20 + 4 * 2, 30 - 6 * 3, 0])


@test
def images_in_one_place_make_a_fourth_axis(folder):
    pixels = ramp(2, 2, 3, 4, 6)
    numbers = np.random.default_rng(0).permutation(12).reshape(2, 2, 3)
    for t, echo, z in np.ndindex(2, 2, 3):
        keys = {"TemporalPositionIdentifier": t + 1, "EchoTime": 5 + 20 * echo}
        made = image(pixels[t, echo, z, None], InstanceNumber=int(numbers[t, echo, z]), **keys)
        made.update(item(**at(3 * z)))
        last = save(made, folder)
    same(read(folder), pixels.reshape(4, 3, 4, 6))
    same(read(folder, "volume=2"), pixels[1, 0])
    assert tags_of(folder)["0018|0081"] == "5\\25\\5\\25"
    assert float(tags_of(folder, "volume=1")["0018|0081"]) == 25
    unreadable("no volume 4", folder, "volume=4")
    last.unlink()
    unreadable("is a file missing?", folder)


@test
def diffusion_follows_its_gradients_and_a_cine_its_triggers(folder):
    pixels, gradients = ramp(3, 2, 4, 6), [[0.0, 0, 0], [0, 1.0, 0], [1.0, 0, 0]]
    for v, z in np.ndindex(3, 2):
        weighting = {
            "DiffusionBValue": 800.0 * (v > 0),
            "DiffusionGradientOrientation": gradients[v],
        }
        save(image(pixels[v, z, None], InstanceNumber=(v + z) % 3, **weighting, **at(z)), folder)
    same(read(folder), pixels)
    tags = tags_of(folder)
    assert (tags["0018|9087"], tags["0018|9089"]) == ("0\\800\\800", "0\\0\\0\\0\\1\\0\\1\\0\\0")
    (folder / "cine").mkdir()
    for t in range(3):
        save(image(pixels[t, :1], TriggerTime=40 * t, **at(0)), folder / "cine")
    got = read(folder / "cine")
    same(got, pixels[:, :1])
    near(got.GetSpacing()[3], 0.04)


@test
def enhanced_frames_come_in_any_order(folder):
    pixels, order = ramp(6, 4, 6), [4, 0, 5, 2, 1, 3]
    made = enhanced(pixels[order], [3 * (i % 3) for i in order])
    for frame, i in zip(made.PerFrameFunctionalGroupsSequence, order):
        frame.FrameContentSequence = [item(DimensionIndexValues=[1, i % 3 + 1, i // 3 + 1])]
    same(read(save(made, folder, implicit=True)), pixels.reshape(2, 3, 4, 6))
    turned = [item(ImageOrientationPatient=OBLIQUE)]
    made.PerFrameFunctionalGroupsSequence[2].PlaneOrientationSequence = turned
    unreadable("localizer", save(made, folder))


@test
def rounded_positions_and_duplicates_are_read(folder):
    pixels = ramp(9, 4, 6)
    for z in range(9):
        last = save(image(pixels[z, None], **at(0.625 * z, OBLIQUE, digits=1)), folder)
    shutil.copy(last, folder / "copy")
    save(image(pixels[:1], **at(0, OBLIQUE, digits=1)), folder)  # exported again, with a new UID
    got = read(folder)
    same(got, pixels)
    same(got.GetSpacing(), [0.5, 2, 0.625], 0.01)
    near(got.GetDirection()[2::3], NORMAL)


@test
def uneven_steps_are_refused_stacked_or_resampled(folder):
    depths = np.array([0, 2, 4, 10])
    files = [
        save(image(np.full((1, 2, 3), 10 * z, "i2"), **at(z)), folder / f"at{z}.dcm")
        for z in depths
    ]
    unreadable("widest between 'at4.dcm' and 'at10.dcm'", folder)
    stacked = read(folder, "spacing=1,1,3")
    same(sitk.GetArrayFromImage(stacked)[:, 0, 0], 10 * depths)
    for step, more in ((2, []), (1.5, ["spacing=0.5,2,1.5"])):
        got = read(folder, "resample=true", *more)
        same(sitk.GetArrayFromImage(got)[:, 1, 2], 10 * np.arange(0, 10.1, step))
        near(got.GetSpacing() + got.GetOrigin(), [0.5, 2, step, 10, 20, 30])
    listed = read("\n".join(map(str, files[2::-1])))
    same(sitk.GetArrayFromImage(listed)[:, 0, 0], [0, 20, 40])


@test
def spacing_comes_from_where_each_kind_has_it(folder):
    both = {"PixelSpacing": [0.1, 0.2], "ImagerPixelSpacing": [0.3, 0.4]}
    for kind in (
        uid.ComputedRadiographyImageStorage,
        uid.DigitalXRayImageStorageForPresentation,
        uid.XRayAngiographicImageStorage,
        uid.SecondaryCaptureImageStorage,
        uid.CTImageStorage,
    ):
        path = save(image(ramp(1, 4, 6), kind, **both), folder)
        near(read(path).GetSpacing(), sitk.ReadImage(path).GetSpacing())
    regions = [
        item(
            PhysicalUnitsXDirection=x,
            PhysicalUnitsYDirection=3,
            PhysicalDeltaX=dx,
            PhysicalDeltaY=0.02,
        )
        for x, dx in ((4, 0.5), (3, 0.03))
    ]
    made = image(ramp(1, 4, 6), uid.UltrasoundImageStorage, SequenceOfUltrasoundRegions=regions)
    near(read(save(made, folder, implicit=True)).GetSpacing(), [0.3, 0.2, 1])
    for frames, step in ((1, 1), (3, 2.5)):
        made = image(ramp(frames, 4, 6), PixelSpacing=[2, 2], SliceThickness=2.5)
        near(read(save(made, folder)).GetSpacing(), [2, 2, step])


# ---- Values ----


@test
def floats_doses_and_tables_give_their_values(folder):
    for dtype, keyword in (("f4", "FloatPixelData"), ("f8", "DoubleFloatPixelData")):
        pixels = ramp(2, 4, 6, dtype=dtype) / 7
        made = enhanced(pixels, [0, 3], uid.ParametricMapStorage)
        del made.PixelData, made.BitsStored, made.HighBit, made.PixelRepresentation
        setattr(made, keyword, pixels.tobytes())
        got = sitk.GetArrayFromImage(read(save(made, folder, implicit=dtype == "f8")))
        assert got.dtype == dtype
        same(got, pixels)
    pixels = ramp(2, 4, 6, dtype="u4") * 100000
    made = image(
        pixels, uid.RTDoseStorage, DoseGridScaling=1e-6, GridFrameOffsetVector=[0, 4], **at(0)
    )
    near(read(save(made, folder)), pixels * 1e-6)
    for pixels, start in (
        (ramp(1, 4, 6, dtype="u1") * 9, 20),
        (ramp(1, 4, 6, dtype="i2") * 9 - 99, -50),
    ):
        table = item(ModalityLUTType="US")
        table.add_new("LUTDescriptor", "SS" if start < 0 else "US", [100, start, 16])
        table.add_new("LUTData", "OW", (ramp(100) ** 2).tobytes())
        made = image(pixels, uid.ComputedRadiographyImageStorage, ModalityLUTSequence=[table])
        same(read(save(made, folder)), np.clip(pixels.astype(int) - start, 0, 99) ** 2)


@test
def wide_colours_survive_rle(folder):
    pixels = ramp(2, 4, 6, 3) * 400 + 9
    pixels[1, 1:3] = 513
    made = image(pixels, uid.SecondaryCaptureImageStorage)
    made.compress(uid.RLELossless, encoding_plugin="pydicom")
    same(read(save(made, folder)), pixels)


def segmentation(masks, depths, numbers):
    made = enhanced(masks, depths, uid.SegmentationStorage, SliceThickness=3)
    made.update(item(BitsAllocated=1, BitsStored=1, HighBit=0, SegmentationType="BINARY"))
    made.SegmentSequence = [item(SegmentNumber=n, SegmentLabel=f"part {n}") for n in (1, 2, 300)]
    made.PixelData = pydicom.pixels.pack_bits(masks)
    for frame, number in zip(made.PerFrameFunctionalGroupsSequence, numbers):
        frame.SegmentIdentificationSequence = [item(ReferencedSegmentNumber=number)]
    return made


@test
def segments_become_labels_or_components(folder):
    masks = np.zeros((3, 3, 5), "u1")
    masks[0, 0], masks[1, 1], masks[2, 2] = 1, 1, 1
    path = save(segmentation(masks, [12, 0, 12], [1, 1, 300]), folder)
    wanted = np.zeros((5, 3, 5))
    wanted[4, 0], wanted[0, 1], wanted[4, 2] = 1, 1, 300
    got = read(path)
    same(got, wanted)
    near(got.GetSpacing(), [0.5, 2, 3])
    assert (got.GetMetaData("Segment2_Name"), got.GetMetaData("Segment2_LabelValue")) == (
        "part 300",
        "300",
    )

    masks[2, 0, 0] = 1
    wanted = np.zeros((5, 3, 5, 3))
    wanted[4, ..., 0], wanted[0, ..., 0], wanted[4, ..., 2] = masks
    made = segmentation(masks, [12, 0, 12], [1, 1, 300])
    same(read(save(made, folder)), wanted)
    made.update(item(BitsAllocated=8, BitsStored=8, HighBit=7, SegmentationType="FRACTIONAL"))
    made.PixelData = (masks * 77).tobytes()
    same(read(save(made, folder)), wanted * 77)


# ---- Files and series ----


@test
def what_is_not_read_is_refused_by_name(folder):
    slide = image(ramp(2, 4, 4), uid.VLWholeSlideMicroscopyImageStorage, TotalPixelMatrixColumns=8)
    unreadable("tiles", save(slide, folder))
    made = image(ramp(1, 4, 4), PixelData=pydicom.encaps.encapsulate([bytes(8)]))
    made.file_meta.TransferSyntaxUID = uid.HTJ2KLossless
    unreadable("HTJ2K", save(made, folder))


@test
def a_damaged_sequence_is_refused_in_an_implicit_file_too(folder):
    path = save(enhanced(ramp(2, 4, 6), [0, 3]), folder, implicit=True)
    content = bytearray(path.read_bytes())
    content[content.index(struct.pack("<HH", 0x20, 0x32)) + 7] = 0x7F  # a length of 2 GB
    path.write_bytes(content)
    unreadable("truncated", path)


@test
def deflated_and_big_endian_files_keep_their_values(folder):
    pixels = ramp(2, 4, 6, dtype="u4") * 70001
    made = image(pixels.astype(">u4"))
    made.file_meta.TransferSyntaxUID = uid.ExplicitVRBigEndian
    same(read(save(made, folder)), pixels)
    made = enhanced(pixels, [0, 3], uid.ParametricMapStorage)
    del made.PixelData
    made.FloatPixelData = pixels.astype("f4").tobytes()
    made.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    path = save(made, folder)
    same(read(path), pixels)
    path.write_bytes(path.read_bytes()[:-200])
    unreadable("truncated", path)


@test
def series_are_listed_and_tags_are_text(folder):
    names = {
        "SpecificCharacterSet": "ISO_IR 144",
        "PatientName": "Иванов^Иван",
        "SeriesDescription": "Грудь",
    }
    files = [
        save(image(ramp(1, 4, 6), SeriesNumber=7, **names, **at(z)), folder / f"a{9 - z}")
        for z in (0, 1)
    ]
    for z in (0, 1, 5):
        save(image(ramp(1, 4, 6), SeriesInstanceUID="2.25.3", **at(z)), folder / f"b{z}")
    first, second = map(json.loads, attempt("series", "--json", folder).stdout.splitlines())
    assert first["files"] == list(map(str, files))
    assert (first["description"], first["series_number"], first["size"]) == ("Грудь", 7, [6, 4, 2])
    assert (second["series"], second["size"]) == (2, None) and "no even spacing" in second[
        "refusal"
    ]
    assert '1: MR "Грудь", u16 6 x 4 x 2, 2 files' in attempt("series", folder).stdout
    tags = tags_of(folder, "series=1")
    assert (tags["0010|0010"], tags["0028|0010"]) == ("Иванов^Иван", "4")


# ---- Writing ----


def make_reference(folder, modality="CT", kind=uid.CTImageStorage):
    (folder / "scan").mkdir()
    pixels = ramp(4, 3, 5, dtype="i2") * 50
    files = []
    for z, plane in enumerate(pixels):
        made = image(plane[None], kind, Modality=modality, RescaleSlope=1, RescaleIntercept=-1024)
        made.update(item(SpecificCharacterSet="ISO_IR 100", PatientName="Müller^Jo", PatientID="7"))
        made.update(item(FrameOfReferenceUID="2.25.9", KVP=100 + z, **at(2.5 * z, OBLIQUE)))
        made.ProcedureCodeSequence = [item(CodeValue="1", CodeMeaning="Schädel")]
        made.private_block(0x19, "MAKER", create=True).add_new(1, "LO", "stale")
        files.append(pydicom.dcmread(save(made, folder / "scan", implicit=True)))
    return folder / "scan", files


def written(folder, name):
    """As pydicom and SimpleITK read the numbered files."""
    paths = sorted(folder.glob(f"{name}*.dcm"))
    files = list(map(pydicom.dcmread, paths))
    values = [pydicom.pixels.apply_modality_lut(one.pixel_array, one) for one in files]
    return files, np.array(values), sitk.ReadImage(list(map(str, paths)))


@test
def a_window_is_left_behind_with_the_inversion(folder):
    for photometric in ("MONOCHROME1", "MONOCHROME2"):
        made = image(ramp(1, 4, 6), WindowCenter=10, WindowWidth=20)
        made.PhotometricInterpretation = photometric
        source, target = save(made, folder / "source.dcm"), folder / "target.dcm"
        for words in ((), (f"reference={source}",)):
            run("read", source, "!", "write", target, *words)
            assert ("WindowCenter" in pydicom.dcmread(target)) == (photometric == "MONOCHROME2")


@test
def a_derived_series_keeps_the_patient_and_the_places(folder):
    scan, sources = make_reference(folder)
    wanted = read(scan)
    run(
        *("read", scan, "name=ct", "!", "write", folder / "tags%d.dcm", ","),
        *("read", scan, "!", "set_metadata", "key=0010|0020", "value=8", "!", "write"),
        *(folder / "full%d.dcm", f"reference={scan}", "description=Glättung"),
    )
    seen = {one.SOPInstanceUID for one in sources} | {"2.25.2"}
    for name in ("tags", "full"):
        files, values, itks = written(folder, name)
        for got in (values, itks, read(folder / f"{name}%d.dcm")):
            same(got, sitk.GetArrayFromImage(wanted))
        same_grid(itks, wanted)
        new = {one.SOPInstanceUID for one in files} | {one.SeriesInstanceUID for one in files}
        assert len(new) == 5 and not new & seen and all(one.is_valid for one in new)
        seen |= new
        for one, source in zip(files, sources):
            near(one.ImagePositionPatient, source.ImagePositionPatient)
            for keyword in (
                "PatientName",
                "StudyInstanceUID",
                "FrameOfReferenceUID",
                "SOPClassUID",
            ):
                assert one.get(keyword) == source.get(keyword), keyword
            assert one.ImageType[0] == "DERIVED" and not any(each.is_private for each in one)
            assert one.file_meta.MediaStorageSOPInstanceUID == one.SOPInstanceUID
    for one, source in zip(files, sources):
        assert (one.KVP, one.PatientID, one.SeriesDescription) == (source.KVP, "8", "Glättung")
        assert one.ProcedureCodeSequence[0].CodeMeaning == "Schädel"
        assert one.SourceImageSequence[0].ReferencedSOPInstanceUID == source.SOPInstanceUID


def store(folder, voxels, like=None, is_vector=False):
    made = sitk.GetImageFromArray(voxels, isVector=is_vector)
    if like:
        made.CopyInformation(like)
    sitk.WriteImage(made, folder / "in.nrrd")
    return "read", folder / "in.nrrd", "!", "write"


@test
def values_are_written_exactly_or_rounded_on_request(folder):
    scan, _ = make_reference(folder, "PT", uid.PositronEmissionTomographyImageStorage)
    like = read(scan)
    for name, voxels in {
        "bytes": ramp(4, 3, 5, dtype="u1"),
        "far": ramp(4, 3, 5, dtype="i4") * 1000 + 100000,
        "colours": ramp(4, 3, 5, 3, dtype="u1"),
    }.items():
        run(*store(folder, voxels, like, voxels.ndim > 3), folder / f"{name}%d.dcm")
        _, values, itks = written(folder, name)
        same(values, voxels)
        same(itks, voxels)
        same_grid(itks, like)
    voxels = ramp(4, 3, 5, dtype="f4") / 7
    words = *store(folder, voxels, like), folder / "pet%d.dcm", f"reference={scan}"
    refuses("quantize=true", *words)
    run(*words, "quantize=true")
    for got in written(folder, "pet")[1:]:
        same(got, voxels, voxels.max() / 131000)
    refuses("16 bits", *store(folder, ramp(4, 3, 5, dtype="i4") * 2000), folder / "wide%d.dcm")
    refuses("a file for each slice", *store(folder, ramp(4, 3, 5)), folder / "wide.dcm")
    refuses("is for DICOM", *store(folder, ramp(4, 3, 5)), folder / "wide.mha", f"reference={scan}")
    assert not list(folder.glob("wide*")) and not list(folder.glob(".*"))


@test
def volumes_come_back_as_a_fourth_axis(folder):
    voxels = ramp(3, 2, 4, 6)
    like = sitk.GetImageFromArray(voxels, isVector=False)
    like.SetSpacing([1, 2, 3, 0.25])
    run(*store(folder, voxels, like), folder / "%02d.dcm")
    got = read(folder)
    same(got, voxels)
    same_grid(got, like)


@test
def segmentations_are_read_back(folder):
    scan, sources = make_reference(folder)
    like, path = read(scan), folder / "seg.dcm"
    labels = np.zeros((4, 3, 5), "u1")
    labels[1, 0], labels[1:3, 2, 1:] = 1, 3
    words = path, f"reference={scan}"
    named = "read", folder / "in.nrrd", "!", "set_metadata", "key=Segment0_Name", "value=Leber"
    store(folder, labels, like)
    run(*named, "!", "write", *words, "segmentation=binary")
    made, painted = pydicom.dcmread(path), np.zeros_like(labels)
    uids = [one.SOPInstanceUID for one in sources]
    for frame, mask in zip(made.PerFrameFunctionalGroupsSequence, made.pixel_array):
        z = uids.index(
            frame.DerivationImageSequence[0].SourceImageSequence[0].ReferencedSOPInstanceUID
        )
        near(frame.PlanePositionSequence[0].ImagePositionPatient, sources[z].ImagePositionPatient)
        painted[z] += mask * frame.SegmentIdentificationSequence[0].ReferencedSegmentNumber
    same(painted, labels)
    assert [one.SegmentLabel for one in made.SegmentSequence] == ["Leber", "Segment 2", "Segment 3"]
    assert (made.PatientName, made.FrameOfReferenceUID) == ("Müller^Jo", "2.25.9")
    assert made.ReferencedSeriesSequence[0].SeriesInstanceUID == "2.25.2"
    same(read(path), labels)
    same_grid(read(path), like)

    wider = sitk.ConstantPad(like, [0, 0, 0], [3, 0, 0])  # ITK needs frames of whole bytes
    mask = np.pad(labels > 0, ((0, 0), (0, 0), (0, 3))).astype("u1") * 255
    run(*store(folder, mask, wider), *words, "segmentation=binary")
    same(sitk.ReadImage(path), mask)
    same_grid(sitk.ReadImage(path), wider)

    wide = labels.astype("i4") * 200
    run(*store(folder, wide, like), *words, "segmentation=label_map")
    made = pydicom.dcmread(path)
    same(made.pixel_array, wide)
    same_grid(read(path), like)
    made.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    same(read(save(made, path)), wide)
    made.compress(uid.RLELossless, wide.astype("u2"), encoding_plugin="pydicom")
    same(read(save(made, path)), wide)

    layers = np.stack([labels > 0, labels > 9, labels > 1], -1).astype("u1")
    run(*store(folder, layers, like, is_vector=True), *words, "segmentation=binary")
    assert pydicom.dcmread(path).SegmentsOverlap == "YES"
    same(read(path), layers)
    refuses("labels from 0", *store(folder, wide - 1), *words, "segmentation=binary")


def main():
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    tests = [one for one in TESTS if all(word in one.__name__ for word in sys.argv[1:])]
    print(f"1..{len(tests)}")
    for number, each in enumerate(tests, 1):
        title = f"{number} - {each.__name__}"
        try:
            with tempfile.TemporaryDirectory() as folder:
                os.environ["COPIES"] = folder
                (Path(folder) / "files").mkdir()
                each(Path(folder) / "files")
            print("ok", title)
        except NotBuilt:
            print("ok", title, "# SKIP built without GDCM")
        except Exception:
            print("not ok", title, "\n#", traceback.format_exc().replace("\n", "\n# "))


if __name__ == "__main__":
    main()
