"""Four of OpenCV's functions, with its arguments, shapes and dtypes, so that a script changes one import.

What mvflow does not do is refused by name. A point whose centre leaves the frame has a status of 0, where OpenCV
keeps it while any of its window is inside.

>>> from mvflow.cv2 import calcOpticalFlowPyrLK, goodFeaturesToTrack
>>> points = goodFeaturesToTrack(a, 100, 0.01, 10)
>>> moved, status, error = calcOpticalFlowPyrLK(a, b, points, None)
>>> moved.shape[1:], status.dtype.name
((1, 2), 'uint8')
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import as_array, pairs
from ._context import DEFAULT as _CONTEXT

TERM_CRITERIA_COUNT = TERM_CRITERIA_MAX_ITER = 1
TERM_CRITERIA_EPS = 2
OPTFLOW_USE_INITIAL_FLOW = 4
OPTFLOW_LK_GET_MIN_EIGENVALS = 8
BORDER_CONSTANT = 0
BORDER_REPLICATE = 1
BORDER_REFLECT = 2
BORDER_WRAP = 3
BORDER_DEFAULT = BORDER_REFLECT_101 = BORDER_REFLECT101 = 4

_BORDERS: dict[int, Any] = {1: "replicate", 2: "reflect", 3: "wrap", 4: "reflect101"}
_MAX_POINTS = 1_000_000

_Array = NDArray[Any]
_Criteria = tuple[int, int, float]


def calcOpticalFlowPyrLK(
    prevImg: _Array,
    nextImg: _Array,
    prevPts: ArrayLike,
    nextPts: _Array | None,
    status: _Array | None = None,
    err: _Array | None = None,
    winSize: Sequence[int] = (21, 21),
    maxLevel: int = 3,
    criteria: _Criteria = (TERM_CRITERIA_COUNT | TERM_CRITERIA_EPS, 30, 0.01),
    flags: int = 0,
    minEigThreshold: float = 1e-4,
) -> tuple[Any, Any, Any]:
    """Tracks points between two 8-bit grey images. Without points, it gives three times None."""
    _refuse(flags & OPTFLOW_LK_GET_MIN_EIGENVALS, "the flag OPTFLOW_LK_GET_MIN_EIGENVALS")
    _refuse(flags & ~OPTFLOW_USE_INITIAL_FLOW, f"flags={flags}")
    if flags and nextPts is None:
        raise ValueError("OPTFLOW_USE_INITIAL_FLOW needs nextPts")
    points = pairs(prevPts, "prevPts")
    if not points.size:
        return None, None, None
    kind, count, epsilon = criteria
    moved = _CONTEXT.track(
        _grey(prevImg, "prevImg"),
        _grey(nextImg, "nextImg"),
        points,
        guesses=nextPts if flags else None,
        window=(winSize[0], winSize[1]),
        max_level=min(maxLevel, 14),
        iterations=min(max(count, 0), 100) if kind & TERM_CRITERIA_COUNT else 30,
        epsilon=min(max(epsilon, 0), 10) if kind & TERM_CRITERIA_EPS else 0.01,
        min_eigenvalue=minEigThreshold,
    )
    return (
        _into(nextPts, moved.xy.reshape(points.shape)),
        _into(status, moved.tracked.astype(np.uint8)[:, None]),
        _into(err, moved.error[:, None]),
    )


def goodFeaturesToTrack(
    image: _Array,
    maxCorners: int,
    qualityLevel: float,
    minDistance: float,
    corners: _Array | None = None,
    mask: _Array | None = None,
    blockSize: int = 3,
    useHarrisDetector: bool = False,
    k: float = 0.04,
    *,
    gradientSize: int = 3,
) -> Any:
    """The N x 1 x 2 corners of an 8-bit grey image, or None. `k` matters only to Harris's score, as in OpenCV."""
    _refuse(blockSize != 3, f"blockSize={blockSize}, but only 3")
    _refuse(gradientSize != 3, f"gradientSize={gradientSize}, but only 3")
    _refuse(useHarrisDetector, "useHarrisDetector")
    most = min(maxCorners, _MAX_POINTS) if maxCorners > 0 else _MAX_POINTS
    found = _CONTEXT.corners(_grey(image, "image"), mask=mask, max=most, quality=qualityLevel, min_distance=minDistance)
    return _into(corners, found[:, None]) if found.size else None


def cornerSubPix(
    image: _Array, corners: _Array, winSize: Sequence[int], zeroZone: Sequence[int], criteria: _Criteria
) -> _Array:
    """Refines float32 `corners` in place, on an 8-bit grey image, and gives them."""
    kind, count, epsilon = criteria
    has_zone = all(0 <= zone < side for zone, side in zip(zeroZone, winSize, strict=True))
    refined = _CONTEXT.refine_corners(
        _grey(image, "image"),
        corners,
        radius=(winSize[0], winSize[1]),
        zero_zone=(zeroZone[0], zeroZone[1]) if has_zone else None,
        iterations=min(max(count, 1), 100) if kind & TERM_CRITERIA_COUNT else 100,
        epsilon=min(max(epsilon, 0), 10) if kind & TERM_CRITERIA_EPS else 0,
    )
    return _into(corners, refined.reshape(np.shape(corners)))


def pyrDown(
    src: _Array, dst: _Array | None = None, dstsize: Sequence[int] | None = None, borderType: int = BORDER_DEFAULT
) -> _Array:
    """Halves a uint8, uint16 or float32 image. Whole-number results equal OpenCV's."""
    _refuse(borderType not in _BORDERS, f"borderType={borderType}")
    half = _CONTEXT.pyramid(src, 1, border=_BORDERS[borderType])[0]
    usual = half.shape[1::-1]
    _refuse(dstsize is not None and tuple(dstsize) not in (usual, (0, 0)), f"dstsize={dstsize}, but only {usual}")
    return _into(dst, half)


def _refuse(is_asked: object, what: str) -> None:
    if is_asked:
        raise NotImplementedError(f"mvflow does not support {what}")


def _grey(image: _Array, name: str) -> _Array:
    array = image if isinstance(image, np.ndarray) else as_array(image)
    is_grey = array.dtype == np.uint8 and array.shape[2:] in ((), (1,))
    _refuse(not is_grey, f"{name} as {array.dtype} of the shape {array.shape}, but only as 8-bit grey")
    return array


def _into(given: _Array | None, result: _Array) -> _Array:
    """OpenCV writes to an array that it is given for a result, if that has the right shape and type."""
    if not isinstance(given, np.ndarray) or (given.shape, given.dtype) != (result.shape, result.dtype):
        return result
    given[...] = result
    return given
