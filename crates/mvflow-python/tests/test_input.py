"""Frames as users have them, and what is refused."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal as equal

import mvflow


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_every_layout_gives_the_result_of_its_grey(clip):
    grey = clip[0]
    deep = grey.astype(np.uint16)
    unaligned = np.frombuffer(b"x" + (deep << 8).tobytes(), np.uint16, offset=1).reshape(grey.shape)
    for frame, options in [
        (grey[::-1].copy()[::-1], {}),
        (grey[:, ::-1].copy()[:, ::-1], {}),
        (np.asfortranarray(grey), {}),
        (grey.repeat(2, 1)[:, ::2], {}),
        (grey[..., None], {}),
        (np.broadcast_to(grey[..., None], (*grey.shape, 3)), {}),
        ((grey, grey[::2, ::2], grey[1::2, 1::2]), {}),
        (OnlyDLPack(grey.copy()), {}),
        ((deep << 8).astype(">u2"), {}),
        (unaligned, {}),
        (deep << 2, {"bits": 10}),
        (3 * deep + 100, {"stretch": (100, 865)}),
    ]:
        equal(mvflow.corners(frame, **options), mvflow.corners(grey))


def test_the_order_of_the_channels_is_chosen(clip):
    rgb = np.dstack([clip[0], clip[1], clip[4]])
    equal(mvflow.corners(rgb[..., ::-1], order="bgr"), mvflow.corners(rgb))
    assert not np.array_equal(mvflow.corners(rgb, order="bgr"), mvflow.corners(rgb))


def test_contiguous_rows_are_not_copied():
    crop = np.zeros((900, 1000), np.uint8)[10:, 5:-5]
    tracemalloc.start()
    assert mvflow.corners(crop).shape == (0, 2)
    assert tracemalloc.get_traced_memory()[1] < crop.size // 10
    tracemalloc.stop()


def test_frames_come_back_in_the_form_that_they_came_in(clip):
    colour = np.dstack(clip[:3]).astype(np.uint16)
    equal(next(mvflow.interpolate([colour], bits=10)), colour)
    planes = (clip[0][:-1, :-1], clip[1][::2, ::2], clip[2][::2, ::2])
    for plane, given in zip(next(mvflow.denoise([planes], sigma=0)), planes, strict=True):
        equal(plane, given)
    assert list(mvflow.stabilise([])) == []


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: mvflow.corners(a / 2), TypeError, "dtype is float64"),
        (lambda a: mvflow.corners(None), TypeError, "NoneType"),
        (lambda a: mvflow.corners(a[0]), ValueError, "shape"),
        (lambda a: mvflow.corners(a[:0]), ValueError, "160x0"),
        (lambda a: mvflow.corners(np.broadcast_to(a[0, 0], (1 << 20, 1 << 20))), ValueError, "16384"),
        (lambda a: mvflow.corners((a, a)), ValueError, "Y, U and V"),
        (lambda a: mvflow.corners(a, maximum=3), TypeError, "maximum"),
        (lambda a: mvflow.corners(a, max=-1), ValueError, "max is -1"),
        (lambda a: mvflow.corners(a, bits=10), ValueError, "bits is 10"),
        (lambda a: mvflow.corners(a, mask=a[1:]), ValueError, "the mask"),
        (lambda a: mvflow.track(a, a[1:], []), ValueError, "the second frame"),
        (lambda a: mvflow.track(a, a, np.zeros((2, 4))), ValueError, "last axis"),
        (lambda a: mvflow.flow(a, a, preset="best"), ValueError, "accurate, fast"),
        (lambda a: mvflow.warp(a, np.zeros((160, 120, 2))), ValueError, "flow's shape"),
        (lambda a: list(mvflow.analyze([a, a.T])), ValueError, "120x160"),
        (lambda a: mvflow.Context("wgpu", adapter="no such GPU"), RuntimeError, "no such GPU"),
    ],
)
def test_bad_input_raises_with_the_cause(clip, call, error, message):
    with pytest.raises(error, match=message):
        call(clip[0])
