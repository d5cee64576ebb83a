"""Changes the voxels of a vtkImageData with a CUDA kernel, and VTK's pipeline notices.

python vtk_kernel.py IMAGE.mhd
"""

import sys
from typing import Any

import voxgraft
from vtkmodules.vtkImagingStatistics import vtkImageHistogramStatistics
from vtkmodules.vtkIOImage import vtkMetaImageReader

SOURCE = """
template <typename T> __global__ void raise_to(T *voxels, long long count, double floor)
{
    long long i = vxg_thread();
    if (i < count && voxels[i] < floor)
        voxels[i] = floor;
}
"""


def raise_to(data: Any, floor: float) -> None:
    image = voxgraft.asimage(data)  # VTK's own memory, with its spacing, origin and direction
    kernel = voxgraft.Kernel(SOURCE, "raise_to")
    kernel(image.writable(), data.GetNumberOfPoints(), floor)  # calls data.Modified()


def main(path: str) -> None:
    reader = vtkMetaImageReader()
    reader.SetFileName(path)
    reader.Update()
    statistics = vtkImageHistogramStatistics()
    statistics.SetInputData(reader.GetOutput())
    statistics.Update()
    print("minimum before:", statistics.GetMinimum())

    raise_to(reader.GetOutput(), 0)
    statistics.Update()
    print("minimum after:", statistics.GetMinimum())


if __name__ == "__main__":
    main(sys.argv[1])
