"""`mvflow.cv2` against OpenCV itself."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mvflow.cv2 as ours

FRAMES = Path(__file__).parents[3] / "tests/frames"
A, B = (cv2.imread(str(FRAMES / name), cv2.IMREAD_GRAYSCALE) for name in ("a.png", "b.png"))
CRITERIA = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 20, 0.01)


def near(found, expected):
    return np.mean(np.linalg.norm(found.reshape(-1, 2) - expected.reshape(-1, 2), axis=1) <= 0.1)


def test_constants():
    for name in filter(str.isupper, dir(ours)):
        assert name.startswith("_") or getattr(ours, name) == getattr(cv2, name)


@pytest.mark.parametrize("border", [cv2.BORDER_DEFAULT, cv2.BORDER_REFLECT, cv2.BORDER_REPLICATE, cv2.BORDER_WRAP])
def test_pyr_down(border):
    for image in A[:77, :101], np.dstack([A, B, A]), A.astype(np.uint16) * 257:
        assert_array_equal(ours.pyrDown(image, borderType=border), cv2.pyrDown(image, borderType=border), strict=True)
    assert_allclose(ours.pyrDown(np.float32(A)), cv2.pyrDown(np.float32(A)), rtol=1e-5)


@pytest.mark.parametrize("most", [0, 150])
def test_corners(most):
    mask = np.uint8(np.indices(A.shape).sum(0) > 90)
    found, expected = (module.goodFeaturesToTrack(A, most, 0.02, 7, mask=mask) for module in (ours, cv2))
    assert (found.shape[1:], found.dtype) == ((1, 2), expected.dtype)
    found, expected = ({tuple(point) for point in points.reshape(-1, 2)} for points in (found, expected))
    assert len(found & expected) >= 0.98 * len(found | expected)
    assert ours.goodFeaturesToTrack(A * 0, most, 0.02, 7) is None


def test_sub_pixel_corners_are_refined_in_place():
    board = cv2.warpAffine(
        np.uint8((np.indices((200, 200)) // 20).sum(0) % 2 * 200),
        cv2.getRotationMatrix2D((100, 100), 11, 1.4),
        (200, 200),
    )
    points = ours.goodFeaturesToTrack(board, 30, 0.1, 12, mask=np.pad(np.ones((170, 170), np.uint8), 15))
    expected = cv2.cornerSubPix(board, points.copy(), (5, 5), (-1, -1), CRITERIA)
    assert ours.cornerSubPix(board, points, (5, 5), (-1, -1), CRITERIA) is points
    assert near(points, expected) >= 0.98


@pytest.mark.parametrize("options", [{}, {"winSize": (15, 15), "maxLevel": 2, "criteria": CRITERIA}, {"flags": 4}])
def test_tracking(options):
    points = ours.goodFeaturesToTrack(A, 300, 0.01, 7, mask=np.pad(np.ones_like(A[40:, 40:]), 20))
    found, expected = (module.calcOpticalFlowPyrLK(A, B, points, points + 1, **options) for module in (ours, cv2))
    assert [(part.size, part.dtype) for part in found] == [(part.size, part.dtype) for part in expected]
    assert [part.shape[1:] for part in found] == [(1, 2), (1,), (1,)]
    tracked = expected[1].ravel() == 1
    assert near(found[0][tracked], expected[0][tracked]) >= 0.98
    assert np.mean(found[1].ravel() == expected[1].ravel()) >= 0.98


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: ours.goodFeaturesToTrack(A, 9, 0.1, 5, blockSize=7), "blockSize"),
        (lambda: ours.goodFeaturesToTrack(A, 9, 0.1, 5, useHarrisDetector=True), "useHarrisDetector"),
        (lambda: ours.goodFeaturesToTrack(np.float32(A), 9, 0.1, 5), "float32"),
        (lambda: ours.calcOpticalFlowPyrLK(A, B, [(9, 9)], None, flags=8), "GET_MIN_EIGENVALS"),
        (lambda: ours.calcOpticalFlowPyrLK(np.dstack([A] * 3), B, [(9, 9)], None), "prevImg"),
        (lambda: ours.pyrDown(A, dstsize=(5, 5)), "dstsize"),
        (lambda: ours.pyrDown(A, borderType=cv2.BORDER_CONSTANT), "borderType"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(call, name):
    with pytest.raises(NotImplementedError, match=name):
        call()
