"""What callers pass, as the arrays that the native module reads."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float32]

# An array, anything that offers DLPack or NumPy's protocols, or a tuple of Y, U and V planes.
Frame: TypeAlias = Any


def as_array(frame: Frame) -> NDArray[Any]:
    array = np.from_dlpack(frame) if hasattr(frame, "__dlpack__") else np.asarray(frame)
    if array.dtype.kind not in "buif":
        raise TypeError(f"the frame is a {type(frame).__name__}, but must be an array of pixels")
    return array


def packed(array: NDArray[Any]) -> NDArray[Any]:
    """A copy whose rows are contiguous, aligned and in this machine's byte order."""
    return np.array(array, dtype=array.dtype.newbyteorder("="), order="C")


def pairs(values: ArrayLike, name: str) -> Floats:
    """Points or vectors: any array whose last axis has x and y."""
    if isinstance(values, np.ndarray) and values.dtype == np.float32 and values.flags.carray:
        array = values
    else:
        array = np.array(values, np.float32, order="C")
    if array.size and array.shape[-1:] != (2,):
        raise ValueError(f"{name} has the shape {array.shape}, but its last axis must have x and y")
    return array


def like(planes: list[NDArray[Any]]) -> Frame:
    """A result's planes, in the form in which frames are passed."""
    return planes[0] if len(planes) == 1 else tuple(planes)
