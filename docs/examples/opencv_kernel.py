"""Runs a kernel of one's own over an 8-bit picture from OpenCV.

python opencv_kernel.py IN.png OUT.png
"""

import sys
from typing import Any

import numpy as np
import voxgraft

SOURCE = """
__global__ void invert(const unsigned char *in, unsigned char *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        out[y * width + x] = 255 - in[y * width + x];
}
"""


def invert(picture: Any, result: Any, source: str = SOURCE) -> None:
    """Takes NumPy's arrays, and also CuPy's and PyCUDA's, which stay on the card."""
    height, width = picture.shape
    grid = ((width + 15) // 16, (height + 15) // 16)
    kernel = voxgraft.Kernel(source, "invert")
    kernel(picture, voxgraft.writable(result), width, height, grid=grid, block=(16, 16))


def main(path: str, result_path: str) -> None:
    import cv2  # invert does without it

    picture = cv2.imread(path, cv2.IMREAD_GRAYSCALE)
    result = np.empty_like(picture)
    try:
        invert(picture, result, SOURCE.replace("unsigned char", "int"))
    except voxgraft.MismatchError as error:
        print("A kernel for int * is refused:", error)
    invert(picture, result)
    cv2.imwrite(result_path, result)


if __name__ == "__main__":
    main(*sys.argv[1:])
